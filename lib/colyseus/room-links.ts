import type { Room } from "@colyseus/sdk";
import type { Link } from "../transport/link.js";
import { MESSAGE_TYPE } from "./codes.js";
import { RoomLink, socketOf } from "./room-link.js";

/** Makes links to the world that a joined room hosts: `replica.connect(roomLinks(room))`. */
export function roomLinks(room: Room): () => Link {
  if (!room?.connection) throw new TypeError("roomLinks needs a joined room: await client.joinOrCreate(...) first");
  const { connection, reconnection } = room;
  let link: RoomLink | undefined;
  let farewell = connection.isOpen || reconnection.isReconnecting ? undefined : "the client has left the room";

  // By default the SDK gives up on a socket that drops within 5 s of joining.
  reconnection.minUptime = 0;
  room.onMessage(MESSAGE_TYPE, (packet: Uint8Array) => link?.receive(packet));
  // The SDK acknowledges the room after it calls this, and the world listens only from then on.
  room.onReconnect(() => queueMicrotask(() => link?.openIfConnected()));
  room.onDrop((code) => {
    // In Node a socket that was given up can still deliver, and that would pass for the next link's.
    const socket = socketOf(room);
    if (socket) socket.onmessage = null;
    link?.onDrop(code);
  });
  room.onLeave((code, reason) => {
    farewell = `the client left the room with code ${code}${reason ? `: ${reason}` : ""}`;
    link?.onLeave(farewell);
  });

  return () => {
    // The SDK's retries must neither run out nor grow sparse while the replica may still resume.
    reconnection.retryCount = 0;
    link = new RoomLink(room);
    if (farewell === undefined) link.openIfConnected();
    else link.onLeave(farewell);
    return link;
  };
}
