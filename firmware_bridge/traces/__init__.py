"""Traces: a board's input as text that a person can type, diff and attach to a bug report. See docs/traces.md."""

from firmware_bridge.traces.headers import LIVE_HEADER
from firmware_bridge.traces.parsing import parse_input
from firmware_bridge.traces.replay import replay_file
from firmware_bridge.traces.writing import format_input, format_raw

__all__ = ["LIVE_HEADER", "format_input", "format_raw", "parse_input", "replay_file"]
