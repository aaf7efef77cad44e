import { Channel } from "../protocol/channel.js";
import { Packet } from "../protocol/frame-format.js";
import { messageFrame } from "../protocol/frame-writer.js";
import { encodeJson, PROTOCOL_VERSION } from "../protocol/handshake.js";
import { describeMismatch } from "../protocol/manifest.js";
import { Wire } from "../protocol/wire.js";
import type { Replica } from "../replica/replica.js";
import { requireArgument } from "../schema/field-type.js";
import { isKeyedId } from "../state/ids.js";
import type { Cancel } from "../transport/clock.js";
import { carriedPair } from "../transport/link-pair.js";
import { RecordingError } from "./file-format.js";
import { holdingsOf, keyframe, NOTHING_HELD } from "./keyframe.js";
import type { Recording } from "./recording.js";
import { Reel } from "./reel.js";

const TIMEOUT_SECONDS = 3600;
/** No entity has this owner, so the replica only watches. */
const SPECTATOR_ID = 0;

const ignore = (): void => {};

/** Plays a recording into a replica, which is not connected. It starts paused, at the first frame. */
export class Playback {
  readonly #reel: Reel;
  #channel!: Channel;
  #time = 0;
  #speed = 1;
  #cancel: Cancel | undefined;
  #isPlaying = false;
  #isClosed = false;
  /** The milliseconds played so far, which seeking leaves alone, and when they were last counted. */
  #played = 0;
  #playedAt = 0;
  /** The replica has the scene but, until its loader is done, not the state. */
  #isStateOwed = false;

  constructor(
    readonly recording: Recording,
    readonly replica: Replica,
  ) {
    const { catalog } = replica.core;
    if (replica.connection.status !== "closed")
      throw new Error("A recording plays into a replica that is not connected: close it first");
    if (catalog.hash !== recording.hash) {
      const mismatch = describeMismatch(recording.header.manifest, catalog.manifest).replace(
        "on the world",
        "in the recording",
      );
      throw new RecordingError(`The layouts differ: ${mismatch}. To open it all the same, use recording.schema`);
    }
    this.#reel = new Reel(catalog, recording.frames);
    this.#connect();
    this.seek(0);
  }

  /** Seconds from the start. */
  get time(): number {
    return this.#time;
  }

  /** It pauses by itself at the end. */
  get isPlaying(): boolean {
    return this.#isPlaying;
  }

  /** 1 is as it was recorded. */
  get speed(): number {
    return this.#speed;
  }

  set speed(speed: number) {
    requireArgument(speed > 0 && speed < Infinity, `A playback's speed must be a number above 0, not ${speed}`);
    this.#streamTime();
    this.#speed = speed;
  }

  play(): void {
    this.#streamTime();
    this.#isPlaying = !this.#isClosed;
    this.#wake();
  }

  pause(): void {
    this.#streamTime();
    this.#isPlaying = false;
  }

