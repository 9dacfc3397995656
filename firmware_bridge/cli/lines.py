"""Records as lines of output, for programs and for people. `replay`, `run` and `log` all print these."""

import re
from collections.abc import Callable

import chess
import msgspec

from firmware_bridge import wording
from firmware_bridge.ledger import CLAIMABLE
from firmware_bridge.model.records import (
    Claim,
    Finding,
    Game,
    Move,
    Paired,
    Record,
    Result,
    Retract,
    Ruled,
    State,
    Touch,
)
from firmware_bridge.wording.labels import ruling_label
from firmware_bridge.wording.language import N_, Language, local_san, translations
from firmware_bridge_drivers.placement import START, to_squares

_encoder = msgspec.json.Encoder()
_encode = _encoder.encode
# What a terminal would obey, what would start a new line, and what would turn the text round.
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_REASONS = {
    "checkmate": N_("checkmate"),
    "stalemate": N_("stalemate"),
    "dead-position": N_("dead position"),
    "kings": N_("signalled with the kings"),
    "arbiter": N_("entered by an arbiter"),
}

Translate = Callable[[str], str]


def json_lines(records: list[Record]) -> bytes:
    return _encoder.encode_lines(records)


def json_line(record: Record, recorded: bool = True) -> bytes:
    """One JSON object and its line break."""
    return _encode(record) + b"\n" if recorded else _encode(record)[:-1] + b',"recorded":false}\n'


def text_line(
    record: Record, language: Language, recorded: bool = True, *, touches: bool = False, again: bool = False
) -> str | None:
    """One line for people, with no time and no line break, or None for a record that only programs need.

    A finding that is shown `again` leaves out who may claim, which may have changed since.
    """
    if isinstance(record, Touch) and not touches:
        return None
    _ = translations("lines", language).gettext
    text = _finding(record, language, _, again) if isinstance(record, Finding) else _sentence(record, language, _)
    if text is None:
        return None
    subject = _("Board {name}").format(name=record.board)
    if isinstance(record, Finding) and record.player:
        subject += ", " + (_("White") if record.player == "white" else _("Black"))
    return harmless(f"{subject}: {text}" if recorded else f"{subject}: {text} {_('[not recorded yet]')}")


def harmless(text: str) -> str:
    """Spell out control characters, so that names and notes stay on their line and cannot drive a terminal."""
    return _CONTROL.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def _sentence(record: Record, language: Language, _: Translate) -> str | None:
    match record:
        case Move():
            return _move(record, language, _)
        case Touch():
            return _touch(record, language, _)
        case Game():
            return _game(record, language, _)
        case Retract():
            return _("moves are withdrawn. Half-moves left on the record: {count}.").format(count=record.ply - 1)
        case Claim(state="forfeited"):
            return wording.claim_text(record, language)
        case Result():
            return f"{record.result}, {_(_REASONS[record.reason])}."
        case Ruled():
            return _ruling(record, language, _)
        case State():
            return _state(record, language, _)
        case Paired(pairing=pairing, status="playing") if pairing:
            return _("round {round}, table {table}: {white} against {black}.").format(
                round=pairing.round, table=pairing.table, white=pairing.white.name, black=pairing.black.name
            )
    return None


def _game(game: Game, language: Language, _: Translate) -> str:
    placement, turn = game.fen.split()[:2]
    if (placement, turn) == (START, "w"):
        return _("game {number} begins.").format(number=game.number)
    if turn == "w":
        template = _("game {number} begins with White to move. {pieces}")
    else:
        template = _("game {number} begins with Black to move. {pieces}")
    return template.format(number=game.number, pieces=_pieces(placement, language, _))


def _pieces(placement: str, language: Language, _: Translate) -> str:
    """A position as a chess book lists it: `White: Ke1 Ra1 a2. Black: Ke5.`"""
    squares = list(zip(to_squares(placement), chess.SQUARE_NAMES, strict=True))

    def listed(kinds: str) -> str:
        names = (piece.upper().strip("P") + at for kind in kinds for piece, at in squares if piece == kind)
        return local_san(" ".join(names), language)

    return _("White: {white}. Black: {black}.").format(white=listed("KQRBNP"), black=listed("kqrbnp"))


def _move(move: Move, language: Language, _: Translate) -> str:
    number = int(move.fen.rpartition(" ")[2])
    text = f"{number}. " if move.player == "white" else f"{number - 1}..."
    text += local_san(move.san, language)
    if not move.legal:
        return _("{move} (illegal)").format(move=text)
    return _("{move} (not seen)").format(move=text) if move.inferred else text


def _touch(touch: Touch, language: Language, _: Translate) -> str:
    template = _("lift from {square}: {piece}") if touch.action == "lift" else _("place on {square}: {piece}")
    return template.format(square=touch.square, piece=wording.piece_and_owner(touch.piece, language))


def _finding(finding: Finding, language: Language, _: Translate, again: bool) -> str:
    parts = [wording.message(finding, language)]
    if not finding.active:
        return _("no longer stands: {message}").format(message=parts[0])
    if finding.kind in CLAIMABLE and finding.player and not again:
        parts.append(_("White may claim.") if finding.player == "black" else _("Black may claim."))
    # That no board sees hands is true of every finding, and would drown the limits that set this one apart.
    parts += [wording.limit_text(limit, language) for limit in finding.limits if limit != "hands"]
    if not finding.alert:
        note = _("[{confidence}; muted]") if finding.muted else _("[{confidence}; no alert]")
        parts.append(note.format(confidence=wording.confidence_text(finding.confidence, language)))
    return " ".join(parts)


def _ruling(ruled: Ruled, language: Language, _: Translate) -> str:
    label = ruling_label(ruled, language)
    facts = [label[:1].lower() + label[1:], ruled.result, ruled.seconds and f"{ruled.seconds} s", ruled.finding]
    text = ", ".join(fact for fact in facts if fact)
    if ruled.action != "call":
        who = _("arbiter {name}").format(name=ruled.arbiter) if ruled.arbiter else _("arbiter")
        text = f"{who}: {text}"
    if ruled.note:
        text += f": “{ruled.note}”"
    if ruled.refusal:
        return _("{ruling}. Refused: {cause}").format(ruling=text, cause=ruled.detail or ruled.refusal)
    return text + "."


def _state(state: State, language: Language, _: Translate) -> str | None:
    if not state.linked:
        return None
    if state.phase == "paused":
        return _("paused; nothing is judged until play goes on.")
    if state.phase == "restoring" and state.target:
        return _("waiting for this position to be restored. {pieces}").format(pieces=_pieces(state.target, language, _))
    return None
