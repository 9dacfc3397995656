"""Carries out an arbiter's entries. Each is recorded, whether it took effect or was refused."""

from typing import Any

import chess
from msgspec.structs import replace

from firmware_bridge.following.line import Landing, Step
from firmware_bridge.laws.position import Position
from firmware_bridge.model.inputs import VERDICTS, Ruling
from firmware_bridge.model.ledger import CLAIMABLE
from firmware_bridge.model.records import Finding, Refusal, Result, Ruled
from firmware_bridge.referee.drafts import Cause, Draft
from firmware_bridge.referee.follower import Follower
from firmware_bridge.referee.keeper import GameKeeper
from firmware_bridge.referee.phases import Event, Phases
from firmware_bridge.referee.regulations import Regulations
from firmware_bridge.referee.writer import COLORS, RecordWriter
from firmware_bridge.touches.history import History

_NEED_A_FINDING = ("acknowledge", "claim-in-time")
_NEED_NO_GAME = (*VERDICTS, "acknowledge", "warning", "time-penalty", "message", "call", "withdraw")
_FOR_EARLIER_GAMES = (*_NEED_NO_GAME, "result")


class _RefusedError(Exception):
    def __init__(self, refusal: Refusal, detail: str) -> None:
        self.refusal, self.detail = refusal, detail


