"""For each threshold, the upheld alerts that other values would keep and the dismissed ones that they would spare."""

import json
from collections.abc import Callable, Sequence
from itertools import islice
from pathlib import Path
from typing import Literal

import msgspec

from firmware_bridge.journal import Reader
from firmware_bridge.model.settings import Settings
from firmware_bridge.tuning.dials import DIALS, Dial
from firmware_bridge.tuning.verdicts import RuledFinding, ruled_games, with_thresholds
from firmware_bridge.wording.language import Language, local_seconds, translations

MOST_VERDICTS = 500
FEWEST_VERDICTS = 10
"""Of each sort. With ten upheld alerts all kept, one in four could still be lost in future (95% confidence)."""
FEWEST_SPARED = 3
_MULTIPLES = (0.5, 0.65, 0.8, 1, 1.25, 1.5, 1.75, 2, 2.5, 3, 4)
_STEP_MS = 100


class TriedValue(msgspec.Struct, frozen=True):
    ms: int
    kept: int
    """Upheld findings that would have called an arbiter."""
    spared: int
    """Dismissed ones that would not have."""


class Curve(msgspec.Struct, frozen=True):
    threshold: str
    title: str
    current_ms: int
    upheld: int
    dismissed: int
    points: list[TriedValue]
    """Empty if no verdict is on a finding of its kind."""
    advice: Literal["too-few", "keep", "change"]
    suggested_ms: int | None
    text: str


class Tuning(msgspec.Struct, frozen=True):
    upheld: int
    dismissed: int
    text: str
    curves: list[Curve]
    settings_file: str | None
    """The event's latest settings with the suggested changes, if there are any."""


def tune(data: Path, section: str | None = None, language: Language = "en") -> Tuning:
    """Replay the latest verdicts in a data folder, which is only read. Raises InputError."""
    with Reader(data) as reader:
        found = (each for game in ruled_games(reader, section) for each in game.verdicts())
        verdicts = list(islice(found, MOST_VERDICTS))
    latest = max((each.game.in_force for each in verdicts), key=lambda each: each.t, default=None)
    settings = latest.settings if latest else Settings()
    thresholds = settings.thresholds_for(latest.play if latest else settings.play)
    now = [each.alerts_with({}) for each in verdicts]
    trials = [_Trial(dial, getattr(thresholds, dial.key), settings, verdicts, now) for dial in DIALS]
    changes = _choose(trials, settings, verdicts, now)
    upheld = sum(each.upheld for each in verdicts)
    return Tuning(
        upheld,
        len(verdicts) - upheld,
        _summary(upheld, len(verdicts) - upheld, trials, bool(changes), language),
        [trial.curve(changes.get(trial.dial.key), language) for trial in trials],
        _toml(with_thresholds(settings, changes)) if changes else None,
    )


class _Trial:
    """One threshold, tried at several values on the verdicts that it could affect."""

    def __init__(
        self, dial: Dial, current_ms: int, settings: Settings, verdicts: list[RuledFinding], now: list[bool]
    ) -> None:
        self.dial, self.current_ms = dial, current_ms
        near = {round(current_ms * each / _STEP_MS) * _STEP_MS for each in _MULTIPLES if each != 1}
        self._values = sorted({current_ms, *(each for each in near if _allows(settings, {dial.key: each}))})
        own = [(each, alerts) for each, alerts in zip(verdicts, now, strict=True) if each.finding.kind == dial.kind]
        self._upheld = [self._outcomes(*pair) for pair in own if pair[0].upheld]
        self._dismissed = [self._outcomes(*pair) for pair in own if not pair[0].upheld]
        self.enough = min(len(self._upheld), len(self._dismissed)) >= FEWEST_VERDICTS

    def _outcomes(self, verdict: RuledFinding, alerts_now: bool) -> dict[int, bool]:
        """Whether it alerts at each value. Between two that agree it is taken to, which saves most of the replays."""
        values, known = self._values, {verdict.game.in_force.thresholds.get(self.dial.key): alerts_now}

        def alerts(index: int) -> bool:
            if values[index] not in known:
                known[values[index]] = verdict.alerts_with({self.dial.key: values[index]})
            return known[values[index]]

        middle = values.index(self.current_ms)
        outcomes = _bisected(alerts, 0, middle) + _bisected(alerts, middle, len(values) - 1)
        return dict(zip(values, [*outcomes, alerts(len(values) - 1)], strict=True))

    def point(self, value_ms: int) -> TriedValue:
        kept, alerted = (sum(each[value_ms] for each in sort) for sort in (self._upheld, self._dismissed))
        return TriedValue(value_ms, kept, len(self._dismissed) - alerted)

    def best(self) -> TriedValue:
        """Of the values that lose no upheld alert, the nearest of those that spare the most."""
        safe = [ms for ms in self._values if all(each[ms] or not each[self.current_ms] for each in self._upheld)]
        return max(map(self.point, safe), key=lambda each: (each.spared, -abs(each.ms - self.current_ms)))

    def gain(self) -> int:
        return self.best().spared - self.point(self.current_ms).spared

    def curve(self, suggested_ms: int | None, language: Language) -> Curve:
        _ = translations("tuning", language).gettext
        upheld, dismissed = len(self._upheld), len(self._dismissed)
        advice: Literal["too-few", "keep", "change"] = "keep"
        text = _("Keep {current}. No other value would clearly have done better.")
        if suggested_ms is not None:
            advice = "change"
            text = _(
                "Try {suggested} in place of {current}. It loses no upheld alert, and spares {gain} dismissed ones."
            )
        elif not self.enough:
            advice = "too-few"
            text = _(
                "There are too few verdicts to tell: {upheld} upheld and {dismissed} dismissed, "
                "and {fewest} of each are needed."
            )
        text = text.format(
            current=local_seconds(self.current_ms / 1000, language),
            suggested=local_seconds((suggested_ms or 0) / 1000, language),
            gain=self.gain(),
            upheld=upheld,
            dismissed=dismissed,
            fewest=FEWEST_VERDICTS,
        )
        points = [self.point(each) for each in self._values] if upheld or dismissed else []
        title = _(self.dial.title)
        return Curve(self.dial.key, title, self.current_ms, upheld, dismissed, points, advice, suggested_ms, text)


