import csv
import io

import pytest

from firmware_bridge import exports
from firmware_bridge.exports.touch_log import as_text
from firmware_bridge_drivers.readings import Capabilities, Described
from tests.exports.support import pairing
from tests.support import firmware_bridge


def rows_of(text, **dialect):
    assert text.startswith("\ufeff")
    return list(csv.DictReader(io.StringIO(text[1:]), **dialect))


def offence(room):
    table = room.table()
    table.pair(pairing(white="=1+1", black='Muñoz, "B";@x'))
    table.play("e4")
    table.touch("h7")
    table.play("e5")
    table.rule("dismiss", finding=table.last_alert(), arbiter="+A", note="\t-2\r\n=3")
    return room.close()


def test_touches_stand_among_moves_and_findings_in_the_order_sensed(room):
    rows = rows_of(exports.touch_csv(offence(room), "1.g1"))
    second = [(row["event"], row["square"] or row["move"], row["duration_s"]) for row in rows if row["ply"] == "2"]
    assert second[:6] == [
        ("lift", "h7", "2.100"),
        ("place", "h7", ""),
        ("lift", "e7", "0.400"),
        ("place", "e5", ""),
        ("move", "e7e5", ""),
        ("press", "", ""),
    ]
    assert "4.3.1" in next(row["detail"] for row in rows if row["event"] == "alert")
    assert rows[0]["utc"].startswith("2026-01-01T12:00:01.0")


@pytest.mark.parametrize("delimiter", [",", ";", "\t"])
def test_no_cell_is_a_formula_whichever_separator_the_spreadsheet_uses(room, delimiter):
    text = exports.touch_csv(offence(room), "1.g1")
    cells = [cell.lstrip(' "') for row in csv.reader(io.StringIO(text), delimiter=delimiter) for cell in row]
    assert [cell for cell in cells if cell.startswith(("=", "+", "-", "@"))] == []


def test_ordinary_names_are_left_alone():
    assert as_text("Muñoz-Ruiz, Ana") == "Muñoz-Ruiz, Ana"
    assert as_text(" =SUM(A1)") == "'=SUM(A1)"


def test_semicolons_come_with_decimal_commas(room):
    done = firmware_bridge("export", "csv", "--data", offence(room), "--semicolons", "--lang", "es", encoding="utf-8")
    lift = next(row for row in rows_of(done.stdout, delimiter=";") if row["square"] == "h7")
    assert (lift["duration_s"], lift["white"]) == ("2,100", "'=1+1")
    assert lift["detail"].startswith("Se levanta de h7")


def test_a_board_that_cannot_time_lifts_gives_no_durations(room):
    table = room.table()
    table.send(Described, "dgt-bus", capabilities=Capabilities(timed=False))
    table.play("e4")
    assert {row["duration_s"] for row in rows_of(exports.touch_csv(room.close(), "1.g1"))} == {""}


def test_a_captured_piece_is_not_timed_by_a_later_one_of_its_kind(room):
    table = room.table(fen="4k3/8/8/3p4/4P3/8/8/4K3 w - - 0 1")
    table.lift("d5")
    table.play("exd5")
    table.put("a6", "p", then=2)
    rows = rows_of(exports.touch_csv(room.close(), "1.g1"))
    assert [row["duration_s"] for row in rows if (row["event"], row["square"]) == ("lift", "d5")] == [""]