class Hearing:
    def __init__(
        self,
        ruling: Ruling,
        keeper: GameKeeper,
        out: RecordWriter,
        history: History,
        phases: Phases,
        rules: Regulations,
    ) -> None:
        self._ruling, self._keeper, self._out = ruling, keeper, out
        self._history, self._phases, self._rules = history, phases, rules
        self._game = out.game
        self._finding_id = self._here(ruling.finding, 2)
        self._finding = self._game.findings.get(self._finding_id or "")
        self._game_id = self._here(ruling.game, 1) or (self._finding_id or "").rpartition(".")[0] or self._game.id
        self._corrected = self._game.rulings.get(ruling.corrects or "")

    def _here(self, id: str | None, parts: int) -> str | None:
        """An id under this board's name, so that a trace replays under any other."""
        return None if id is None else ".".join([self._out.ledger.name, *id.split(".")[-parts:]])

    def hold(self) -> None:
        try:
            if self._game_id != self._game.id:
                self._on_an_earlier_game()
            else:
                self._check()
                self._carry_out()
        except _RefusedError as error:
            self._game_id = self._game.id
            self._record(refusal=error.refusal, detail=error.detail)

    def _record(self, **outcome: Any) -> None:
        ruling, finding = self._ruling, self._finding
        seconds = ruling.seconds
        if ruling.action == "time-penalty" and seconds is None:
            seconds = self._rules.book.penalty_s
        record = Ruled(
            *self._out.head()[:2],
            self._game_id,
            id=ruling.id,
            action=ruling.action,
            arbiter=ruling.arbiter,
            note=ruling.note,
            finding=self._finding_id,
            ply=ruling.ply or (finding.ply if finding else None),
            player=ruling.player or (finding.player if finding else None),
            seconds=seconds,
            result=ruling.result,
            corrects=ruling.corrects,
            show_players=ruling.show_players,
        )
        self._out.write(replace(record, **outcome))

    def _on_an_earlier_game(self) -> None:
        """The pieces have been set up again, so it can only be put on record."""
        ruling, start = self._ruling, self._game.start
        number = self._game_id.rpartition(".g")[2]
        if not (number.isascii() and number.isdigit() and len(number) < 10) or int(number) >= (
            start.number if start else 0
        ):
            raise _RefusedError("other-game", f"this board has had no game {self._game_id}")
        if ruling.action not in _FOR_EARLIER_GAMES:
            raise _RefusedError("other-game", "another game has begun on this board")
        if ruling.action == "result" and ruling.result is None:
            raise _RefusedError("incomplete", "say what the result is")
        self._record()
        if ruling.action == "result" and ruling.result is not None:
            self._out.write(Result(*self._out.head()[:2], self._game_id, ruling.result, "arbiter"))

    def _check(self) -> None:
        ruling = self._ruling
        if self._finding_id is not None and self._finding is None:
            raise _RefusedError("unknown-finding", f"this game has no finding {self._finding_id}")
        if ruling.action in _NEED_A_FINDING and self._finding is None:
            raise _RefusedError("incomplete", "say which finding is meant")
        if (ruling.corrects or ruling.action == "withdraw") and self._corrected not in self._game.standing_rulings():
            raise _RefusedError("unknown-ruling", "the ruling to be corrected does not stand")
        earlier = self._game.verdict(self._finding.id) if self._finding and ruling.action in VERDICTS else None
        if earlier is not None and earlier.id != ruling.corrects:
            raise _RefusedError(
                "already-ruled", f"{earlier.arbiter or 'an arbiter'} has ruled already: {earlier.action}"
            )

    def _carry_out(self) -> None:
        ruling, keeper = self._ruling, self._keeper
        match ruling.action:
            case "uphold":
                self._uphold()
            case "correct-moves":
                self._correct_moves()
            case "accept-position":
                self._accept_position()
            case "result":
                follower = self._follower()
                if ruling.result is None:
                    raise _RefusedError("incomplete", "say what the result is")
                keeper.pause(Event.ARBITER_PAUSES)
                self._record()
                follower.endings.finish(ruling.result, "arbiter")
            case "pause" | "resume":
                self._pause_or_resume()
            case _:
                self._record()
                self._undo()
                self._follow_up()

    def _follower(self) -> Follower:
        if self._keeper.follower is None:
            raise _RefusedError("no-game", "no game has begun on this board")
        return self._keeper.follower

    def _pause_or_resume(self) -> None:
        self._follower()
        phase, pausing = self._phases.state.phase, self._ruling.action == "pause"
        if phase not in (("playing", "paused") if pausing else ("playing", "paused", "restoring")):
            raise _RefusedError("invalid", f"the board is {phase}")
        self._record()
        if pausing:
            self._keeper.pause(Event.ARBITER_PAUSES)
        elif phase != "playing":
            self._keeper.play_on()

    def _follow_up(self) -> None:
        ruling, out, finding, follower = self._ruling, self._out, self._finding, self._keeper.follower
        if ruling.action == "call" and not any(each.kind == "call" for each in self._game.open_alerts()):
            out.file(
                Draft(
                    "call", Cause.CALL, player=None if ruling.player is None else ruling.player == "white", alert=True
                )
            )
        if follower is None:
            return
        if ruling.action == "claim-in-time" and finding is not None and finding.id in self._game.claims:
            out.claim(finding, open=True)
        follower.claims.recall()
        if ruling.action in VERDICTS:
            ply = finding.ply if finding else ruling.ply or follower.sheet.ply
            if finding is None or finding.kind in CLAIMABLE:
                follower.sheet.release_duty(ply)
            if self._phases.state.phase in ("playing", "paused"):
                follower.endings.conclude()

    def _undo(self) -> None:
        """Take back what the corrected ruling did to the board, if play has not gone on from it."""
        mistake, keeper, phase = self._corrected, self._keeper, self._phases.state.phase
        if mistake is None or keeper.follower is None:
            return
        by_arbiter = self._game.result is not None and self._game.result.reason == "arbiter"
        if (mistake.action == "result" and by_arbiter) or (mistake.action == "pause" and phase == "paused"):
            keeper.play_on()
        elif mistake.action == "uphold" and mistake.withdrawn and mistake.ply == keeper.follower.sheet.ply:
            if (finding := self._game.findings.get(mistake.finding or "")) is not None:
                self._out.reopen(finding)
            self._enter(keeper.follower, _steps(keeper.follower.sheet.position, mistake.withdrawn, keeper.follower))

    def _uphold(self) -> None:
        finding, game = self._finding, self._game
        offence = finding is not None and finding.kind in (*CLAIMABLE, "two-hands")
        if finding is not None and not (offence or finding.kind == "mismatch"):
            self._record()
            return
        follower = self._follower()
        ply = self._ruling.ply or (finding.ply if finding else None)
        if ply is None:
            raise _RefusedError("incomplete", "say which finding or move is upheld")
        if not 1 <= ply <= follower.sheet.ply and (finding is None or finding.active):
            raise _RefusedError("invalid", f"the game has no ply {ply}")
        goes_back = finding is None or finding.active  # if it has been put right already, nothing is to restore
        withdrawn = tuple(move.uci for move in game.moves[ply - 1 :]) if goes_back else ()
        press = game.presses.get(ply - 1)
        self._record(
            ply=ply,
            player=self._ruling.player
            or (finding.player if finding else COLORS[follower.sheet.position_before(ply).turn]),
            withdrawn=withdrawn,
            white=press.white if press else None,
            black=press.black if press else None,
            illegal_count=self._illegal_count(finding),
        )
        if goes_back:
            if withdrawn:
                follower.judge.withdraw(len(withdrawn))
            if finding is not None and offence:
                follower.judge.impose(finding)
            follower.claims.recall()
            self._keeper.restore()

    def _illegal_count(self, finding: Finding | None) -> int | None:
        if finding is None or finding.player is None or not self._rules.book.counts_as_illegal(finding.kind):
            return None
        replaced = self._corrected is not None and self._corrected.illegal_count is not None
        return self._game.illegal_moves(finding.player)[1] + 1 - replaced

    def _correct_moves(self) -> None:
        ruling, keeper = self._ruling, self._keeper
        if ruling.fen is not None:
            start = _position(ruling.fen, self._rules.chess960)
            _steps(start, ruling.moves, None)
            follower = keeper.begin(start, continued=True)
            self._game_id = self._out.ledger.game.id
            self._record()
            self._enter(follower, _steps(start, ruling.moves, follower))
            return
        follower, ply = self._follower(), ruling.ply or 1
        if not 1 <= ply <= follower.sheet.ply:
            raise _RefusedError("invalid", f"the game has no ply {ply}")
        steps = _steps(follower.sheet.position_before(ply), ruling.moves, follower)
        self._record(ply=ply)
        for move in self._game.moves[ply - 1 :]:  # what is unchanged keeps its times and findings
            if not steps or steps[0].move.uci() != move.uci:
                break
            ply, steps = ply + 1, steps[1:]
        if ply < follower.sheet.ply:
            follower.judge.withdraw(follower.sheet.ply - ply)
        self._enter(follower, steps)

    def _enter(self, follower: Follower, steps: list[Step]) -> None:
        for step in steps:
            follower.sheet.push(step)
        result = self._out.ledger.game.result
        if result is None or result.reason in ("checkmate", "stalemate"):
            self._keeper.restore()
            follower.endings.conclude()

    def _accept_position(self) -> None:
        keeper, player = self._keeper, self._ruling.player
        squares = self._history.squares
        if player is None:
            raise _RefusedError("incomplete", "say whose move it is")
        if not self._phases.state.linked:
            raise _RefusedError("invalid", "the board is out of reach")
        if squares.count("K") != 1 or squares.count("k") != 1:
            raise _RefusedError("invalid", "each player needs one king on the board")
        follower, turn = keeper.follower, player == "white"
        if follower is None or self._game.result is not None or not self._game.moves:
            keeper.begin(Position.standing(squares, turn, self._rules.chess960), continued=self._game.result is None)
            self._game_id = self._out.ledger.game.id
            self._record()
            return
        self._record()
        position = follower.sheet.position
        if (position.squares, position.turn) != (squares, turn):
            landing = follower.sheet.turn.began.at(self._ruling.t_ms)
            follower.sheet.push(Step(chess.Move.null(), position, position.jump(squares, turn), landing, legal=False))
        keeper.restore()


def _position(fen: str, chess960: bool) -> Position:
    try:
        return Position.from_fen(fen, chess960 or chess.Board(fen, chess960=True).has_chess960_castling_rights())
    except ValueError as error:
        raise _RefusedError("invalid", f"that is no FEN: {error}") from error


def _steps(position: Position, moves: tuple[str, ...], follower: Follower | None) -> list[Step]:
    """A move in UCI may be illegal, as the record of what was played; SAN must be legal."""
    steps: list[Step] = []
    for text in moves:
        landing = follower.sheet.now() if follower else Landing(0, 0, 0, 0)
        if (move := position.parse(text)) is not None:
            step = Step(move, position, position.after(move), landing)
        elif (move := position.parse_illegal(text)) is not None:
            step = Step(move, position, position.force(move, position.companions(move)), landing, legal=False)
        else:
            raise _RefusedError("invalid", f"{text!r} is no legal move after {len(steps)} of those given")
        steps.append(step)
        position = step.after
    return steps
