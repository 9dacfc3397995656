"""Results entered in the console, and the files that carry them out."""

import asyncio
import csv
import io

import pytest

from firmware_bridge.errors import InputError
from firmware_bridge.exports.results import result_file
from firmware_bridge.tournament import read_pairings
from tests.support import firmware_bridge
from tests.tournament.samples import SWISS_MANAGER_PAIRINGS, SWISS_MANAGER_PLAYERS, TRF_PLAYERS, trf

PLAIN = b"round,board,white,black\n" + b"".join(b"2,%d,=White %d,<Black %d>\n" % (n, n, n) for n in (1, 2, 3, 4))


async def start(room, file):
    await room.arbiter.ok("PUT", "sections", {"section": "Open"})
    await room.arbiter.ok("POST", "pairings", file, section="Open")
    await room.arbiter.ok("POST", "rounds", {"section": "Open", "round": "2"})


async def enter(room, table, **entry):
    await room.arbiter.ok("POST", "results", {"section": "Open", "table": table} | entry)


def export(room, format, **options):
    return result_file(room.station.data, "Open", "2", format, **options)


async def test_the_command_gives_a_row_for_every_table_with_or_without_a_board(room):
    await start(room, PLAIN)
    await room.hands["1"].play("f3 e5 g4 Qh4")
    await enter(room, "2", score="1/2-0")
    await enter(room, "4", score="0-0", termination="forfeit")
    options = "--data", room.station.data, "--section", "Open", "--round", "02"
    done = await asyncio.to_thread(firmware_bridge, "export", "results", *options)
    rows = list(csv.DictReader(io.StringIO(done.stdout)))
    assert [(row["table"], row["result"], row["termination"], row["white_points"]) for row in rows] == [
        ("1", "0-1", "normal", "0"),
        ("2", "1/2-0", "", "0.5"),
        ("3", "", "", ""),
        ("4", "0-0", "forfeit", "0"),
    ]
    assert (rows[0]["white"], rows[0]["black"]) == ("'=White 1", "<Black 1>")
    assert done.stderr.endswith("no result in the file: 3\n")
    assert b";1/2-0;;0,5;0;" in export(room, "csv", semicolons=True).content


async def test_the_printable_list_keeps_names_as_text_and_counts_what_is_missing(room):
    await start(room, PLAIN)
    await enter(room, "4", score="1-0", termination="forfeit")
    page = export(room, "html", language="es").content.decode()
    assert "&lt;Black 4&gt;" in page and "+ : −" in page and "aún no tienen resultado: 3." in page


@pytest.mark.parametrize(("format", "cause"), [("trf", "not imported from a TRF"), ("swiss-manager", "start number")])
async def test_a_programs_file_is_neither_offered_nor_made_without_what_it_needs(room, format, cause):
    await start(room, PLAIN)
    assert (await room.arbiter.get("event"))["sections"][0]["rounds"][0]["result_formats"] == ["csv", "html"]
    with pytest.raises(InputError, match=cause):
        export(room, format)


async def test_swiss_manager_gets_its_own_rows_back_with_the_colours_as_played(room):
    await start(room, SWISS_MANAGER_PLAYERS + SWISS_MANAGER_PAIRINGS)
    await enter(room, "1", score="0-1", termination="forfeit")
    await room.arbiter.ok("POST", "repairs", {"section": "Open", "table": "2", "action": "swap-colors"})
    await enter(room, "2", score="1/2-0")
    assert export(room, "swiss-manager").content.split(b"\r\n") == [
        SWISS_MANAGER_PAIRINGS.splitlines()[0],
        b"2;1;22;44;2;4;0;1;K;0:1K;0;;",
        b"2;2;11;33;1;3;0,5;0;;0,5:0;0;;",
        b"2;3;55;0;5;-1;0;0;;0:0;0;;",
        b"",
    ]


async def test_any_list_with_start_numbers_gives_a_file_for_swiss_manager(room):
    await start(room, b"Round 2\nBo.;No.;White;Black;No.\n1;4;A;B;1\n2;2;C;D;3\n3;5;E;bye;\n4;6;F;not paired;\n")
    await enter(room, "1", score="1/2-1/2")
    await enter(room, "2", score="0-0")
    file = export(room, "swiss-manager")
    rows = [b"2;1;0;0;4;1;0,5;0,5;;0,5:0,5;0;;", b"2;2;0;0;2;3;0;0;;0:0;0;;", b"2;3;0;0;5;-1;0;0;;0:0;0;;"]
    assert (file.content.splitlines()[1:], file.lacking) == (rows, ["2"])


@pytest.mark.parametrize("by_bytes", [False, True])
async def test_a_trf_comes_back_with_only_its_results_and_points_changed(room, by_bytes):
    await start(room, trf(*TRF_PLAYERS, by_bytes=by_bytes))
    await enter(room, "1", score="1-0", termination="forfeit")
    await room.arbiter.ok("POST", "repairs", {"section": "Open", "table": "2", "action": "swap-colors"})
    await enter(room, "2", score="1/2-1/2")
    filled = trf(
        ("Peña,A", 1, "4 w =", "3 w ="),
        ("Player,B", 2, "5 b 1", "4 w +"),
        ("Player,C", 1.5, "0000 - U", "1 b ="),
        ("Player,D", 0.5, "1 b =", "2 b -"),
        ("Player,E", 1, "2 w 0", "0000 - U"),
        by_bytes=by_bytes,
    )
    assert export(room, "trf").content == filled
    assert [each.code for each in read_pairings(filled).warnings] == ["played"]
