"""The thresholds that verdicts can say something about, in an arbiter's words."""

from typing import NamedTuple

from firmware_bridge.model.settings import Kind
from firmware_bridge.wording.language import N_


class Dial(NamedTuple):
    key: str
    """A threshold, in milliseconds."""
    kind: Kind
    """The findings that it decides."""
    title: str


DIALS = (
    Dial("touch_ms", "touch-move", N_("How long a piece must be away to count as touched")),
    Dial("centring_ms", "touch-move", N_("How long the piece just moved may be away to be centred")),
    Dial("centring_window_ms", "touch-move", N_("How soon after its move a piece may be centred")),
    Dial("straightening_ms", "touch-move", N_("How long the piece just moved may be away, some seconds later")),
    Dial("to_the_clock_ms", "touch-move", N_("How soon after a move a falling piece counts as an accident")),
    Dial("before_game_ms", "touch-move", N_("How long before the first move a piece may be centred freely")),
    Dial("adjust_first_ms", "touch-move", N_("How soon after “I adjust” the first piece must be lifted")),
    Dial("adjust_next_ms", "touch-move", N_("The longest pause between two pieces being adjusted")),
    Dial("rook_first_ms", "touch-move", N_("How long before the king a rook counts as lifted first")),
    Dial("release_ms", "released-piece", N_("How long a piece must stand on a square to count as released")),
    Dial("slide_ms", "released-piece", N_("How long a sliding piece may rest on its way")),
    Dial("press_grace_ms", "illegal-move", N_("How long a player has to finish a move after pressing the clock")),
    Dial("mismatch_ms", "mismatch", N_("How long a piece may stand on a wrong square")),
    Dial("link_alert_ms", "link", N_("How long a board may be out of touch")),
)