  /** Jumps. Entities that are there at both moments keep their instances, and no call or event replays. */
  seek(seconds: number): void {
    requireArgument(!Number.isNaN(seconds), "seek needs a number of seconds");
    if (this.#isClosed) return;
    const reel = this.#reel;
    const { sceneSequence } = reel;
    const held = this.#isStateOwed ? NOTHING_HELD : holdingsOf(reel.mirror);
    this.#time = Math.max(0, Math.min(seconds, this.recording.duration));
    reel.moveTo(this.#framesDue());
    if (reel.sceneSequence !== sceneSequence) return this.#enterScene();
    const { core } = this.replica;
    core.run(() => core.observers.forEach((observer) => observer.onSeek?.()));
    if (this.#isStateOwed) return;
    // A scene object that is not there at this moment may be out of view, or yet to come.
    const destroyed = reel.destroyedIds();
    const isHidden = (id: number) => isKeyedId(id) && !destroyed.has(id);
    this.#channel.send(keyframe(reel.mirror, held, [...reel.standing, this.#joined()], isHidden));
  }

  /** Stops for good, and closes the replica. */
  close(): void {
    this.#isClosed = true;
    this.pause();
    this.#cancel?.();
    this.replica.close();
  }

  #connect(): void {
    const { header } = this.recording;
    const now = (deliver: () => void) => deliver();
    const [ours, theirs] = carriedPair(now, now);
    const listener = { onFrame: ignore, onFarewell: () => this.pause(), onViolation: ignore, onLost: ignore };
    const channel = (this.#channel = new Channel(this.replica.core.clock, listener));
    const wire = new Wire(ours, {
      ...listener,
      onPacket: () => {
        const welcome = {
          ...header,
          version: PROTOCOL_VERSION,
          peerId: SPECTATOR_ID,
          token: "",
          received: 0,
          timeout: TIMEOUT_SECONDS,
          grace: 0,
        };
        wire.send(encodeJson(Packet.Welcome, welcome));
        channel.attach(wire, TIMEOUT_SECONDS);
      },
    });
    wire.listen();
    this.replica.core.streamTime = () => this.#streamTime();

    this.replica.connect(theirs).catch(ignore);
  }

  /** A replica's scenes only go forward, so a jump to another starts it afresh. */
  #enterScene(): void {
    const { standing } = this.#reel;
    const wasPlaying = this.#isPlaying;
    this.replica.close();
    this.#isPlaying = wasPlaying;
    this.#isStateOwed = true;
    this.replica.core.run(() => {
      this.#connect();
      const { mirror } = new Reel(this.replica.core.catalog, []);
      const { sceneSent } = this.replica.core.catalog.messages;
      this.#channel.send(
        keyframe(
          mirror,
          NOTHING_HELD,
          standing.filter(({ type }) => type !== sceneSent),
        ),
      );
      this.replica.core.run(() => this.#advance(0));
    });
  }

  #advance(seconds: number): void {
    const reel = this.#reel;
    const { frames, duration } = this.recording;
    const { core } = this.replica;
    if (this.#isStateOwed && !core.isLoading) {
      this.#isStateOwed = false;
      this.#channel.send(keyframe(reel.mirror, NOTHING_HELD, [...reel.standing, this.#joined()]));
    }
    if (!core.isLoading && seconds > 0 && this.#time === 0 && reel.opening.length > 0)
      this.#channel.send(messageFrame(reel.opening));
    if (!core.isLoading) this.#time = Math.min(duration, this.#time + seconds);
    while (reel.position < this.#framesDue() && !core.isLoading && !this.#isStateOwed) {
      reel.moveTo(reel.position + 1);
      this.#channel.send(frames[reel.position - 1]);
    }
    if (reel.position === frames.length) this.pause();
    this.#wake();
  }

  #wake(): void {
    if (this.#cancel || !(this.#isPlaying || this.#isStateOwed) || this.replica.peerId === undefined) return;
    const { clock } = this.replica.core;
    const since = clock.now();
    this.#cancel = clock.after(
      Math.min(1000 / this.recording.tickRate / this.#speed, 50),
      () => {
        this.#cancel = undefined;
        this.#advance(this.#isPlaying ? ((clock.now() - since) / 1000) * this.#speed : 0);
      },
      true,
    );
  }

  /** Call also before the pace changes. */
  #streamTime(): number {
    const now = this.replica.core.clock.now();
    if (this.#isPlaying) this.#played += (now - this.#playedAt) * this.#speed;
    this.#playedAt = now;
    return this.#played;
  }

  #framesDue(): number {
    const { ticks, tickRate } = this.recording;
    const tick = ticks[0] + this.#time * tickRate + 1e-6;
    let low = 0;
    for (let high = ticks.length; low < high;) {
      const middle = (low + high) >> 1;
      if (ticks[middle] <= tick) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  #joined(): Reel["standing"][number] {
    return this.replica.core.catalog.messages.joined.create(true);
  }
}
