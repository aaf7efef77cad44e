import {
  decorate,
  defineEvent,
  Entity,
  Input,
  Networked,
  ownerAuthority,
  Rpc,
  SceneLoader,
  Synced,
  Synchronized,
  t,
  Timeline,
} from "tickwire";
import { seededRandom, type TestClient, TestWorld } from "tickwire/testing";
import { below, dump, type Kind, pick, type Random, randomKind } from "./random-data.js";

export const FEATURES = ["data", "visibility", "network", "authority", "scenes", "prediction"] as const;
/** With "crowd", most entities move in each tick, so that classes get a tuned coding. */
export type Feature = (typeof FEATURES)[number] | "crowd";

const RADIUS = 30;
const Note = defineEvent(t.uint32());

function buildClasses(random: Random, depth: number) {
  const kinds: Record<string, Kind> = Object.fromEntries(
    ["a", "b", "c", "secret", "teamNote"].map((name) => [name, randomKind(random, below(random, depth + 1))]),
  );
  const initials = Object.entries(kinds).map(([name, kind]) => [name, kind.make(random)] as const);
  const rate = () => pick(random, [{}, {}, { frequency: 3 }]);

  class Base extends Entity {
    @Networked(t.float(-200, 200, 0.5)) x = 0;
    @Networked(t.float(-200, 200, 0.5)) y = 0;
    @Networked(t.uint8()) team = 0;
    @Networked(t.ref(() => Entity)) friend: Entity | undefined = undefined;
    @Networked(t.array(t.ref(() => Entity))) party: (Entity | undefined)[] = [];
    @Networked(t.bool()) get isEast() {
      return this.x > 0;
    }
    constructor() {
      super();
      for (const [name, value] of initials) this[name] = structuredClone(value);
    }
    @Rpc({ args: [t.uint8()], returns: t.uint8(), from: "anyone" }) async echo(value: number) {
      return value;
    }
    @Rpc({ to: "observers" }) flash() {}
  }
  decorate(Base, {
    a: [
      Synced(0, pick(random, [{}, { frequency: 4 }, { syncAlways: true }, { manual: true }])),
      Networked(kinds.a.type),
    ],
    b: Networked(kinds.b.type),
    c: Networked(kinds.c.type),
    secret: Networked(kinds.secret.type, { to: "owner" }),
    teamNote: Networked(kinds.teamNote.type, { to: { group: "team" } }),
  });
  const subclass = (options) => decorate(class extends Base {}, {}, Synchronized({ ...rate(), ...options }));

  @Synchronized({ ...rate(), rewind: true, persistent: true })
  class Runner extends Base {
    @Input(t.struct({ step: t.int(-1, 1), jump: t.press() })) input = { step: 0, jump: false };
    fixedUpdate() {
      this.x = Math.max(-99, Math.min(99, this.x + this.input.step));
      if (this.input.jump) this.y = (this.y + 7) % 90;
    }
  }

  const types = {
    Plain: subclass({}),
    Idle: subclass({ manual: true, onOwnerLeft: "orphan" }),
    Mover: subclass({ position: ["x", "y"], priority: 2 }),
    Teamed: subclass({ to: { group: "team" }, onOwnerLeft: "handOver" }),
    Toy: subclass({
      authority: ownerAuthority,
      takeover: "anyone",
      onOwnerLeft: pick(random, ["despawn", "handOver"]),
    }),
    Runner,
  };
  return { kinds, types, initials: Object.fromEntries(initials) };
}

interface Player {
  client: TestClient;
  timeline?: Timeline;
  loader?: SceneLoader;
  view?: { x: number; y: number };
  teams: Set<number>;
  overrides: WeakMap<Entity, boolean>;
  /** What the streams alone say that the replica holds. */
  streamed: Map<any, Record<string, unknown>>;
  lastNote: number;
}

/** A game that does random things, with its own account of what each player should then have. */
export class Chaos {
  readonly game: TestWorld;
  players: Player[] = [];
  readonly faults: string[] = [];
  private readonly random: Random;
  private readonly built: ReturnType<typeof buildClasses>;
  private readonly actions: (() => unknown)[] = [];
  private removeRule: (() => void) | undefined;
  private notes = 0;
  private failingScene = -1;

  constructor(
    seed: number,
    private readonly features: readonly Feature[],
    private readonly size = { players: 4, entities: 25, latency: 0.3 },
  ) {
    const random = (this.random = seededRandom(seed));
    this.built = buildClasses(random, features.includes("data") ? 3 : 0);
    this.game = new TestWorld({
      types: this.built.types,
      events: { Note },
      seed,
      validate: ({ changes }) => changes.team !== 3,
    });
    this.game.world.errors$.subscribe((error) => this.noteError(error));
    this.addCoreActions();
    if (features.includes("visibility")) this.addVisibilityActions();
    if (features.includes("network")) this.addNetworkActions();
    if (features.includes("authority")) this.addAuthorityActions();
    if (features.includes("scenes")) this.addSceneActions();
    if (features.includes("prediction")) this.addPredictionActions();
  }

