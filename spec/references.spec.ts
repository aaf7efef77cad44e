import { Entity, Networked, Synchronized, t, World } from "tickwire";
import { record } from "tickwire/testing";
import { expect, test } from "vitest";
import { copyOf, withClient } from "./support/setup.js";

@Synchronized
class Node extends Entity {
  @Networked(t.ref(() => Node)) next: Entity | undefined = undefined;
  @Networked(t.array(t.ref(() => Node))) list: (Entity | undefined)[] = [];
  @Networked(t.set(t.ref(() => Node))) set = new Set<Entity | undefined>();
}

async function linked() {
  const setup = await withClient({ types: { Node } });
  const target = setup.world.spawn(Node);
  const holder = setup.world.spawn(Node, { next: target, list: [target], set: new Set([target]) });
  setup.game.step();
  return { ...setup, target, holder, copy: copyOf(setup.client, holder) };
}

const contents = ({ next, list, set }: Node) => [next, ...list, ...set].map((it) => it?.net.id);

test("a cycle is resolved before any stream emits", async () => {
  const { game, world, replica } = await withClient({ types: { Node } });
  const loops = record(replica.of(Node).spawned$, (node) => (node.next as Node).next === node);
  const first = world.spawn(Node);
  first.next = world.spawn(Node, { next: first });
  game.step();
  expect(loops.values).toEqual([true, true]);
});

test("a reference is undefined while its target is hidden, and resolves again with an update", async () => {
  const { game, client, replica, peer, target, copy } = await linked();
  const first = copyOf(client, target);
  const updates = record(replica.of(Node).updated$, ({ changes, previous }) => [previous.next, changes.next]);
  peer.hide(target);
  game.step();
  expect(contents(copy)).toEqual([undefined, undefined]);
  peer.show(target);
  game.step();
  expect(contents(copy)).toEqual([1, 1, 1]);
  expect(updates.values.flat().map((it) => [first, copyOf(client, target), undefined].indexOf(it as Node))).toEqual([
    0, 2, 2, 1,
  ]);
});

test("it never leads to the entity that takes its target's place, on either side", async () => {
  const { game, world, target, holder, copy } = await linked();
  holder.net.pause();
  world.despawn(target);
  game.step();
  world.spawn(Node);
  game.step();
  expect([contents(holder), contents(copy)]).toEqual([
    [undefined, undefined],
    [undefined, undefined],
  ]);
});

test("an entity of another world, or of another class, does not fit", async () => {
  const { game, holder } = await linked();
  holder.next = new World({ types: { Node } }).spawn(Node);
  expect(() => game.step()).toThrow("must be an entity of this very world");
  holder.next = new Entity();
  expect(() => game.step()).toThrow("must be a Node or undefined");
});

test("watchItems never gives an undefined key, even as the holder and its members leave together", async () => {
  const { game, world, replica, peer, holder, target, copy } = await linked();
  const unseen = world.spawn(Node);
  peer.hide(unseen);
  holder.set.add(unseen);
  game.step();
  const added = record(replica.watchItems(copy, "set"), (it) => it.added.map(({ key }) => key?.net.id));
  for (const entity of [holder, target]) peer.hide(entity);
  game.step(2);
  expect(added.values.flat()).toEqual([target.net.id]);
});

test("a frozen struct loses its dead reference, and is left alone by other despawns", async () => {
  @Synchronized
  class Guard extends Entity {
    @Networked(t.struct({ target: t.ref(() => Entity) })) order: any = Object.freeze({ target: undefined });
  }
  const { game, world } = await withClient({ types: { Guard } });
  const [idle, busy, foe] = [0, 1, 2].map(() => world.spawn(Guard));
  const { order } = idle;
  busy.order = Object.freeze({ target: foe });
  game.step();
  foe.net.despawn();
  game.step();
  expect([idle.order === order, busy.order]).toEqual([true, { target: undefined }]);
});
