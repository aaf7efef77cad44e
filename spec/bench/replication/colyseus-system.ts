import { Callbacks, Decoder, Encoder, schema, StateView, t } from "@colyseus/schema";
import { ITEM_COUNT, STAT_NAMES, type UnitState } from "./simulation.js";
import { CLASS_COUNT, LIST_LENGTH, type System, type SystemOptions } from "./system.js";

const coordinate = () => t.quantized({ min: 0, max: 655.35 });
const Item = schema({ id: t.uint16(), count: t.uint8() }, "Item");

function classesFor({ shape, radius }: SystemOptions) {
  const float = shape === "float32" ? () => t.float32() : shape === "float64" ? () => t.float64() : undefined;
  const fields = () => ({
    x: (float ?? coordinate)(),
    y: (float ?? coordinate)(),
    yaw: float ? float() : t.angle({ bits: 8 }),
    hp: t.uint8(),
    team: t.uint8(),
    level: t.uint16(),
    alive: t.boolean(),
    name: t.string(),
  });
  // It offers 8 or 16 bits. Eight would be coarser than our ten.
  const part = () => t.quantized({ min: -1, max: 1, bits: 16 });
  const Vector = schema({ x: coordinate(), y: coordinate(), z: coordinate() }, "Vector");
  const Rotation = schema({ x: part(), y: part(), z: part(), w: part() }, "Rotation");
  const extras = {
    inventory: { items: t.array(Item), stats: t.map("uint16") },
    list: { entries: t.array("uint16") },
  }[shape as string];
  const Unit: any =
    shape === "body"
      ? schema({ position: Vector, rotation: Rotation, name: t.string() }, "Body")
      : schema({ ...fields(), ...extras } as any, "Unit");
  const classes =
    shape === "classes" ? Array.from({ length: CLASS_COUNT }, (_, index) => Unit.extend({}, `Unit${index}`)) : [Unit];
  const State: any = schema({ units: radius ? t.map(Unit).view() : t.map(Unit) }, "State");
  return { classes, State, Vector, Rotation };
}

const classCache = new Map<SystemOptions, ReturnType<typeof classesFor>>();

export function colyseusSystem(options: SystemOptions, bufferBytes: number): System {
  Encoder.BUFFER_SIZE = bufferBytes;
  if (!classCache.has(options)) classCache.set(options, classesFor(options));
  const { classes, State, Vector, Rotation } = classCache.get(options)!;
  const state = new State();
  const encoder = new Encoder(state);
  const keys = new WeakMap<object, string>();
  let clients: { view: StateView; follows; seen: Set<any>; added: any[]; removed: any[]; isNew: boolean }[] = [];
  let decoder: Decoder<any> | undefined;
  let frames: Uint8Array[] = [];

  function encodeViews() {
    for (const { view, added, removed } of clients) {
      for (const entity of added) view.add(entity);
      for (const entity of removed) view.remove(entity);
    }
    const cursor = { offset: 0 };
    encoder.encode(cursor);
    const shared = cursor.offset;
    let bytes = 0;
    clients.forEach(({ view }, index) => {
      const frame = encoder.encodeView(view, shared, cursor);
      if (index === 0) frames.push(frame);
      bytes += frame.length;
    });
    return bytes;
  }

  const system: System = {
    heard: 0,
    spawn({ serial, x, y, yaw, hp, team, level, alive, name }) {
      const entity = new classes[serial % classes.length]();
      if (options.shape === "body") entity.assign({ position: new Vector(), rotation: new Rotation(), name });
      else entity.assign({ x, y, yaw, hp, team, level, alive, name });
      if (options.shape === "inventory") {
        for (let id = 0; id < ITEM_COUNT; id++) entity.items.push(new Item().assign({ id, count: 200 }));
        for (const stat of STAT_NAMES) entity.stats.set(stat, 10);
      }
      if (options.shape === "list") for (let i = 0; i < LIST_LENGTH; i++) entity.entries.push(i);
      const key = serial.toString(36);
      if (options.despawns) keys.set(entity, key);
      state.units.set(key, entity);
      return entity;
    },
    despawn: (entity) => state.units.delete(keys.get(entity)),
    connect(follows) {
      clients.push({ view: follows && new StateView(), follows, seen: new Set(), added: [], removed: [], isNew: true });
      if (clients.length > 1) return;
      decoder = new Decoder(new State());
      if (!options.listens) return;
      const callbacks: any = Callbacks.get(decoder);
      const hear = () => system.heard++;
      callbacks.onAdd("units", (unit) =>
        options.listens === "updates" ? callbacks.onChange(unit, hear) : callbacks.listen(unit, "x", hear),
      );
    },
    disconnect: () => (clients = []),
    prepareViews(states: UnitState[], entities) {
      for (const client of options.radius ? clients : []) {
        const own = states[entities.indexOf(client.follows)];
        [client.added, client.removed] = [[], []];
        states.forEach(({ x, y, team }, index) => {
          const entity = entities[index];
          const wasSeen = client.seen.has(entity);
          const reach = options.radius! * (wasSeen ? 1.1 : 1);
          const isSeen = (x - own.x) ** 2 + (y - own.y) ** 2 <= reach * reach && (!options.byTeam || team === own.team);
          if (isSeen === wasSeen) return;
          (isSeen ? client.added : client.removed).push(entity);
          if (isSeen) client.seen.add(entity);
          else client.seen.delete(entity);
        });
      }
    },
    encode() {
      let bytes: number;
      if (options.radius) {
        bytes = encodeViews();
      } else {
        const frame = clients[0]?.isNew ? encoder.encodeAll() : encoder.encode();
        frames.push(frame);
        bytes = frame.length * clients.length;
      }
      if (clients.length > 0) clients[0].isNew = false;
      else frames = [];
      encoder.discardChanges();
      return bytes;
    },
    decode() {
      for (const frame of frames.splice(0)) decoder!.decode(frame);
    },
    mirror: () => [...decoder!.state.units.values()],
    forgetClients: () => (decoder = undefined),
  };
  return system;
}
