"""What leaves the journal for people and other programs: the dispute report, PGN, CSV, the round summary and feeds.

These functions block, and read a data folder that may be in use. They raise InputError for what is not there.
"""

from firmware_bridge.exports.games import game_pgn, round_pgn
from firmware_bridge.exports.report import Report, build_report
from firmware_bridge.exports.summary import Summary, Tally, round_summary
from firmware_bridge.exports.touch_log import touch_csv

__all__ = ["Report", "Summary", "Tally", "build_report", "game_pgn", "round_pgn", "round_summary", "touch_csv"]
