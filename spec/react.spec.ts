// @vitest-environment happy-dom
import { act, createElement as h, type ReactNode, StrictMode, useLayoutEffect } from "react";
import { createRoot, hydrateRoot } from "react-dom/client";
import { renderToString } from "react-dom/server";
import { Entity, Networked, ownerAuthority, Replica, SceneLoader, type Side, Synchronized, t } from "tickwire";
import { useConnection, useEntities, useEntity, useField } from "tickwire/react";
import { TestWorld } from "tickwire/testing";
import { afterEach, beforeEach, describe, expect, expectTypeOf, onTestFinished, test, vi } from "vitest";

Object.assign(globalThis, { IS_REACT_ACT_ENVIRONMENT: true });

@Synchronized
class Unit extends Entity {
  @Networked(t.uint8()) health = 100;
  @Networked(t.vec2()) position = { x: 0, y: 0 };
  @Networked(t.map(t.string(), t.array(t.uint8()))) bags = new Map<string, number[]>();
  @Networked(t.ref(() => Unit)) target: Unit | undefined = undefined;
  #secret = "local";

  get note() {
    return `${this.#secret} ${this.health}`;
  }
}

class Boss extends Unit {}

@Synchronized({ authority: ownerAuthority })
class Note extends Entity {
  @Networked(t.string()) text = "";
}

@Synchronized
class Turret extends Entity {
  @Networked(t.uint8()) get armor() {
    return (this.net.parent as Unit).health;
  }
}

const types = { Unit, Boss, Note, Turret };

// React reports an unstable snapshot, or an update outside act, only to the console.
beforeEach(() => void vi.spyOn(console, "error"));
afterEach(() => {
  const { calls } = vi.mocked(console.error).mock;
  vi.restoreAllMocks();
  expect(calls).toEqual([]);
});

async function setUp() {
  const game = new TestWorld({ types });
  const client = await game.join();
  const change = (action: () => unknown = () => {}) =>
    act(async () => {
      action();
      await game.settle();
    });
  return { game, client, world: game.world, replica: client.replica, change };
}

function mount(node: ReactNode) {
  const container = document.createElement("div");
  const root = createRoot(container);
  const unmount = () => act(() => root.unmount());
  act(() => root.render(node));
  onTestFinished(unmount);
  return { container, unmount, render: (next: ReactNode) => act(() => root.render(next)) };
}

/** Keeps what a hook gave at each render. */
function renderHook<T>(useHook: () => T) {
  const results: T[] = [];
  const Probe = () => void results.push(useHook());
  const { render, unmount } = mount(h(Probe));
  return { results, unmount, rerender: () => render(h(Probe)) };
}

function Health({ unit }: { unit: Unit }) {
  return h("li", null, `${useField(unit, "health")}@${useEntity(unit).position.x};`);
}

function Roster({ side }: { side: Side | undefined }) {
  return useEntities(side, Unit).map((unit) => h(Health, { key: unit.net.id, unit }));
}

