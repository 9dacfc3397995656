"""Games and incidents in full. These functions read the journal, so they run in a thread, on copies of ledgers."""

import math
from collections.abc import Iterable, Iterator
from pathlib import Path

import chess
import msgspec

from firmware_bridge import wording
from firmware_bridge.console.replies import ApiError, gettext_for
from firmware_bridge.console.steps import steps_of
from firmware_bridge.console.views import View, finding_view, move_view, ruling_view
from firmware_bridge.errors import InputError
from firmware_bridge.exports.notation import move_label, turn_label
from firmware_bridge.following.arrangements import is_set_up
from firmware_bridge.journal import Reader
from firmware_bridge.laws.mating import mating_prospect
from firmware_bridge.ledger import CLAIMABLE, GameLedger
from firmware_bridge.ledger.timeline import Span, timeline, turn_of
from firmware_bridge.model.ids import split_game_id
from firmware_bridge.model.inputs import Color
from firmware_bridge.model.records import (
    Claim,
    Finding,
    Game,
    InForce,
    Limit,
    Move,
    Paired,
    Record,
    Result,
    Retract,
    Ruled,
    State,
)
from firmware_bridge.referee.draws import examine_draw_claim
from firmware_bridge.wording.language import N_, Language, local_san
from firmware_bridge_drivers.placement import to_squares
from firmware_bridge_drivers.readings import Adjust

_FOR_A_LEDGER = (Game, Move, Retract, Finding, Claim, Ruled, Result, State, Paired)
_OFFENCES = {*CLAIMABLE, "out-of-turn", "two-hands"}
_COLORS: tuple[Color, ...] = ("white", "black")


def recorded_game(data: Path, id: str) -> GameLedger | None:
    with Reader(data) as reader:
        records = reader.game_records(id)
    return GameLedger.of(id, records) if records else None


def game_view(data: Path, game: GameLedger, language: Language) -> View:
    with Reader(data) as reader:
        games = [
            {"game": each.id, "number": each.number, "began": reader.utc(each.t)}
            for each in reader.games(split_game_id(game.id)[0])
        ]
    return {
        "game": game.id,
        "fen": game.fen,
        "pairing": game.pairing,
        "analysis": game.analysis,
        "result": game.result and {"result": game.result.result, "reason": game.result.reason},
        "outcome": game.outcome,
        "moves": [move_view(each, language) for each in game.moves],
        "findings": [_finding_line(game, each, language) for each in game.findings.values()],
        "rulings": _rulings(game, game.rulings.values(), language),
        "illegal_moves": {
            each: dict(zip(("sensed", "upheld"), game.illegal_moves(each), strict=True)) for each in _COLORS
        },
        "games": games,
    }


def incident_view(
    data: Path, game: GameLedger, ply: int, finding: Finding | None, language: Language, shown_until: float = 0
) -> View:
    """`shown_until` is the time of the board's latest record. With the disk full, the journal ends before it."""
    with Reader(data) as reader:
        records = reader.game_records(game.id)
        adjusts = [each for each in reader.inputs(split_game_id(game.id)[0], game.id) if isinstance(each, Adjust)]
        lost = [Span(each.from_ms / 1000, each.to_ms / 1000) for each in reader.losses(game.id) if each.breaks_replay]
        written = reader.select("board = ? ORDER BY game DESC, seq DESC LIMIT 1", split_game_id(game.id)[0])
    written_until = written[0].t_ms / 1000 if written else 0
    if written_until < shown_until:
        lost.append(Span(written_until, math.inf))
    turn = turn_of(game, timeline(records), ply, finding, lost)
    steps, left_out = steps_of(turn, records, adjusts, weighed=finding is not None)
    fen = turn.fen
    duty = finding or game.duties.get(ply)
    permitted = duty.permitted if duty else ()
    article = duty.article if duty else None
    in_force = next((each for each in reversed(records) if isinstance(each, InForce)), None)
    return {
        "game": game.id,
        "pairing": game.pairing,
        "ply": ply,
        "plies": len(game.moves),
        "label": fen and turn_label(fen),
        "fen": fen,
        "player": finding.player if finding else _mover(fen),
        "played": turn.played and move_view(turn.played, language),
        "steps": steps,
        "steps_left_out": left_out,
        "incomplete": turn.incomplete,
        "taken_back": turn.played is not None and not game.still_has(turn.played),
        "follows": finding and _result_that_follows(game, finding),
        "finding": finding and _finding_line(game, finding, language),
        "permitted": permitted,
        "permitted_text": wording.moves_text(fen, permitted, language, in_full=True) if fen and permitted else None,
        "article": article,
        "article_text": article and wording.article_text(article, language),
        "limits": [wording.limit_text(each, language) for each in _limits(records, finding)],
        "findings": [
            _finding_line(game, each, language)
            for each in game.findings.values()
            if each.ply == ply and each is not finding
        ],
        "rulings": _rulings(game, game.rulings_on(ply, finding), language),
        "time_penalty_s": in_force and in_force.thresholds.get("time_penalty_s"),
    }


