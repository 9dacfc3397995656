"""Follows one board and decides what calls an arbiter. docs/referee.md explains how evidence becomes a verdict."""

from firmware_bridge.referee.referee import Referee

__all__ = ["Referee"]
