"""A whole game as a board would report it, with what should be concluded from it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

import chess
import chess.pgn

from firmware_bridge.simulation import ending
from firmware_bridge.simulation.alert_table import Hindsight
from firmware_bridge.simulation.episodes import HABITS, Habit, Moment
from firmware_bridge.simulation.nameless import Nameless
from firmware_bridge.simulation.offences import Offence, OffenceName
from firmware_bridge.simulation.sitting import Sitting
from firmware_bridge.simulation.style import KINGS_SIGNAL_MS, TIDY, Dice, Style
from firmware_bridge.simulation.truth import ARTICLE_4, FOR_EVER_MS, Episode, ExpectedAlert
from firmware_bridge.traces import format_input
from firmware_bridge_drivers.readings import Reading

_EDGE_CHANCE = 10
"""A game has one beginning and one end, so an episode is this much more likely at each than at a ply."""
_SHORTEST_GAME = 6
"""Before this many plies, pieces that go home are a take-back."""


@dataclass(frozen=True, slots=True)
class Performance:
    readings: list[Reading]
    """In order of time. At time 0 the pieces stand at `fen`, if `start_known`; no reading says so."""
    moves: list[str]
    """UCI, with `!` after an illegal move. The record should be exactly this, offences included."""
    offences: list[Offence]
    fen: str
    chess960: bool
    notes: list[str]
    """For each reading, its ply and the habit behind it."""
    result: str | None
    """What the kings signalled or the position decided. `*` if there must be none, and None if any will do."""
    episodes: list[Episode] = field(default_factory=list)
    alerts: list[ExpectedAlert] = field(default_factory=list)
    """What else must or may call an arbiter."""
    open_plies: frozenset[int] = frozenset()
    """Where more than one record fits all that was sensed."""
    rematch: list[str] = field(default_factory=list)
    """The moves of a second game on the same board."""
    start_known: bool = True
    begins_ms: int = 0
    """What was played before this, and put back, may stand as a game of its own."""
    identity: bool = True
    """False if the pieces have no names."""

    def without_names(self) -> "Performance":
        """As a board that senses only occupancy reports it: one piece that replaces another makes no reading."""
        start = chess.Board(self.fen, chess960=self.chess960)
        occupied = set(start.piece_map()) if self.start_known else set()
        left = Nameless(list(zip(self.readings, self.notes, strict=True)), occupied, start, self.moves)
        return replace(
            self,
            readings=[reading for reading, _ in left.cues],
            notes=[note for _, note in left.cues],
            offences=[replace(each, visible=each.visible and left.shows(each)) for each in self.offences],
            identity=False,
        )

    def trace_lines(self) -> Iterator[str]:
        """The performance as a trace, with what should be concluded in `#=` comments."""
        yield from self._expectations()
        if self.chess960:
            yield "variant chess960"
        if not self.identity:
            yield "sensing occupancy"
        yield f"fen {self.fen}" if self.start_known else "start unknown"
        for reading, note in zip(self.readings, self.notes, strict=True):
            yield f"{format_input(reading)}  # {note}"

    def _expectations(self) -> Iterator[str]:
        if self.open_plies:
            yield " ".join([f"# Played, though ply {min(self.open_plies)} could be read otherwise:", *self.moves])
        else:
            yield " ".join(
                ["#= played" if self.episodes and self.moves and not self.begins_ms else "#= moves", *self.moves]
            )
        if self.rematch:
            yield " ".join(["#= moves", *self.rematch])
        for each in self.offences:
            if each.visible:
                yield f"#= alert {each.kind} * {each.player} ply {each.ply} permitted {' '.join(each.permitted)}"
        for alert in sorted(self.alerts, key=lambda each: not each.required):
            ply = f" ply {alert.ply}" if alert.of_the_move else ""
            by = f" by {alert.until_ms / 1000}" if alert.until_ms < FOR_EVER_MS else ""
            yield f"#= {'alert' if alert.required else 'may'} {alert.kinds} * {alert.player or '*'}{ply}{by}"
        for each in self.offences:
            if not each.visible:
                yield f"#= may {ARTICLE_4} * {each.player} ply {each.ply}"
        if self.result:
            yield f"#= result {'none' if self.result == '*' else self.result}"


def perform(
    game: chess.pgn.Game,
    seed: int,
    style: Style = TIDY,
    offences: Mapping[int, OffenceName] | None = None,
    episodes: Mapping[int, str] | None = None,
) -> Performance:
    """Play the game's main line. The same arguments give the same performance.

    `offences`, and `episodes` of the `HABITS`, are set at those plies, or at the first moment after that allows them,
    besides those of the style. An episode may lead the game away from its main line. Chess960 games get none.
    """
    if unknown := set((episodes or {}).values()) - set(HABITS):
        raise ValueError(f"unknown habit {min(unknown)!r}; choose from {', '.join(HABITS)}")
    sitting = Sitting(game, Dice(seed, style), offences or {})
    fen = sitting.board.fen()
    _Director(sitting, episodes or {}).play(game.headers.get("Result", "*"))
    truth, script = sitting.truth, sitting.stage.script()
    hindsight = Hindsight(sitting.stage, truth)
    return Performance(
        readings=[reading for reading, _ in script],
        moves=truth.moves,
        offences=[replace(each, visible=hindsight.is_visible(each)) for each in truth.offences],
        fen=fen,
        chess960=sitting.board.chess960,
        notes=[note for _, note in script],
        result=truth.result,
        episodes=truth.episodes,
        alerts=hindsight.expected_alerts(),
        open_plies=frozenset(truth.open_plies),
        rematch=truth.rematch,
        start_known=truth.start_known,
        begins_ms=truth.begins_ms,
    )


def can_happen(habit: Habit, board: chess.Board, coming: list[chess.Move]) -> bool:
    """Whether the position allows the habit, with these moves to come."""
    if board.chess960:
        return False
    if habit.moment == "before":
        return not board.move_stack and board.fen() == chess.STARTING_FEN
    if habit.moment == "after":
        goes_on = len(board.move_stack) >= _SHORTEST_GAME and not board.is_game_over()
        return not coming and goes_on and habit.fits(board, coming)
    return bool(coming) and habit.fits(board, coming)


class _Director:
    """Chooses the episodes of one game."""

    def __init__(self, sitting: Sitting, wanted: Mapping[int, str]) -> None:
        self._sitting = sitting
        self._wanted = sorted(wanted.items())
        self._style = sitting.dice.style
        sitting.while_thinking = self._think

    def play(self, result: str) -> None:
        sitting, rate = self._sitting, self._style.episode_rate
        self._stage("before", rate * _EDGE_CHANCE)
        sitting.begin()
        while sitting.coming:
            if sitting.hurried or not self._stage("move", rate / 2):
                sitting.turn()
        if self._stage("after", rate * _EDGE_CHANCE) or sitting.closed:
            return
        if self._style.signal and result in ending.SIGNALS and not sitting.board.is_game_over():
            # Any sooner, and a last king's move to the centre would be part of the signal.
            ending.signal(sitting.bystander(KINGS_SIGNAL_MS + sitting.dice.randint(1000, 30_000)), result)
            sitting.truth.result = result

    def _think(self) -> None:
        self._stage("thinking", self._style.episode_rate / 2)
        if self._style.spoken_rate and self._sitting.dice.chance(self._style.spoken_rate):
            self._act("spoken-adjustment")

    def _stage(self, moment: Moment, chance: float) -> bool:
        """Play the episode that is wanted now, or by chance any that can happen. Says whether there was one."""
        sitting, dice = self._sitting, self._sitting.dice
        for ply, name in self._wanted:
            if ply <= sitting.ply and self._allows(HABITS[name], moment):
                self._wanted.remove((ply, name))
                self._act(name)
                return True
        if chance and dice.chance(chance):
            for name in dice.sample(list(HABITS), len(HABITS)):
                if self._allows(HABITS[name], moment):
                    self._act(name)
                    return True
        return False

    def _allows(self, habit: Habit, moment: Moment) -> bool:
        sitting = self._sitting
        if habit.moment != moment or sitting.closed or habit.clock not in (None, sitting.clock.present):
            return False
        if moment == "move" and sitting.clock.present and not sitting.lever_in_step:
            return False
        return can_happen(habit, sitting.board, sitting.coming)

    def _act(self, name: str) -> None:
        sitting = self._sitting
        first_ply = sitting.ply
        HABITS[name].act(sitting)
        sitting.truth.episodes.append(Episode(name, first_ply, max(first_ply, sitting.ply - 1)))
