"""The moves that a piece arriving on a square could be part of."""

from collections.abc import Iterator

import chess

from firmware_bridge.laws.position import Position, on_last_rank
from firmware_bridge.referee.scoresheet import Landing, Step
from firmware_bridge.touches.sensors import Change, Sensors
from firmware_bridge_drivers.placement import EMPTY


class Steps:
    """Proposes steps from the changes after a given order. A step needs each square that it empties seen emptied."""

    def __init__(self, sensors: Sensors, after_order: int) -> None:
        self._sensors = sensors
        self.arrivals = [each for each in reversed(sensors.changes) if each.arrival and each.order > after_order]
        """Latest first."""

    def legal(self, position: Position, stay: Change) -> Iterator[Step]:
        piece, target = stay.new, stay.square
        if piece in "KkRr" and on_last_rank(target, not position.turn):
            yield from self._castlings(position, stay)
        for origin, promotion in self._origins(position, stay):
            move = chess.Move(origin, target, promotion)
            if not position.allows(move):
                continue
            victim = position.victim(move)
            emptied = [origin] if victim is None or victim == target else [origin, victim]
            if all(self._was_emptied(position, square) for square in emptied):
                stays = [stay, *self._pawn_before(stay)] if promotion else [stay]
                yield Step(move, position, position.after(move), self._landing(position, stays, emptied), stay)

    def illegal(self, position: Position, stay: Change) -> Iterator[Step]:
        """What the arrival would be as an illegal move, an unfinished one included."""
        for origin, promotion in self._origins(position, stay):
            move = chess.Move(origin, stay.square, promotion)
            if self._sensors.squares[origin] == position.squares[origin]:
                continue
            also = position.companions(move)
            if any(self._sensors.squares[square] != piece for square, piece in also.items()):
                also = {}
            if position.allows(move) and (position.victim(move) in (None, stay.square) or also):
                continue
            landing = self._landing(position, [stay], [origin])
            yield Step(move, position, position.force(move, also), landing, stay, legal=False)

    def taken_unseen(self, position: Position, reply: Change, began: Landing) -> Iterator[Step]:
        """Moves to the square where the reply arrived: their piece was captured before any scan saw it there."""
        sensed = self._sensors.squares
        for origin in chess.scan_forward(position.board.occupied_co[position.turn]):
            if sensed[origin] != position.squares[origin]:
                promotes = position.squares[origin] in "Pp" and on_last_rank(reply.square, position.turn)
                move = chess.Move(origin, reply.square, chess.QUEEN if promotes else None)
                if position.allows(move):
                    yield Step(move, position, position.after(move), began._replace(t_ms=reply.t_ms))

    def _origins(self, position: Position, stay: Change) -> Iterator[tuple[chess.Square, chess.PieceType | None]]:
        """Squares that such a piece has left, or a pawn that it could replace; those still empty first."""
        piece, latest, sensed = stay.new, self._sensors.latest, self._sensors.squares
        if position.squares[stay.square] == piece:
            return
        piece_type = chess.PIECE_SYMBOLS.index(piece.lower())
        own = chess.scan_forward(position.board.pieces_mask(piece_type, position.turn))
        left = [square for square in own if square in latest and self._was_emptied(position, square)]
        if len(left) > 1:
            left.sort(key=lambda square: (sensed[square] == piece, latest[square].flicker, latest[square].order))
        for square in left:
            yield square, None
        if piece not in "PpKk" and on_last_rank(stay.square, position.turn):
            seventh = chess.BB_RANK_7 if position.turn else chess.BB_RANK_2
            for square in chess.scan_forward(position.board.pieces_mask(chess.PAWN, position.turn) & seventh):
                if self._was_emptied(position, square):
                    yield square, piece_type

    def _was_emptied(self, position: Position, square: chess.Square) -> bool:
        piece = position.squares[square]
        if self._sensors.squares[square] != piece:
            return True
        latest = self._sensors.latest.get(square)  # such a piece may have come there since, by a later move
        return latest is not None and latest.arrival and latest in self.arrivals

    def _pawn_before(self, stay: Change) -> list[Change]:
        """A promotion begins when the pawn reaches the last rank, and a reply may come before it is replaced."""
        pawn = "P" if stay.new.isupper() else "p"
        return [each for each in self.arrivals if each.square == stay.square and each.new == pawn][:1]

    def _castlings(self, position: Position, stay: Change) -> Iterator[Step]:
        king = position.board.king(position.turn)
        if king is None or not (position.board.chess960 or self._was_emptied(position, king)):
            return
        for move in position.castlings():
            effect = {square: new for square, new in position.effect(move).items() if position.squares[square] != new}
            stays = [self._arrival(square, new) for square, new in effect.items() if new != EMPTY]
            emptied = [square for square, new in effect.items() if new == EMPTY]
            found = [each for each in stays if each is not None]
            if len(found) < len(stays) or stay is not min(found, key=lambda each: each.order):
                continue
            if all(self._was_emptied(position, square) for square in emptied):
                yield Step(move, position, position.after(move), self._landing(position, found, emptied), stay)

    def _arrival(self, square: chess.Square, piece: str) -> Change | None:
        return next((each for each in self.arrivals if each.square == square and each.new == piece), None)

    def _landing(self, position: Position, stays: list[Change], emptied: list[chess.Square]) -> Landing:
        order, done_order = stays[0].rank, stays[0].order
        t_ms = lifted_ms = stays[0].t_ms
        for stay in stays[1:]:
            order, done_order, t_ms = min(order, stay.rank), max(done_order, stay.order), max(t_ms, stay.t_ms)
        for square in emptied:
            lift = self._sensors.latest.get(square)
            if lift is not None and lift.old == position.squares[square] and lift.new == EMPTY and not lift.flicker:
                lifted_ms, t_ms = min(lifted_ms, lift.t_ms), max(t_ms, lift.t_ms)
        return Landing(order, done_order, t_ms, lifted_ms)
