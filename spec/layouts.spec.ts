import {
  decorate,
  Entity,
  Input,
  layoutOf,
  Networked,
  OnChanged,
  Replica,
  Rpc,
  Synced,
  Synchronized,
  SyncUnit,
  t,
  World,
} from "tickwire";
import { TestWorld } from "tickwire/testing";
import { describe, expect, test } from "vitest";
import { copyOf, logOf, withClient } from "./support/setup.js";

abstract class Actor extends Entity {
  @Synced(0) x = 0;
  @Synced(1) y = 0;
}

@Synchronized(10, SyncUnit.Hz)
class Player extends Actor {
  @Networked() get title() {
    return `Sir ${this.name}`;
  }
  @Synced(0, { oneTime: true }) name = "";
  @Networked(t.uint8(), { to: "owner" }) ammo = 30;
  @Networked(t.int(0, 100)) @Synced(3) health = 100;
}

const shapeOf = (Class) =>
  layoutOf(Class).fields.map(({ name, index, offset, words }) => `${name} ${index} ${offset}+${words}`);

describe("a layout", () => {
  test("puts a class's indices after its base's, then fields without one, then getters", () => {
    expect(shapeOf(Player)).toEqual(["x 0 0+2", "y 1 2+2", "name 2 4+2", "health 5 6+1", "ammo 6 7+1", "title 7 8+2"]);
    expect(layoutOf(Player).wordCount).toBe(10);
  });

  test("is the same without decorator syntax", () => {
    class PlainActor extends Entity {
      x = 0;
      y = 0;
    }
    class PlainPlayer extends decorate(PlainActor, { x: Synced(0), y: Synced(1) }) {
      name = "";
      ammo = 30;
      health = 100;
      get title() {
        return "";
      }
    }
    const members = {
      title: Networked(),
      name: Synced(0),
      ammo: Networked(t.uint8(), { to: "owner" }),
      health: [Synced(3), Networked(t.int(0, 100))],
    };
    expect(layoutOf(decorate(PlainPlayer, members, Synchronized()))).toEqual(layoutOf(Player));
  });

  test("has a hash that follows types and RPCs, and not rates or logic", () => {
    @Synchronized(7)
    class ServerPlayer extends Player {
      secret = 1;
    }
    class Talker extends Player {
      @Rpc() talk() {}
    }
    expect(layoutOf(ServerPlayer).hash).toBe(layoutOf(Player).hash);
    expect(layoutOf(Talker).hash).not.toBe(layoutOf(Player).hash);
  });

  test("falls back on design:type for a member with no initial value", () => {
    class Late extends Entity {
      @Synced(0) motto: string;
    }
    class Early extends Entity {
      @Synced(0) motto = "";
    }
    expect(layoutOf(Late)).toEqual(layoutOf(Early));
  });

  test.for([
    [t.vec2(), 2],
    [t.vec3(t.int16()), 3],
    [t.vec4(), 4],
    [t.color(), 4],
    [t.rect2(), 4],
    [t.plane(), 4],
    [t.aabb(), 6],
    [t.basis(), 9],
    [t.transform2d(), 6],
    [t.transform3d(), 12],
    [t.quat(), 4],
    [t.quat(10), 1],
    [t.quat(11), 2],
    [t.int64(), 2],
    [t.bytes(), 2],
    [t.array(t.vec2(), 5), 11],
    [t.array(t.vec2()), 2],
    [t.struct({ a: t.bool(), b: t.string() }), 3],
  ] as const)("counts the words of type %#", ([type, words]) => {
    expect(type.words).toBe(words);
  });
});

