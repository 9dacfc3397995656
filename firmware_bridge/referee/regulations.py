"""What is in force on one board: the settings file, as its section's regime amends it."""

from firmware_bridge.laws.rule_book import RuleBook
from firmware_bridge.model.inputs import Regime
from firmware_bridge.model.settings import Settings


class Regulations:
    def __init__(self, settings: Settings, regime: Regime, version: str) -> None:
        self.replace(settings, regime, version)

    def replace(self, settings: Settings, regime: Regime, version: str) -> None:
        self.settings, self.regime, self.version = settings, regime, version
        play = regime.play or settings.play
        self.limits = settings.thresholds_for(play)
        self.book = RuleBook(regime.rules or settings.rules, play, self.limits.time_penalty_s)
        self.manner = regime.manner or settings.manner
        self.alerts = regime.alerts or settings.alerts
        self.muted = tuple(dict.fromkeys(settings.muted + regime.muted))
        self.chess960 = settings.chess960 if regime.chess960 is None else regime.chess960
        """Whether a game that began now would be Chess960."""