def _bisected(test: Callable[[int], bool], low: int, high: int) -> list[bool]:
    """The test's outcome from `low` up to but not including `high`."""
    if high - low <= 1 or test(low) == test(high):
        return [test(low)] * (high - low)
    middle = (low + high) // 2
    return _bisected(test, low, middle) + _bisected(test, middle, high)


def _allows(settings: Settings, changes: dict[str, int]) -> bool:
    try:
        with_thresholds(settings, changes)
    except ValueError:
        return False
    return True


def _choose(trials: list[_Trial], settings: Settings, verdicts: list[RuledFinding], now: list[bool]) -> dict[str, int]:
    """The best change first. Each is replayed on every verdict, with those before it, and must still pay."""
    changes: dict[str, int] = {}
    for trial in sorted(trials, key=_Trial.gain, reverse=True):
        tried = changes | {trial.dial.key: trial.best().ms}
        if not trial.enough or trial.gain() < FEWEST_SPARED or not _allows(settings, tried):
            continue
        then = [each.alerts_with(tried) for each in verdicts]
        silenced = [each for each, before, after in zip(verdicts, now, then, strict=True) if before and not after]
        if len(silenced) >= FEWEST_SPARED and not any(each.upheld for each in silenced):
            changes, now = tried, then
    return changes


def _summary(upheld: int, dismissed: int, trials: Sequence[_Trial], suggests: bool, language: Language) -> str:
    _ = translations("tuning", language).gettext
    if not upheld + dismissed:
        return _("No arbiter has upheld or dismissed a finding yet, so there is nothing to learn from.")
    counts = _("Verdicts replayed: {upheld} upheld and {dismissed} dismissed.")
    if upheld + dismissed == MOST_VERDICTS:
        counts = _("The latest verdicts were replayed: {upheld} upheld and {dismissed} dismissed.")
    if suggests:
        outcome = _("Other settings would have called arbiters less often. Nothing has been changed.")
    elif any(trial.enough for trial in trials):
        outcome = _("They give no reason to change the settings.")
    else:
        outcome = _("That is too few to tell whether other settings would be better.")
    return f"{counts.format(upheld=upheld, dismissed=dismissed)} {outcome}"


def _toml(settings: Settings) -> str:
    """Its keys and values are plain words and numbers, which JSON and TOML spell alike."""
    fields = msgspec.to_builtins(settings)
    presets = {f"presets.{play}": preset for play, preset in fields.pop("presets", {}).items()}
    thresholds, lines = fields.pop("thresholds"), []
    for name, table in {"": fields, "thresholds": thresholds, **presets}.items():
        if name and table:
            lines.append(f"\n[{name}]")
        lines += [f"{key} = {json.dumps(each)}" for key, each in table.items()]
    return "\n".join(["# The event's settings, with the changes that its verdicts suggest.", *lines, ""])
