import { getHeapStatistics } from "node:v8";
import { check, median } from "../measure.js";
import { Simulation } from "../replication/simulation.js";
import type { Shape } from "../replication/system.js";
import { tickwireSystem } from "../replication/tickwire-system.js";

/** The bytes of heap that a steady tick allocates for each entity, on each side. */
export function allocation(shape: Shape) {
  const system = tickwireSystem({ shape });
  const simulation = new Simulation(10_000);
  const entities = simulation.units.map((unit) => system.spawn(unit));
  system.connect();
  const allocatedBy = (action) => {
    const before = getHeapStatistics().used_heap_size;
    action();
    return (getHeapStatistics().used_heap_size - before) / entities.length;
  };
  const rounds = Array.from({ length: 200 }, () => {
    simulation.move(simulation.choose(1));
    simulation.units.forEach(({ x, y, yaw }, index) => {
      if (shape !== "body") return Object.assign(entities[index], { x, y, yaw });
      Object.assign(entities[index].position, { x, y, z: yaw });
      return Object.assign(entities[index].rotation, { y: Math.sin(yaw), w: Math.cos(yaw) });
    });
    // With room in the young generation, no collection falls into the measurement.
    gc!({ type: "minor" } as never);
    return [allocatedBy(() => system.encode()), allocatedBy(() => system.decode())];
  }).slice(100);
  const [server, client] = [0, 1].map((side) => median(rounds.map((round) => round[side])));
  // The least that can be allocated is 12 bytes. What is left is the cost of the tick and of measuring it.
  check(Math.abs(server) < 2 && Math.abs(client) < 2, `a tick allocates ${server} and ${client} bytes for each entity`);
  return { server, client };
}