describe.each(["world", "replica"] as const)("on a %s", (name) => {
  async function setUpUnit() {
    const context = await setUp();
    const unit = context.world.spawn(Unit);
    await context.change();
    const side: Side = context[name];
    return { ...context, side, unit, seen: side.find(unit.net.id) as Unit };
  }

  test("useEntities renders when one of the class comes or goes, and at no other time", async () => {
    const { world, side, unit, change } = await setUpUnit();
    const { results } = renderHook(() => useEntities(side, Unit).map(({ net }) => net.type));
    await change(() => world.spawn(Boss));
    await change(() => unit.health--);
    await change(() => world.spawn(Note));
    await change(() => world.despawn(unit));
    expect(results).toEqual([["Unit"], ["Unit", "Boss"], ["Boss"]]);
  });

  test("useField renders for its own field alone", async () => {
    const { unit, seen, change } = await setUpUnit();
    const { results } = renderHook(() => useField(seen, "health"));
    await change(() => unit.position.x++);
    await change(() => (unit.health = 40));
    expect(results).toEqual([100, 40]);
  });

  test("a value that changes in place comes as a new copy, and leaves the old one alone", async () => {
    const { unit, seen, change } = await setUpUnit();
    const { results, rerender } = renderHook(() => useField(seen, "bags"));
    await change(() => unit.bags.set("left", [1]));
    await change(() => unit.bags.get("left")!.push(2));
    expect(results.map((bags) => bags.get("left"))).toEqual([undefined, [1], [1, 2]]);
    rerender();
    expect(results[3]).toBe(results[2]);
  });

  test("useEntity renders once for a tick, and keeps the parts that did not change", async () => {
    const { unit, seen, change } = await setUpUnit();
    const { results } = renderHook(() => useEntity(seen));
    await change(() => {
      unit.health = 7;
      unit.position.x = 3;
    });
    const [before, after] = results;
    expect(results).toHaveLength(2);
    expect([before.health, before.position.x, after.health, after.position.x]).toEqual([100, 0, 7, 3]);
    expect(after.bags).toBe(before.bags);
    expect(after.net).toBe(before.net);
    expect(after.note).toBe("local 7");
  });

  test("useEntity follows the owner", async () => {
    const { client, unit, seen, change } = await setUpUnit();
    const { results } = renderHook(() => useEntity(seen).net);
    await change(() => unit.net.transferOwnership(client.peer!.id));
    expect(results.map(({ ownerId }) => ownerId)).toEqual([undefined, client.peer!.id]);
    expect(results[1].hasInputAuthority).toBe(name === "replica");
  });

  test("a despawned entity keeps its last values, also for a component that mounts later", async () => {
    const { world, unit, seen, change } = await setUpUnit();
    const useBoth = () => [useField(seen, "health"), useEntity(seen).net.isSpawned];
    const { results } = renderHook(useBoth);
    await change(() => {
      unit.health = 0;
      world.despawn(unit);
    });
    expect(results.at(-1)).toEqual([0, false]);
    expect(renderHook(useBoth).results).toEqual([[0, false]]);
  });

  test("a reference is the live entity, until that despawns", async () => {
    const { world, side, unit, seen, change } = await setUpUnit();
    const { results } = renderHook(() => useField(seen, "target"));
    await change(() => (unit.target = world.spawn(Boss)));
    expect(results[1]).toBe([...side.of(Boss)][0]);
    await change(() => world.despawn(unit.target!));
    expect(results.map((it) => it?.net.type)).toEqual([undefined, "Boss", undefined]);
  });

  test("a change between a render and its subscription is not lost", async () => {
    const { game, side, unit } = await setUpUnit();
    const Meddler = () => {
      useLayoutEffect(() => {
        unit.position.x = 5;
        game.world.spawn(Unit, { health: 1 });
        game.step();
      }, []);
      return null;
    };
    const { container } = mount([h(Roster, { key: 1, side }), h(Meddler, { key: 2 })]);
    expect(container.textContent).toBe("100@5;1@0;");
  });

  test("strict mode stays live, and unmounting leaves no subscriber", async () => {
    const { side, unit, change } = await setUpUnit();
    const { container, unmount } = mount(h(StrictMode, null, h(Roster, { side })));
    await change(() => (unit.health = 9));
    expect(container.textContent).toBe("9@0;");
    expect(subscribersOf(side)).toBeGreaterThan(0);
    unmount();
    expect(subscribersOf(side)).toBe(0);
  });

  test("a change to one entity of 1,000 renders one component, and reaches no other entity", async () => {
    const { world, client, replica, side, change } = await setUpUnit();
    await change(() => Array.from({ length: 999 }, () => world.spawn(Unit)));
    const chosen = [...world.of(Unit)][500];
    const rendered: number[] = [];
    const Row = ({ unit }: { unit: Unit }) => {
      rendered.push(unit.net.id);
      return useEntity(unit).health;
    };
    mount(h(() => useEntities(side, Unit).map((unit) => h(Row, { key: unit.net.id, unit }))));
    expect(rendered.splice(0)).toHaveLength(1000);

    const touched = new Set<number>();
    for (const unit of replica.of(Unit)) {
      const { net } = unit;
      Object.defineProperty(unit, "net", { get: () => (touched.add(net.id), net) });
    }
    await change(() => chosen.health--);
    await change(() => chosen.net.transferOwnership(client.peer!.id));
    expect(rendered).toEqual([chosen.net.id, chosen.net.id]);
    expect([...touched].filter((id) => id !== chosen.net.id)).toEqual([]);
    // Beyond each entity's own watchers: a subscriber to a shared stream runs for every event.
    expect(subscribersOf(side)).toBeLessThan(1000 + 10);
  });
});

function subscribersOf(side) {
  const { streams } = side.store;
  const subjects = [Entity, Unit].flatMap((Class) => {
    const { spawns, updates, despawns, memberships } = streams.of(Class);
    return [spawns, updates, despawns, memberships];
  });
  return [...subjects, streams.transfers].reduce((sum, it) => sum + it.observers.length, streams.watchers.byNet.size);
}

test("the hooks take nothing, and follow their arguments as those change", async () => {
  const { world, change } = await setUp();
  const [first, second] = [world.spawn(Unit, { health: 1 }), world.spawn(Unit, { health: 2 })];
  let unit: Unit | undefined;
  const { results, rerender } = renderHook(() => [
    useEntities(unit?.net.world, Unit).length,
    useField(unit, "health"),
    useEntity(unit)?.health,
    useConnection(undefined).status,
  ]);
  for (unit of [first, second]) rerender();
  await change(() => (first.health = 50));
  expect(results).toEqual([
    [0, undefined, undefined, "closed"],
    [2, 1, 1, "closed"],
    [2, 2, 2, "closed"],
  ]);
});

