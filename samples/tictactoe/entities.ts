import { Entity, Networked, Refusal, Rpc, Synchronized, t } from "tickwire";

export const NONE = 0;
export const X = 1;
export const O = 2;

const LINES = [
  [0, 1, 2],
  [3, 4, 5],
  [6, 7, 8],
  [0, 3, 6],
  [1, 4, 7],
  [2, 5, 8],
  [0, 4, 8],
  [2, 4, 6],
];

@Synchronized
export class Board extends Entity {
  @Networked(t.array(t.int(NONE, O), 9)) cells = Array<number>(9).fill(NONE);
  @Networked(t.int(X, O)) turn = X;
  /** Only the server reads this, so it does not replicate. */
  private opener = X;

  // These follow from the cells, so each side works them out for itself.
  get winningLine(): number[] | undefined {
    const { cells } = this;
    return LINES.find(([a, b, c]) => cells[a] !== NONE && cells[a] === cells[b] && cells[a] === cells[c]);
  }

  get winner(): number {
    return this.winningLine ? this.cells[this.winningLine[0]] : NONE;
  }

  get isOver(): boolean {
    return this.winner !== NONE || !this.cells.includes(NONE);
  }

  place(mark: number, cell: number): void {
    if (this.isOver) throw new Refusal("The game is over");
    if (mark !== this.turn) throw new Refusal("It is not your turn");
    if (this.cells[cell] !== NONE) throw new Refusal("That square is taken");
    this.cells[cell] = mark;
    this.turn = opponentOf(mark);
  }

  /** Clears the board, and lets the other mark open. */
  reset(): void {
    if (this.cells.some((mark) => mark !== NONE)) this.turn = this.opener = opponentOf(this.opener);
    this.cells.fill(NONE);
  }
}

/** Each visitor owns one. Only its owner may call its RPCs, so nobody can move for another. */
@Synchronized
export class Player extends Entity {
  /** A spectator has none. */
  @Networked(t.int(NONE, O)) mark = NONE;
  @Networked(t.uint16()) wins = 0;
  @Networked(t.bool()) wantsRematch = false;
  @Networked(t.ref(() => Player)) opponent: Player | undefined = undefined;
  @Networked(t.ref(() => Board)) board: Board | undefined = undefined;

  @Rpc({ args: [t.int(0, 8)] })
  async play(cell: number): Promise<void> {
    const { board, opponent } = this;
    if (!board || !opponent) throw new Refusal("You have no opponent");
    board.place(this.mark, cell);
    if (board.winner === this.mark) this.wins++;
  }

  @Rpc()
  async askForRematch(): Promise<void> {
    const { board, opponent } = this;
    if (!board?.isOver || !opponent) throw new Refusal("You have no finished game");
    this.wantsRematch = true;
    if (!opponent.wantsRematch) return;
    this.wantsRematch = opponent.wantsRematch = false;
    board.reset();
  }
}

export const types = { Board, Player };

function opponentOf(mark: number): number {
  return mark === X ? O : X;
}