describe("replication follows the layout", () => {
  test("through four levels with siblings, one field at a time", async () => {
    @Synchronized
    class A extends Entity {
      @Synced(0) a = 0;
    }
    class B extends A {
      @Synced(0) b = 0;
    }
    class C extends B {
      @Synced(2) c = 0;
    }
    class Left extends C {
      @Synced(0) left = 0;
    }
    class Right extends C {
      @Synced(0) right = 0;
    }
    const { game, world, replica } = await withClient({ types: { B, Left, Right } });
    const entities = [world.spawn(B), world.spawn(Left), world.spawn(Right)];
    game.step();
    const log = logOf(replica, ({ net }) => net.type);
    log.take();
    for (const entity of entities) {
      for (const { name } of layoutOf(entity.constructor as never).fields) {
        entity[name] = 5;
        game.step();
        expect(log.take()).toEqual([`updated ${entity.net.type} {"${name}":5}`]);
      }
    }
  });

  test("with 200 fields, and names that are not identifiers", async () => {
    const names = [
      '"]; throw 1; //',
      "a b",
      "toString",
      "\u2028",
      ...Array.from({ length: 196 }, (_, index) => `f${index}`),
    ];
    class Wide extends Entity {
      constructor() {
        super();
        for (const name of names) this[name] = 0;
      }
    }
    decorate(Wide, Object.fromEntries(names.map((name) => [name, Networked(t.uint8())])), Synchronized());
    const { game, world, client } = await withClient({ types: { Wide } });
    const wide = world.spawn(Wide);
    game.step();
    names.forEach((name, index) => (wide[name] = index % 3 === 0 ? 0 : index));
    game.step();
    expect(names.map((name) => copyOf(client, wide)[name])).toEqual(names.map((name) => wide[name]));
  });

  test("by key, whatever the order, the class names and the server's subclass", async () => {
    @Synchronized
    class Board extends Entity {}
    class ServerPlayer extends Player {}
    const game = new TestWorld({ types: { Player: ServerPlayer, Board } });
    const Minified = class extends Player {};
    const client = await game.join({ types: { Board, Player: Minified } });
    const player = game.world.spawn(Player, { name: "Ada" });
    game.step();
    expect(player).toBeInstanceOf(ServerPlayer);
    expect(copyOf(client, player)).toBeInstanceOf(Minified);
    expect(copyOf(client, player).title).toBe("Sir Ada");
  });
});

describe("a mistake names the class and member", () => {
  const define =
    (members, options = {}) =>
    () => {
      class Thing extends Actor {
        a = 0;
        b = 0;
        list = [];
        run() {}
      }
      return new World({ types: { Thing: decorate(Thing, members, Synchronized(options)) } });
    };

  test.for<[object, string]>([
    [{ a: Synced(0), b: Synced(0) }, "Thing.b repeats the index 0 of a"],
    [{ a: Synced(-1) }, "Thing.a has the index -1"],
    [{ net: Synced(0) }, "Thing.net has a name that Entity reserves"],
    [{ a: Synced(0, { oneTime: true, syncAlways: true }) }, "Thing.a cannot be both syncAlways and oneTime"],
    [{ a: Synced(0, { frequency: 0 }) }, "Thing.a has frequency 0"],
    [{ a: Synced(0, { unit: SyncUnit.Hz }) }, "Thing.a has a unit but no frequency"],
    [{ a: Synced(0, { onetime: true } as never) }, 'Thing.a has no option "onetime"'],
    [{ a: Networked(t.int32 as never) }, "Thing.a has type a function, which must be a field type"],
    [{ x: Synced(0) }, "Thing.x already replicates in Actor"],
    [{ run: Synced(0) }, "Thing.run must be a field, getter or accessor"],
    [{ a: Rpc() }, "Thing.a must be a method"],
    [{ list: Synced(0) }, "Thing.list starts as Array(0), so its type cannot be inferred: add @Networked(t.array(…))"],
    [{ run: OnChanged("nothing") }, 'Thing.run is @OnChanged("nothing")'],
    [{ a: Input(t.struct({ go: t.bool() })) }, "Thing.a is an @Input, so it needs a neutral initial value"],
  ])("%#", ([members, message]) => {
    expect(define(members)).toThrow(message);
  });

  test("in a class's options", () => {
    expect(define({}, { position: ["x", "z"] })).toThrow('Thing names "z" as a position');
    expect(define({}, { authority: "owner" })).toThrow("ownerAuthority");
  });

  test("in types", () => {
    class Bare extends Entity {}
    expect(() => new Replica({ types: { Bare } })).toThrow(
      "Bare is in types, so it or a base class needs @Synchronized",
    );
    expect(() => new Replica({ types: { Date } as never })).toThrow("types.Date must be a class that extends Entity");
    expect(() => new World({ types: { Player } }).spawn(Bare)).toThrow("Bare is not in types (Player)");
    expect(() => new World({ types: { Player } }).of(Bare)).toThrow("Bare is not in types");
    expect(() => new World({ types: {}, tickrate: 60 } as never)).toThrow('World has no option "tickrate"');
  });
});

test("decorate names a decorator that was not called", () => {
  class Crate extends Entity {
    health = 1;
  }
  expect(() => decorate(Crate, { health: Networked })).toThrow(
    "Crate.health needs its decorator called, as in Networked()",
  );
});
