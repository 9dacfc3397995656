"""Troubles reach each page in its own language, without the operator's details."""

import re
from typing import get_args

import pytest

from firmware_bridge.wording.troubles import on_page, port_trouble, trouble_gettext
from firmware_bridge_drivers.transports.link import LinkCause, LinkError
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


@pytest.mark.parametrize("cause", get_args(LinkCause))
def test_every_cause_of_a_port_error_has_words_for_a_page(cause):
    trouble = port_trouble("COM7", LinkError(cause, "the system's own words"), "en")
    assert len({trouble, on_page(trouble, "en"), on_page(trouble, "es")}) == 3 and "words" not in on_page(trouble, "es")
