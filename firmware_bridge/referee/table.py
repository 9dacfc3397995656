"""One board's phases, and the games that begin on it.

waiting --a set-up, or play--> playing --a result--> finished --a set-up--> playing
                               playing <--> paused      by the clock, a flag or an arbiter
                               playing <--> restoring   until the position that an arbiter ordered stands
"""

import chess

from firmware_bridge.laws.arrangements import (
    STANDARD,
    is_right_set_up,
    is_set_up,
    looks_turned_round,
    signalled_result,
)
from firmware_bridge.laws.position import Position
from firmware_bridge.model.records import Game, Values
from firmware_bridge.referee import pairing
from firmware_bridge.referee.clerk import Clerk, Draft
from firmware_bridge.referee.follower import Follower
from firmware_bridge.referee.health import Health
from firmware_bridge.referee.opening import Opening
from firmware_bridge.touches.sensors import MOST_CHANGES, NEVER, Change
from firmware_bridge_drivers.placement import EMPTY, differing_squares, to_placement, to_squares
from firmware_bridge_drivers.readings import Gap


class Table:
    def __init__(self, clerk: Clerk) -> None:
        self.clerk = clerk
        self.follower = Follower(clerk) if clerk.ledger.game.start else None
        self.health = Health(clerk)
        self._opening = Opening(clerk)
        self._signal_due_ms = NEVER

    def due_ms(self) -> int:
        due_ms = min(self.clerk.touch_log.due_ms, self.health.due_ms, self._signal_due_ms, self._opening.due_ms)
        follower = self.follower
        return due_ms if follower is None else min(due_ms, follower.due_ms, follower.claims.due_ms)

    def wake(self) -> None:
        """Do the one thing that is due first."""
        clerk, follower = self.clerk, self.follower
        now_ms = clerk.now_ms
        if clerk.touch_log.due_ms <= now_ms:
            clerk.log_touches()
        elif self.health.due_ms <= now_ms:
            if self.health.check():
                self.look()
        elif self._opening.due_ms <= now_ms:
            self.join()
        elif follower is None:
            self._signal_due_ms = NEVER
        elif self._signal_due_ms <= now_ms:
            self._read_signal(follower)
        elif follower.due_ms <= now_ms:
            follower.look()
        else:
            follower.claims.check()
            if clerk.state.phase == "playing":
                follower.endings.conclude()

    def look(self) -> None:
        if self.follower is not None:
            self.follower.look()

    def square_changed(self, square: chess.Square, piece: str) -> None:
        clerk = self.clerk
        square = 63 - square if clerk.state.flipped else square
        if clerk.state.linked and clerk.sensors.squares[square] != piece:
            change = clerk.sensors.change(clerk.now_ms, square, piece, seen=clerk.state.phase != "paused")
            self._consider(self._note(change))

    def position_read(self, squares: str) -> None:
        clerk, sensors = self.clerk, self.clerk.sensors
        squares = squares[::-1] if clerk.state.flipped else squares
        if not clerk.state.linked:
            self._link_up(squares)
        elif squares != sensors.squares:
            changes = self._take_in(squares, seen=clerk.state.phase != "paused")
            urgent = [self._note(change) for change in changes]
            if self.follower and len({each.old.isupper() for each in changes if each.old != EMPTY}) == 2:
                self.follower.catch_up.missed_changes(across_a_gap=False)  # both players have been at work
            self._consider(any(urgent))

    def _take_in(self, squares: str, seen: bool) -> list[Change]:
        """Lifts go first, so that each piece that arrives has somewhere to come from."""
        sensors = self.clerk.sensors
        differing = differing_squares(sensors.squares, squares)
        differing.sort(key=lambda square: squares[square] != EMPTY)
        rank = sensors.order if len(differing) > 1 else None
        return [sensors.change(self.clerk.now_ms, square, squares[square], seen, rank) for square in differing]

    def _note(self, change: Change) -> bool:
        clerk = self.clerk
        clerk.touch_log.add(change)
        if change.flicker:
            self.health.flickers(change.square)
        if clerk.state.phase == "playing":
            assert self.follower is not None
            return self.follower.changed(change)
        if clerk.state.phase == "waiting":
            self._opening.changed()
        return False

    def _consider(self, urgent: bool) -> None:
        """What the squares as a whole mean, whatever led to them."""
        clerk, follower = self.clerk, self.follower
        sensors, state = clerk.sensors, clerk.state
        if len(sensors.changes) > MOST_CHANGES:
            self._thin_out()
        if state.phase == "restoring":
            if to_placement(sensors.squares) == state.target:
                self.play_on(afresh=True)
            return
        if is_set_up(sensors.squares) and self._set_up():
            return
        if state.phase == "waiting":
            self._while_waiting()
        elif follower is not None and urgent:
            follower.look()
        signalled = "k" in sensors.squares[chess.D4 : chess.F5] and signalled_result(sensors.squares)
        self._signal_due_ms = follower.endings.signal_due_ms() if follower and signalled else NEVER

    def _thin_out(self) -> None:
        self.clerk.sensors.thin_out()
        if self.follower is not None:
            duty = self.follower.sheet.game.duty
            self.follower.sheet.turn.kept = duty.touches if duty else ()

    def _while_waiting(self) -> None:
        follower = self.follower
        if (
            follower
            and not follower.sheet.game.result
            and follower.sheet.position.squares == self.clerk.sensors.squares
        ):
            self.play_on(afresh=True)
        elif self.clerk.sensors.changes and self.clerk.sensors.changes[-1].arrival:
            self.join()

    def _read_signal(self, follower: Follower) -> None:
        self._signal_due_ms = follower.endings.signal_due_ms() if self.clerk.state.linked else NEVER
        if self._signal_due_ms <= self.clerk.now_ms:
            self._signal_due_ms = NEVER
            if self.clerk.state.phase == "playing":
                follower.stand_down(keep_last=True)
            result = signalled_result(self.clerk.sensors.squares)
            if result and follower.endings.signal_due_ms() != NEVER:  # the last move may have been mate
                follower.watch.close()
                follower.endings.finish(result, "kings")

    def gap(self, gap: Gap) -> None:
        clerk = self.clerk
        if clerk.state.linked:
            if self.follower is not None and clerk.state.phase == "playing":
                self.follower.stand_down(keep_last=False)
            self._opening.due_ms = self._signal_due_ms = NEVER
            clerk.change_state(linked=False)
        self.health.link_down(gap)

    def _link_up(self, squares: str) -> None:
        clerk, sensors, follower = self.clerk, self.clerk.sensors, self.follower
        following = follower is not None and clerk.state.phase != "waiting"
        turned = (
            squares[::-1] == follower.sheet.position.squares if follower and following else looks_turned_round(squares)
        )
        if turned:
            squares = squares[::-1]
        if follower is not None:
            # Whatever showed before the gap may have been in mid-move, so start again from the recorded position.
            sensors.reset(follower.sheet.position.squares, clerk.now_ms)
            follower.sheet.reopen()
            self._take_in(squares, seen=False)
            follower.catch_up.missed_changes(across_a_gap=True)
            follower.watch.calm_ms = clerk.now_ms
        else:
            sensors.reset(squares, clerk.now_ms)
        clerk.change_state(linked=True, **(self._turned() if turned else {}))
        self.health.link_up()
        self._opening.take_stock()
        self._consider(urgent=True)

    def _turned(self) -> dict[str, object]:
        flipped = not self.clerk.state.flipped
        return {"flipped": flipped, "white_side": "right" if flipped else "left"}

    def _set_up(self) -> bool:
        """All 32 pieces are on the home ranks. Returns False if that is just a position of the game in progress."""
        clerk, follower = self.clerk, self.follower
        squares = clerk.sensors.squares
        turned = looks_turned_round(squares)
        if follower is not None and follower.sheet.game.result is None and not turned:
            sheet = follower.sheet
            early = sheet.furthest_ply <= clerk.limits.new_game_ply and sheet.position_before(1).squares == squares
            if squares == sheet.position.squares or early or self._played_into(squares):
                if clerk.state.phase == "waiting":
                    self.play_on(afresh=True)
                return False
        if follower is not None and clerk.state.phase == "playing":
            follower.watch.drop_moves_home()
        if turned:
            squares = squares[::-1]
            clerk.log_touches(clerk.sensors.order)
            clerk.sensors.reset(squares, clerk.now_ms)
            clerk.change_state(**self._turned())
        if is_right_set_up(squares, clerk.chess960):
            self.begin(Position.standing(squares, chess.WHITE, clerk.chess960))
        else:
            self._opening.take_stock()
            if clerk.state.phase != "waiting":
                clerk.change_state(phase="waiting", paused_by=None)
        return True

    def _played_into(self, squares: str) -> bool:
        steps = self.follower.moves_seen() if self.follower and self.clerk.state.phase == "playing" else []
        return bool(steps) and steps[-1].after.squares == squares

    def join(self, pressed: bool = False) -> None:
        """Begin a game from the standing pieces, if play has shown one."""
        clerk = self.clerk
        line = self._opening.look(pressed) if clerk.state.phase == "waiting" and clerk.state.linked else None
        if line is None:
            self._opening.due_ms = self._opening.due_ms if clerk.state.phase == "waiting" else NEVER
            return
        start, game = line.turn.position, clerk.ledger.game
        set_up = is_set_up(start.squares)
        if not set_up and game.start is not None and (game.pairing or game.result):
            self._opening.take_stock()  # analysis, or a paired game whose thread only an arbiter may pick up
            return
        follower = self.begin(start)
        follower.sheet.turn.began = line.turn.began
        follower.sheet.evidence_after = line.turn.began.order if set_up else line.steps[0].landing.done_order
        if set_up and not is_right_set_up(start.squares, clerk.chess960):
            self._wrong_set_up(start, stood_ms=line.steps[0].landing.t_ms - line.turn.began.t_ms)
        if not pressed:
            follower.look()

    def _wrong_set_up(self, start: Position, stood_ms: int) -> None:
        clerk = self.clerk
        right = start.squares[:8] + STANDARD[8:56] + start.squares[:8].lower() if clerk.chess960 else STANDARD
        wrong = differing_squares(right, start.squares) or list(range(8))
        values: Values = {"squares": [chess.SQUARE_NAMES[square] for square in wrong]}
        if clerk.in_force.play.endswith("-unsupervised"):
            values["duty"] = "wrong-setup-unsupervised"
        clerk.file(Draft("wrong-setup", "wrong-setup", values, "7.2.1", alert=stood_ms >= clerk.limits.disorder_ms))

    def begin(self, start: Position, continued: bool = False) -> Follower:
        """Open a new game. `continued` keeps the pairing, for a game that comes from another board."""
        clerk = self.clerk
        previous = clerk.ledger.game
        clerk.log_touches(clerk.sensors.order)
        for finding in clerk.active("mismatch", "sensor-fault"):
            clerk.close(finding)
        number = previous.start.number + 1 if previous.start else 1
        game_id = f"{clerk.ledger.name}.g{number}"
        clerk.write(
            Game(clerk.ledger.name, clerk.now_ms / 1000, game_id, game_id, start.fen(), number, start.board.chess960)
        )
        clerk.configure(clerk.in_force.settings, clerk.in_force.regime, clerk.in_force.version)
        clerk.change_state(phase="playing", paused_by=None, target=None)
        pairing.hand_on(clerk, previous, continued)
        self._opening.due_ms = self._signal_due_ms = NEVER
        self.follower = Follower(clerk)
        return self.follower

    def reconsider_variant(self) -> None:
        """The settings have changed. Pieces that wait on the home ranks may now be a Chess960 set-up, or no longer."""
        clerk, game = self.clerk, self.clerk.ledger.game
        squares = clerk.sensors.squares
        unplayed = game.start is not None and not game.moves and game.start.chess960 != clerk.chess960
        if clerk.state.linked and is_set_up(squares) and (clerk.state.phase == "waiting" or unplayed):
            if is_right_set_up(squares, clerk.chess960):
                self.begin(Position.standing(squares, chess.WHITE, clerk.chess960))
            self._opening.take_stock()

    def pause(self, by: str) -> None:
        """Nothing is followed or judged. The moves made meanwhile are worked out when play goes on."""
        clerk = self.clerk
        if self.follower is not None and clerk.state.phase == "playing":
            self.follower.stand_down(keep_last=True)
        if clerk.state.phase == "playing" or (clerk.state.phase == "paused" and by == "arbiter"):
            clerk.change_state(phase="paused", paused_by=by)

    def play_on(self, afresh: bool = False) -> None:
        """`afresh` if the pieces have been put in place, so that no change before now can be a move."""
        clerk, follower = self.clerk, self.follower
        assert follower is not None
        if afresh and clerk.sensors.squares == follower.sheet.position.squares:
            follower.sheet.reopen()
        else:
            follower.sheet.keep_duties()
            follower.catch_up.missed_changes(across_a_gap=True)
        follower.watch.calm_ms = clerk.now_ms
        self._opening.due_ms = NEVER
        clerk.change_state(phase="playing", paused_by=None, target=None)
        follower.look()

    def restore(self) -> None:
        """The record has been changed by order. Judge nothing until the pieces agree with it."""
        assert self.follower is not None
        self.follower.sheet.reopen()
        self.follower.watch.close()
        target = to_placement(self.follower.sheet.position.squares)
        self._signal_due_ms = self._opening.due_ms = NEVER
        if self.clerk.state.linked and self.clerk.sensors.squares == to_squares(target):
            self.play_on(afresh=True)
        else:
            self.clerk.change_state(phase="restoring", paused_by=None, target=target)
