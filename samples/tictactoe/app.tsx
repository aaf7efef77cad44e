import type { ReactNode } from "react";
import type { Replica } from "tickwire";
import { type EntityState, useConnection, useEntities, useEntity, useField } from "tickwire/react";
import { Board, NONE, Player } from "./entities.js";

const SYMBOLS = ["", "X", "O"];

export function App({ replica }: { replica: Replica }): ReactNode {
  const { status, reason } = useConnection(replica);
  const board = useEntities(replica, Board).at(0);
  const players = useEntities(replica, Player);
  const me = players.find(({ net }) => net.hasInputAuthority);

  if (status !== "connected" || !board || !me) return <p role="status">{reason ? `${status}: ${reason}` : status}</p>;
  return (
    <>
      <ul className="players">
        {players.map((player) => (
          <Badge key={player.net.id} player={player} />
        ))}
      </ul>
      <Game board={board} me={me} />
    </>
  );
}

function Badge({ player }: { player: Player }): ReactNode {
  const { mark, wins, net } = useEntity(player);
  return (
    <li className={SYMBOLS[mark] || "spectator"}>
      <b>{SYMBOLS[mark] || "Watching"}</b> {mark !== NONE && `${wins} won`} {net.hasInputAuthority && <i>you</i>}
    </li>
  );
}

// The hooks give state to draw. Calls go to the entity itself.
function Game({ board, me }: { board: Board; me: Player }): ReactNode {
  const game = useEntity(board);
  const player = useEntity(me);
  const isChallenged = useField(player.opponent, "wantsRematch");
  const canPlay = player.opponent !== undefined && game.turn === player.mark && !game.isOver;
  return (
    <>
      <div className="board">
        {game.cells.map((mark, cell) => (
          <button
            key={cell}
            className={`${SYMBOLS[mark]} ${game.winningLine?.includes(cell) ? "winning" : ""}`}
            aria-label={`Square ${cell + 1}: ${SYMBOLS[mark] || "empty"}`}
            disabled={!canPlay || mark !== NONE}
            onClick={() => void me.play(cell)}
          />
        ))}
      </div>
      <p role="status">{describe(game, player)}</p>
      {game.isOver && player.opponent && (
        <button className="rematch" disabled={player.wantsRematch} onClick={() => void me.askForRematch()}>
          {player.wantsRematch ? "Waiting for an answer" : isChallenged ? "Accept the rematch" : "Ask for a rematch"}
        </button>
      )}
    </>
  );
}

function describe({ winner, isOver, turn }: EntityState<Board>, { mark, opponent }: EntityState<Player>): string {
  if (mark !== NONE && !opponent) return "Open this page in another tab for an opponent";
  if (winner !== NONE) return winner === mark ? "You win" : `${SYMBOLS[winner]} wins`;
  if (isOver) return "A draw";
  return turn === mark ? "Your turn" : `${SYMBOLS[turn]} to move`;
}
