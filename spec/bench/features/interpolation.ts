import { Entity, Networked, Synchronized, t, Timeline, World } from "tickwire";
import { VirtualClock } from "tickwire/testing";
import { BenchClient, stillClock } from "../bench-client.js";
import { check, medians, time } from "../measure.js";
import { Simulation } from "../replication/simulation.js";

const TICK_MS = 1000 / 30;

interface Sampler {
  spawn(): any;
  /** Produces a frame, and returns the work of applying it. */
  tick(): () => void;
  /** Moves the client's clock on, reads `x` and `y` of every entity, and returns their sum. */
  draw(milliseconds: number): number;
}

/** 10,000 moving units at 30 Hz, drawn at 60: the time to sample them all, and to apply a frame. */
function measure(sampler: Sampler) {
  const simulation = new Simulation(10_000);
  const entities = simulation.units.map(() => sampler.spawn());
  const sums: number[] = [];
  let drawn = 0;
  const figures = medians(
    () => {
      simulation.move(simulation.choose(1));
      simulation.units.forEach(({ x, y }, index) => Object.assign(entities[index], { x, y }));
      sums.push(simulation.units.reduce((sum, { x, y }) => sum + x + y, 0));
      const apply = time(sampler.tick());
      const sample = time(() => (drawn = sampler.draw(TICK_MS / 4)));
      sampler.draw((TICK_MS * 3) / 4);
      return { sample, apply };
    },
    150,
    150,
  );
  const recent = sums.slice(-4);
  check(
    drawn > Math.min(...recent) - 1 && drawn < Math.max(...recent) + 1 && !sums.includes(drawn),
    "what was drawn is not between recent ticks",
  );
  return figures;
}

export function timelineSampling() {
  @Synchronized
  class Unit extends Entity {
    @Networked(t.float(0, 655.35, 0.01)) x = 0;
    @Networked(t.float(0, 655.35, 0.01)) y = 0;
  }
  const clock = new VirtualClock();
  const world = new World({ types: { Unit }, clock: stillClock });
  const client = new BenchClient(world, { types: { Unit }, clock });
  const timeline = new Timeline(client.replica);
  const units: Unit[] = [];
  client.replica.of(Unit).spawned$.subscribe((unit) => units.push(unit));
  return measure({
    spawn: () => world.spawn(Unit),
    tick: () => (client.deliverToWorld(), world.step(), () => client.deliverToReplica()),
    draw(milliseconds) {
      clock.advance(milliseconds);
      timeline.advance();
      let sum = 0;
      for (const unit of units) sum += timeline.render(unit, "x") + timeline.render(unit, "y");
      return sum;
    },
  });
}

export async function predictSampling() {
  const { Callbacks, Decoder, Encoder, schema, t: types } = await import("@colyseus/schema");
  const { Predict } = await import("@colyseus/sdk");
  Encoder.BUFFER_SIZE = 1 << 20;
  const coordinate = () => types.quantized({ min: 0, max: 655.35 });
  const Unit = schema({ x: coordinate(), y: coordinate() }, "Unit");
  const State = schema({ units: types.map(Unit) }, "State");
  const state = new State();
  const [encoder, decoder] = [new Encoder(state), new Decoder(new State())];
  let [now, stamp] = [1000, 1000];
  const clock = {
    now: () => now,
    serverNow: () => now,
    lastServerTime: () => stamp,
    smoothedRtt: () => 0,
    rtt: () => 0,
    patchInterval: () => TICK_MS,
  };
  const predict: any = Predict.get(decoder as any, { mode: "lerp", delay: TICK_MS, clock } as any);
  predict.attachAll("units", { x: "lerp", y: "lerp" });
  const units: object[] = [];
  (Callbacks.get(decoder) as any).onAdd("units", (unit) => units.push(unit));
  return measure({
    spawn() {
      const unit = new Unit();
      state.units.set(state.units.size.toString(36), unit);
      return unit;
    },
    tick() {
      const frame = encoder.encode();
      encoder.discardChanges();
      stamp = now;
      return () => decoder.decode(frame);
    },
    draw(milliseconds) {
      predict.tick((now += milliseconds));
      let sum = 0;
      for (const unit of units) sum += predict.value(unit, "x") + predict.value(unit, "y");
      return sum;
    },
  });
}
