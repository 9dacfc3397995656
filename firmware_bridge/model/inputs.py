"""Everything that goes into a referee: a board's readings, and what people tell it.

Inputs are journalled as JSON and each has a trace line. Tags and field names are fixed; a new field needs a default.
"""

from typing import Literal

import msgspec

from firmware_bridge.model.settings import Confidence, Kind, Manner, Play, Rules, Settings
from firmware_bridge_drivers.readings import Reading, Timed

Color = Literal["white", "black"]
Score = Literal["1-0", "0-1", "1/2-1/2"]
AnyScore = Literal[Score, "0-0", "1/2-0", "0-1/2"]
Termination = Literal[
    "normal", "forfeit", "time-forfeit", "rules-infraction", "adjudication", "abandoned", "emergency", "death"
]
"""Those of the PGN standard, and `forfeit` for a game that was not played."""
Counts = Literal["instead", "if-first", "no-claim"]
"""What a board says for a game that it gives to a pairing: it replaces the pairing's earlier games, or it is the
pairing's game unless there is one already, or the board leaves the matter as it stands."""

Action = Literal[
    "acknowledge",  # an arbiter has taken the alert, and not yet ruled
    "uphold",  # go back to the move at fault, named by `finding` or `ply`; the duty stays in force
    "dismiss",
    "said-adjust",  # the touches bind nothing
    "accidental",  # likewise
    "warning",
    "time-penalty",  # `seconds` for the opponent of `player`; by default what the kind of play prescribes
    "claim-in-time",  # the claim was spoken before the claimant touched a piece: it is open again
    "pause",
    "resume",  # also gives up waiting for an upheld position
    "correct-moves",  # `moves` replace the record from `ply` on; with `fen`, they are a new game from that position
    "accept-position",  # play on from the pieces as they stand, with `player` to move
    "result",
    "withdraw",  # the ruling named by `corrects` was a mistake
    "message",  # `note` is for the players' display; an empty one clears it
    "call",  # a player calls the arbiter
]
VERDICTS: frozenset[Action] = frozenset({"uphold", "dismiss", "said-adjust", "accidental"})
"""Actions that say whether a finding was right. With a warning and a time penalty, they close its alert."""


class Seen(msgspec.Struct, frozen=True):
    """How much of a game's record the author of an entry had before him."""

    plies: int = 0
    entry: str | None = None
    """The id of the latest entry."""


class Ruling(Timed, frozen=True, tag="ruling"):
    """An arbiter's entry. Sending the same `id` again changes nothing."""

    id: str
    action: Action
    arbiter: str = ""
    note: str = ""
    game: str | None = None
    """The game meant, if it must be that one. An earlier game still takes a result, a verdict or a note."""
    finding: str | None = None
    ply: int | None = None
    player: Color | None = None
    seconds: int | None = None
    moves: tuple[str, ...] = ()
    """In UCI or English SAN."""
    fen: str | None = None
    result: Score | None = None
    corrects: str | None = None
    """The earlier ruling that this one replaces. A second verdict on a finding is refused unless it names the first."""
    show_players: bool = False
    touched: tuple[str, ...] = ()
    """For `uphold`, the squares of the pieces that the arbiter finds were touched, in order. They bind the player."""
    seen: Seen | None = None
    """If given, the entry is refused as `stale` when it would override something that its author had not seen."""
    score: AnyScore | None = None
    """In place of `result`, for a score that may be none of the usual three."""
    termination: Termination | None = None
    guessed: tuple[int, ...] = ()
    """With `fen`, the plies that the board from which the game comes had only guessed. They stay guesses."""


class Player(msgspec.Struct, frozen=True, omit_defaults=True):
    name: str
    title: str = ""
    rating: int | None = None
    fide_id: str = ""
    team: str = ""
    number: int | None = None
    """The start number in the pairing program."""


class Pairing(msgspec.Struct, frozen=True, omit_defaults=True):
    """Who plays at a table in one round. `id` stays the same when names are mended or the game changes board."""

    id: str
    section: str
    round: str
    table: str
    white: Player
    black: Player
    event: str = ""
    site: str = ""
    date: str = ""
    time_control: str = ""
    leg: int = 1
    """Which of the games that these players have at this table in this round."""


class Pair(Timed, frozen=True, tag="pair"):
    """Give the board a pairing, or with None free it.

    The pairing goes to the game on the board if that has no moves yet, has this pairing's id already, or `adopt` is
    set; else to the next game. Games after it are analysis, recorded and never alerted, until the next Pair.
    """

    pairing: Pairing | None
    adopt: bool = False
    counts: Counts = "instead"
    """For the game that `adopt` takes."""
    played_in: str | None = None
    """The pairing has had this game already, on whichever board, so any other is analysis."""
    has_result: bool | None = None
    """Whether that game has a result, which a board that no longer holds it cannot know."""


class Regime(msgspec.Struct, frozen=True, omit_defaults=True):
    """What a section lays down for its boards. None leaves the matter to the settings file."""

    section: str = ""
    rules: Rules | None = None
    play: Play | None = None
    manner: Manner | None = None
    chess960: bool | None = None
    muted: tuple[Kind, ...] = ()
    alerts: Confidence | None = None


class Regulate(Timed, frozen=True, tag="regime"):
    """Replace the board's regime. It outlives games and restarts."""

    regime: Regime


class Configure(Timed, frozen=True, tag="settings"):
    """The settings and the product's version, given at each start and each change."""

    settings: Settings
    version: str = ""


Input = Reading | Ruling | Pair | Regulate | Configure
