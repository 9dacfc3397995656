"""Boards and findings as the API shows them. docs/console-api.md names every field."""

from typing import Any

import msgspec

from firmware_bridge import wording
from firmware_bridge.exports.notation import move_label
from firmware_bridge.hall import Hall
from firmware_bridge.ledger import BoardLedger
from firmware_bridge.model.inputs import Pairing, Ruling
from firmware_bridge.model.records import Claim, Finding, Move, Ruled
from firmware_bridge.wording.labels import finding_title, ruling_effects, ruling_label
from firmware_bridge.wording.language import Language

View = dict[str, Any]


def pairing_of(board: BoardLedger) -> Pairing | None:
    """Who sits at the board, or is about to."""
    return board.game.pairing or (board.paired.pairing if board.paired else None)


def section_of(board: BoardLedger) -> str:
    pairing = pairing_of(board)
    return (board.in_force.regime.section if board.in_force else "") or (pairing.section if pairing else "")


def board_view(hall: Hall, name: str) -> View:
    """What changes seldom."""
    board = hall.boards[name]
    game, state = board.game, board.state
    return {
        "board": name,
        "by_address": bool(state and state.driver == "dgt-bus" and not state.serial),
        "game": game.id,
        "section": section_of(board),
        "pairing": pairing_of(board),
        "analysis": game.analysis,
        "played_in": board.paired.played_in if board.paired and game.analysis else None,
        "phase": state.phase if state else "waiting",
        "link": _link_health(hall, board),
        "result": game.result.result if game.result else None,
        "score": game.outcome and game.outcome.score,
        "stopped": {"by": state.paused_by, "since": state.t} if state and state.phase == "paused" else None,
        "guessed": sum(each.guessed for each in game.moves),
        "muted": board.in_force.muted if board.in_force else (),
    }


def _link_health(hall: Hall, board: BoardLedger) -> str:
    if not hall.reachable(board.name):
        return "out-of-reach"
    if board.state is None or not board.state.linked:
        return "lost"
    faulty = any(each.active and each.kind == "sensor-fault" for each in board.game.findings.values())
    return "sensor-fault" if faulty else "good"


def position_view(board: BoardLedger, revision: int, language: Language) -> View:
    """What changes with every touch."""
    last = board.game.moves[-1] if board.game.moves else None
    clock = board.clock
    return {
        "board": board.name,
        "revision": revision,
        "placement": board.placement,
        "turn": board.game.turn,
        "last": last and {"uci": last.uci, "label": move_label(last, language)},
        "clock": clock and {"t": clock.t, "white": clock.white, "black": clock.black, "running": clock.running},
    }


def move_view(move: Move, language: Language) -> View:
    return {
        "ply": move.ply,
        "uci": move.uci,
        "label": move_label(move, language),
        "player": move.player,
        "legal": move.legal,
        "inferred": move.inferred,
        "guessed": move.guessed,
        "fen": move.fen,
    }


def ruling_view(ruling: Ruled | Ruling, language: Language) -> View:
    """A `Ruling` is one that waits for its station, and has had no effect yet."""
    effects = ruling_effects(ruling, language) if isinstance(ruling, Ruled) else []
    fields: View = msgspec.to_builtins(ruling)
    return fields | {"label": ruling_label(ruling, language), "effects": effects}


def sentence(finding: Finding, language: Language) -> str:
    """Its message, with a capital unless it begins with a move, where case tells a pawn from a bishop."""
    text = wording.message(finding, language)
    return text[:1].upper() + text[1:] if text.partition(" ")[0].isalpha() else text


def finding_view(finding: Finding, claim: Claim | None, language: Language) -> View:
    return {
        "finding": finding.id,
        "board": finding.board,
        "game": finding.game,
        "ply": finding.ply,
        "kind": finding.kind,
        "title": finding_title(finding, language),
        "article": finding.article,
        "player": finding.player,
        "confidence": finding.confidence,
        "message": sentence(finding, language),
        "key": finding.key,
        "spoken": finding.spoken,
        "question": finding.question and not finding.alert,
        "cures": finding.cures,
        "claim": claim
        and {"claimant": claim.claimant, "state": claim.state, "text": wording.claim_text(claim, language)},
    }
