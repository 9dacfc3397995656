"""Finds boards without harming what else is plugged in. Everything here blocks, so call it off the event loop."""

from firmware_bridge_drivers.discovery.finder import Finder, Scan
from firmware_bridge_drivers.discovery.holding import Holder, busy_error, holders
from firmware_bridge_drivers.discovery.listing import Candidate, candidates, in_range
from firmware_bridge_drivers.discovery.probing import Found, probe

__all__ = ["Candidate", "Finder", "Found", "Holder", "Scan", "busy_error", "candidates", "holders", "in_range", "probe"]
