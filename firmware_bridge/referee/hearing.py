"""Whether an arbiter's entry may stand, and what it does to a game's record. Nothing is changed here.

The referee carries the decision out. The console asks for it beforehand, to tell the arbiter what would go, and for an
earlier game, which the referee no longer holds.
"""

from collections.abc import Sequence

import chess
from msgspec import Struct
from msgspec.structs import replace

from firmware_bridge.ledger import CLAIMABLE, GameLedger, amending
from firmware_bridge.model.ids import finding_id
from firmware_bridge.model.inputs import VERDICTS, Action, AnyScore, Color, Ruling, Seen
from firmware_bridge.model.records import Finding, Move, Refusal, Ruled
from firmware_bridge.wording.labels import PLAY_WENT_ON
from firmware_bridge.wording.language import N_

OFFENCES = (*CLAIMABLE, "two-hands")
"""Findings against a move, which upholding takes back."""
_NEED_A_FINDING: tuple[Action, ...] = ("acknowledge", "claim-in-time")
_NO_CHANGE: tuple[Action, ...] = ("acknowledge", "message", "call")
"""These leave the record as it is, so they are never stale and make nothing stale."""
_USUAL_SCORES = ("1-0", "0-1", "1/2-1/2")


class RefusedError(Exception):
    """`template` is in the console's catalogue, and `values` fill it in."""

    def __init__(self, refusal: Refusal, template: str, **values: str) -> None:
        super().__init__(template.format(**values))
        self.refusal, self.template, self.values = refusal, template, values


class Decision(Struct, frozen=True):
    ruled: Ruled
    moves: list[Move]
    """The game's, once it is carried out."""
    makes_finding: bool = False
    """True for a verdict on a move that has no finding. `ruled` names the one that is to be made."""
    goes_back: bool = False
    """True if the pieces are to be put back to before the move at fault."""
    undoes: Ruled | None = None
    """The corrected entry, if the record goes back to how that found it."""


def as_entered(game: str, board: str, t: float, ruling: Ruling, late: bool = False) -> Ruled:
    """The entry's record, with nothing yet that depends on the game."""
    usual = ruling.score in _USUAL_SCORES
    return Ruled(
        board,
        t,
        game,
        id=ruling.id,
        action=ruling.action,
        arbiter=ruling.arbiter,
        note=ruling.note,
        finding=ruling.finding,
        ply=ruling.ply,
        player=ruling.player,
        seconds=ruling.seconds,
        result=ruling.score if usual else None if ruling.score else ruling.result,  # type: ignore[arg-type]
        score=None if usual else ruling.score,
        termination=ruling.termination,
        corrects=ruling.corrects,
        show_players=ruling.show_players,
        touched=ruling.touched if ruling.action == "uphold" else (),
        moves=ruling.moves if ruling.action == "correct-moves" else (),
        late=late,
    )


def with_subject(game: GameLedger, entry: Ruled) -> Ruled:
    """The entry, naming the finding that it concerns. Even if it is refused, it belongs with that one."""
    if (finding := _subject(game, entry)) is None:
        return entry
    ply = entry.ply or (None if entry.action == "correct-moves" else finding.ply)
    return replace(entry, finding=finding.id, kind=finding.kind, ply=ply, player=entry.player or finding.player)


def hear(game: GameLedger, entry: Ruled, seen: Seen | None, begins_game: bool = False) -> Decision:
    """`begins_game` is true for moves that come with a position to start from. Raises RefusedError."""
    if seen is not None and entry.action not in _NO_CHANGE and _missed_an_entry(game, entry, seen):
        raise RefusedError("stale", N_("A colleague has made an entry on this game since you last saw it."))
    finding = game.findings.get(entry.finding or "")
    if entry.finding is not None and finding is None:
        raise RefusedError("unknown-finding", N_("That finding is not in this board's record."))
    _check(game, entry)
    if begins_game and entry.action == "correct-moves":
        _check_seen(game.moves, seen)
        return Decision(entry, game.moves)
    try:
        decision = _on_an_earlier_game(game, entry) if entry.late else _on_the_board(game, entry, finding)
    except amending.MoveError as error:
        raise RefusedError("invalid", error.template, **error.values) from error
    if (change := amending.difference(game.moves, decision.moves)) is not None:
        _check_seen(change.removed, seen)
    return decision


def require_score(entry: Ruled) -> None:
    if entry.action == "result" and entry.result is None and entry.score is None:
        raise RefusedError("incomplete", N_("Say what the result is."))


def can_be_put_back(finding: Finding) -> bool:
    """Whether upholding it restores a position. A doubt about the record, such as guessed moves, has other cures."""
    return finding.kind in OFFENCES or (finding.kind == "mismatch" and "uphold" in (finding.cures or ("uphold",)))