  async run(ticks: number) {
    const { game, random, size } = this;
    for (const end = game.world.tick + ticks; game.world.tick < end;) {
      if (this.players.length < size.players && random() < 0.2) await this.join();
      for (let count = below(random, 4 + size.players); count > 0; count--) pick(random, this.actions)();
      if (this.features.includes("crowd")) this.march();
      game.step();
      await Promise.resolve();
      this.players = this.players.filter(({ client }) => client.replica.connection.status !== "closed");
    }
  }

  /** Ends every disturbance, and returns what is still wrong. */
  async check() {
    const { game } = this;
    for (const { client, timeline } of this.players) {
      client.unstall();
      client.replica.resume();
      for (const runner of client.replica.of(this.built.types.Runner)) {
        if (runner.net.hasInputAuthority) timeline?.input(runner, "input", { step: 0 });
      }
    }
    for (const entity of game.world.of(Entity)) entity.net.resume();
    for (let round = 0; round < 3; round++) {
      game.step(30);
      await game.settle();
    }
    this.players = this.players.filter(({ client }) => client.replica.connection.status !== "closed");
    try {
      game.assertConverged();
    } catch (error) {
      this.faults.push(String(error));
    }
    for (const player of this.players) this.compare(player);
    return this.faults;
  }

  private compare(player: Player) {
    const { replica, peer } = player.client;
    const { initials } = this.built;
    const fault = (text: string) => this.faults.push(`peer ${peer.id}: ${text}`);
    for (const entity of this.game.world.of(Entity) as Iterable<any>) {
      const name = `${entity.net.type} #${entity.net.id}`;
      const copy = replica.find(entity.net.id);
      const isVisible = this.shouldSee(player, entity);
      if (isVisible !== undefined && isVisible !== (copy !== undefined))
        fault(`${name} is ${copy ? "there" : "missing"}`);
      if (!copy) continue;
      const seen = (target) => target && replica.find(target.net.id);
      const wanted = {
        ...Object.fromEntries(["x", "y", "team", "isEast", "a", "b", "c"].map((field) => [field, entity[field]])),
        friend: seen(entity.friend),
        party: entity.party.map(seen),
        secret: entity.net.ownerId === peer.id ? entity.secret : initials.secret,
        teamNote: player.teams.has(entity.team) ? entity.teamNote : initials.teamNote,
      };
      for (const [field, value] of Object.entries(wanted)) {
        if (dump(copy[field]) !== dump(value)) fault(`${name}.${field} is ${dump(copy[field])}, not ${dump(value)}`);
        // An owner that simulates the entity is ahead of what the streams first said.
        const streamed = player.streamed.get(copy)?.[field];
        if (!this.wasSimulated.has(copy) && streamed !== dump(value))
          fault(`the streams left ${name}.${field} at ${String(streamed)}, not ${dump(value)}`);
      }
    }
    if (player.streamed.size !== replica.of(Entity).size) fault("spawns and despawns do not add up");
  }

  private readonly wasSimulated = new WeakSet<Entity>();

  /** Undefined where either answer is right. */
  private shouldSee(player: Player, entity): boolean | undefined {
    const { peer, replica } = player.client;
    const { parent, ownerId, type } = entity.net;
    if (player.loader && player.loader.status !== "ready") return undefined;
    if (ownerId === peer.id) return true;
    const parentSeen = parent ? replica.find(parent.net.id) !== undefined : true;
    if (!parentSeen || player.overrides.has(entity)) return parentSeen && player.overrides.get(entity);
    if (type === "Teamed" && !player.teams.has(entity.team)) return false;
    if (type === "Plain" && this.removeRule && (entity.team + peer.id) % 2 === 1) return false;
    if (type !== "Mover" || parent) return true;
    const distance = player.view ? Math.hypot(entity.x - player.view.x, entity.y - player.view.y) : Infinity;
    return distance <= RADIUS ? true : distance > RADIUS * 1.1 ? false : undefined;
  }

