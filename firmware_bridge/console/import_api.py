"""The route that previews and imports a pairing file."""

from typing import Annotated

import msgspec
from aiohttp import web

from firmware_bridge.console.replies import in_slices, invalid, language_of, query, raw_body, reply
from firmware_bridge.tournament import MAX_FILE_BYTES, EventError, Organiser
from firmware_bridge.tournament.importing import ChoiceNeededError, Choices
from firmware_bridge.tournament.sheet import Caution
from firmware_bridge.wording.language import Language

_Name = Annotated[str, msgspec.Meta(max_length=255)]
_Place = Annotated[int, msgspec.Meta(ge=1)]


class _ImportQuery(msgspec.Struct):
    section: _Name
    round: _Name | None = None
    encoding: _Name | None = None
    preview: bool = False
    part: _Name | None = None
    reverse: bool = False
    sizes: Annotated[str, msgspec.Meta(pattern=r"^[0-9]{1,9}(,[0-9]{1,9}){0,19}$")] | None = None
    white_column: _Place | None = None
    black_column: _Place | None = None
    table_column: _Place | None = None
    round_column: _Place | None = None
    first_line: _Place | None = None

    def choices(self) -> Choices:
        places = self.white_column, self.black_column, self.table_column, self.round_column
        keys = "white_name", "black_name", "table", "round"
        columns = {key: place - 1 for key, place in zip(keys, places, strict=True) if place}
        if columns and not (self.white_column and self.black_column):
            raise invalid("give both `white_column` and `black_column`")
        sizes = tuple(map(int, self.sizes.split(","))) if self.sizes else ()
        return Choices(sizes, columns, self.first_line, self.reverse, self.part or None)


class ImportApi:
    def __init__(self, organiser: Organiser) -> None:
        self._organiser = organiser

    def routes(self) -> list[web.RouteDef]:
        return [web.post("/pairings", self._import)]

    async def _import(self, request: web.Request) -> web.Response:
        asked, language = query(request, _ImportQuery), language_of(request)
        read = self._organiser.preview if asked.preview else self._organiser.import_pairings
        file = await raw_body(request, MAX_FILE_BYTES)
        try:
            preview = await read(asked.section, file, asked.round or None, asked.encoding or None, asked.choices())
        except ChoiceNeededError as error:
            return reply({"error": "invalid", "message": error.text(language), "line": error.line, **error.offer}, 400)
        worded = {
            "warnings": await in_slices((_worded(each, language) for each in preview.warnings), 100),
            "notes": [_worded(each, language) for each in preview.notes],
        }
        return reply(msgspec.structs.asdict(preview) | worded)


def _worded(caution: Caution, language: Language) -> dict[str, object]:
    cause, message = (
        EventError(caution.message, line, **caution.values).text(language) for line in (None, caution.line)
    )
    return {"line": caution.line, "code": caution.code, "cause": cause, "message": message}
