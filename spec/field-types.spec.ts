import { Entity, FieldError, Networked, Synced, Synchronized, t, World } from "tickwire";
import { record, seededRandom } from "tickwire/testing";
import { describe, expect, test } from "vitest";
import { copyOf, withClient, withField } from "./support/setup.js";

enum Suit {
  Clubs,
  Hearts = 5,
}

describe("values arrive unchanged", () => {
  test.for<[string, any, unknown[]]>([
    ["bool", t.bool(), [false, true]],
    ["int8", t.int8(), [0, -128, 127]],
    ["uint16", t.uint16(), [0, 65_535]],
    ["int32", t.int32(), [0, -(2 ** 31), 2 ** 31 - 1, -1]],
    ["uint32", t.uint32(), [0, 2 ** 32 - 1, 2 ** 31]],
    ["int", t.int(1e12, 1e12 + 5), [1e12, 1e12 + 5]],
    ["counter", t.counter(), [0, 2 ** 32, Number.MAX_SAFE_INTEGER]],
    ["int64", t.int64(), [0n, -(2n ** 63n), 2n ** 63n - 1n]],
    ["float64", t.float64(), [0, 1_798_848_000_123, -0, NaN, -Infinity, 5e-324, 0.1]],
    ["float32", t.float32(), [0, 0.5, Infinity, NaN]],
    ["float", t.float(-1, 655.35, 0.01), [0, 1.23, -1, 655.35, 0.07]],
    ["enum", t.enum(Suit), [Suit.Clubs, Suit.Hearts]],
    ["string", t.string(), ["", "Привет", "👩‍🚀", "\uFEFFmark", "nul\0", "x".repeat(70_000)]],
    ["bytes", t.bytes(), [new Uint8Array(0), Uint8Array.of(0, 255, 7), Uint8Array.of(1, 2, 3)]],
    ["optional", t.optional(t.vec2()), [undefined, null, { x: 1, y: 2 }, undefined]],
    ["typed array", t.typedArray(Float64Array), [Float64Array.of(0.1), Float64Array.of(-2, 3)]],
    ["transform", t.transform2d(), [{ x: { x: 1, y: 0 }, y: { x: 0, y: 1 }, origin: { x: 5, y: -5 } }]],
  ])("%s", async ([, type, values]) => {
    const { game, entity, copy, errors } = await withField(type, () => structuredClone(values[0]));
    for (const value of values) {
      entity.value = structuredClone(value);
      game.step();
      expect(copy.value).toEqual(value);
      expect(copyOf(await game.join(), entity).value).toEqual(value);
    }
    expect(errors.values).toEqual([]);
  });
});

describe("rounding", () => {
  const random = seededRandom(5);

  test("happens on the wire only", async () => {
    const { entity, copy, sync } = await withField(t.float(0, 10, 0.5), () => 0);
    entity.value = 3.3;
    sync();
    expect([entity.value, copy.value]).toEqual([3.3, 3.5]);
  });

  test("wraps an angle", async () => {
    const { entity, copy, sync } = await withField(t.angle(8), () => 0);
    entity.value = -Math.PI / 2 - 20 * Math.PI;
    sync();
    expect(copy.value).toBeCloseTo(1.5 * Math.PI);
  });

  test.for([
    [8, 1.2],
    [10, 0.3],
    [16, 0.005],
  ])("keeps a %i-bit quaternion within %f degrees", async ([bits, degrees]) => {
    const { entity, copy, sync } = await withField(t.quat(bits), () => ({ x: 0, y: 0, z: 0, w: 1 }));
    expect(copy.value).toEqual({ x: 0, y: 0, z: 0, w: 1 });
    for (let i = 0; i < 300; i++) {
      const parts = [0, 0, 0, 0].map(() => random() - 0.5);
      const [x, y, z, w] = parts.map((part) => part / Math.hypot(...parts));
      entity.value = { x, y, z, w };
      sync();
      const dot = Math.abs(x * copy.value.x + y * copy.value.y + z * copy.value.z + w * copy.value.w);
      expect((2 * Math.acos(Math.min(1, dot)) * 180) / Math.PI).toBeLessThan(degrees);
    }
  });
});

