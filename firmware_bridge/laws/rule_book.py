"""What an edition of the Laws says. The referee names a `Rule`, and only a `RuleBook` knows its number."""

from enum import Enum, auto

from msgspec import Struct

from firmware_bridge.model.settings import Kind, Play, Rules


class Rule(Enum):
    ONE_HAND = auto()
    ADJUSTING = auto()
    OWN_PIECE = auto()
    ENEMY_PIECE = auto()
    ONE_OF_EACH = auto()
    KING_THEN_ROOK = auto()
    ROOK_THEN_KING = auto()
    CASTLING_ILLEGAL = auto()
    RELEASED = auto()
    KING_RELEASED = auto()
    PROMOTION_PIECE = auto()
    CLAIM_LOST = auto()
    FLAG = auto()
    WRONG_SET_UP = auto()
    BOARD_TURNED = auto()
    ILLEGAL_MOVE = auto()
    PAWN_LEFT = auto()
    PRESS_WITHOUT_MOVE = auto()
    DISPLACED = auto()
    REPETITION = auto()
    FIFTY_MOVES = auto()
    DRAW_CLAIM_LOST = auto()
    FIVEFOLD = auto()
    SEVENTY_FIVE_MOVES = auto()
    ILLEGAL_POSITION = auto()


RELEASE_RULES = (Rule.RELEASED, Rule.KING_RELEASED, Rule.PROMOTION_PIECE)

_IN_2023 = {
    Rule.ONE_HAND: "4.1",
    Rule.ADJUSTING: "4.2.1",
    Rule.OWN_PIECE: "4.3.1",
    Rule.ENEMY_PIECE: "4.3.2",
    Rule.ONE_OF_EACH: "4.3.3",
    Rule.KING_THEN_ROOK: "4.4.1",
    Rule.ROOK_THEN_KING: "4.4.2",
    Rule.CASTLING_ILLEGAL: "4.4.3",
    Rule.RELEASED: "4.7",
    Rule.KING_RELEASED: "4.7.2",
    Rule.PROMOTION_PIECE: "4.4.4",
    Rule.CLAIM_LOST: "4.8",
    Rule.FLAG: "6.9",
    Rule.WRONG_SET_UP: "7.2.1",
    Rule.BOARD_TURNED: "7.2.2",
    Rule.ILLEGAL_MOVE: "7.5.1",
    Rule.PAWN_LEFT: "7.5.2",
    Rule.PRESS_WITHOUT_MOVE: "7.5.3",
    Rule.DISPLACED: "7.6",
    Rule.REPETITION: "9.2",
    Rule.FIFTY_MOVES: "9.3",
    Rule.DRAW_CLAIM_LOST: "9.4",
    Rule.FIVEFOLD: "9.6.1",
    Rule.SEVENTY_FIVE_MOVES: "9.6.2",
    Rule.ILLEGAL_POSITION: "A.5.4",
}
# Only Article 4 is renumbered: we have no checked source for the rest of the 2001 text.
_IN_2001 = _IN_2023 | {
    Rule.ADJUSTING: "4.2",
    Rule.OWN_PIECE: "4.3a",
    Rule.ENEMY_PIECE: "4.3b",
    Rule.ONE_OF_EACH: "4.3c",
    Rule.KING_THEN_ROOK: "4.4a",
    Rule.ROOK_THEN_KING: "4.4b",
    Rule.CASTLING_ILLEGAL: "4.4c",
    Rule.KING_RELEASED: "4.7",
    Rule.PROMOTION_PIECE: "4.7",
    Rule.CLAIM_LOST: "4.6",
}
_ARTICLES: dict[Rules, dict[Rule, str]] = {"fide-2023": _IN_2023, "fide-2001": _IN_2001}
_RULES = {article: rule for edition in (_IN_2001, _IN_2023) for rule, article in edition.items()}


class RuleBook(Struct, frozen=True):
    """One edition, for one kind of play."""

    edition: Rules = "fide-2023"
    play: Play = "standard"
    penalty_s: int = 120
    """What the opponent gains for an illegal move."""

    def cite(self, rule: Rule | None) -> str | None:
        return None if rule is None else _ARTICLES[self.edition][rule]

    @property
    def supervised(self) -> bool:
        """False for rapid and blitz under Appendix A.5 and B.3."""
        return self.play not in ("rapid-unsupervised", "blitz-unsupervised")

    def touch_ends_claim(self, kind: Kind) -> bool:
        """Article 4.8: a claim under Article 4 is lost with the claimant's first touch."""
        return kind != "illegal-move"

    def move_ends_claim(self, kind: Kind) -> bool:
        """An illegal move can be claimed all game (7.5.1), but unsupervised only until the reply is made (A.5.2)."""
        return kind != "illegal-move" or not self.supervised

    def counts_as_illegal(self, kind: Kind) -> bool:
        """Two hands count as an illegal move today (7.5.4). A breach of touch-move never does."""
        return kind == "illegal-move" or (kind == "two-hands" and self.edition == "fide-2023")


def rule_cited(article: str | None) -> Rule | None:
    """The rule that a stored finding cites, in either edition."""
    return _RULES.get(article or "")
