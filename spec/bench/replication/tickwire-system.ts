import { decorate, Entity, Networked, Synchronized, t, World } from "tickwire";
import { unitClass } from "../../support/unit.js";
import { BenchClient, stillClock } from "../bench-client.js";
import { ITEM_COUNT, STAT_NAMES } from "./simulation.js";
import { CLASS_COUNT, LIST_LENGTH, type System, type SystemOptions, WIDE_FIELDS } from "./system.js";

function classesFor(options: SystemOptions): (new () => Entity)[] {
  const float = options.shape === "float32" ? t.float32() : options.shape === "float64" ? t.float64() : undefined;
  const Unit = unitClass({
    coordinate: float,
    angle: float,
    manual: options.isManual,
    isPositioned: Boolean(options.radius),
  });
  if (options.shape === "classes") return Array.from({ length: CLASS_COUNT }, () => class extends Unit {});
  if (options.shape === "wide") {
    const names = Array.from({ length: WIDE_FIELDS - 8 }, (_, index) => `f${index}`);
    // Written out, as a compiler would: an object that gets its fields in a loop is a slow dictionary.
    // oxlint-disable-next-line no-eval
    const Wide = globalThis.eval(`(Unit) => class extends Unit { ${names.map((name) => `${name} = 0;`).join(" ")} }`)(
      Unit,
    );
    return [decorate(Wide, Object.fromEntries(names.map((name) => [name, Networked(t.uint16())])))];
  }
  if (options.shape === "inventory") {
    class Carrier extends Unit {
      @Networked(t.array(t.struct({ id: t.uint16(), count: t.uint8() })))
      items = Array.from({ length: ITEM_COUNT }, (_, id) => ({ id, count: 200 }));
      @Networked(t.map(t.string(), t.uint16())) stats = new Map(STAT_NAMES.map((name) => [name, 10]));
    }
    return [Carrier];
  }
  if (options.shape === "list") {
    class Ledger extends Unit {
      @Networked(t.array(t.uint16())) entries = Array.from({ length: LIST_LENGTH }, (_, index) => index);
    }
    return [Ledger];
  }
  if (options.shape === "body") {
    @Synchronized
    class Body extends Entity {
      @Networked(t.vec3(t.float(0, 655.35, 0.01))) position = { x: 0, y: 0, z: 0 };
      @Networked(t.quat(10)) rotation = { x: 0, y: 0, z: 0, w: 1 };
      @Networked(t.string()) name = "";
    }
    return [Body];
  }
  return [Unit];
}

const classCache = new Map<SystemOptions, (new () => Entity)[]>();

export function tickwireSystem(options: SystemOptions): System {
  if (!classCache.has(options)) classCache.set(options, classesFor(options));
  const classes = classCache.get(options)!;
  const types = Object.fromEntries(classes.map((Class, index) => [`Unit${index}`, Class]));
  const world = new World({ types, clock: stillClock });
  const teams = new Map();
  if (options.byTeam) world.addRule(classes[0], (unit: any, peer) => unit.team === teams.get(peer));
  let clients: BenchClient[] = [];

  const system: System = {
    heard: 0,
    spawn({ serial, x, y, yaw, hp, team, level, alive, name }) {
      const init = options.shape === "body" ? { name } : { x, y, yaw, hp, team, level, alive, name };
      return world.spawn<any>(classes[serial % classes.length], init);
    },
    despawn: (entity) => world.despawn(entity),
    touch: options.isManual ? (entity) => entity.net.markDirty() : undefined,
    connect(follows) {
      const client = new BenchClient(world, { types });
      const { replica, peer } = client;
      if (follows) peer.follow(follows, options.radius!);
      teams.set(peer, follows?.team);
      if (options.listens === "updates")
        replica.updated$.subscribe(({ changes }) => (system.heard += "x" in changes ? 1 : 0));
      if (options.listens === "fields")
        replica.spawned$.subscribe((unit: any) => replica.watch(unit, "x").subscribe(() => system.heard++));
      // Only the first is timed. A few more decode in the warm-up, so that its code is as warm as in a long game.
      if (clients.push(client) > 16) client.stopDecoding();
    },
    disconnect() {
      for (const { peer } of clients) peer.close();
      clients = [];
    },
    encode() {
      for (const client of clients) client.deliverToWorld();
      world.step();
      let bytes = 0;
      for (const client of clients) {
        bytes += client.bytes;
        client.bytes = 0;
      }
      return bytes;
    },
    decode: () => clients[0].deliverToReplica(),

    catchUp() {
      for (const client of clients) client.deliverToReplica();
    },
    endWarmUp: () => clients.slice(1).forEach((client) => client.stopDecoding()),
    mirror: () => [...clients[0].replica.of(Entity)],
    forgetClients: () => clients.forEach((client) => client.forgetReplica()),
  };
  return system;
}