def let_a_mate_stand(game: GameLedger, entry: Ruled) -> bool:
    """A mate or stalemate by a move at fault ends the game only when an arbiter clears the player (Article 5.1.1)."""
    sensed = game.sensed_result
    return entry.action in VERDICTS and sensed is not None and sensed.t == entry.t and not game.before[entry.id].sensed


def _check_seen(going: Sequence[Move], seen: Seen | None) -> None:
    if seen is not None and any(each.ply > seen.plies for each in going):
        raise RefusedError("stale", N_("This would remove a move that was played since you last saw the game."))


def _missed_an_entry(game: GameLedger, entry: Ruled, seen: Seen) -> bool:
    """An arbiter's own entries count only if they are of the same sort: he may be tapping twice, or on two phones."""
    ids = list(game.rulings)
    if seen.entry is not None and seen.entry not in game.rulings:
        return False
    unseen = (game.rulings[id] for id in ids[0 if seen.entry is None else ids.index(seen.entry) + 1 :])
    return any(
        each.arbiter != entry.arbiter or _same_sort(each, entry)
        for each in unseen
        if each.refusal is None and each.action not in _NO_CHANGE and each.id != entry.corrects
    )


def _same_sort(earlier: Ruled, entry: Ruled) -> bool:
    same_subject = entry.finding in (None, earlier.finding) and entry.player in (None, earlier.player)
    return earlier.action == entry.action and entry.action not in (*VERDICTS, "withdraw") and same_subject


def _subject(game: GameLedger, entry: Ruled) -> Finding | None:
    if entry.finding is not None:
        return game.findings.get(entry.finding)
    if entry.action not in VERDICTS:
        return None
    corrected = game.rulings.get(entry.corrects or "")
    if corrected is not None and corrected.action in VERDICTS and entry.ply in (None, corrected.ply):
        return game.findings.get(corrected.finding or "")
    return None if entry.ply is None else game.offence_at(entry.ply)


def _check(game: GameLedger, entry: Ruled) -> None:
    standing = game.standing_rulings()
    if entry.action in _NEED_A_FINDING and entry.finding is None:
        raise RefusedError("incomplete", N_("Say which finding is meant."))
    require_score(entry)
    if (entry.corrects or entry.action == "withdraw") and all(each.id != entry.corrects for each in standing):
        raise RefusedError("unknown-ruling", N_("The entry to be corrected no longer stands."))
    if entry.action in VERDICTS and (entry.finding is not None or (entry.late and entry.ply is not None)):
        rivals = (each for each in standing if each.action in VERDICTS and each.id != entry.corrects)
        if any(each.finding == entry.finding and (entry.finding or each.ply == entry.ply) for each in rivals):
            raise RefusedError("already-ruled", N_("This has been ruled on already."))


def _on_an_earlier_game(game: GameLedger, entry: Ruled) -> Decision:
    """Its pieces are gone, so its ledger works out what follows."""
    if entry.action == "correct-moves":
        _corrected(game, game.moves, entry)
    after = game.copy()
    after.apply(entry)
    return Decision(after.rulings[entry.id], after.moves)


def _on_the_board(game: GameLedger, entry: Ruled, finding: Finding | None) -> Decision:
    moves, undoes, goes_back, outcome = list(game.moves), None, False, game.outcome
    if (mistake := _to_undo(game, entry)) is not None:
        if (restored := _without(game, mistake)) is None:
            entry = replace(entry, detail=PLAY_WENT_ON)
        else:
            moves, undoes = restored, mistake
    of_a_turn = game.start is not None and 1 <= (entry.ply or 0) <= len(moves) + 1
    makes_finding = entry.action in VERDICTS and finding is None and of_a_turn
    if makes_finding:
        player = _mover(game, moves, entry.ply)
        new = finding_id(game.id, game.findings_made + 1)
        entry = replace(entry, finding=new, kind="touch-move", player=entry.player or player)
    if entry.action == "uphold" and (finding is None or can_be_put_back(finding)):
        if game.start is None:
            raise RefusedError("no-game", N_("There is no game on this board."))
        if entry.ply is None:
            raise RefusedError("incomplete", N_("Say which finding or move is upheld."))
        reopened = undoes is not None and entry.finding in game.before[undoes.id].active
        goes_back = finding is None or finding.active or reopened  # else it has been put right already
        if goes_back:
            _check_touched(game, moves, entry)
            moves, taken_back = moves[: entry.ply - 1], moves[entry.ply - 1 :]
            entry = replace(entry, withdrawn=tuple(each.uci for each in taken_back))
    elif entry.action == "correct-moves":
        entry = replace(entry, ply=entry.ply or 1)
        moves = _corrected(game, moves, entry)
    elif undoes is not None and entry.action == "withdraw" and (revived := _undid_an_uphold(game, undoes)) is not None:
        came_back = outcome is not None and (outcome.entry is None or outcome.t <= revived.t)
        goes_back = revived.replaced is not None and came_back  # so it takes that result off again
    if outcome is not None and _score_after(game, entry, moves, goes_back, undoes) != outcome.score:
        entry = replace(entry, replaced=outcome.score)
    return Decision(amending.with_changes(entry, game.moves, moves), moves, makes_finding, goes_back, undoes)


