"""Begins, stops and resumes the games on one board, by what its squares as a whole mean."""

import chess
from msgspec.structs import replace

from firmware_bridge.following import arrangements
from firmware_bridge.following.arrangements import is_right_set_up, is_set_up, looks_turned_round
from firmware_bridge.laws.position import Position
from firmware_bridge.laws.rule_book import Rule
from firmware_bridge.model.records import Values
from firmware_bridge.referee import pairing
from firmware_bridge.referee.deadlines import Deadlines
from firmware_bridge.referee.drafts import Cause, Draft
from firmware_bridge.referee.equipment import EquipmentMonitor
from firmware_bridge.referee.follower import Follower
from firmware_bridge.referee.game_finder import GameFinder
from firmware_bridge.referee.phases import Event, Phase, Phases
from firmware_bridge.referee.regulations import Regulations
from firmware_bridge.referee.sensors import Sensors
from firmware_bridge.referee.writer import RecordWriter
from firmware_bridge.touches.history import MOST_CHANGES, NEVER, Change
from firmware_bridge_drivers.placement import EMPTY, to_placement
from firmware_bridge_drivers.readings import Gap


class GameKeeper:
    def __init__(self, out: RecordWriter, sensors: Sensors, phases: Phases, rules: Regulations, due: Deadlines) -> None:
        self._out, self._sensors, self._phases, self._rules, self._due = out, sensors, phases, rules, due
        self._history = sensors.history
        self.follower = Follower(out, sensors, phases, rules, due) if out.game.start else None
        self._equipment = EquipmentMonitor(out, sensors, due)
        self._finder = GameFinder(sensors.history, rules, due)

    def wake(self) -> None:
        """Serve the first deadline that has come."""
        due, follower = self._due, self.follower
        if due.touch_log <= due.now_ms:
            self._sensors.log()
        elif due.equipment <= due.now_ms:
            if self._equipment.check() and follower is not None:
                follower.look()
        elif due.new_game <= due.now_ms:
            self.join()
        elif follower is None:
            due.signal = NEVER
        elif due.signal <= due.now_ms:
            self._read_signal(follower)
        elif due.look <= due.now_ms:
            follower.look()
        else:
            follower.claims.check()
            if self._phases.playing:
                follower.endings.conclude()

    def square_changed(self, square: chess.Square, piece: str) -> None:
        phases = self._phases
        square = 63 - square if phases.state.flipped else square
        if phases.linked and self._history.squares[square] != piece:
            seen = phases.playing or phases.phase is not Phase.PAUSED
            self._consider(self._note(self._sensors.take(square, piece, seen)))

    def position_read(self, squares: str) -> None:
        squares = squares[::-1] if self._phases.state.flipped else squares
        if not self._phases.linked:
            self._link_up(squares)
        elif squares != self._history.squares:
            changes = self._sensors.take_all(squares, seen=self._phases.phase is not Phase.PAUSED)
            urgent = [self._note(change) for change in changes]
            if self.follower and len({each.old.isupper() for each in changes if each.old != EMPTY}) == 2:
                self.follower.catch_up.missed_changes(across_a_gap=False)  # both players have been at work
            self._consider(any(urgent))

    def _note(self, change: Change) -> bool:
        if change.marks and change.flicker:
            self._equipment.flickers(change.square)
        if self._phases.playing:
            assert self.follower is not None
            return self.follower.changed(change)
        if self._phases.phase is Phase.WAITING:
            self._finder.changed()
        return False

    def _consider(self, urgent: bool) -> None:
        """What the squares as a whole mean, whatever led to them."""
        phases, history, follower = self._phases, self._history, self.follower
        if len(history.changes) > MOST_CHANGES:
            history.thin_out()
            if follower is not None:
                follower.sheet.notes.kept = (
                    follower.sheet.stated_duty(follower.sheet.ply) if follower.sheet.game.duty else ()
                )
        waiting = not phases.playing and phases.phase is Phase.WAITING
        if not phases.playing and phases.phase is Phase.RESTORING:
            if to_placement(history.squares) == phases.state.target:
                held = phases.state.paused_by == "arbiter"  # the moves were corrected during his pause
                self.play_on(afresh=True)
                if held:
                    self.pause(Event.ARBITER_PAUSES)
            return
        if is_set_up(history.squares) and self._set_up():
            return
        if waiting:
            self._while_waiting()
        elif follower is not None and urgent:
            follower.look()
        self._due.signal = self._signal_due_ms(follower) if follower else NEVER

    def _while_waiting(self) -> None:
        history, sheet = self._history, self.follower and self.follower.sheet
        if sheet and not sheet.game.result and sheet.position.squares == history.squares:
            self.play_on(afresh=True)
        elif history.changes and history.changes[-1].arrival:
            self.join()

    def _signal_due_ms(self, follower: Follower) -> int:
        """The kings may correct their own signal, but no other result."""
        due_ms = arrangements.signal_read_at(follower.sheet.position, self._history, self._phases.playing)
        result = follower.sheet.game.result
        if due_ms == NEVER or result is None:
            return due_ms
        corrects = result.reason == "kings" and result.result != arrangements.signalled_result(self._history.squares)
        return due_ms if corrects else NEVER

    def _read_signal(self, follower: Follower) -> None:
        due = self._due
        due.signal = self._signal_due_ms(follower) if self._phases.linked else NEVER
        if due.signal <= due.now_ms:
            due.signal = NEVER
            if self._phases.playing:
                follower.stand_down(keep_last=True)
            result = arrangements.signalled_result(self._history.squares)
            if result and self._signal_due_ms(follower) != NEVER:  # the last move may have been mate
                follower.mismatch.close()
                follower.endings.finish(result, "kings")

    def gap(self, gap: Gap) -> None:
        if self._phases.linked:
            if self.follower is not None and self._phases.playing:
                self.follower.stand_down(keep_last=False)
            self._due.new_game = self._due.signal = NEVER
            self._phases.state_that(linked=False)
        self._equipment.link_down(gap)

    def _link_up(self, squares: str) -> None:
        follower = self.follower
        if follower is not None and self._phases.phase is not Phase.WAITING:
            turned = squares[::-1] == follower.sheet.position.squares
        else:
            turned = looks_turned_round(squares)
        if turned:
            squares = squares[::-1]
        if follower is not None:
            # Whatever showed before the gap may have been in mid-move, so start again from the recorded position.
            follower.sheet.reopen()
            self._sensors.start_from(follower.sheet.position.squares, squares)
            follower.catch_up.missed_changes(across_a_gap=True)
            follower.mismatch.calm_ms = self._due.now_ms
        else:
            self._history.reset(squares, self._due.now_ms)
        self._phases.state_that(linked=True, **(self._turned() if turned else {}))
        self._equipment.link_up()
        self._finder.take_stock()
        self._consider(urgent=True)

    def _turned(self) -> dict[str, object]:
        flipped = not self._phases.state.flipped
        return {"flipped": flipped, "white_side": "right" if flipped else "left"}

    def _set_up(self) -> bool:
        """All 32 pieces are on the home ranks. Returns False if that is just a position of the game in progress."""
        phases, follower, squares = self._phases, self.follower, self._history.squares
        turned = looks_turned_round(squares)
        if follower is not None and follower.sheet.game.result is None and not turned:
            sheet = follower.sheet
            early = (
                sheet.furthest_ply <= self._rules.limits.new_game_ply and sheet.position_before(1).squares == squares
            )
            if squares == sheet.position.squares or early or self._played_into(squares):
                if phases.phase is Phase.WAITING:
                    self.play_on(afresh=True)
                return False
        if follower is not None and phases.playing:
            follower.mismatch.drop_moves_home()
        if turned:
            squares = squares[::-1]
            self._sensors.log_all()
            self._history.reset(squares, self._due.now_ms)
            phases.state_that(**self._turned())
        if not self._begin_if_right(squares):
            self._finder.take_stock()
            phases.take(Event.NO_GAME)
        return True

    def _begin_if_right(self, squares: str) -> bool:
        if right := is_right_set_up(squares, self._rules.chess960):
            self.begin(Position.standing(squares, chess.WHITE, self._rules.chess960))
        return right

    def _played_into(self, squares: str) -> bool:
        steps = self.follower.moves_seen() if self.follower and self._phases.playing else ()
        return bool(steps) and steps[-1].after.squares == squares

    def join(self, pressed: bool = False) -> None:
        """Begin a game from the standing pieces, if play has shown one."""
        waiting = self._phases.phase is Phase.WAITING
        line = self._finder.look(pressed) if waiting and self._phases.linked else None
        if line is None:
            self._due.new_game = self._due.new_game if waiting else NEVER
            return
        start, began, game = line.turn.position, line.turn.began, self._out.game
        set_up = is_set_up(start.squares)
        if not set_up and game.start is not None and (game.pairing or game.result):
            self._finder.take_stock()  # analysis, or a paired game whose thread only an arbiter may pick up
            return
        follower = self.begin(start)
        follower.sheet.backdate(began, began.order if set_up else line.steps[0].landing.done_order)
        if set_up and not is_right_set_up(start.squares, self._rules.chess960):
            self._wrong_set_up(start, stood_ms=line.steps[0].landing.t_ms - began.t_ms)
        if not pressed:
            follower.look()

    def _wrong_set_up(self, start: Position, stood_ms: int) -> None:
        wrong = arrangements.wrongly_set_up(start.squares, self._rules.chess960)
        values: Values = {"squares": [chess.SQUARE_NAMES[square] for square in wrong]}
        if not self._rules.book.supervised:
            values["duty"] = "wrong-setup-unsupervised"
        alert = stood_ms >= self._rules.limits.disorder_ms
        self._out.file(Draft("wrong-setup", Cause.WRONG_SET_UP, values, Rule.WRONG_SET_UP, alert=alert))

    def begin(self, start: Position, continued: bool = False) -> Follower:
        """Open a new game. `continued` keeps the pairing, for a game that comes from another board."""
        out, previous = self._out, self._out.game
        self._sensors.log_all()
        for finding in out.active("mismatch", "sensor-fault"):
            out.close(finding)
        out.begin_game(start)
        out.settings()
        self._phases.take(Event.PLAY)
        for record in pairing.on_new_game(out.ledger, previous, continued, self._due.now_ms / 1000):
            out.write(record)
        for call in [each for each in previous.open_alerts() if each.kind == "call"]:  # the player is still waiting
            out.reopen(replace(call, game=out.game.id, ply=1, fen=out.game.fen))
        self._due.new_game = self._due.signal = NEVER
        self.follower = Follower(out, self._sensors, self._phases, self._rules, self._due)
        return self.follower

    def reconsider_variant(self) -> None:
        """The settings have changed. Pieces that wait on the home ranks may now be a Chess960 set-up, or no longer."""
        game, squares = self._out.game, self._history.squares
        unplayed = game.start is not None and not game.moves and game.start.chess960 != self._rules.chess960
        if self._phases.linked and is_set_up(squares) and (self._phases.phase is Phase.WAITING or unplayed):
            self._begin_if_right(squares)
            self._finder.take_stock()

    def pause(self, event: Event) -> None:
        """Nothing is followed or judged. The moves made meanwhile are worked out when play goes on."""
        if self.follower is not None and self._phases.playing:
            self.follower.stand_down(keep_last=True)
        self._phases.take(event)

    def play_on(self, afresh: bool = False) -> None:
        """`afresh` if the pieces have been put in place, so that no change before now can be a move."""
        follower = self.follower
        assert follower is not None
        if afresh and self._history.squares == follower.sheet.position.squares:
            follower.sheet.reopen()
        else:
            follower.sheet.keep_duties()
            follower.catch_up.missed_changes(across_a_gap=True)
        follower.mismatch.calm_ms = self._due.now_ms
        self._due.new_game = NEVER
        self._phases.take(Event.PLAY)
        follower.look()

    def restore(self) -> None:
        """The record has been changed by order. Judge nothing until the pieces agree with it."""
        assert self.follower is not None
        self.follower.sheet.reopen()
        self.follower.mismatch.close()
        target = self.follower.sheet.position.squares
        self._due.signal = self._due.new_game = NEVER
        if self._phases.linked and self._history.squares == target:
            self.play_on(afresh=True)
        else:
            self._phases.take(Event.RESTORE, target)
