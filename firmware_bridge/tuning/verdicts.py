"""The findings on which an arbiter has ruled, and whether other thresholds would have called him to them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import takewhile

from msgspec.structs import asdict, replace

from firmware_bridge.errors import InputError
from firmware_bridge.journal import Raw, Reader
from firmware_bridge.journal.game_replay import opening_records
from firmware_bridge.ledger import CLAIMABLE, GameLedger
from firmware_bridge.model.ids import split_game_id
from firmware_bridge.model.inputs import Action, Configure, Input, Ruling
from firmware_bridge.model.records import Finding, InForce, Record, Ruled
from firmware_bridge.model.settings import Settings
from firmware_bridge.referee import Referee
from firmware_bridge_drivers.readings import ClockStopped

_UPHOLDING: tuple[Action, ...] = ("uphold", "warning", "time-penalty")
_AFTERMATH_MS = 120_000
"""Longer than any threshold that is tried could delay an alert."""


@dataclass(frozen=True, slots=True)
class RuledGame:
    records: list[Record]
    ledger: GameLedger
    inputs: list[Input]
    in_force: InForce
    """The last that the game had."""

    def verdicts(self) -> Iterator["RuledFinding"]:
        for finding in self.ledger.findings.values():
            # A warning or a penalty with no verdict beside it still says that there was an offence.
            penalties = [each for each in self.ledger.standing_rulings(finding.id) if each.action in _UPHOLDING]
            if ruled := self.ledger.verdict(finding.id) or next(iter(penalties), None):
                yield RuledFinding(self, finding, ruled)


@dataclass(frozen=True, slots=True)
class RuledFinding:
    game: RuledGame
    finding: Finding
    ruled: Ruled

    @property
    def upheld(self) -> bool:
        return self.ruled.action in _UPHOLDING

    def alerts_with(self, changes: Mapping[str, int]) -> bool:
        """Whether the same readings would have called an arbiter, had these thresholds been set.

        They are set as the turn at fault begins, so that the game and its earlier rulings lead up to it as they did.
        """
        previous = self.game.ledger.disputed[self.finding.id].previous
        opening = opening_records(self.game.records)
        turn_ms = round(1000 * (previous.at if previous else opening[0].t))
        referee, inputs = Referee.resume(self.finding.board, opening), self._inputs()
        lead_up = list(takewhile(lambda each: each.t_ms < turn_ms, inputs))
        for each in lead_up:
            referee.feed(each)
        in_force = referee.ledger.in_force or self.game.in_force
        records: list[Record] = []
        for each in [Configure(turn_ms, in_force.settings), *inputs[len(lead_up) :]]:
            records += referee.feed(_reconfigured(each, changes) if isinstance(each, Configure) else each)
        records += referee.advance((inputs[-1].t_ms if inputs else turn_ms) + _AFTERMATH_MS)
        same = (self.finding.game, self.finding.kind, self.finding.ply)
        return any(
            isinstance(each, Finding) and each.alert and (each.game, each.kind, each.ply) == same for each in records
        )

    def _inputs(self) -> list[Input]:
        """Up to where people took over. What they did once the clock was stopped came of the alert or the claim."""
        disputed = self.game.ledger.disputed[self.finding.id]
        raised_ms = round(1000 * disputed.raised)
        played = disputed.played if self.finding.kind in CLAIMABLE else None
        claimable_ms = min(raised_ms, round(1000 * played.at)) if played else raised_ms

        def is_play(each: Input) -> bool:
            if isinstance(each, ClockStopped):
                return each.t_ms < claimable_ms
            return each.t_ms < raised_ms + (0 if isinstance(each, Ruling) else _AFTERMATH_MS)

        return list(takewhile(is_play, self.game.inputs))


def with_thresholds(settings: Settings, changes: Mapping[str, int]) -> Settings:
    """For every kind of play. Raises ValueError if the changes contradict other thresholds."""
    presets = {
        play: {key: value for key, value in preset.items() if key not in changes}
        for play, preset in settings.presets.items()
    }
    fields = asdict(settings)
    fields.update(thresholds={**settings.thresholds, **changes}, presets=presets)
    return Settings(**fields)


def _reconfigured(configure: Configure, changes: Mapping[str, int]) -> Configure:
    try:
        return replace(configure, settings=with_thresholds(configure.settings, changes))
    except ValueError:  # this game was played under other settings, which rule the change out
        return configure


def ruled_games(reader: Reader, section: str | None) -> Iterator[RuledGame]:
    """The games that have a verdict, the most lately ruled on first."""
    entries = [each for each in reader.records(types=[Ruled]) if isinstance(each, Ruled) and each.finding]
    if section is not None:
        _require_section(reader, section)
    for game in dict.fromkeys(each.game for each in reversed(entries)):
        records = reader.game_records(game)
        in_force = [each for each in records if isinstance(each, InForce)]
        if in_force and opening_records(records) and section in (None, in_force[-1].regime.section):
            inputs = [each for each in reader.inputs(split_game_id(game)[0], game) if not isinstance(each, Raw)]
            found = RuledGame(records, GameLedger.of(game, records), inputs, in_force[-1])
            if any(found.verdicts()):
                yield found


def _require_section(reader: Reader, section: str) -> None:
    known = {each.regime.section for each in reader.records(types=[InForce]) if isinstance(each, InForce)} - {""}
    if section not in known:
        raise InputError(f"no game was played in a section {section!r}. Sections: {', '.join(sorted(known)) or 'none'}")
