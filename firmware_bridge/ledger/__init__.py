"""Records, added up: how a game and a board stand. The referee, every display and every export share this one fold."""

from firmware_bridge.ledger.board import BoardLedger
from firmware_bridge.ledger.game import CLAIMABLE, CLOSING, Disputed, GameLedger, Snapshot

__all__ = ["CLAIMABLE", "CLOSING", "BoardLedger", "Disputed", "GameLedger", "Snapshot"]
