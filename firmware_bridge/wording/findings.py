"""Findings in words: what was sensed, then what follows. The articles are paraphrased; FIDE's text decides."""

from collections.abc import Callable, Sequence

import chess

from firmware_bridge.laws.rule_book import rule_cited
from firmware_bridge.model.inputs import Color
from firmware_bridge.model.records import Claim, Finding, Limit
from firmware_bridge.model.settings import Confidence, Kind
from firmware_bridge.wording import finding_phrases as phrases
from firmware_bridge.wording.language import N_, Language, local_san, local_seconds, translations

_MOST_MOVES_LISTED = 14


def _translator(language: Language) -> Callable[[str], str]:
    return translations("findings", language).gettext


def message(finding: Finding, language: Language) -> str:
    """A key from a later release has no phrase here, and keeps the English that it was recorded with."""
    _, values = _translator(language), finding.values
    if finding.key not in phrases.SENSED:
        return finding.message
    words = {name: str(value) for name, value in values.items()} | _words(finding, language)
    sentences = [_(phrases.SENSED[finding.key]).format_map(words)]
    if "stands_on" in values:
        sentences.append(_(phrases.REMARKS["stands_on"]).format_map(words))
    if follows := phrases.FOLLOWS.get(str(values.get("duty", finding.key))):
        cited = _("Article {article}: {rule}.")
        sentences.append(cited.format(article=finding.article, rule=_(follows).format_map(words)))
    if isinstance(moves := values.get("moves"), list) and moves:
        listed = _listed(moves, language)
        sentences.append(_("In its place: {moves}.").format(moves=listed) if "sensed" in values else f"{listed}.")
    if "sensed" in values:
        penalty = N_("If upheld, the opponent gains {penalty} s.")
        second = N_("If upheld it is the second, and loses unless the opponent cannot mate.")
        sentences.append(_("Sensed in this game: {sensed}; upheld: {upheld}.").format_map(words))
        sentences.append(_(second if values["upheld"] else penalty).format_map(words))
    if excuse := phrases.EXCUSES.get(str(values.get("excuse"))):
        sentences.append(_(excuse).format_map(words))
    elif finding.confidence == "possible" and finding.kind in ("touch-move", "released-piece"):
        sentences.append(_("The sensors alone do not prove it."))
    sentences += [_(phrases.REMARKS[name]) for name in ("either", "stopped") if name in values]
    if "unnamed" in finding.limits:
        sentences.append(limit_text("unnamed", language))
    return " ".join(sentences)


def _words(finding: Finding, language: Language) -> dict[str, str]:
    _, values = _translator(language), finding.values
    words = {}
    if "piece" in values:
        words["piece"] = _(phrases.PIECE_ON[str(values["piece"]).lower()]).format(square=values["square"])
        words["man"] = _(phrases.THE_PIECE[str(values["piece"]).lower()])
    if "other" in values:
        words["other"] = _(phrases.PIECE_ON[str(values["other"]).lower()]).format(square=values["other_square"])
    if isinstance(seconds := values.get("seconds"), int | float):
        words["seconds"] = local_seconds(seconds, language)
    words |= {name: local_san(str(values[name]), language) for name in ("played", "instead") if name in values}
    if isinstance(squares := values.get("squares"), list):
        words["squares"] = ", ".join(squares)
    if "cause" in values:
        words["cause"] = gap_cause(str(values["cause"]), str(values.get("detail")), language)
    return words


def gap_cause(cause: str, detail: str, language: Language) -> str:
    """A driver's detail is English and technical. It is told only where an arbiter can act on it."""
    known = detail if detail in phrases.GAP_DETAILS else phrases.GAP_CAUSES.get(cause, phrases.GAP_CAUSES["lost"])
    return _translator(language)(known)


def _listed(sans: Sequence[str], language: Language, in_full: bool = False) -> str:
    _ = _translator(language)
    names = [local_san(san, language) for san in sans]
    if len(names) > _MOST_MOVES_LISTED and not in_full:
        shown = ", ".join(names[: _MOST_MOVES_LISTED - 2])
        return _("{moves} or {count} others").format(moves=shown, count=len(names) - _MOST_MOVES_LISTED + 2)
    if len(names) < 2:
        return "".join(names)
    return _("{moves} or {last}").format(moves=", ".join(names[:-1]), last=names[-1])


def moves_text(fen: str, ucis: Sequence[str], language: Language, in_full: bool = False) -> str:
    """Permitted moves as a player reads them: "h6 or h5". A long list is cut short, unless it is wanted in full."""
    board, moves = chess.Board(fen), [chess.Move.from_uci(uci) for uci in ucis]
    if not all(board.is_legal(move) for move in moves):
        board = chess.Board(fen, chess960=True)
    return _listed([board.san(move) if board.is_legal(move) else move.uci() for move in moves], language, in_full)


def title(kind: Kind, language: Language) -> str:
    return _translator(language)(phrases.TITLES[kind])


def article_text(article: str | None, language: Language) -> str:
    """The article of either edition in our own words, or "" if there is none."""
    rule = rule_cited(article)
    return _translator(language)(phrases.ARTICLES[rule]) if rule else ""


def limit_text(limit: Limit, language: Language) -> str:
    return _translator(language)(phrases.LIMITS[limit])


def confidence_text(confidence: Confidence, language: Language) -> str:
    return _translator(language)(phrases.CONFIDENCE[confidence])


def claim_text(claim: Claim, language: Language) -> str:
    return _translator(language)(phrases.CLAIMS[claim.claimant, claim.state])


def color_name(color: Color, language: Language) -> str:
    return _translator(language)(phrases.COLORS[color])


def piece_and_owner(piece: str, language: Language) -> str:
    """`knight (White)`, which needs no agreement of gender in Spanish. An unknown piece has no known owner."""
    name = piece_name(piece, language)
    return f"{name} ({color_name('white' if piece.isupper() else 'black', language)})" if piece.isalpha() else name


def piece_name(piece: str, language: Language) -> str:
    return _translator(language)(phrases.PIECES[piece.lower()])
