"""The moves recorded so far, with the last few turns kept open to revision."""

from collections import Counter
from collections.abc import Collection, Sequence

import chess
from msgspec import Struct
from msgspec.structs import replace

from firmware_bridge.following.arrangements import STANDARD, goes_home, is_nearly_set_up
from firmware_bridge.following.line import Landing, Step, Turn
from firmware_bridge.following.occupancy.accounts import Accounts
from firmware_bridge.following.rivals import Rival, overtaken_by
from firmware_bridge.handling.kinds import Circumstances, Handling
from firmware_bridge.laws.position import Position, carried, repetition_key
from firmware_bridge.model.records import REMOTE, Move
from firmware_bridge.referee.deadlines import Deadlines
from firmware_bridge.referee.writer import COLORS, RecordWriter, read_back, rival_lines
from firmware_bridge.touches.history import NEVER, History
from firmware_bridge_drivers.placement import to_squares

OPEN_TURNS = 3
_MOST_RETRACED = 20
"""Plies that players go back to analyse, where a piece put back could be taken for a move."""


class TurnNotes(Struct):
    kept: Sequence[Handling] = ()
    """Touches that still bind although the changes that showed them are no longer weighed."""
    pressed: bool = False
    """Whether the clock has been pressed in this turn, by anyone."""
    noted_ms: int = -1
    """The time of the last out-of-turn lift that is on record."""