def _to_undo(game: GameLedger, entry: Ruled) -> Ruled | None:
    """A withdrawal goes back one step. A verdict that replaces another starts from the move as it was played.

    Uphold, change to Dismiss, then to Accidental: the dismissal brought the move back, and it must stay.
    """
    mistake = game.rulings.get(entry.corrects or "")
    if mistake is None or entry.action == "withdraw" or mistake.action not in VERDICTS:
        return mistake
    if mistake.action != "uphold":
        return None if _undid_an_uphold(game, mistake) else mistake
    while (earlier := _undid_an_uphold(game, mistake)) is not None:
        mistake = earlier
    return mistake


def _undid_an_uphold(game: GameLedger, entry: Ruled) -> Ruled | None:
    corrected = game.rulings.get(entry.corrects or "")
    return corrected if corrected is not None and corrected.action == "uphold" and not entry.detail else None


def _corrected(game: GameLedger, moves: list[Move], entry: Ruled) -> list[Move]:
    if game.start is None:
        raise RefusedError("no-game", N_("There is no game on this board."))
    return amending.corrected(game.start, moves, entry.ply or 1, entry.moves, entry.t)


def _without(game: GameLedger, mistake: Ruled) -> list[Move] | None:
    """The moves with the mistake undone. None if it was an upheld claim, and the opponent has replied since.

    After 12. Nf3 was taken back and 12. h3 played instead, 12. Nf3 can return. After 12... d5 as well, it cannot: the
    players have gone on with another game than that one.
    """
    ply = mistake.changed_from or (mistake.ply if mistake.withdrawn else None)
    if ply is None or game.start is None:
        return list(game.moves)
    since = game.moves[ply - 1 :]
    earlier = game.before[mistake.id].moves
    before = earlier[ply - 1 :]
    same_way_here = [each.at for each in game.moves[: ply - 1]] == [each.at for each in earlier[: ply - 1]]
    if mistake.action == "uphold" and (len(since) > 1 or not same_way_here):
        return None
    if ply > len(game.moves) + 1 or tuple(each.label for each in since[: len(mistake.added)]) != mistake.added:
        raise RefusedError("invalid", N_("Those moves have been changed again since. Withdraw the later entry first."))
    as_it_left_them = len(game.moves) == len(earlier) - len(mistake.removed) + len(mistake.added)
    if as_it_left_them and all(each.t <= mistake.t for each in game.moves):
        return list(earlier)
    if mistake.action == "uphold":
        return amending.undone(game.start, game.moves, ply, len(since), before)
    return amending.undone(game.start, game.moves, ply, len(mistake.added), before[: len(mistake.removed)])


def _position_before(game: GameLedger, moves: list[Move], ply: int | None) -> str:
    if game.start is None or ply is None or not 1 <= ply <= len(moves) + 1:
        raise RefusedError("invalid", N_("The game has no such move."))
    return moves[ply - 2].fen if ply > 1 else game.start.fen


def _mover(game: GameLedger, moves: list[Move], ply: int | None) -> Color:
    return "white" if " w " in _position_before(game, moves, ply) else "black"


def _check_touched(game: GameLedger, moves: list[Move], entry: Ruled) -> None:
    board = chess.BaseBoard(_position_before(game, moves, entry.ply).partition(" ")[0])
    for square in entry.touched:
        if square not in chess.SQUARE_NAMES or board.piece_at(chess.parse_square(square)) is None:
            raise RefusedError("invalid", N_("No piece stood on {square} before that move."), square=square)


def _score_after(
    game: GameLedger, entry: Ruled, moves: list[Move], goes_back: bool, undoes: Ruled | None
) -> AnyScore | None:
    if goes_back:
        return None
    after = game.copy()
    after.apply(entry)
    if entered := after.entered_results():
        return entered[-1].score or entered[-1].result
    if undoes is not None and undoes.action == "uphold" and (then := game.before[undoes.id].sensed) is not None:
        return then.result
    sensed = None if undoes is not None and let_a_mate_stand(game, undoes) else game.sensed_result
    same_end = [each.fen.split()[:2] for each in moves[-1:]] == [each.fen.split()[:2] for each in game.moves[-1:]]
    return sensed.result if sensed is not None and (same_end or sensed.reason == "kings") else None
