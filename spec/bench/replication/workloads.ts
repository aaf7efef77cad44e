import { check, collectYoung, medians, memoryInUse, time } from "../measure.js";
import { ITEM_COUNT, Simulation, STAT_NAMES, TURN } from "./simulation.js";
import { LIST_LENGTH, type System, type SystemOptions } from "./system.js";

export interface Workload extends SystemOptions {
  kind?: "churn" | "join" | "memory" | "worlds";
  units: number;
  /** The share of the units that change each tick. */
  share?: number;
  clients?: number;
  isErratic?: boolean;
}

type MakeSystem = (options: SystemOptions) => System;

class Run {
  readonly simulation: Simulation;
  readonly entities: any[];
  private tick = 0;
  private readonly poses: Float64Array;

  constructor(
    readonly system: System,
    readonly workload: Workload,
  ) {
    this.simulation = new Simulation(workload.units);
    this.entities = this.simulation.units.map((unit) => system.spawn(unit));
    this.poses = new Float64Array(workload.shape === "body" ? workload.units * 5 : 0);
  }

  connect() {
    const { clients = 1, radius } = this.workload;
    for (let i = 0; i < clients; i++) this.system.connect(radius ? this.entities[i] : undefined);
    return this;
  }

  /** Moves the simulation on, and returns the game's writes, to be timed. */
  plan() {
    const { simulation, workload } = this;
    this.tick++;
    if (workload.kind === "churn") return this.planChurn();
    const chosen = simulation.choose(workload.share ?? 1);
    if (workload.shape === "inventory") return this.planEdits(chosen);
    if (workload.shape === "list") return this.planListEdits(chosen);
    simulation.move(chosen, workload.isErratic);
    this.system.prepareViews?.(simulation.units, this.entities);
    return workload.shape === "body" ? this.planTumble() : () => this.writeMoves(chosen);
  }

  round() {
    const { system } = this;
    const write = this.plan();
    let bytes = 0;
    const server = time(() => {
      write();
      bytes = system.encode();
    });
    const client = time(() => system.decode());
    system.catchUp?.();
    return { server, client, bytes };
  }

  verify() {
    const { radius, byTeam, shape, listens } = this.workload;
    const mirror = new Map(this.system.mirror().map((entity) => [entity.name, entity]));
    const [own] = this.simulation.units;
    const near = (a, b, step) => Math.abs(a - b) <= step * 0.51;
    let found = 0;
    this.simulation.units.forEach((unit, index) => {
      const [entity, copy] = [this.entities[index], mirror.get(unit.name)];
      const distance = radius ? Math.hypot(unit.x - own.x, unit.y - own.y) / radius : 0;
      const isAllowed = !byTeam || unit.team === own.team;
      check(
        copy ? distance <= 1.1001 && isAllowed : distance > 1 || !isAllowed,
        `${unit.name} is ${copy ? "there" : "missing"}`,
      );
      if (!copy) return;
      found++;
      const turn = Math.abs(copy.yaw - unit.yaw);
      const axes = (names) => [...names];
      const matches =
        shape === "body"
          ? axes("xyz").every((it) => near(copy.position[it], entity.position[it], 0.01)) &&
            Math.abs(axes("xyzw").reduce((dot, it) => dot + copy.rotation[it] * entity.rotation[it], 0)) > 0.9999
          : near(copy.x, unit.x, 0.01) &&
            near(copy.y, unit.y, 0.01) &&
            near(Math.min(turn, TURN - turn), 0, TURN / 256) &&
            ["hp", "team", "level", "alive"].every((it) => copy[it] === unit[it]);
      const contents = ({ items = [], stats = [], entries = [] }) =>
        JSON.stringify([[...items], [...stats], [...entries]]);
      check(matches && contents(copy) === contents(entity), `${unit.name} differs`);
    });
    check(found === mirror.size, "the client has entities that the server has not");
    check(!listens || this.system.heard > found * 2, "the subscribers heard too little");
  }

  private writeMoves(chosen: number[]) {
    const { entities } = this;
    const { units } = this.simulation;
    const { touch } = this.system;
    for (let i = 0; i < chosen.length; i++) {
      const unit = units[chosen[i]];
      const entity = entities[chosen[i]];
      entity.x = unit.x;
      entity.y = unit.y;
      entity.yaw = unit.yaw;
      if (unit.isHit) entity.hp = unit.hp;
      if (touch) touch(entity);
    }
  }

  private planChurn() {
    const { simulation, system, entities } = this;
    const chosen = simulation.choose(0.1);
    for (const index of chosen) simulation.units[index] = simulation.create();
    return () => {
      for (const index of chosen) {
        system.despawn(entities[index]);
        entities[index] = system.spawn(simulation.units[index]);
      }
    };
  }

