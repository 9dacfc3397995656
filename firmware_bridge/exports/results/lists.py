"""Results for people to read, with a row for every table."""

from importlib.resources import files

from firmware_bridge.exports.notation import one_line
from firmware_bridge.exports.official import RoundRecord, TableRecord
from firmware_bridge.exports.phrases import Phrases
from firmware_bridge.exports.results.scores import marks, points
from firmware_bridge.exports.touch_log import BOM, csv_lines
from firmware_bridge.wording.language import Language

_PLAYER_FIELDS = ("number", "rating", "fide_id", "team")
_COLUMNS = (
    *("section", "round", "table", "game", "white", "black", "result", "termination", "white_points", "black_points"),
    *(f"{color}_{field}" for field in _PLAYER_FIELDS for color in ("white", "black")),
)


def as_csv(record: RoundRecord, semicolons: bool) -> str:
    """A spreadsheet may take 1-0 for a date, so the points stand beside the result as numbers."""
    return BOM + csv_lines(
        [_COLUMNS, *(_row(each, "0,5" if semicolons else "0.5") for each in record.tables)], semicolons
    )


def _row(table: TableRecord, half: str) -> list[str | int | None]:
    pairing, outcome = table.pairing, table.outcome
    result = [None] * 4 if outcome is None else [outcome.score, outcome.termination, *points(outcome, half)]
    players = [getattr(player, field) for field in _PLAYER_FIELDS for player in (pairing.white, pairing.black)]
    place: list[str | int] = [pairing.section, pairing.round, pairing.table, pairing.leg]
    return [*place, pairing.white.name, pairing.black.name, *result, *players]


def as_html(record: RoundRecord, language: Language) -> str:
    import jinja2

    phrases = Phrases(language)
    template: jinja2.Template = jinja2.Template(
        (files(__package__) / "list.html").read_text("utf-8"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        finalize=lambda value: one_line(value) if type(value) is str else value,
    )
    return template.render(
        _=phrases.gettext,
        language=language,
        round=record.round,
        tables=record.tables,
        score=lambda outcome: " : ".join(marks(outcome, "½", "−")),
        manner=phrases.termination,
    )