  private async join() {
    const { random, game, features } = this;
    const player = { teams: new Set(), overrides: new WeakMap(), streamed: new Map(), lastNote: 0 } as Player;
    const fields = ["x", "y", "team", "isEast", "friend", "party", ...Object.keys(this.built.kinds)];
    const delay = () => (features.includes("network") && random() < 0.7 ? random() * this.size.latency : 0);
    player.client = await game.join({
      latency: delay(),
      jitter: delay() / 8,
      setUp: (replica) => {
        if (features.includes("scenes") && random() < 0.8)
          player.loader = new SceneLoader(replica, (scene, context) => this.load(scene, context));
        if (features.includes("prediction")) player.timeline = new Timeline(replica);
        replica.errors$.subscribe((error) => this.noteError(error));
        replica.spawned$.subscribe((entity) => {
          if (player.streamed.has(entity)) this.faults.push("an entity spawned twice");
          player.streamed.set(entity, Object.fromEntries(fields.map((field) => [field, dump(entity[field])])));
          if (entity.net.hasInputAuthority && ["Toy", "Runner"].includes(entity.net.type))
            this.wasSimulated.add(entity);
        });
        replica.updated$.subscribe(({ entity, changes }) => {
          for (const [field, value] of Object.entries(changes)) player.streamed.get(entity)![field] = dump(value);
        });
        replica.despawned$.subscribe(
          ({ entity }) => player.streamed.delete(entity) || this.faults.push("a lone despawn"),
        );
        replica.on(Note).subscribe((note) => {
          if (player.lastNote > 0 && note !== player.lastNote + 1)
            this.faults.push(`note ${note} came after ${player.lastNote}`);
          player.lastNote = note;
        });
      },
    });
    this.players.push(player);
  }

  private async load(scene, { signal, register }) {
    const ticks = below(this.random, 20);
    await new Promise((resolve) => this.game.clock.after(ticks * 33, () => resolve(undefined)));
    if (signal.aborted) return;
    if (scene.sequence === this.failingScene && ticks % 2 === 0) throw new Error("the level is missing");
    for (let index = 0; index < 4; index++) void register(`crate${index}`, new this.built.types.Mover());
    void register("lever", new this.built.types.Toy()).catch(() => {});
  }

  private noteError(error: Error) {
    const isPlay = error.name === "CallError" || error.message.includes("the level is missing");
    if (!isPlay) this.faults.push(error.stack!);
  }

  private add(weight: number, action: () => unknown) {
    this.actions.push(...Array(weight).fill(action));
  }

  private onEntity(weight: number, action: (entity) => unknown) {
    this.add(weight, () => {
      const entity = pick(this.random, [...this.game.world.of(Entity)]);
      if (entity) action(entity);
    });
  }

  private onPlayer(weight: number, action: (player: Player, client: TestClient) => unknown) {
    this.add(weight, () => {
      const player = pick(this.random, this.players);
      if (player && player.client.peer.closeReason === undefined && player.client.replica.peerId)
        action(player, player.client);
    });
  }

  private edit(entity, isOwner = false) {
    const { random } = this;
    const { kinds } = this.built;
    const roll = random();
    const others = () => [...entity.net.world.of(Entity)];
    if (roll < 0.3) [entity.x, entity.y] = [below(random, 160) / 2 - 40, below(random, 160) / 2 - 40];
    else if (roll < 0.36) entity.team = below(random, 4);
    else if (roll < 0.42) entity.friend = pick(random, [...others(), undefined]);
    else if (roll < 0.48) entity.party = [...entity.party.slice(-2), pick(random, others())];
    else {
      const name = pick(random, Object.keys(kinds).slice(0, isOwner ? -1 : undefined));
      entity[name] = kinds[name].edit(random, entity[name]);
    }
    entity.net.markDirty();
  }

  private march() {
    const { random } = this;
    for (const entity of this.game.world.of(Entity) as Iterable<any>) {
      // A third of them mostly rest, so that a value which went missing is not soon made good.
      if (random() > (entity.net.id % 3 === 0 ? 0.02 : 0.9)) continue;
      for (const axis of ["x", "y"])
        entity[axis] = Math.max(-99, Math.min(99, entity[axis] + below(random, 5) / 2 - 1));
      entity.net.markDirty();
    }
  }

