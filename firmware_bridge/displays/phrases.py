"""What small displays say, in few words."""

from anyascii import anyascii

from firmware_bridge import wording
from firmware_bridge.displays.audience import PlayersView, ShownDuty
from firmware_bridge.model.records import Finding, Ruled
from firmware_bridge.wording.labels import players_label
from firmware_bridge.wording.language import Language, translations

DOMAIN = "displays"

# The usual character ROM has a yen sign and an arrow where ASCII has its backslash and tilde.
_PLAIN = str.maketrans({"¿": "", "¡": "", "\\": "/", "~": "-"})


def fold(text: str) -> str:
    """Printable ASCII on one line. Anything else would be a wrong letter on an LCD, or a command to it."""
    plain = " ".join(anyascii(text.translate(_PLAIN)).split())
    return "".join(each if " " <= each < "~" else "?" for each in plain)


def board_name(name: str, language: Language) -> str:
    _ = translations(DOMAIN, language).gettext
    return _("Board {name}").format(name=name)


def order(obligation: ShownDuty, language: Language) -> str:
    """Eight characters at most, to fit a clock."""
    _ = translations(DOMAIN, language).gettext
    return (_("Take {square}") if obligation.capture else _("Move {square}")).format(square=obligation.square)


def for_players(view: PlayersView, language: Language) -> list[str]:
    """Paragraphs, the most pressing first; none if there is nothing to show."""
    paragraphs = _ruling(view.ruling, view.finding, language) if view.ruling else []
    if view.alert and view.alert != view.finding:
        paragraphs.append(wording.title(view.alert.kind, language))
    if view.obligation:
        paragraphs.append(order(view.obligation, language))
    elif view.alert and view.alert.player:
        paragraphs.append(wording.color_name(view.alert.player, language))
    return paragraphs


def ruling_heading(ruling: Ruled, language: Language) -> str:
    """A message's own text, or what the ruling was."""
    if ruling.action == "message":
        return ruling.note
    return f"{players_label(ruling, language)} {ruling.result or ''}".rstrip()


def _ruling(ruling: Ruled, finding: Finding | None, language: Language) -> list[str]:
    """The note on a ruling is the arbiter's own record. Only a message's is meant for the players."""
    paragraphs = [ruling_heading(ruling, language)]
    if ruling.player and ruling.action in ("warning", "time-penalty"):
        paragraphs.append(wording.color_name(ruling.player, language))
    elif finding and ruling.action == "uphold":
        paragraphs.append(wording.title(finding.kind, language))
    return paragraphs
