"""Begins, stops and resumes the games on one board, by what its squares as a whole mean."""

import chess
from msgspec.structs import replace

from firmware_bridge.following import arrangements
from firmware_bridge.following.arrangements import (
    is_nearly_set_up,
    is_right_set_up,
    is_set_up,
    looks_turned_round,
)
from firmware_bridge.following.line import Line
from firmware_bridge.laws.position import Position
from firmware_bridge.laws.rule_book import Rule
from firmware_bridge.model.inputs import Pair
from firmware_bridge.model.records import Paired, Values
from firmware_bridge.referee import pairing, set_ups
from firmware_bridge.referee.deadlines import Deadlines
from firmware_bridge.referee.drafts import Cause, Draft
from firmware_bridge.referee.equipment import EquipmentMonitor
from firmware_bridge.referee.follower import Follower
from firmware_bridge.referee.game_finder import GameFinder
from firmware_bridge.referee.kings_signal import KingsSignal
from firmware_bridge.referee.orientation import recognise, recognise_the_record, turned_round
from firmware_bridge.referee.phases import BETWEEN_GAMES, Event, Phase, Phases
from firmware_bridge.referee.regulations import Regulations
from firmware_bridge.referee.sensors import Sensors
from firmware_bridge.referee.watchdog import Watchdog
from firmware_bridge.referee.writer import RecordWriter
from firmware_bridge.touches.history import NEVER, Change
from firmware_bridge_drivers.placement import EMPTY, to_placement
from firmware_bridge_drivers.readings import Gap