  private addCoreActions() {
    const { random, game, features, size } = this;
    const { world } = game;
    const { Plain, Idle, Mover, Teamed, Toy, Runner } = this.built.types;
    const classes = [Plain, Idle, ...(features.includes("visibility") ? [Mover, Mover, Teamed] : [])];
    if (features.includes("authority")) classes.push(Toy);
    if (features.includes("prediction")) classes.push(Runner);
    if (features.includes("crowd")) for (let i = 0; i < size.entities / 2; i++) world.spawn(Plain);
    this.add(30, () => {
      if (world.of(Entity).size >= size.entities) return;
      const parent = features.includes("scenes") && random() < 0.25 ? pick(random, [...world.of(Entity)]) : undefined;
      const owner = !parent && random() < 0.5 ? pick(random, world.peers) : undefined;
      this.edit(world.spawn(pick(random, classes), undefined, { owner, parent }));
    });
    this.onEntity(200, (entity) => this.edit(entity));
    this.onEntity(16, (entity) => world.despawn(entity));
    this.onEntity(6, (entity) => world.sync(entity, { force: random() < 0.5 }));
    this.onEntity(6, (entity) => entity.net.setRate(pick(random, [undefined, 1, 5])));
    this.onEntity(6, (entity) => (random() < 0.5 ? entity.net.pause() : entity.net.resume()));
    this.onPlayer(1, (_, client) => (random() < 0.5 ? client.replica.close() : client.peer.close()));
  }

  private addVisibilityActions() {
    const { random, game } = this;
    this.onPlayer(20, (player, { peer }) =>
      peer.viewFrom((player.view = { x: random() * 60 - 30, y: random() * 60 - 30 }), RADIUS),
    );
    this.onPlayer(10, ({ teams }, { peer }) => {
      const team = below(random, 4);
      if (teams.delete(team)) peer.leave("team", team);
      else peer.join("team", (teams.add(team), team));
    });
    this.onPlayer(10, ({ overrides }, { peer }) => {
      const entity = pick(random, [...game.world.of(Entity)]);
      const method = pick(random, ["show", "hide", "resetVisibility"]);
      if (!entity) return;
      peer[method](entity);
      if (method === "resetVisibility") overrides.delete(entity);
      else overrides.set(entity, method === "show");
    });
    this.add(3, () => {
      const remove = this.removeRule;
      remove?.();
      this.removeRule = remove
        ? undefined
        : game.world.addRule(this.built.types.Plain, (entity, peer) => (entity.team + peer.id) % 2 === 0);
    });
  }

  private addNetworkActions() {
    const { random, game } = this;
    const later = (action) => game.clock.after(random() * 5000, action);
    this.onPlayer(3, (_, client) => (client.stall(), later(() => client.unstall())));
    this.onPlayer(3, (_, { replica }) => (replica.pause(), later(() => replica.resume())));
    this.onPlayer(3, (_, client) => client.drop(random() * 2, { silently: random() < 0.1 }));
    this.onPlayer(6, (_, { peer }) => (peer.budget = pick(random, [Infinity, 600, 3000])));
    this.add(10, () => game.world.emit(Note, ++this.notes));
  }

  private addAuthorityActions() {
    const { random, game, size } = this;
    const { Toy } = this.built.types;
    const onCopy = (weight, keeps, action) =>
      this.onPlayer(weight, (_, { replica }) => {
        const copy = pick(random, [...replica.of(Entity)].filter(keeps));
        if (copy) action(copy);
      });
    const isOwn = ({ net }) => net.hasStateAuthority;
    this.onPlayer(
      12,
      (_, { replica }) => game.world.of(Entity).size < size.entities * 1.2 && this.edit(replica.spawn(Toy), true),
    );
    onCopy(100, isOwn, (copy) => this.edit(copy, true));
    onCopy(8, isOwn, (copy) => copy.net.despawn());
    onCopy(5, isOwn, (copy) => copy.net.releaseOwnership());
    onCopy(
      12,
      ({ net }) => net.type === "Toy",
      (copy) => copy.net.requestOwnership(),
    );
    onCopy(
      10,
      () => true,
      (copy) =>
        copy.echo(42).then(
          (value) => value === 42 || this.faults.push("a wrong reply"),
          () => {},
        ),
    );
    this.onEntity(12, ({ net }) => net.parent || net.transferOwnership(pick(random, game.world.peers)?.id ?? 0));
    this.onEntity(8, (entity) => entity.flash());
  }

  private addSceneActions() {
    const { random, game } = this;
    const { scenes } = game.world;
    this.add(3, () => {
      const { sequence } = scenes.change(below(random, 3));
      if (random() < 0.2) this.failingScene = sequence;
      for (let index = 0; index < 4; index++)
        this.edit(scenes.register(`crate${index}`, new this.built.types.Mover()).entity);
    });
  }

  private addPredictionActions() {
    const { random } = this;
    this.onPlayer(40, ({ timeline }, { replica }) => {
      timeline!.advance();
      for (const entity of replica.of(this.built.types.Runner)) {
        if (!Number.isFinite(timeline!.render(entity, "x"))) this.faults.push("a rendered position is no number");
        if (entity.net.hasInputAuthority)
          timeline!.input(entity, "input", { step: below(random, 3) - 1, jump: random() < 0.3 });
      }
    });
  }
}
