"""POST /pairings: what it warns of, and what it offers to choose."""

import json

import pytest

from tests.support import SHARED
from tests.tournament.samples import TRF_PLAYERS, trf


def listing(letters, top=""):
    rows = (f"{table},Player {white},Player {black}\n" for table, (white, black) in enumerate(letters.split(), 1))
    return f"{top}board,white,black\n{''.join(rows)}".encode()


async def codes(room, file, section="Open", **query):
    await room.arbiter.ok("PUT", "sections", {"section": section})
    answer = await room.arbiter.ok("POST", "pairings", file, section=section, **query)
    return [each["code"] for each in answer["warnings"]]


async def test_a_warning_has_its_line_and_cause_and_does_not_stop_a_program(room):
    await room.arbiter.ok("PUT", "sections", {"section": "Open"})
    answer = await room.arbiter.ok("POST", "pairings", listing("AB AC"), section="Open", lang="es")
    (warning,) = answer["warnings"]
    assert (warning["line"], warning["cause"]) == (3, "Player A está en dos mesas, la 1 y la 2.")
    assert (await room.arbiter.get("event"))["sections"][0]["rounds"][0]["pairings"] == 2


async def test_another_sections_file_is_known_by_its_players_its_name_or_its_title(room):
    assert await codes(room, listing("AB CD EF GH", "Spring Open\n")) == []
    assert await codes(room, listing("IJ KL MN OP", "Spring Open\n"), "Juniors") == []
    preview = {"preview": "true", "round": "2"}
    assert await codes(room, listing("AD CB EH GF"), **preview) == []
    for file in (
        listing("IL KJ"),
        listing("QR ST UV WX"),
        listing("AD", "Group B\n"),
        listing("YZ", "Spring Juniors\n"),
    ):
        assert await codes(room, file, **preview) == ["other-section"]
    assert await codes(room, listing("AB CD EF GH"), **preview) == ["other-round"]


async def test_renaming_a_game_is_warned_of_once_it_has_begun(room):
    await codes(room, listing("AB CD"))
    await room.arbiter.ok("POST", "rounds", {"section": "Open", "round": "1"})
    assert await codes(room, listing("AD CB"), round="1", preview="true") == []
    await room.hands["1"].play("e4")
    assert await codes(room, listing("AB CE"), round="1", preview="true") == []
    assert await codes(room, listing("AD CB"), round="1", preview="true") == ["renames-game"]


async def test_a_file_of_several_sections_offers_them(room):
    file = b"section,white,black\nU10,A,B\nU10,C,bye\nU12,D,E\nU12,F,bye\n"
    await room.arbiter.ok("PUT", "sections", {"section": "Open"})
    status, answer = await room.arbiter.send("POST", "pairings", file, section="Open")
    assert (status, answer["parts"]) == (400, ["U10", "U12"])
    answer = await room.arbiter.ok("POST", "pairings", file, section="Open", part="U12")
    assert ([row["white"]["name"] for row in answer["rows"]], answer["byes"]) == (["D"], ["F"])


async def test_a_trf_gives_the_round_to_be_played_unless_another_is_asked_for(room):
    await room.arbiter.ok("PUT", "sections", {"section": "Open"})
    for query, round in (({}, "2"), ({"round": "1"}, "1")):
        answer = await room.arbiter.ok("POST", "pairings", trf(*TRF_PLAYERS), section="Open", **query)
        assert (answer["rounds"], answer["rounds_in_file"], answer["event"]) == ([round], ["1", "2"], "Sample Open")


@pytest.mark.shared
async def test_each_reference_file_gives_its_rows_or_is_doubted(room):
    await room.arbiter.ok("PUT", "sections", {"section": "Open"})
    for name, expected in json.loads((SHARED / "pairings" / "expected.json").read_bytes()).items():
        file = (SHARED / "pairings" / name).read_bytes()
        answer = await room.arbiter.ok("POST", "pairings", file, section="Open", preview="true")
        assert bool(answer["warnings"]) == (expected == "doubtful"), name
        if expected != "doubtful":
            assert [[row["table"], row["white"]["name"], row["black"]["name"]] for row in answer["rows"]] == expected[
                "rows"
            ]
            assert answer["rounds"][0] == expected.get("round", answer["rounds"][0]), name
