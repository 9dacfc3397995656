"""The referee's conclusions. Encoded as JSON, each is one line of `run --json`.

They are facts: logs, reports and feeds read them and never work them out again. Times and durations are seconds,
squares are names such as "e4", pieces are FEN letters and moves are UCI, all as the players see the board. Tags and
field names are fixed; a new field needs a default.
"""

from typing import Literal

import msgspec

from firmware_bridge.model.inputs import Action, AnyScore, Color, Counts, Pairing, Regime, Score, Termination
from firmware_bridge.model.settings import Confidence, Kind, Manner, Play, Rules, Settings
from firmware_bridge_drivers.readings import Capabilities

Phase = Literal["waiting", "playing", "paused", "restoring", "finished"]
Limit = Literal["hands", "short-lifts", "untimed", "order", "gap", "flicker", "no-clock", "unnamed"]
"""Something that the sensors could not see. `wording.limit_text` puts it in words."""
Refusal = Literal[
    "already-ruled", "unknown-finding", "unknown-ruling", "other-game", "no-game", "incomplete", "invalid", "stale"
]
Ending = Literal["checkmate", "stalemate", "kings", "arbiter", "dead-position"]
Values = dict[str, str | int | float | list[str]]


class BaseRecord(msgspec.Struct, frozen=True, tag_field="type"):
    board: str
    t: float
    """When the referee knew it."""
    game: str
    """The game's id, `<board>.g<number>`. Number 0 holds what comes before the board's first game."""


class Game(BaseRecord, frozen=True, tag="game"):
    id: str
    fen: str
    number: int
    chess960: bool = False


class Touch(BaseRecord, frozen=True, tag="touch"):
    action: Literal["lift", "place"]
    square: str
    piece: str
    at: float
    """When it was sensed. The line waits a moment, until the change is known to be no flicker."""


class Evidence(msgspec.Struct, frozen=True):
    """One touch, as weighed. A `lift` took a piece from its square; a `release` left it standing on another."""

    action: Literal["lift", "release"]
    square: str
    piece: str
    at: float
    duration: float | None
    """How long the piece was away, or stood. None if unknown, or if the piece was lifted for the move itself."""
    confidence: Confidence
    move: str | None = None
    """For a release, the move that it made or began."""
    ruled: bool = False
    """True if an arbiter found that the piece was touched. Its time is then that of the ruling."""


REMOTE = 3
"""A rival of this cost or more is kept in case, and puts no move in doubt."""


class RivalLine(msgspec.Struct, frozen=True):
    """Other moves that fit the sensors. They end at the ply of the move that carries them."""

    moves: tuple[str, ...]
    cost: int
    """How much less likely they are than the record's. 0 is as likely."""


class Move(BaseRecord, frozen=True, tag="move"):
    ply: int
    uci: str
    legal: bool
    san: str
    """English SAN; for an illegal move, the piece and both squares."""
    player: Color
    fen: str
    """The position after the move."""
    at: float
    """When it landed."""
    inferred: bool = False
    """True if it was worked out after a gap or entered by an arbiter, and not seen."""
    entered: bool = False
    """True if an arbiter entered or confirmed it. An inferred move that is not entered is a guess."""

    @property
    def label(self) -> str:
        """`12. Nf3` or `12... Nd7`."""
        number = int(self.fen.rpartition(" ")[2])
        return f"{number}. {self.san}" if self.player == "white" else f"{number - 1}... {self.san}"

    rivals: tuple[RivalLine, ...] = ()
    """While the last move has any, the record may yet change to one of them."""

    @property
    def guessed(self) -> bool:
        return self.inferred and not self.entered

    @property
    def doubtful_plies(self) -> int:
        """How many moves, ending with this one, a rival line may yet replace."""
        return max((len(each.moves) for each in self.rivals if each.cost < REMOTE), default=0)


class Retract(BaseRecord, frozen=True, tag="retract"):
    ply: int
    fen: str | None = None
    """With ply 1, the start position once a wrong set-up has been put right."""


class Finding(BaseRecord, frozen=True, tag="finding"):
    """A later line with the same `id` replaces it."""

    id: str
    ply: int
    kind: Kind
    article: str | None
    player: Color | None
    confidence: Confidence
    alert: bool
    permitted: tuple[str, ...]
    message: str
    """English. `wording.message` renders `key` and `values` in any language."""
    key: str
    values: Values
    fen: str | None = None
    """The position before the move at fault."""
    touches: tuple[Evidence, ...] = ()
    limits: tuple[Limit, ...] = ()
    active: bool = True
    """False once its cause has gone: the move was taken back, the link returned, the square recovered."""
    muted: bool = False
    """True if it would have been an alert, but for a mute or because the game is analysis."""
    question: bool = False
    """True for a doubt that needs no hurry. It calls nobody, and stands in the hall until answered or not `active`."""
    cures: tuple[Action, ...] = ()
    """The rulings, best first, that settle it when they name it."""

    @property
    def spoken(self) -> bool:
        """True if an arbiter's verdict on a move made it, and the board had found nothing."""
        return self.key in ("claimed", "claimed-touch")


