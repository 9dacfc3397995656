"""What a club's display says aloud, in words for a child: what happened, then what to do."""

from firmware_bridge import wording
from firmware_bridge.displays.audience import PlayersView, ShownDuty
from firmware_bridge.displays.phrases import DOMAIN
from firmware_bridge.model.records import Finding
from firmware_bridge.model.settings import Kind
from firmware_bridge.wording.language import N_, Language, translations

_BY_KIND: dict[Kind, str] = {
    "touch-move": N_("Take your last move back."),
    "released-piece": N_("Take your last move back."),
    "illegal-move": N_("That move is not allowed. Take it back."),
    "out-of-turn": N_("Please leave the pieces alone until it is your turn."),
    "two-hands": N_("Use only one hand to make your move."),
    "wrong-setup": N_("The pieces are not set up right. Please check them."),
    "mismatch": N_("A piece is not where it should be. Please ask your coach."),
    "flag": N_("Your time has run out."),
    "forced-draw": N_("The game is a draw."),
}
_BY_ARTICLE = {
    "7.5.2": N_("Your pawn has reached the end. Choose a new piece for it."),
    "7.5.3": N_("Make your move before you press the clock."),
}


def coaching(view: PlayersView, language: Language) -> str:
    """Empty when there is nothing to say. Trouble with the equipment is the coach's business, and is not said."""
    if view.ruling and view.ruling.action == "message":
        return view.ruling.note
    _ = translations(DOMAIN, language).gettext
    if view.target:
        task = _("Put the pieces as they are in the picture.")
    else:
        task = _(words) if (words := view.alert and _task(view.alert)) else ""
    reason = _reason(view.obligation, language) if view.obligation else ""
    return " ".join(filter(None, (task, reason)))


def _task(alert: Finding) -> str | None:
    return _BY_ARTICLE.get(alert.article or "") or _BY_KIND.get(alert.kind)


def _reason(duty: ShownDuty, language: Language) -> str:
    _ = translations(DOMAIN, language).gettext
    if duty.released_on:
        text = _("You let go of your {piece} on {square}, so that is your move.")
    elif duty.capture:
        text = _("You touched your opponent's {piece}, so you must take it.")
    else:
        text = _("You touched your {piece}, so it must move.")
    return text.format(piece=wording.piece_name(duty.piece, language), square=duty.released_on)