class GameKeeper:
    def __init__(self, out: RecordWriter, sensors: Sensors, phases: Phases, rules: Regulations, due: Deadlines) -> None:
        self._out, self._sensors, self._phases, self._rules, self._due = out, sensors, phases, rules, due
        self._history = sensors.history
        self._equipment = EquipmentMonitor(out, sensors, due)
        self._signal = KingsSignal(sensors.history, phases, due)
        self._finder = GameFinder(sensors.history, rules, due)
        self.watchdog = Watchdog(out, sensors.history, phases, rules, due)
        self.follower = self._new_follower() if out.game.start else None
        self._wrongly_set_up = bool(out.active("wrong-setup"))

    def _new_follower(self) -> Follower:
        return Follower(self._out, self._sensors, self._phases, self._rules, self._due, self._doubt)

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
            if self._signal.read(follower):
                self.watchdog.drop()
        elif due.held <= due.now_ms and self.watchdog.held is not None:
            self.watchdog.held.wake(due.now_ms)
            self._review_held()
        else:
            follower.wake()

    def square_changed(self, square: chess.Square, piece: str) -> None:
        square = 63 - square if self._phases.state.flipped else square
        standing = self._history.squares[square]
        if not self._phases.linked or standing == piece:
            return
        if self._history.named and self._phases.playing and self.watchdog.left is None:
            self._consider(self._note(self._sensors.take(square, piece)))
        elif self._history.named or EMPTY in (standing, piece):
            self._take({square: piece})

    def _note(self, change: Change) -> bool:
        """Returns whether the change calls for a look at once."""
        if change.marks and change.flicker:
            self._equipment.flickers(change.square)
        return self.follower is not None and self._phases.playing and self.follower.changed(change)

    def position_read(self, squares: str) -> None:
        squares = squares[::-1] if self._phases.state.flipped else squares
        if not self._phases.linked:
            self._link_up(squares)
        elif differing := self._history.differing(squares):
            self._take({square: squares[square] for square in differing})

    def _take(self, squares: dict[chess.Square, str]) -> None:
        phases, held = self._phases, None
        if not phases.playing or self.watchdog.left:
            self.begin_if_set_up((Phase.FINISHED,))
            held = self.watchdog.watch()
        follower = self.follower
        seen = phases.playing or phases.phase is not Phase.PAUSED
        changes = self._sensors.take_all(squares, seen, follower.judge.interpreter.line if follower else None)
        urgent = [self._note(change) for change in changes]
        if follower is not None and len(changes) > 1:
            follower.catch_up.changed_at_once(changes)
        if held is not None:
            held.take(squares, self._due.now_ms)
        if not phases.playing:
            self._finder.changed()
        self._consider(any(urgent))
        if held is not None:
            self._review_held()

    def _consider(self, urgent: bool) -> None:
        """What the squares as a whole mean, whatever led to them."""
        history, follower = self._history, self.follower
        if len(history.changes) > history.room:
            (follower or history).thin_out()
        if not history.named:
            recognise(self._sensors, self._phases, follower)
        if follower is not None and not self._phases.playing and self._stands_again(follower):
            paused = self._phases.state.paused_by == "arbiter"  # the moves were corrected during his pause
            self.play_on(afresh=True)
            if paused:
                self.pause(Event.ARBITER_PAUSES)
        elif follower is not None and self._phases.phase is Phase.FINISHED and follower.judge.ended_on_a_held_piece():
            self.watchdog.stand_down()
            self._phases.take(Event.PLAY)
            follower.judge.withdraw(1)
            follower.sheet.accounts = None  # they begin again where the piece was lifted
            follower.look()
        elif follower is not None and self._wrongly_set_up and self._put_right(follower):
            self.play_on(afresh=True)
        elif is_set_up(history.squares) and self._set_up():
            return
        elif not self._phases.playing:
            if history.changes and history.changes[-1].arrival:
                self.join()
        elif follower is not None and urgent:
            follower.look()
        signalled = self.follower if arrangements.signalled_result(history.squares) else None
        self._due.signal = self._signal.due_ms(signalled) if signalled else NEVER

    def _stands_again(self, follower: Follower) -> bool:
        """Whether the position stands that the board was waiting for."""
        phase, squares = self._phases.phase, self._history.squares
        if phase is Phase.RESTORING:
            return to_placement(squares) == self._phases.state.target
        if squares != follower.sheet.position.squares or follower.sheet.game.outcome is not None:
            return False
        if phase is Phase.PERHAPS_OVER and self.watchdog.is_analysis:
            self.watchdog.drop()  # they may analyse on from here, so it takes a press or an arbiter
            return False
        return phase in (Phase.WAITING, Phase.PERHAPS_OVER)

    def _put_right(self, follower: Follower) -> bool:
        if follower.sheet.game.outcome or not set_ups.put_right(
            follower.sheet, self._out, self._history.squares, self._rules
        ):
            return False
        self._wrongly_set_up = bool(self._out.active("wrong-setup"))
        follower.sheet.reopen()
        return True

    def _doubt(self, cause: Cause, values: Values) -> None:
        """The follower sees signs that the game is over. The score stays as it is."""
        self._phases.take(Event.NO_GAME if cause is Cause.LOST_TRACK else Event.DOUBT)
        self.watchdog.ask(cause, values, alert=cause is Cause.LOST_TRACK and not self._history.named)
        self.watchdog.drop()
        self.watchdog.watch()
        self._finder.take_stock()

    def _review_held(self) -> None:
        if self.watchdog.review():
            self.resume()

    def pressed_off_the_record(self, color: chess.Color, times_ms: tuple[int, int] | None) -> None:
        if self._phases.linked and (held := self.watchdog.watch()) is not None:
            held.pressed(color, times_ms, self._due.now_ms)
            self._review_held()
        if self.watchdog.unanswered:
            self.watchdog.check_analysis()

    def gap(self, gap: Gap) -> None:
        if self._phases.linked:
            if self.follower is not None and self._phases.playing:
                self.follower.stand_down(keep_last=False)
            self._due.new_game = self._due.signal = self._due.held = NEVER
            self._phases.state_that(linked=False)
        self._equipment.link_down(gap)

    def _link_up(self, squares: str) -> None:
        follower = self.follower
        if follower is not None and self._phases.phase is not Phase.WAITING:
            recorded = self._history.project(follower.sheet.position.squares)
            turned = squares[::-1] == recorded != squares
        else:
            turned = looks_turned_round(squares)
        if turned:
            squares = squares[::-1]
        if follower is not None:
            follower.start_from(squares)
        else:
            self._history.reset(squares, self._due.now_ms)
        if not self._history.named:
            recognise(self._sensors, self._phases, follower)
        self._phases.state_that(linked=True, **(turned_round(self._phases.state) if turned else {}))
        self._equipment.link_up()
        self._finder.take_stock()
        if self.watchdog.held is not None:
            self.watchdog.held.resynchronise(squares, self._due.now_ms)
        self._consider(urgent=True)
        self._review_held()

    def _set_up(self) -> bool:
        """All 32 pieces are on the home ranks. Returns False if that is just a position of the game in progress."""
        phases, follower, squares = self._phases, self.follower, self._history.squares
        turned = looks_turned_round(squares)
        if follower is not None and follower.sheet.game.outcome is None and not turned:
            sheet = follower.sheet
            early = (
                sheet.furthest_ply <= self._rules.limits.new_game_ply and sheet.position_before(1).squares == squares
            )
            if squares == sheet.position.squares or early or self._played_into(squares):
                if phases.phase in (Phase.WAITING, Phase.PERHAPS_OVER, Phase.RESTORING):
                    self.watchdog.drop()
                    self.play_on(afresh=True)
                return False
        if follower is not None and phases.playing:
            follower.drop_moves_towards(arrangements.STANDARD)
        if turned:
            squares = squares[::-1]
            self._sensors.log_all()
            self._history.reset(squares, self._due.now_ms)
            phases.state_that(**turned_round(self._phases.state))
        if not self.begin_if_set_up(tuple(Phase)):
            self._finder.take_stock()
            self.watchdog.drop()
            phases.take(Event.NO_GAME)
        return True

    def begin_if_set_up(self, phases: tuple[Phase, ...]) -> bool:
        """After a forfeit the start position never stops standing, so the next game begins with its first sign."""
        squares, chess960 = self._history.squares, self._rules.chess960
        right = self._phases.phase in phases and self._phases.linked and is_right_set_up(squares, chess960)
        if right:
            self.begin(Position.standing(squares, chess.WHITE, chess960))
        return right

    def _played_into(self, squares: str) -> bool:
        steps = self.follower.moves_seen() if self.follower and self._phases.playing else ()
        return bool(steps) and steps[-1].after.squares == squares

    def join(self, pressed: bool = False) -> None:
        """Go on from the standing pieces, if play has shown a game there and the record's game does not explain it."""
        phases, held, game = self._phases, self.watchdog.held, self._out.game
        self._due.new_game = NEVER
        if phases.playing or not phases.linked:
            return
        next_game = phases.phase is Phase.FINISHED and self._finder.was_nearly_set_up
        if phases.phase is not Phase.WAITING and held is not None and not (held.is_lost or next_game):
            self._finder.take_stock()
        elif self._finder.plays_sideways():
            self.begin(Position.standing(arrangements.STANDARD, chess.WHITE))
            self._out.file(Draft("wrong-setup", Cause.SIDEWAYS, {}, Rule.BOARD_TURNED, alert=True))
            phases.take(Event.NO_GAME)
            self._finder.take_stock()
        elif (line := self._finder.look(pressed)) is not None:
            stood_ms = line.steps[0].landing.lifted_ms - line.turn.began.t_ms
            lost = phases.phase is Phase.WAITING and game.outcome is None
            free = game.pairing is None and (lost or stood_ms >= self._rules.limits.new_position_ms)
            if game.start is None or free or is_nearly_set_up(line.turn.position.squares):
                self._begin_with(line, pressed)
            else:
                self.watchdog.skip_to(line)
                self._finder.take_stock()
                self._review_held()
        elif phases.phase in BETWEEN_GAMES:
            self.watchdog.ask_for_the_position()

    def _begin_with(self, line: Line, pressed: bool) -> None:
        start, began, first = line.turn.position, line.turn.began, line.steps[0].landing
        follower, set_up = self.begin(start), is_nearly_set_up(start.squares)
        follower.sheet.backdate(began, began.order if set_up else first.done_order)
        if set_up and not is_right_set_up(start.squares, self._rules.chess960):
            self._out.file(set_ups.wrong_set_up(start.squares, first.t_ms - began.t_ms, self._rules))
            self._wrongly_set_up = True
        if not pressed:
            follower.look()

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
        self.watchdog.drop()
        if out.game.analysis:
            unfinished = previous.pairing is not None and previous.outcome is None
            self.watchdog.ask_for_the_result(previous if unfinished else self.watchdog.left)
        self.follower, self._wrongly_set_up = self._new_follower(), False
        return self.follower

    def pair(self, order: Pair) -> None:
        """The next round has come. If the pieces are set up, nothing of the last one may stand in its way."""
        known, game = self._out.ledger.paired, self._out.game
        if not (known and known.pairing and order.pairing and known.pairing.id == order.pairing.id) or order.adopt:
            self.watchdog.result_settled()
            if order.pairing is not None and not order.adopt and order.played_in != game.id:
                if self._phases.phase is Phase.PAUSED and game.is_blank:
                    self.play_on(afresh=True)
                self.begin_if_set_up((Phase.PAUSED, Phase.RESTORING, Phase.PERHAPS_OVER, Phase.FINISHED))
        for record in pairing.on_pair(self._out.ledger, order, self._due.now_ms / 1000):
            self._out.write(record)

    def reconsider_variant(self) -> None:
        """The settings have changed. Pieces that wait on the home ranks may now be a Chess960 set-up, or no longer."""
        game = self._out.game
        unplayed = game.start is not None and not game.moves and game.start.chess960 != self._rules.chess960
        if is_set_up(self._history.squares) and (self._phases.phase is Phase.WAITING or unplayed):
            self.begin_if_set_up(tuple(Phase))
            self._finder.take_stock()

    def pause(self, event: Event) -> None:
        """Nothing goes on the record. The moves made meanwhile are held, and released if they prove to be play."""
        if self.follower is not None and self._phases.playing:
            self.follower.stand_down(keep_last=True)
            self._finder.take_stock()
        self._phases.take(event)

    def resume(self) -> None:
        """A press or an arbiter says that what was held is play, whatever it takes back or skips."""
        held, paired = self.watchdog.held, self._out.ledger.paired
        if held is not None and held.basis is self.watchdog.left and paired is not None:
            self._out.write(Paired(*self._out.head(), paired.pairing, "playing"))
            self.play_on(whatever_it_undoes=True)
            self.watchdog.result_settled()
        elif not self._phases.playing:
            self.play_on(whatever_it_undoes=self._phases.phase is not Phase.PAUSED)

    def play_on(self, afresh: bool = False, whatever_it_undoes: bool = False) -> None:
        """`afresh` if the pieces have been put in place, so that no change before now can be a move."""
        follower = self.follower
        assert follower is not None
        self._sensors.log_all()
        released = not afresh and self.watchdog.release(follower, whatever_it_undoes)
        follower.mismatch.close()
        self.watchdog.stand_down()
        if released:
            follower.start_from(self._history.squares)
            follower.claims.recall()
        elif afresh and self._history.squares == follower.sheet.position.squares:
            follower.sheet.reopen()
        else:
            follower.sheet.keep_duties()
            follower.catch_up.missed_changes(across_a_gap=True)
        follower.mismatch.calm_ms = self._due.now_ms
        self._due.new_game = NEVER
        self._phases.take(Event.PLAY)
        if released:
            follower.endings.after_move()
        follower.look()

    def restore(self) -> None:
        """The record has been changed by order. Judge nothing until the pieces agree with it."""
        assert self.follower is not None
        self.follower.sheet.reopen()
        self.follower.mismatch.close()
        self.watchdog.stand_down()
        self._finder.take_stock()
        self._due.signal = NEVER
        if self.recognise_the_record():
            self.play_on(afresh=True)
        else:
            self._phases.take(Event.RESTORE, self.follower.sheet.position.squares)

    def recognise_the_record(self) -> bool:
        return self.follower is not None and recognise_the_record(self._sensors, self._phases, self.follower)
