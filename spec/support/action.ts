import { type Entity, Timeline } from "tickwire";
import { TestWorld } from "tickwire/testing";

/** A game at 150 ms with 30 ms of jitter, drawn at 144 frames a second. */
export function actionGame(options) {
  const game = new TestWorld({ latency: 0.15, jitter: 0.03, ...options });
  const timelines: Timeline[] = [];
  return {
    game,
    world: game.world,
    async join(joinOptions = {}) {
      const client = await game.join({ ...joinOptions, setUp: (replica) => timelines.push(new Timeline(replica)) });
      const copy = <E extends Entity>(entity: E) => client.replica.find(entity.net.id) as E;
      return Object.assign(client, { timeline: timelines.at(-1)!, copy });
    },
    play(seconds: number, draw: (frame: number) => unknown = () => {}) {
      for (let frame = 0; frame < seconds * 144; frame++) {
        game.advance(1 / 144);
        for (const timeline of timelines) timeline.advance();
        draw(frame);
      }
    },
  };
}

export const stepsOf = (values: number[]) => values.slice(1).map((value, index) => value - values[index]);