class Scoresheet:
    """One game. All that it holds can be rebuilt from the game's records, but for the order of recent changes."""

    def __init__(self, out: RecordWriter, history: History, time: Deadlines) -> None:
        self._out, self._history, self._time = out, history, time
        self.game = out.game
        self.turns: list[Turn] = []
        self._notes: list[TurnNotes] = []
        self.evidence_after = 0
        """Changes up to this order are no evidence of a touch."""
        self.furthest_ply = self.ply
        """How far the game had gone before pieces began to go back to their starting squares."""
        self._occurrences: Counter[str] = Counter()
        self.rivals: Sequence[Rival] = ()
        self.blinking: set[chess.Square] = set()
        clock = out.ledger.clock
        ran = self.game.presses or (
            clock is not None and (clock.running or (clock.game == self.game.id and self.game.moves))
        )
        self.clock_ran_ms = 0 if ran else NEVER
        """When the clock was first known to run in this game."""
        self._from_a_set_up = is_nearly_set_up(to_squares((self.game.fen_before(1) or "").partition(" ")[0]))
        self.reopen()

    @property
    def turn(self) -> Turn:
        return self.turns[-1]

    @property
    def notes(self) -> TurnNotes:
        return self._notes[-1]

    @property
    def position(self) -> Position:
        return self.turns[-1].position

    @property
    def ply(self) -> int:
        """The move to come."""
        return len(self.game.moves) + 1

    @property
    def ucis(self) -> tuple[str, ...]:
        return tuple([move.uci for move in self.game.moves])

    @property
    def repetitions(self) -> int:
        return self._occurrences[repetition_key(self.game.fen or "")]

    @property
    def _clock_connected(self) -> bool:
        return self._out.ledger.state is not None and self._out.ledger.state.capabilities.clock

    @property
    def has_a_clock(self) -> bool:
        return self._clock_connected or self.clock_ran_ms != NEVER

    @property
    def clock_started_ms(self) -> int:
        """Nothing before this is part of the game. Players who leave a connected clock alone are soon in play."""
        if not (self.clock_ran_ms and self._from_a_set_up and self._clock_connected):
            return 0
        return self.clock_ran_ms if self.ply <= self._history.limits.unstarted_plies else 0

    def circumstances(self) -> Circumstances:
        plies = len(self.game.moves)
        press = self.game.presses.get(plies)
        return Circumstances(
            self.turns[-1],
            self.turns[-2] if len(self.turns) > 1 else None,
            round((press.at or press.t) * 1000) if press else 0,
            self.evidence_after,
            self._from_a_set_up and not plies,
            self.clock_started_ms,
            self.blinking,
        )

    def position_before(self, ply: int) -> Position:
        fen = self.game.fen_before(ply)
        assert fen is not None and self.game.start is not None
        position, disguised = Position.from_fen(fen, self.game.start.chess960), 0
        for move in self.game.moves[: ply - 1]:
            if disguised or not move.legal:
                shift = chess.Move.from_uci(move.uci)
                left = not move.legal and move.san[0].islower() and move.san[-1] in "18"
                disguised = carried(disguised, shift) | left << shift.to_square
        return position.with_disguises(disguised) if disguised else position

    def take_off_disguises(self) -> None:
        """A pawn that has been played as a queen may be exchanged for a real one at any time."""
        position, sensed = self.position, self._history.squares
        real = sum(
            1 << at
            for at in chess.scan_forward(position.disguised)
            if sensed[at] in "Qq" and sensed[at].isupper() == position.squares[at].isupper()
        )
        if real and self.turns[0].position.disguised | self.turns[-2].position.disguised:
            self.turns[-1] = Turn(position.with_disguises(position.disguised & ~real), self.turn.began)

    def unpressed_plies(self) -> int:
        """How many moves have been made since the last press, in a game that has had one."""
        return len(self.game.moves) - max(self.game.presses) if self.game.presses else 0

    def moves_home(self, next_ms: int, home: str = STANDARD) -> int:
        """How many of the last moves only took pieces to where `home` has them, shortly before `next_ms`."""
        game, plies = self.game, 0
        for move in reversed(game.moves):
            within_ms = self._history.limits.going_home_ms * (3 if game.presses or not move.legal else 1)
            square, landed_ms = chess.Move.from_uci(move.uci).to_square, round(move.at * 1000)
            at_home = to_squares(move.fen.partition(" ")[0])[square] == home[square] and move.uci != "0000"
            if (
                not at_home
                or move.entered
                or "x" in move.san
                or move.ply in game.presses
                or next_ms - landed_ms > within_ms
            ):
                break
            plies, next_ms = plies + 1, landed_ms
        return plies

    def retraces(self, steps: Sequence[Step]) -> bool:
        """Whether each of these moves only puts a piece where it stood earlier in the game, or stands at the start."""
        plies = range(max(1, self.ply - _MOST_RETRACED), self.ply)
        earlier = [STANDARD, *(to_squares((self.game.fen_before(ply) or "").partition(" ")[0]) for ply in plies)]
        targets = [(step.move.to_square, step.after.squares[step.move.to_square]) for step in steps]
        return all(any(squares[target] == piece for squares in earlier) for target, piece in targets)

    def unsensed_since(self, square: chess.Square) -> int | None:
        """When the record put a piece on the square that has not been sensed there since."""
        name, latest = chess.SQUARE_NAMES[square], self._history.latest.get(square)
        move = next((each for each in reversed(self.game.moves) if each.uci[2:4] == name), None)
        if move is None or not move.guessed or (latest is not None and latest.t_ms > move.at * 1000 + 1):
            return None
        return round(move.at * 1000)

    def now(self) -> Landing:
        """The landing of a move that was not seen: after every change so far."""
        return Landing.after(self._history.order, self._time.now_ms)

    def reopen(self) -> None:
        """Take the open turns from the record alone, as if they had all begun just now."""
        plies = range(max(1, self.ply - OPEN_TURNS + 1), self.ply + 1)
        known = {
            turn.position.fen(): turn.position for turn in self.turns if not turn.position.disguised
        }  # FENs are slow
        self.turns = [
            Turn(known.get(self.game.fen_before(ply) or "") or self.position_before(ply), self.now()) for ply in plies
        ]
        self._notes = [TurnNotes() for _ in plies]
        self.furthest_ply = max(self.furthest_ply, self.ply)  # an arbiter may have entered moves
        self.keep_duties()
        self._count_positions()
        self.rivals = self.rivals_before(self.ply)
        self.accounts: Accounts | None = None
        """Of a board without names. They are begun from the present turn when they are next wanted."""

    def rivals_before(self, ply: int) -> list[Rival]:
        """As they stood with that ply still to be played. No rival overrules a move that an arbiter has entered."""
        moves, found = self.game.moves[: ply - 1], []
        for line in moves[-1].rivals if moves else ():
            plies = len(line.moves)
            if plies > len(moves) or any(move.entered for move in moves[-plies:]):
                continue
            shifts = tuple(map(chess.Move.from_uci, line.moves))
            if positions := self._played(shifts, ply):
                found.append(Rival(shifts, positions[-1], line.cost))
        return found

    def _played(self, moves: Sequence[chess.Move], ply: int) -> list[Position]:
        """The positions after these moves in place of the record's last before `ply`. Empty if they do not fit."""
        position, positions = self.position_before(ply - len(moves)), []
        for move, recorded in zip(moves, self.game.moves[ply - 1 - len(moves) : ply - 1], strict=True):
            legal = position.board.is_legal(move)
            if self._history.named and recorded.legal and not legal:
                return []
            position = (
                position.after(move) if legal and (recorded.legal or not self._history.named) else position.force(move)
            )
            positions.append(position)
        return positions

    def switch_to(self, winner: Rival, others: Sequence[Rival] | None = None) -> None:
        """A rival has overtaken the record. Its moves keep the times, presses and findings of those they replace."""
        positions = self._played(winner.moves, self.ply)
        if not positions:
            self.rivals = [each for each in self.rivals if each is not winner]
            return
        recorded = [chess.Move.from_uci(move.uci) for move in self.game.moves]
        self.rivals = overtaken_by(winner, self.rivals, recorded, self.position) if others is None else others
        moves, before = [], self.position_before(self.ply - len(positions))
        for old, move, after in zip(self.game.moves[-len(positions) :], winner.moves, positions, strict=True):
            rivals = rival_lines(self.rivals) if after is positions[-1] else ()
            legal = old.legal if self._history.named else before.board.is_legal(move)
            new = replace(old, uci=move.uci(), san=after.san, fen=after.fen(), legal=legal, rivals=rivals)
            moves.append(replace(new, inferred=old.inferred or old.uci != move.uci()))
            before = after
        self._write_again(moves)
        for back, position in enumerate(reversed(positions[-len(self.turns) :]), 1):
            self.turns[-back] = Turn(position, self.turns[-back].began)
        self._count_positions()

    def mark_as_inferred(self, plies: Collection[int]) -> None:
        moves = self.game.moves
        if unmarked := [ply for ply in plies if ply <= len(moves) and not moves[ply - 1].inferred]:
            later = moves[min(unmarked) - 1 :]
            self._write_again([replace(move, inferred=move.inferred or move.ply in plies) for move in later])

    def _write_again(self, moves: Sequence[Move]) -> None:
        """In place of the record's last moves, each with its press."""
        out, presses, t = self._out, self.game.presses, self._out.head()[1]
        out.retract(moves[0].ply)
        for move in moves:
            out.write(replace(move, t=t))
            if (press := presses.get(move.ply)) is not None:
                out.write(replace(press, t=t, at=press.at or press.t))

    def parted_at(self, position: Position) -> int | None:
        """The first ply that may be wrong, if a square has long disagreed with the record and no guess explains it."""
        history, moves = self._history, self.game.moves
        squares = [each for each in history.differing(position.squares) if self.unsensed_since(each) is None]
        since_ms = min((history.latest[each].t_ms for each in squares if each in history.latest), default=NEVER)
        later = sum(move.at * 1000 > since_ms for move in moves[-_MOST_RETRACED:])
        if later < history.limits.unrecorded_plies - 1:
            return None
        entered = max((move.ply for move in moves if move.entered), default=0)
        return max(entered, len(moves) - later - 2) + 1

    def backdate(self, began: Landing, evidence_after: int) -> None:
        """The game was found only after its first move had been made."""
        self.turns[-1], self.evidence_after = Turn(self.position, began), evidence_after

    def keep_duties(self) -> None:
        """Stop weighing the changes so far. What they were already found to bind stays in force."""
        self.evidence_after = self._history.order
        for ply, notes in zip(range(self.ply, 0, -1), reversed(self._notes), strict=False):
            notes.kept = self.stated_duty(ply)

    def stated_duty(self, ply: int) -> list[Handling]:
        duty = self.game.duties.get(ply)
        return read_back(duty.touches) if duty else []

    def release_duty(self, ply: int | None = None) -> None:
        """Nothing handled so far binds the player of that ply, by default the one to move."""
        ply = ply or self.ply
        if (duty := self.game.duties.get(ply)) is not None:
            self._out.duty(ply, duty.player == "white", None)
        if duty is not None or ply == self.ply:
            self.keep_duties()

    def push(self, step: Step, rivals: Sequence[Rival] = (), undecided: bool = False) -> None:
        """`undecided` if a rival line has reached the same position by another move."""
        in_doubt = undecided or bool(
            rivals and any(each.cost < REMOTE and each.moves[-1] != step.move for each in rivals)
        )
        # Without names, a quick capture is as sure as any other move if the piece could have made no other.
        blind = not self._history.named and step.lift is not None and step.before.victim(step.move) is not None
        inferred = in_doubt or (step.inferred and not (blind and step.stay is None))
        move, self.rivals = self._out.move(step, inferred, rivals), rivals
        self.furthest_ply = max(move.ply + 1, self.furthest_ply) if goes_home(step) else move.ply + 1
        if step.after.board.halfmove_clock == 0:
            self._occurrences.clear()
        self._occurrences[repetition_key(move.fen)] += 1
        self.turns.append(Turn(step.after, step.landing))
        self._notes.append(TurnNotes())
        if len(self.turns) > OPEN_TURNS:
            del self.turns[0], self._notes[0]
            self._history.forget(self.turns[0].began.order)

    def retract(self, plies: int) -> None:
        self._out.retract(self.ply - plies)
        if plies >= len(self.turns):
            self.reopen()
            return
        del self.turns[-plies:], self._notes[-plies:]
        self._count_positions()
        self.rivals = self.rivals_before(self.ply)
        while len(self.turns) < min(OPEN_TURNS, self.ply):
            ply = self.ply - len(self.turns)
            self.turns.insert(0, Turn(self.position_before(ply), self.turns[0].began))
            self._notes.insert(0, TurnNotes(self.stated_duty(ply)))

    def _count_positions(self) -> None:
        plies = range(max(1, self.ply - self.position.board.halfmove_clock), self.ply + 1)
        self._occurrences = Counter(repetition_key(self.game.fen_before(ply) or "") for ply in plies)

    def last_move_by(self, color: chess.Color, before_ply: int) -> Move | None:
        for move in reversed(self.game.moves[max(0, before_ply - 3) : before_ply - 1]):
            if move.player == COLORS[color]:
                return move
        return None
