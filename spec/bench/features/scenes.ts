import { SceneLoader, World } from "tickwire";
import { fieldsOf } from "../../load/game.js";
import { unitClass } from "../../support/unit.js";
import { BenchClient, stillClock } from "../bench-client.js";
import { check, collectYoung, median, time } from "../measure.js";
import { Simulation } from "../replication/simulation.js";

const Unit = unitClass();
const types = { Unit };
const level = new Simulation(10_000).units.map(fieldsOf);

/** Runs a round until the client has the whole level, and adds up each side's time. */
async function measure(world: World, prepare: () => () => BenchClient, isDone: (client: BenchClient) => boolean) {
  const rounds: Record<string, number>[] = [];
  for (let round = 0; round < 40; round++) {
    const begin = prepare();
    collectYoung();
    let client!: BenchClient;
    let [server, clientTime] = [time(() => (client = begin())), 0];
    client.bytes = 0;
    do {
      server += time(() => (client.deliverToWorld(), world.step()));
      const start = performance.now();
      client.deliverToReplica();
      await Promise.resolve();
      clientTime += performance.now() - start;
    } while (!isDone(client));
    check(
      [...client.replica.of(Unit)].filter(({ name }) => name !== "").length === level.length,
      "the client lacks the level",
    );
    rounds.push({ total: server + clientTime, server, client: clientTime, bytes: client.bytes });
  }
  return Object.fromEntries(
    Object.keys(rounds[0]).map((name) => [name, median(rounds.slice(15).map((it) => it[name]))]),
  );
}

/** It includes ending the old scene, registering the new one's instances on both sides, and making the client's. */
export function sceneChange() {
  const world = new World({ types, clock: stillClock });
  let loader!: SceneLoader;
  const client = new BenchClient(world, { types }, (replica) => {
    loader = new SceneLoader(replica, (_, { register }) =>
      level.forEach(({ name }) => void register(name, new Unit())),
    );
  });
  const prepare = () => {
    const instances = level.map((values) => Object.assign(new Unit(), values));
    return () => {
      world.scenes.change(1);
      for (const instance of instances) world.scenes.register(instance.name, instance);
      return client;
    };
  };
  return measure(world, prepare, () => loader.status === "ready");
}

export function join() {
  const world = new World({ types, clock: stillClock });
  for (const values of level) world.spawn(Unit, values);
  const begin = () => (world.peers[0]?.close(), new BenchClient(world, { types }));
  return measure(
    world,
    () => begin,
    ({ replica }) => replica.connection.status === "connected",
  );
}