def _result_that_follows(game: GameLedger, finding: Finding) -> View | None:
    """After an upheld flag or second illegal move the player loses, unless his opponent cannot mate (6.9, 7.5.5)."""
    verdict = game.verdict(finding.id)
    if verdict is None or verdict.action != "uphold" or game.entered_results():
        return None
    if finding.kind == "forced-draw":
        return {"result": "1/2-1/2", "termination": "normal"}
    if finding.fen is None or not (finding.kind == "flag" or (verdict.illegal_count or 0) > 1):
        return None
    winner = finding.player == "black"
    prospect = finding.values.get("opponent") or mating_prospect(chess.Board(finding.fen), winner)
    return {
        "result": "1/2-1/2" if prospect == "cannot-mate" else "1-0" if winner else "0-1",
        "termination": "time-forfeit" if finding.kind == "flag" else "rules-infraction",
    }


def claimed_ply(game: GameLedger) -> int:
    """What a claim made now is likely about: the last move, unless only the turn in hand shows anything."""
    last = len(game.moves)
    marked = {each.ply for each in game.findings.values() if each.kind in _OFFENCES}
    in_hand = game.duty is not None or last + 1 in marked
    return last + 1 if last == 0 or (in_hand and last not in marked) else last


def earlier_incidents(
    data: Path, game: GameLedger, player: Color, elsewhere: Iterable[tuple[str, Color]], language: Language
) -> list[View]:
    """What a player was found to do in this game and in his others, the latest first."""
    with Reader(data) as reader:
        seats = [(GameLedger.of(id, reader.game_records(id, _FOR_A_LEDGER)), color) for id, color in elsewhere]
    return [
        _finding_line(each, finding, language) | {"round": each.pairing and each.pairing.round}
        for each, color in reversed([*seats, (game, player)])
        for finding in reversed(each.findings.values())
        if finding.player == color
        and finding.kind in _OFFENCES
        and (finding.confidence != "possible" or each.standing_rulings(finding.id))
    ]


def draw_view(
    game: GameLedger, move: str | None, in_hand: Iterable[str], board_agrees: bool, language: Language
) -> View:
    try:
        claim = examine_draw_claim(game, move, in_hand)
    except InputError as error:
        raise ApiError(400, "invalid", N_("“{move}” is no legal move in this position."), move=move) from error
    _ = gettext_for(language)

    def label(ply: int) -> str:
        if ply > len(game.moves):
            return f"{turn_label(game.fen or '')} {local_san(move or '', language)}"
        return move_label(game.moves[ply - 1], language) if ply else _("The start")

    fen = game.fen_before(claim.plies[0] + 1)  # None if only the declared move would bring it about
    positions = [{"ply": ply, "label": label(ply), "fen": game.fen_before(ply + 1) or fen} for ply in claim.plies]
    doubts = [_(each) for each in _doubts(game, claim.halfmoves, board_agrees)]
    return msgspec.structs.asdict(claim) | {"positions": positions, "pairing": game.pairing, "doubts": doubts}


def _doubts(game: GameLedger, halfmoves: int, board_agrees: bool) -> Iterator[str]:
    """Why the record may lack moves. Those before the last capture or pawn move cannot bear on a claim."""
    stretch = game.moves[-halfmoves - 1 :]
    if any(each.guessed for each in stretch):
        yield N_("Some of the moves were guessed after a gap, and a repetition in a gap leaves no trace.")
    if any(not each.legal for each in stretch):
        yield N_("The count begins at an illegal move or an accepted position, and knows nothing from before it.")
    if halfmoves >= len(game.moves) and game.start is not None and not is_set_up(to_squares(game.start.fen.split()[0])):
        yield N_("The record begins in the middle of the game.")
    began = stretch[0].t if halfmoves < len(game.moves) else 0
    if any(each.kind == "link" and each.t >= began for each in game.findings.values()):
        yield N_("The board was out of contact for a while, and moves made then may be missing.")
    if not board_agrees:
        yield N_("The board does not show the last recorded position.")


def _mover(fen: str | None) -> Color | None:
    return None if fen is None else "white" if " w " in fen else "black"


def _finding_line(game: GameLedger, finding: Finding, language: Language) -> View:
    calls = finding.active and (finding.alert or finding.question)
    return finding_view(finding, game.claims.get(finding.id), language) | {
        "label": finding.fen and turn_label(finding.fen),
        "t": game.alerted.get(finding.id, finding.t),
        "alert": finding.id in game.alerted,
        "muted": finding.muted,
        "active": finding.active,
        "verdict": (verdict := game.verdict(finding.id)) and ruling_view(verdict, language),
        "open": calls and finding in (*game.open_alerts(), *game.open_questions()),
    }


def _rulings(game: GameLedger, rulings: Iterable[Ruled], language: Language) -> list[View]:
    standing = {each.id for each in game.standing_rulings()}
    return [ruling_view(each, language) | {"standing": each.id in standing} for each in rulings]


def _limits(records: list[Record], finding: Finding | None) -> list[Limit]:
    """An empty timeline proves nothing, so a turn with no finding says what its board cannot see too."""
    if finding is not None:
        return list(finding.limits)
    limits: list[Limit] = ["hands"]
    state = next((each for each in reversed(records) if isinstance(each, State)), None)
    if state is not None and not state.capabilities.short_lifts:
        limits.append("short-lifts")
    if state is not None and not state.capabilities.timed:
        limits.append("untimed")
    return limits
