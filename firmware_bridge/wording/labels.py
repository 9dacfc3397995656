"""Arbiters' entries, and the questions put to them, in words. Pages, displays and files all take them from here."""

from collections.abc import Sequence

from firmware_bridge.model.inputs import Action, Ruling
from firmware_bridge.model.records import Finding, Ruled
from firmware_bridge.wording.findings import title
from firmware_bridge.wording.language import N_, Language, local_san, translations

DOMAIN = "labels"
PLAY_WENT_ON = N_("Play had gone on since, so the moves stand as they are.")
"""The `detail` of an entry that corrected an upheld claim too late to bring its move back."""

_ACTIONS: dict[Action, str] = {
    "acknowledge": N_("Alert taken"),
    "uphold": N_("Upheld"),
    "dismiss": N_("Dismissed"),
    "said-adjust": N_("Said “I adjust”"),
    "accidental": N_("Accidental"),
    "warning": N_("Warning"),
    "time-penalty": N_("Time penalty"),
    "claim-in-time": N_("Claim made in time"),
    "pause": N_("Game paused"),
    "resume": N_("Play resumed"),
    "correct-moves": N_("Moves corrected"),
    "accept-position": N_("Position accepted"),
    "result": N_("Result"),
    "withdraw": N_("Entry withdrawn"),
    "message": N_("Message to the players"),
    "call": N_("Arbiter called"),
}
_FOR_PLAYERS: dict[Action, str] = {
    "acknowledge": N_("Arbiter coming"),
    "claim-in-time": N_("Claim in time"),
    **dict.fromkeys(("dismiss", "said-adjust", "accidental", "resume", "accept-position"), N_("Play on")),
}
"""Where a small display says something else: what to do next, in sixteen characters."""
_ATTENDED = ("call", "link", "sensor-fault")
"""Findings that accuse nobody. Closing one is no judgement on it."""
_MOST_MOVES_NAMED = 6
_DOUBTS = {
    **dict.fromkeys(("swept", "knocked-over", "going-home", "gone-back"), N_("Is the game over?")),
    **dict.fromkeys(("no-result", "played-again", "mate-at-the-flag"), N_("No result yet")),
    **dict.fromkeys(("guessed", "in-doubt", "skipped"), N_("Check the scoresheet")),
    **dict.fromkeys(("not-recorded", "lost-track", "no-start"), N_("Not being recorded")),
    "moves-in-a-pause": N_("Play or analysis?"),
    "unsensed": N_("Piece off centre"),
}
"""By key, the findings that their kind's title would not describe."""


def finding_title(finding: Finding, language: Language) -> str:
    if finding.key in _DOUBTS:
        return translations(DOMAIN, language).gettext(_DOUBTS[finding.key])
    return title(finding.kind, language)


def ruling_label(ruling: Ruled | Ruling, language: Language) -> str:
    attended = ruling.action == "dismiss" and isinstance(ruling, Ruled) and ruling.kind in _ATTENDED
    return translations(DOMAIN, language).gettext(N_("Attended to") if attended else _ACTIONS[ruling.action])


def players_label(ruling: Ruled, language: Language) -> str:
    if ruling.action not in _FOR_PLAYERS:
        return ruling_label(ruling, language)
    return translations(DOMAIN, language).gettext(_FOR_PLAYERS[ruling.action])


def ruling_effects(ruling: Ruled, language: Language) -> list[str]:
    """What the entry changed, in sentences."""
    _ = translations(DOMAIN, language).gettext
    values = {
        "old": moves_named(ruling.removed, language),
        "new": moves_named(ruling.added, language),
        "squares": ", ".join(ruling.touched),
        "result": ruling.replaced,
    }
    sentences = []
    if ruling.touched:
        sentences.append(_("Touched, in the arbiter's judgement: {squares}."))
    if ruling.removed and ruling.removed == ruling.added:
        sentences.append(_("Confirmed: {new}."))
    elif ruling.removed and ruling.added:
        sentences.append(_("In place of {old}: {new}."))
    elif ruling.removed:
        sentences.append(_("Taken off the record: {old}."))
    elif ruling.added:
        sentences.append(_("Put on the record: {new}."))
    if ruling.detail == PLAY_WENT_ON:
        sentences.append(_(PLAY_WENT_ON))
    if ruling.replaced:
        sentences.append(_("The result {result} no longer stands."))
    return [each.format_map(values) for each in sentences]


def moves_named(labels: Sequence[str], language: Language) -> str:
    """Numbered English moves as on a scoresheet: `6. Nf3 d5 7. c4`. Of many, the first, the last and how many."""
    if len(labels) > _MOST_MOVES_NAMED:
        first, last = (local_san(each, language) for each in (labels[0], labels[-1]))
        _ = translations(DOMAIN, language).gettext
        return _("every move from {first} to {last}").format(first=first, last=last)
    shown = [each.partition("... ")[2] or each if index else each for index, each in enumerate(labels)]
    return local_san(" ".join(shown), language)
