"""Troubles reach each page in its own language, without the operator's details."""

import re

import pytest

from firmware_bridge.wording.troubles import on_page, trouble_gettext
from tests import catalogues
from tests.console.conftest import open_room
from tests.support import until


async def test_a_missing_port_is_told_in_the_language_of_the_page(tmp_path, floor):
    floor.cables["3"].unplug()
    absent = floor.cables["3"].path
    async with open_room(tmp_path / "data", floor) as room:
        assert "no such port" in (await until(room.station.troubles))[0]
        english, spanish = [(await room.arbiter.get("hall", lang=each))["troubles"] for each in ("en", "es")]
        await floor.wait(15)
        await until(lambda: "3" in room.station.boards and room.station.boards["3"].game.findings)
        (link,) = (await room.arbiter.get("game", board="3", lang="es"))["findings"]
    assert english == [f"{absent}: nothing is connected there. Check the cable."]
    assert spanish == [f"{absent}: no hay nada conectado ahí. Revise el cable."]
    assert "port" not in link["message"] and "cable" not in link["message"]


@pytest.mark.parametrize("language", ["en", "es"])
@pytest.mark.parametrize(
    ("domain", "source"),
    [("station", "station"), ("station", "cli/presenting.py"), ("journal", "journal/writer.py"), ("hub", "hub")],
)
def test_no_trouble_brings_a_command_or_a_system_error_to_a_page(domain, source, language):
    for message in catalogues.messages(f"firmware_bridge/{source}"):
        shown = on_page(trouble_gettext(domain, "en")(message), language)
        assert shown and not re.search(r"`|--\w|\{fault\}|\(\{", shown), shown