  private planEdits(chosen: number[]) {
    const pick = (count) => Math.floor(this.simulation.random() * count);
    const edits = chosen.map((index) => ({
      entity: this.entities[index],
      item: pick(ITEM_COUNT),
      stat: STAT_NAMES[pick(10)],
      gain: 1 + pick(10),
    }));
    const { touch } = this.system;
    return () => {
      for (const { entity, item, stat, gain } of edits) {
        entity.items[item].count--;
        entity.stats.set(stat, entity.stats.get(stat) + gain);
        if (touch) touch(entity);
      }
    };
  }

  private planListEdits(chosen: number[]) {
    const at = Math.floor(this.simulation.random() * LIST_LENGTH);
    return () => chosen.forEach((index) => (this.entities[index].entries[at] = this.tick));
  }

  // Each body spins about an axis of its own, and bobs.
  private planTumble() {
    const { poses, entities, tick } = this;
    const { units } = this.simulation;
    units.forEach(({ speed, serial }, index) => {
      const half = (tick * speed) / 60;
      const [a, b] = [serial * 2.4, serial * 0.7];
      const axis = [Math.cos(a) * Math.sin(b), Math.sin(a) * Math.sin(b), Math.cos(b)];
      poses.set(
        [...axis.map((it) => it * Math.sin(half)), Math.cos(half), 50 + 3 * Math.sin(tick / 20 + serial)],
        index * 5,
      );
    });
    return () => {
      for (let i = 0; i < entities.length; i++) {
        const { position, rotation } = entities[i];
        position.x = units[i].x;
        position.y = units[i].y;
        position.z = poses[i * 5 + 4];
        rotation.x = poses[i * 5];
        rotation.y = poses[i * 5 + 1];
        rotation.z = poses[i * 5 + 2];
        rotation.w = poses[i * 5 + 3];
      }
    };
  }
}

function join(makeSystem: MakeSystem, workload: Workload) {
  const run = new Run(makeSystem(workload), workload);
  const { system } = run;
  system.encode();
  const figures = medians(
    () => {
      system.disconnect();
      system.connect();
      collectYoung();
      const round = { server: 0, client: 0, bytes: 0 };
      do {
        round.server += time(() => (round.bytes += system.encode()));
        round.client += time(() => system.decode());
      } while (system.mirror().length < workload.units);
      return round;
    },
    10,
    21,
  );
  run.verify();
  return figures;
}

function memory(makeSystem: MakeSystem, workload: Workload) {
  // A first, small run, so that compiled code is not counted.
  const warm = new Run(makeSystem(workload), { ...workload, units: 1000 }).connect();
  for (let i = 0; i < 50; i++) warm.round();
  const system = makeSystem(workload);
  const before = memoryInUse();
  const run = new Run(system, workload).connect();
  for (let i = 0; i < 20; i++) run.round();
  run.verify();
  system.encode();
  system.forgetClients();
  run.simulation.units.length = run.entities.length = 0;
  run.simulation.indices = undefined;
  const bytes = (memoryInUse() - before) / workload.units;
  check(system.encode() >= 0 && warm.entities.length > 0, "the server was collected");
  return { bytes };
}

function worlds(makeSystem: MakeSystem, workload: Workload) {
  const runs = Array.from({ length: 1000 }, () => new Run(makeSystem(workload), workload).connect());
  const figures = medians(
    () => {
      const writes = runs.map((run) => run.plan());
      let bytes = 0;
      const server = time(() => runs.forEach(({ system }, index) => (writes[index](), (bytes += system.encode()))));
      const client = time(() => runs.forEach(({ system }) => system.decode()));
      for (const { system } of runs) system.catchUp?.();
      return { server, client, bytes };
    },
    30,
    60,
  );
  for (const run of runs) run.verify();
  return figures;
}

export function runWorkload(makeSystem: MakeSystem, workload: Workload): Record<string, number> {
  const special = { join, memory, worlds }[workload.kind as string];
  if (special) return special(makeSystem, workload);
  const run = new Run(makeSystem(workload), workload).connect();
  // Small workloads need more rounds before the compiler has settled, and can afford them.
  const size = workload.units * (workload.share ?? 1) * (workload.shape === "list" ? 100 : 1);
  const rounds = workload.radius ? 200 : size <= 100 ? 12_000 : size <= 1000 ? 2000 : size <= 10_000 ? 300 : 60;
  for (let i = 0; i < rounds; i++) run.round();
  run.system.endWarmUp?.();
  const figures = medians(() => run.round(), 0, rounds);
  run.verify();
  return figures;
}