class Claim(BaseRecord, frozen=True, tag="claim"):
    finding: str
    claimant: Color
    state: Literal["open", "forfeited"]


class Result(BaseRecord, frozen=True, tag="result"):
    """Stands until another result, or a `state` line of the same game whose phase is `playing` or `restoring`."""

    result: Score
    reason: Ending


class Duty(BaseRecord, frozen=True, tag="duty"):
    """What touches so far oblige the player to do at `ply`. With no touches he is free again."""

    ply: int
    player: Color
    article: str | None
    permitted: tuple[str, ...]
    touches: tuple[Evidence, ...]


class Clock(BaseRecord, frozen=True, tag="clock"):
    """The clock at time `t`; between lines the running side counts down. Times are None if the clock gives none."""

    white: float | None
    black: float | None
    running: Color | None
    pressed: Color | None = None
    ply: int | None = None
    """The move that the press completed."""
    at: float | None = None
    """Set on a line that repeats an earlier press, made at this time, now that its move is known."""


class State(BaseRecord, frozen=True, tag="state"):
    """The board as a whole. Follows each `game` line and each change of phase, link, device or orientation."""

    phase: Phase
    linked: bool
    placement: str | None
    """The squares as sensed at this moment; `touch` lines carry on from it."""
    flipped: bool = False
    """The board stands turned round: square n of a reading is square 63 - n here."""
    white_side: Literal["left", "right"] = "left"
    paused_by: Literal["clock", "arbiter"] | None = None
    target: str | None = None
    """While restoring, the placement that must stand before anything is judged."""
    driver: str = ""
    model: str = ""
    serial: str = ""
    capabilities: Capabilities = Capabilities()
    perhaps_over: bool = False
    """While playing, the game seems to be over, so moves are held off the record until a press or an arbiter says."""


class InForce(BaseRecord, frozen=True, tag="settings"):
    """The settings that apply from here on, and what they were made from. Follows each `game` line and each change."""

    version: str
    rules: Rules
    play: Play
    manner: Manner
    muted: tuple[Kind, ...]
    thresholds: dict[str, int]
    settings: Settings
    regime: Regime
    alerts: Confidence = "likely"


class Paired(BaseRecord, frozen=True, tag="pairing"):
    """`playing`: this game is the pairing's. `next`: the next game will be. `analysis`: an earlier game was."""

    pairing: Pairing | None
    status: Literal["playing", "next", "analysis", "free"]
    played_in: str | None = None
    """During analysis, the game that was the pairing's."""
    counts: Counts = "instead"
    """For `playing`. With `free`, `no-claim` says that nothing was played, so the game is the pairing's no longer."""


class Ruled(BaseRecord, frozen=True, tag="ruling"):
    """An arbiter's entry and what came of it. With a `refusal` it had no effect, and `detail` says why."""

    id: str
    action: Action
    arbiter: str
    note: str
    finding: str | None = None
    ply: int | None = None
    player: Color | None = None
    seconds: int | None = None
    result: Score | None = None
    corrects: str | None = None
    show_players: bool = False
    refusal: Refusal | None = None
    detail: str = ""
    white: float | None = None
    black: float | None = None
    """For `uphold`, both clock times when the turn at fault began."""
    withdrawn: tuple[str, ...] = ()
    """For `uphold`, the moves taken off the record. Withdrawing the ruling in time puts them back."""
    illegal_count: int | None = None
    """For an upheld illegal move, how many that player now has. The second loses the game (Article 7.5.5)."""
    kind: Kind | None = None
    """That of its finding."""
    touched: tuple[str, ...] = ()
    moves: tuple[str, ...] = ()
    """For `correct-moves`, the moves from `ply` on, as they were given."""
    changed_from: int | None = None
    """If it changed the moves, the first ply that differs. `removed` gave way to `added` there."""
    removed: tuple[str, ...] = ()
    added: tuple[str, ...] = ()
    """Both with their numbers, in English: `6... Nf6`."""
    replaced: AnyScore | None = None
    """The result that it took off the record."""
    score: AnyScore | None = None
    """For `result`, a score that is none of the usual three. No `result` line follows."""
    termination: Termination | None = None
    late: bool = False
    """True if another game had begun on the board. No `move` or `retract` line follows: the ledger works those out."""


Record = Game | Touch | Move | Retract | Finding | Claim | Result | Duty | Clock | State | InForce | Paired | Ruled
