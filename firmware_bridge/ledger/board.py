"""One board as it stands now: its game, its link and clock, and the pieces in hand."""

import copy

import chess

from firmware_bridge.ledger.game import GameLedger
from firmware_bridge.model.ids import board_of, game_id, game_of
from firmware_bridge.model.inputs import Ruling
from firmware_bridge.model.records import (
    Clock,
    Game,
    InForce,
    Move,
    Paired,
    Record,
    State,
    Touch,
)
from firmware_bridge_drivers.placement import EMPTY, to_placement, to_squares

_SQUARES = {name: square for square, name in enumerate(chess.SQUARE_NAMES)}


class BoardLedger:
    """One board as it stands now, in bounded memory."""

    KEEP_FINDINGS = 200

    def __init__(self, name: str) -> None:
        self.name = name
        self.game = GameLedger(game_id(name, 0), self.KEEP_FINDINGS)
        self.state: State | None = None
        self.in_force: InForce | None = None
        self.paired: Paired | None = None
        self.clock: Clock | None = None
        self.in_hand: dict[str, Touch] = {}
        """By square, the pieces lifted and not yet set down since the last move."""
        self._squares: list[str] | None = None

    def copy(self, game: GameLedger | None = None) -> "BoardLedger":
        """One that goes its own way from here, with a copy of its game or of another."""
        twin = copy.copy(self)
        twin.game = (game or self.game).copy()
        twin.in_hand, twin._squares = self.in_hand.copy(), copy.copy(self._squares)
        return twin

    def apply(self, record: Record) -> None:
        if type(record) is Touch:
            self._follow(record)
            return
        if type(record) is Game:
            self.game = GameLedger(record.id, self.KEEP_FINDINGS)
        elif record.game != self.game.id:
            return  # a late entry on an earlier game
        self.game.apply(record)
        match record:
            case Move() if self.in_hand:
                self._drop_what_is_off_the_board(record)
            case Clock() if record.at is None:
                self.clock = record
            case State():
                self.state = record
                self._squares = None if record.placement is None else list(to_squares(record.placement))
                self.in_hand = {}
            case InForce():
                self.in_force = record
            case Paired():
                self.paired = record

    def _drop_what_is_off_the_board(self, move: Move) -> None:
        """That is nearly always the victim alone, which takes no reading of the position to know."""
        victim = self.in_hand.get(move.uci[2:4])
        if victim is not None and victim.piece.isupper() != (move.player == "white"):
            del self.in_hand[victim.square]
        if self.in_hand:
            squares = to_squares(move.fen.partition(" ")[0])
            self.in_hand = {at: lift for at, lift in self.in_hand.items() if squares[_SQUARES[at]] == lift.piece}

    def game_meant(self, ruling: Ruling) -> str:
        """The game that an entry is for. Once the pieces are set up again, a result is still for the paired game."""
        here = ruling.finding in self.game.findings  # an unanswered call may have an earlier game's id
        if here and ruling.action != "result" and ruling.game in (None, self.game.id, game_of(ruling.finding or "")):
            return self.game.id
        named = ruling.game or game_of(ruling.finding or "")
        played = self.paired.played_in if self.paired and self.paired.status == "analysis" else None
        if played is None or ruling.corrects in self.game.rulings or board_of(played) != self.name:
            return named or self.game.id
        nothing_here = named in (None, self.game.id) and not self.game.moves
        if ruling.action == "result" and (named is None or nothing_here or here):
            return played
        if ruling.action == "withdraw" and named in (None, self.game.id):
            return played
        if ruling.action == "correct-moves" and ruling.fen is None and named is None and nothing_here:
            return played
        return named or self.game.id

    def _follow(self, touch: Touch) -> None:
        lifted = touch.action == "lift"
        if self._squares is not None:
            self._squares[_SQUARES[touch.square]] = EMPTY if lifted else touch.piece
        if lifted:
            self.in_hand[touch.square] = touch
        elif self.in_hand:
            self.in_hand = {square: lift for square, lift in self.in_hand.items() if lift.piece != touch.piece}

    @property
    def placement(self) -> str | None:
        """The squares as last sensed, with lifted pieces missing."""
        return None if self._squares is None else to_placement("".join(self._squares))