test("an entity with no world renders, so a component tests alone", () => {
  const unit = Object.assign(new Unit(), { health: 3, position: { x: 4, y: 0 } });
  expect(mount(h(Health, { unit })).container.textContent).toBe("3@4;");
});

test("a field that does not replicate is an error that names it", () => {
  expect(() => renderToString(h(() => useField(new Unit(), "note")))).toThrow("Unit.note is not a replicated field");
});

test("a getter that throws once its entity has despawned keeps its last value", async () => {
  const { world, change } = await setUp();
  world.errors$.subscribe();
  const parent = world.spawn(Unit, { health: 30 });
  const turret = world.spawn(Turret, {}, { parent });
  await change();
  const { results } = renderHook(() => useEntity(turret));
  await change(() => world.despawn(parent));
  expect(results.at(-1)).toMatchObject({ armor: 30, net: { isSpawned: false } });
});

test("an owner's own writes render", async () => {
  const { replica, change } = await setUp();
  const note = replica.spawn(Note, { text: "a" });
  const { results } = renderHook(() => useField(note, "text"));
  await change(() => (note.text = "b"));
  expect(results).toEqual(["a", "b"]);
});

test("a scene object that is hidden and comes back goes on rendering", async () => {
  const game = new TestWorld({ types });
  game.world.scenes.change(1);
  const { entity: unit } = game.world.scenes.register("guard", new Unit());
  const seen = new Unit();
  const { peer } = await game.join({
    setUp: (replica) => new SceneLoader(replica, (_, { register }) => void register("guard", seen)),
  });
  await game.settle();
  const { results } = renderHook(() => useField(seen, "health"));
  for (const action of [() => peer!.hide(unit), () => unit.health--, () => peer!.show(unit), () => unit.health--]) {
    action();
    await act(() => game.settle());
  }
  expect(results).toEqual([100, 99, 98]);
});

test("a scene object renders once it spawns, though it was mounted before", async () => {
  const game = new TestWorld({ types });
  game.world.scenes.change(1);
  const { entity: unit } = game.world.scenes.register("guard", Object.assign(new Unit(), { health: 50 }));
  const seen = new Unit();
  const { results } = renderHook(() => useField(seen, "health"));
  await act(async () => {
    await game.join({
      setUp: (replica) => new SceneLoader(replica, (_, { register }) => void register("guard", seen)),
    });
    await game.settle();
  });
  unit.health--;
  await act(() => game.settle());
  expect([...new Set(results)]).toEqual([100, 50, 49]);
});

test("useConnection follows a lost link and the end", async () => {
  const { client, replica, change } = await setUp();
  const { results } = renderHook(() => useConnection(replica));
  act(() => client.drop(1));
  await change();
  await change(() => replica.close());
  expect(results.map(({ status }) => status)).toEqual(["connected", "reconnecting", "connected", "closed"]);
  expect(results.at(-1)!.reason).toBe("the client left");
});

describe("server rendering", () => {
  test("renders a world's state, and subscribes to nothing", async () => {
    const { world } = await setUp();
    world.spawn(Unit, { health: 12 });
    expect(renderToString(h(Roster, { side: world }))).toBe("<li>12@0;</li>");
    expect(subscribersOf(world)).toBe(0);
  });

  test("hydrates with a replica that has connected meanwhile", async () => {
    const { world, replica, change } = await setUp();
    await change(() => world.spawn(Unit));
    const App = ({ side }: { side: Replica }) => h("ul", null, `${useConnection(side).status} `, h(Roster, { side }));
    const container = document.createElement("div");
    container.innerHTML = renderToString(h(App, { side: new Replica({ types }) }));
    expect(container.textContent).toBe("closed ");

    const onRecoverableError = vi.fn();
    const root = await act(async () => hydrateRoot(container, h(App, { side: replica }), { onRecoverableError }));
    expect(container.textContent).toBe("connected 100@0;");
    expect(onRecoverableError).not.toHaveBeenCalled();
    act(() => root.unmount());
  });
});

// The compiler checks this one. It never runs.
export function useTypes(side: Side, unit: Unit, maybe: Unit | undefined) {
  expectTypeOf(useEntities(side, Boss)).toEqualTypeOf<readonly Boss[]>();
  expectTypeOf(useField(unit, "bags")).toEqualTypeOf<Map<string, number[]>>();
  expectTypeOf(useField(maybe, "health")).toEqualTypeOf<number | undefined>();
  expectTypeOf(useEntity(unit).target).toEqualTypeOf<Unit | undefined>();
  expectTypeOf(useEntity(maybe)).toBeNullable();
  // @ts-expect-error There is no such field.
  useField(unit, "mana");
  // @ts-expect-error A state has no methods.
  useEntity(unit).fixedUpdate(0);
}