describe("a value that does not fit", () => {
  test.for<[any, unknown, unknown, string]>([
    [t.uint8(), 7, 300, " is 300, but must be a whole number from 0 to 255"],
    [t.uint8(), 7, -5, " is -5"],
    [t.uint8(), 7, 1.5, " is 1.5"],
    [t.uint8(), 7, "7", ' is "7"'],
    [t.float64(), 7, undefined, " is undefined, but must be a number"],
    [t.float32(), 7, 1e39, " is 1e+39"],
    [t.float(0, 10, 1), 7, 10.01, " is 10.01, but must be a number from 0 to 10"],
    [t.float(0, 10, 1), 7, NaN, " is NaN"],
    [t.bool(), true, 1, " is 1, but must be true or false"],
    [t.int64(), 1n, 2n ** 63n, " is 9223372036854775808n"],
    [t.enum(["a"]), "a", "b", ' is "b", but must be one of "a"'],
    [t.string(4), "ok", "Привет", ' is "Привет", but must be at most 4 bytes'],
    [t.string(), "ok", "🎲".slice(0, 1), "must be whole characters"],
    [t.quat(10), { x: 0, y: 0, z: 0, w: 1 }, { x: 1, y: 1, z: 0, w: 0 }, "of length 1"],
    [t.vec2(t.uint8()), { x: 1, y: 1 }, { x: 2, y: 999 }, ".y is 999"],
    [t.vec2(), { x: 1, y: 1 }, null, " is null, but must be an object with x, y"],
    [t.array(t.uint8(), 2), [1], [1, 2, 3], " is Array(3), but must be at most 2 long"],
    [t.array(t.struct({ n: t.uint8() })), [{ n: 1 }], [{ n: 2 }, { n: 256 }], "[1].n is 256"],
    [t.map(t.string(), t.bool()), new Map(), new Map([["k", 3]]), '["k"] is 3'],
    [t.bytes(2), Uint8Array.of(1), new Uint8Array(3), " is Uint8Array(3)"],
    [t.set(t.uint8()), new Set(), [], " is Array(0), but must be a Set"],
  ])("%# is reported once, and the wire keeps the last valid one", async ([type, good, bad, message]) => {
    const { game, entity, copy, errors } = await withField(type, () => structuredClone(good));
    entity.value = bad;
    game.step(3);
    expect(errors.values).toHaveLength(1);
    expect(errors.values[0]).toMatch(/^Holder\.value.* \(in Holder #1\)$/);
    expect(errors.values[0]).toContain(message);
    expect(copy.value).toEqual(good);
    expect(copyOf(await game.join(), entity).value).toEqual(good);
  });

  @Synchronized
  class Unit extends Entity {
    @Networked(t.uint8()) hp = 100;
    @Synced(0) x = 0;
    isBroken = false;
    @Networked(t.bool()) get isAlive() {
      if (this.isBroken) throw new Error("no body");
      return this.hp > 0;
    }
  }

  test("stops no other field or entity, and is reported again if it comes back", async () => {
    const { game, world, client } = await withClient({ types: { Unit } });
    const errors = record(world.errors$);
    const [bad, good] = [world.spawn(Unit, { hp: 300, x: 1 }), world.spawn(Unit, { hp: 5 })];
    game.step();
    expect(errors.take()).toEqual([expect.objectContaining({ entity: bad, field: "hp", value: 300 })]);
    expect([copyOf(client, bad).hp, copyOf(client, bad).x, copyOf(client, good).hp]).toEqual([100, 1, 5]);
    for (const hp of [0, 300]) {
      bad.hp = hp;
      game.step();
    }
    expect(copyOf(client, bad).hp).toBe(0);
    expect(errors.take()).toHaveLength(1);
  });

  test("makes step throw, after the tick, when nobody listens", async () => {
    const { game, world, client } = await withClient({ types: { Unit } });
    const unit = world.spawn(Unit);
    game.step();
    Object.assign(unit, { hp: -1, x: 9 });
    expect(() => game.step()).toThrow(FieldError);
    expect(copyOf(client, unit).x).toBe(9);
  });

  test("includes a getter that throws", () => {
    const world = new World({ types: { Unit } });
    const unit = world.spawn(Unit);
    world.step();
    unit.isBroken = true;
    expect(() => world.step()).toThrow("Reading Unit.isAlive threw Error: no body");
  });
});

describe("a replica patches in place", () => {
  class Vector {
    x = 0;
    y = 0;
    length() {
      return Math.hypot(this.x, this.y);
    }
  }

  test("and keeps an object's identity and class", async () => {
    const { entity, copy, sync } = await withField(t.vec2(), () => new Vector());
    const { value } = copy;
    entity.value.x += 3;
    entity.value = { x: entity.value.x, y: 4 };
    sync();
    expect(copy.value).toBe(value);
    expect(value.length()).toBe(5);
  });

  test("but not a constant that instances share", async () => {
    const origin = Object.freeze({ x: 0, y: 0 });
    const shared = { x: 0, y: 0 };
    const { game, world, client, Holder } = await withField(t.array(t.vec2()), () => [origin, shared, shared]);
    const points = (n) => [1, 2, 3].map((x) => ({ x, y: n }));
    const entities = [1, 2].map((n) => world.spawn(Holder, { value: points(n) }));
    game.step();
    expect(entities.map((entity) => copyOf(client, entity).value)).toEqual([points(1), points(2)]);
    expect(shared).toEqual({ x: 0, y: 0 });
  });

  test("through a setter", async () => {
    @Synchronized
    class Sprite extends Entity {
      mesh = { left: 0 };
      @Synced(0) get x() {
        return this.mesh.left;
      }
      set x(x) {
        this.mesh.left = x;
      }
    }
    const { game, world, client } = await withClient({ types: { Sprite } });
    const sprite = world.spawn(Sprite, { x: 4 });
    game.step();
    expect(copyOf(client, sprite).mesh.left).toBe(4);
  });

  test("a custom type, which nests and refuses as a built-in one does", async () => {
    const date = t.custom({
      name: "date",
      wire: t.counter(),
      encode: (value: Date) => value.getTime(),
      decode: (time, current) => (current ? (current.setTime(time), current) : new Date(time)),
    });
    const { entity, copy, sync, errors } = await withField(t.array(date), () => [new Date(1)]);
    const [first] = copy.value;
    entity.value[0].setTime(1_798_848_000_000);
    sync();
    expect(copy.value[0]).toBe(first);
    expect(first.getTime()).toBe(1_798_848_000_000);
    entity.value.push("soon");
    sync();
    expect(errors.values[0]).toContain('Holder.value[1] is "soon", but must be a valid date');
  });
});

test.for<[() => unknown, string]>([
  [() => t.int(5, 1), "t.int(5, 1) needs whole numbers"],
  [() => t.float(0, 1e9, 0.001), "steps between them"],
  [() => t.angle(0), "from 1 to 30 bits"],
  [() => t.set(t.float32()), "cannot be rounded"],
  [() => t.array(t.bool(), 0), "capacity"],
  [() => t.ref(Entity as never), "t.ref(() => Player)"],
])("a type with bad arguments throws (%#)", ([make, message]) => {
  expect(make).toThrow(message);
});

test("fits says whether a value would be a FieldError", async () => {
  const { entity } = await withField(t.uint8(), () => 0);
  const pair = t.struct({ count: t.uint8(), holder: t.ref(() => Entity) });
  const values = [{ count: 255, holder: entity }, { count: 256, holder: entity }, { count: 1, holder: {} }, undefined];
  expect(values.map((value) => pair.fits(value))).toEqual([true, false, false, false]);
});
