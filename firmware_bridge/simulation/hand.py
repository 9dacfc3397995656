"""One player's hand for one turn: the ways in which a move is made, and what the sensors make of them."""

import chess

from firmware_bridge.simulation import style
from firmware_bridge.simulation.duty import castling_squares, handled, victim_square
from firmware_bridge.simulation.stage import CENTRE, Stage, neighbours
from firmware_bridge.simulation.style import Dice

# How often each was seen in 35 real captures.
_CAPTURE_ORDERS = {"replaced": 25, "victim first": 7, "capturer first": 3}


class Hand:
    def __init__(self, stage: Stage, dice: Dice, board: chess.Board, t_ms: int) -> None:
        self.stage = stage
        self.dice = dice
        self.board = board
        """The position before the move."""
        self.t_ms = t_ms
        self.held_back_until_ms = 0
        """A reply that is lifted early does nothing more until the opponent's move is made."""
        self.unsettled_until_ms = 0
        """A press before this would fix the piece on a square that it was only passing."""
        self.at_once = False
        """The whole move arrives in one read."""
        self.note = ""

    def wait(self, for_ms: int) -> None:
        self.t_ms += for_ms

    def step(self) -> None:
        self.wait(0 if self.at_once else self.dice.step())

    def lift(self, square: int, habit: str = "") -> str:
        piece = self.stage.pieces[square]
        self.t_ms = max(self.stage.change(self.t_ms, square, None, habit or self.note), self.held_back_until_ms)
        return piece

    def put(self, square: int, piece: str, habit: str = "") -> None:
        self.t_ms = self.stage.change(self.t_ms, square, piece, habit or self.note)

    def touch(self, square: int, for_ms: int, habit: str) -> None:
        """Lift a piece and set it back."""
        self.t_ms = self.stage.away(self.t_ms, square, for_ms, habit)

    def show(self, square: int, piece: str, for_ms: int, habit: str) -> None:
        """The piece in the hand is read on a square that it does not stay on."""
        self.t_ms = self.unsettled_until_ms = self.stage.show(self.t_ms, square, piece, for_ms, habit)

    def shift(self, origin: int, target: int, habit: str = "") -> None:
        """Take a piece straight from one square to another."""
        piece = self.lift(origin, habit)
        self.step()
        self.put(target, piece, habit)

    def play(self, move: chess.Move, origin: int | None = None) -> None:
        """Make the move. `origin` is where the piece stands, if it has been set down elsewhere already."""
        origin = move.from_square if origin is None else origin
        victim = victim_square(self.board, move)
        if self.board.is_castling(move):
            self._castle(move, origin)
        elif move.promotion:
            self._promote(move, victim)
        elif victim is not None:
            self._capture(move, origin, victim)
        elif self._leads and self.dice.habit("arrives first"):
            self._arrive_first(origin, move.to_square)
        else:
            self._carry(self.lift(origin), origin, move.to_square, may_hurry=True)

    @property
    def _leads(self) -> bool:
        """Whether the hand is free to begin with something other than lifting its own piece."""
        return self.t_ms >= self.held_back_until_ms and not self.at_once

    def _arrive_first(self, origin: int, target: int) -> None:
        self.put(target, self.stage.pieces[origin], "arrives first")
        self.wait(self.dice.up_to(style.WITHIN_SCAN_MS))
        self.lift(origin, "arrives first")

    def _carry(self, piece: str, origin: int, target: int, may_hurry: bool = False) -> None:
        """Take the piece in the hand to its square and leave it there."""
        strayed = not self.at_once and self._stray(piece, origin, target)
        if strayed:
            self.wait(self.dice.randint(20, 350))
        elif may_hurry and self.dice.habit("one read"):
            self.note = self.note or "one read"
        else:
            self.step()
        self.put(target, piece)

    def _stray(self, piece: str, origin: int, target: int) -> bool:
        """Whatever else happens to a piece between its lift and its landing. Says whether anything did."""
        began_ms = self.t_ms
        if self.dice.habit("long hold"):
            self.wait(self.dice.up_to(style.NEVER_IN_HAND_MS - 10_000, (2000, 10_000)))
            self.note = "long hold"
        if self.dice.habit("slide"):
            self._slide(piece, origin, target)
        if self.dice.habit("overshoot"):
            beyond = [each for each in neighbours(target) if chess.between(origin, each) & chess.BB_SQUARES[target]]
            self.brush(piece, beyond, "overshoot")
        elif self.dice.habit("graze"):
            self.brush(piece, neighbours(target), "graze", avoiding=origin)
        return self.t_ms > began_ms

    def _slide(self, piece: str, origin: int, target: int) -> None:
        path = self.stage.vacant(chess.scan_forward(chess.between(origin, target)), self.t_ms)
        shown = self.dice.sample(path, min(len(path), self.dice.choice((1, 1, 2, 2, 6))))
        for count, square in enumerate(sorted(shown, reverse=target < origin)):
            # A scan can find a sliding piece on its next square before it has missed it on the last.
            self.wait(-15 if count and self.dice.chance(0.15) else self.dice.randint(20, 300))
            self.show(square, piece, self.dice.up_to(style.NEVER_ON_THE_WAY_MS), "slide")

    def brush(self, piece: str, squares: list[int], habit: str, avoiding: int | None = None) -> None:
        """The piece in the hand shows for a moment on one of the squares, if any is vacant."""
        vacant = [each for each in self.stage.vacant(squares, self.t_ms) if each != avoiding]
        if piece in "Kk" and self.board.king(not self.board.turn) in CENTRE:  # that would be the result signal
            vacant = [each for each in vacant if each not in CENTRE]
        if vacant:
            self.wait(self.dice.randint(20, 300))
            self.show(self.dice.choice(vacant), piece, self.dice.up_to(style.NEVER_ELSEWHERE_MS), habit)

    def _half_made(self) -> None:
        """The pause in the middle of a promotion, a castling or an en passant capture."""
        if not self.at_once and self.note != "long hold" and self.dice.habit("half-made"):
            self.wait(self.dice.up_to(style.NEVER_IN_HAND_MS - 10_000, (1000, 8000)))
            self.note = "long hold"
        else:
            self.step()

    def _capture(self, move: chess.Move, origin: int, victim: int) -> None:
        taken = self.stage.pieces[victim]
        (order,) = self.dice.choices(list(_CAPTURE_ORDERS), list(_CAPTURE_ORDERS.values()))
        if order == "victim first" and self._leads:
            self.lift(victim, order)
            if self.dice.habit("long hold"):
                self.wait(self.dice.up_to(10_000, (2000, 6000)))
            self.step()
            self._carry(self.lift(origin), origin, move.to_square)
        elif order == "capturer first":
            piece = self.lift(origin, order)
            self.step()
            self.lift(victim, order)
            self._carry(piece, origin, move.to_square)
        elif victim != move.to_square:
            self._carry(self.lift(origin), origin, move.to_square)
            self._half_made()
            self.lift(victim, "en passant, victim last")
        elif self._leads and self.dice.habit("arrives first"):
            self._arrive_first(origin, victim)
        else:
            self._carry(self.lift(origin), origin, victim, may_hurry=True)
        self._carry_off(taken, victim)

    def _carry_off(self, taken: str, victim: int) -> None:
        """A captured piece, carried low, is read on a square nearby."""
        if self.at_once or not self.dice.habit("victim shows"):
            return
        t_ms = self.t_ms + self.dice.randint(20, 400)
        if vacant := self.stage.vacant(neighbours(victim), t_ms):
            self.stage.show(t_ms, self.dice.choice(vacant), taken, self.dice.up_to(style.NEVER_AWAY_MS), "victim shows")

    def _promote(self, move: chess.Move, victim: int | None) -> None:
        assert move.promotion
        new_piece = chess.Piece(move.promotion, self.board.turn).symbol()
        order = self.dice.choice(("pawn visits", "pawn off first", "piece first")[: 3 if self._leads else 2])
        self.note = f"promotion, {order}"
        pawn = None if order == "piece first" else self.lift(move.from_square)
        if victim is not None and self.dice.chance(0.6):
            self.step()
            self.lift(victim)
        if pawn is not None and order == "pawn visits":
            self.step()
            self.put(move.to_square, pawn)
            self._half_made()
            if self.dice.chance(0.7):
                self.lift(move.to_square)
        elif pawn is not None:
            self._half_made()
        self.step()
        self.put(move.to_square, new_piece)
        if pawn is None:
            self._half_made()
            self.lift(move.from_square)

    def _castle(self, move: chess.Move, origin: int) -> None:
        king_to, rook_from, rook_to = castling_squares(self.board, move)
        if self.board.chess960:
            self._castle_freely(origin, king_to, rook_from, rook_to)
        elif origin == move.from_square and self.dice.habit("two hands"):
            self._castle_with_two_hands(origin, king_to, rook_from, rook_to)
        else:
            self._carry(self.lift(origin), origin, king_to)
            self._half_made()
            self._carry(self.lift(rook_from), rook_from, rook_to)

    def _castle_with_two_hands(self, king_from: int, king_to: int, rook_from: int, rook_to: int) -> None:
        self.note = "two hands"
        king, rook = self.stage.pieces[king_from], self.stage.pieces[rook_from]
        rook_first = self._leads and self.dice.chance(0.4)
        self.lift(rook_from if rook_first else king_from)
        self.wait(self.dice.up_to(style.WITHIN_SCAN_MS, (0, 150)) if rook_first else self.dice.randint(0, 600))
        self.lift(king_from if rook_first else rook_from)
        if self.dice.chance(0.3):
            self.brush(king, [king_to + (1 if king_to > king_from else -1)], "king overshoots")
        self.step()
        landings = [(king_to, king), (rook_to, rook)]
        swapped = not rook_first and self.dice.chance(0.3)
        self.put(*landings[swapped])
        self.wait(self.dice.randint(0, style.WITHIN_SCAN_MS if swapped else 600))
        self.put(*landings[not swapped])

    def _castle_freely(self, king_from: int, king_to: int, rook_from: int, rook_to: int) -> None:
        """In Chess960 any order will do in which each piece finds its square free. One that stays may be left alone."""
        self.note = "Chess960 castling"
        journeys = [(king_from, king_to), (rook_from, rook_to)]
        waiting = [(start, end) for start, end in journeys if start != end or self.dice.chance(0.5)]
        in_air: list[tuple[int, str]] = []
        while waiting or in_air:
            landings = [each for each in in_air if each[0] not in self.stage.pieces]
            # A piece that stays goes back last, or lifting it would have been a touch apart from the castling.
            landings = [each for each in landings if not waiting or (each[0], each[0]) not in journeys]
            pick = self.dice.randrange(len(waiting) + len(landings))
            if pick < len(waiting):
                start, end = waiting.pop(pick)
                self.unsettled_until_ms = self.t_ms
                in_air.append((end, self.lift(start)))
            else:
                landing = landings[pick - len(waiting)]
                in_air.remove(landing)
                self.put(*landing)
            if waiting or in_air:
                self.step()

    def nudge(self, move: chess.Move, began_ms: int) -> int:
        """Knock a neighbour in passing. Says when the board was whole again."""
        t_ms = self.dice.randint(max(began_ms, self.t_ms - 1000), self.t_ms)
        near = neighbours(self.dice.choice((move.from_square, move.to_square)))
        others = [each for each in self.stage.standing(near, t_ms) if each not in handled(self.board, move)]
        if not others:
            return self.t_ms
        square, for_ms = self.dice.choice(others), self.dice.up_to(style.NEVER_AWAY_MS, (90, 400))
        piece, beside = self.stage.pieces[square], self.stage.vacant(neighbours(square), t_ms)
        if beside and piece not in "Kk" and self.dice.chance(0.15):
            self.stage.show(t_ms + for_ms // 3, self.dice.choice(beside), piece, for_ms // 3, "nudged aside")
        return max(self.t_ms, self.stage.away(t_ms, square, for_ms, "nudge"))
