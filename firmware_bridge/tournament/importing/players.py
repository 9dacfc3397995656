"""A player from the cells that describe one, and the words that stand where a player is missing."""

import re

from firmware_bridge.model.inputs import Player
from firmware_bridge.tournament.errors import EventError
from firmware_bridge.tournament.importing.listing import RawPairing
from firmware_bridge.tournament.sheet import fold, label
from firmware_bridge.wording.language import N_

_UNKNOWN = frozenset({"", "na", "none", "null", "nan"})
_UNRATED = re.compile("unr|unrated|nr|notrated|norating|ur|ug|ungraded|new|sinelo|semelo|se|nc|ohne|бр|нет")
_LEFT_OVER = r"(pairingallocated|full(point)?|1(point)?)?bye([0-9]*|full(point)?)|pab|spielfrei|freilos|exempte?"
_LEFT_OVER += r"|libre|descans[ao]|exent[ao]|(turnodi)?riposo|folga|isent[ao]|свободен"
_QUALIFIER = r"(requested|request|req|forced|voluntary|late|entry|half|zero|full|point|pts?|[0-9]){0,5}"
_NOT_PAIRED = (
    rf"{_QUALIFIER}bye{_QUALIFIER}|(not|un)paired|no(opponent|player)|withdrawn|absente?|[hz]pb|0|"
    r"|(sin|no)(emparejar|emparejad[ao]|paread[ao]|rival|oponente)|ausente|retirad[ao]"
    r"|nicht(ausgelost|gepaart)|(brett)?nichtbesetzt|nonappariee?|non(abbinat|accoppiat)[ao]|assente"
    r"|naoempar(ceir|elh|e)ad[ao]|безпары|пропуск|неспарен"
)
_BYE = re.compile(f"(?P<allocated>{_LEFT_OVER})|{_NOT_PAIRED}")
# #N/A and #REF! in any language, LibreOffice's Err:502, a column too narrow, and a formula that was never worked out.
_SPREADSHEET_ERROR = re.compile(r"#[¡¿]?[^\W\d][\w/.]*[!?]?|#{3,}|(?:Err|Fehler):[0-9]+|=[A-Za-z$].*")
_THOUSANDS = re.compile(r"[1-9][0-9]{0,2}([., '’])[0-9]{3}(\1[0-9]{3})*(?:(?!\1)[.,]0+)?")
_RATING = re.compile(r"([0-9]{1,4})(?:[.,]0+| ?[A-Za-z*]{1,2}[0-9]{0,2}|/[0-9]{1,2})?")  # 1850F, 1399E and 1200P12
_ANY_TITLE = re.compile(r"[WA]?[GIFCN]M|W?M[IFCN]F?|GMF|[ЖК]?М[ГМФС]|ГМ", re.IGNORECASE)
_TITLE = r"[WA]?[GIFCN]M"  # before a name only these: MI is a surname too
_SCORE = r"(?:[0-9]{1,2}(?:\.[05]|½)?|½)"
_BRACKETED_RATING = (
    rf"[(\[](?:{_SCORE}[, ]+)?(?:(?P<rating>[0-9]{{3,4}}[A-Z]?|0)|(?i:unr\.?|unrated))(?:[, ]+{_SCORE})?[)\]]"
)
_NAME_FORMS = [
    re.compile(rf"(?P<name>.+) (?P<number>[0-9]{{1,4}}) (?:-|(?P<title>{_TITLE})) (?P<rating>[0-9]{{1,4}})"),  # Vega
    re.compile(
        rf"(?:(?P<number>[0-9]{{1,4}})\.? (?=[^\W\d]))?(?:(?P<title>{_TITLE}) (?=[^\W\d]))?"
        rf"(?P<name>.+?)(?: ?{_BRACKETED_RATING})?"
    ),
]


def known(text: str) -> str:
    """The text, or nothing if it only says that the value is unknown, as `?`, `-`, `N/A` and `#REF!` do."""
    return "" if not text or fold(text) in _UNKNOWN or is_spreadsheet_error(text) else text


def is_spreadsheet_error(text: str) -> bool:
    return _SPREADSHEET_ERROR.fullmatch(text) is not None


def is_bye(name: str) -> bool:
    return _BYE.fullmatch(fold(name)) is not None and not is_spreadsheet_error(name)


def is_allocated_bye(name: str) -> bool:
    found = _BYE.fullmatch(fold(name))
    return found is not None and found["allocated"] is not None


def name_from_cells(values: dict[str, str], color: str, line: int) -> None:
    """Put a name in two columns together, and take apart one such as "12 FM Mira Arden (2310)"."""
    last, first, name = (values.pop(f"{color}_{part}", "") for part in ("last", "first", "name"))
    name = ", ".join(filter(None, [last, first or name] if last else [name, first]))
    if fold(name).isdigit() and name != "0":
        raise EventError(N_("“{value}” stands where a player's name should."), line, value=name)
    parts = {}
    if not is_bye(name) and (found := next(filter(None, (form.fullmatch(name) for form in _NAME_FORMS)), None)):
        parts = found.groupdict("")
    values[color] = parts.pop("name", name)
    if _ANY_TITLE.fullmatch(untitled := values.pop(f"{color}_untitled", "")):
        parts["title"] = untitled
    for key, value in parts.items():
        values[f"{color}_{key}"] = values.get(f"{color}_{key}") or value


def player(raw: RawPairing, color: str) -> Player:
    title, rating_text, fide_id, team, number = (
        known(raw.get(f"{color}_{key}")) for key in ("title", "rating", "id", "team", "number")
    )
    rating = _RATING.fullmatch(_ungrouped(rating_text.strip("() ")))
    if rating is None and rating_text and not _UNRATED.fullmatch(fold(rating_text)):
        raise EventError(N_("“{value}” is not a rating."), raw.line, value=rating_text)
    fide_id, number = label(_ungrouped(fide_id)), label(number.strip("() "))
    if re.fullmatch(r"[0-9][.,][0-9]+E\+?[0-9]+", fide_id, re.IGNORECASE):
        message = N_("The spreadsheet has rounded the id “{value}”. Format that column as text and save it again.")
        raise EventError(message, raw.line, value=fide_id)
    return Player(
        raw.get(color),
        title,
        int(rating[1]) or None if rating else None,
        "" if fide_id == "0" else fide_id,
        team,
        int(number) if re.fullmatch("[1-9][0-9]{0,3}", number) else None,
    )


def _ungrouped(number: str) -> str:
    """2.850 and 2,850 without the mark. Neither a rating nor an id has decimals, so it cannot mean anything else."""
    grouped = _THOUSANDS.fullmatch(number)
    return number.replace(grouped[1], "") if grouped else number
