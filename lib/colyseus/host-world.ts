import type { Client, Room } from "@colyseus/core";
import { WebSocket } from "#websocket";
import type { WorldOptions } from "../world/settings.js";
import { World } from "../world/world.js";
import { MESSAGE_TYPE } from "./codes.js";
import { type RoomLinkInfo, Seats } from "./seats.js";

/** A world's options, where `authenticate` also gets the room's client. */
export interface HostOptions<Data = unknown, SceneData = unknown> extends WorldOptions<Data, SceneData> {
  /** Returns the new peer's `data`. The default is `client.auth`: what the room's `onAuth` returned. */
  authenticate?(auth: unknown, link: RoomLinkInfo): ReturnType<Required<WorldOptions<Data>>["authenticate"]>;
}

const hosts = new WeakSet<Room>();

/** Makes and starts a world that the room's clients reach by `roomLinks`. It closes with the room. */
export function hostWorld<Data = unknown, SceneData = unknown>(
  room: Room,
  options: HostOptions<Data, SceneData>,
): World<Data, SceneData> {
  if (hosts.has(room)) throw new Error(`${room.constructor.name} hosts a world already: call hostWorld once a room`);
  const world = new World<Data, SceneData>({
    ...options,
    authenticate(auth, link: RoomLinkInfo) {
      seats.onNewReplica(link.client);
      // A room with no onAuth admits everyone.
      return options.authenticate ? options.authenticate(auth, link) : ((link.client.auth ?? true) as Data);
    },
  });
  // Colyseus reads this global when a client reconnects, and Node 20 has none.
  (globalThis as { WebSocket?: unknown }).WebSocket ??= WebSocket;
  const seats = new Seats(room, world as World);
  hosts.add(room);
  room.onMessageBytes(MESSAGE_TYPE, (client: Client, message: Uint8Array) => seats.onMessage(client, message));
  followLifecycle(room, seats, world as World);
  world.start();
  return world;
}

/** Wraps the room's hooks, so that its own need no call to ours. */
function followLifecycle(room: Room, seats: Seats, world: World): void {
  const [onDrop, onLeave, onDispose] = [hookOf(room, "onDrop"), hookOf(room, "onLeave"), hookOf(room, "onDispose")];
  // Colyseus tells of a lost socket by onDrop if the room has one, and otherwise by onLeave.
  const hasOnDrop = room.onDrop !== undefined;
  if (hasOnDrop) {
    room.onDrop = (client, code) => {
      try {
        return onDrop(client, code);
      } finally {
        // Second, so that a time which the room gives to allowReconnection stands.
        void seats.onSocketGone(client, code);
      }
    };
  }
  room.onLeave = async (client, code) => {
    if (!hasOnDrop && (await seats.onSocketGone(client, code))) return;
    seats.onLeft(client, code);
    await onLeave(client, code);
  };
  room.onDispose = () => {
    world.close("the room was disposed");
    return onDispose();
  };
}

type Hook = (client?: Client, code?: number) => void | Promise<void>;

function hookOf(room: Room, name: "onDrop" | "onLeave" | "onDispose"): Hook {
  // A method is looked up late, as Colyseus's plugins replace it after the room is constructed.
  const holder = (Object.hasOwn(room, name) ? { [name]: room[name] } : Object.getPrototypeOf(room)) as {
    [key: string]: Hook | undefined;
  };
  return (...args) => holder[name]?.apply(room, args);
}
