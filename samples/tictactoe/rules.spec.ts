import { expect, test } from "vitest";
import { Board, NONE, O, Player, X } from "./entities.js";

// With no world, an RPC simply runs.
function seatPair(): { board: Board; x: Player; o: Player } {
  const board = new Board();
  const [x, o] = [X, O].map((mark) => Object.assign(new Player(), { mark, board }));
  x.opponent = o;
  o.opponent = x;
  return { board, x, o };
}

test("a move out of turn, on a taken square or by a spectator is refused", async () => {
  const { board, x, o } = seatPair();
  await x.play(0);
  await expect(x.play(1)).rejects.toThrow("not your turn");
  await expect(o.play(0)).rejects.toThrow("taken");
  await expect(new Player().play(1)).rejects.toThrow("no opponent");
  expect(board.cells.filter((mark) => mark !== NONE)).toEqual([X]);
});

test("a full board with no line is a draw, and only then may there be a rematch", async () => {
  const { board, x, o } = seatPair();
  await expect(x.askForRematch()).rejects.toThrow("no finished game");
  for (const cell of [0, 1, 2, 4, 3, 5, 7, 6, 8]) await (board.turn === X ? x : o).play(cell);
  expect([board.isOver, board.winner, x.wins, o.wins]).toEqual([true, NONE, 0, 0]);
  await x.askForRematch();
  await o.askForRematch();
  expect([board.isOver, board.turn]).toEqual([false, O]);
});
