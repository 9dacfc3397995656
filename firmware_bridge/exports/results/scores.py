"""A score as each player's points."""

from firmware_bridge.model.outcome import Outcome


def points(outcome: Outcome, half: str) -> tuple[str, str]:
    """White's and Black's. Each kind of file spells half a point in its own way."""
    white, _, black = outcome.score.replace("1/2", half).partition("-")
    return white, black


def marks(outcome: Outcome, half: str, minus: str = "-") -> tuple[str, str]:
    """As on a pairing card, where a game that was not played has + and - for its 1 and 0."""
    signs = {"1": "+", "0": minus} if outcome.termination == "forfeit" else {}
    white, black = points(outcome, half)
    return signs.get(white, white), signs.get(black, black)
