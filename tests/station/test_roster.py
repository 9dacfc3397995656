import pytest

from firmware_bridge.station.roster import PortSpec, Roster, safe_name
from firmware_bridge_drivers import registry
from tests.station.harness import spec

A, B, C = spec("/dev/a"), spec("/dev/b"), spec("/dev/c")
BUS = spec("/dev/bus", "dgt-bus")


class Folder:
    def __init__(self):
        self.notes = []

    def start(self, *specs):
        roster = Roster(list(self.notes), self.notes.append)
        roster.reserve(specs)
        return roster

    def names(self, *boards):
        roster = self.start(*[port for port, _ in boards])
        return [roster.claim(port, serial) for port, serial in boards]


@pytest.fixture
def folder():
    return Folder()


def test_single_boards_are_numbered_in_flag_order_whoever_speaks_first(folder):
    roster = folder.start(A, BUS, B)
    assert [roster.claim(B, "7"), roster.claim(BUS, "10042"), roster.claim(A, "9")] == ["2", "10042", "1"]


def test_a_serial_number_outweighs_the_port_and_the_flag_order(folder):
    folder.names((A, "11"), (B, "22"))
    assert folder.names((A, "22"), (B, "11")) == ["2", "1"]
    assert folder.names((C, "22")) == ["2"]


def test_a_new_board_never_takes_a_known_boards_name(folder):
    folder.names((A, "11"))
    assert folder.names((A, "22")) == ["2"]
    assert folder.names((spec("/dev/a", "certabo"), "")) == ["3"]


def test_boards_with_no_serial_number_go_by_port_and_else_by_flag_order(folder):
    folder.names((A, ""), (B, ""))
    assert folder.names((B, ""), (A, "")) == ["2", "1"]
    assert folder.names((spec("/dev/x"), ""), (spec("/dev/y"), "")) == ["1", "2"]


def test_boards_that_share_a_serial_number_stay_apart(folder):
    assert folder.names((A, "11"), (B, "11")) == ["1", "2"]
    assert folder.names((B, "11"), (A, "11")) == ["2", "1"]
    buses = [(BUS, "55"), (spec("/dev/bus2", "dgt-bus"), "55")]
    assert folder.names(*buses) == ["55", "55-2"]
    assert folder.names(*reversed(buses)) == ["55-2", "55"]


def test_a_port_whose_board_turns_up_elsewhere_reports_under_another_name(folder):
    folder.names((A, "11"))
    roster = folder.start(A, BUS)
    assert roster.claim(BUS, "11") == "1"
    assert roster.expected(A) == "2"


def test_found_boards_go_by_serial_number_else_by_socket(folder):
    make = registry.find("dgt")
    assert folder.names((PortSpec(make, "/dev/a", "usb-1.2"), "11"), (PortSpec(make, "/dev/b", "usb-1.3"), "")) == [
        "11",
        "usb-1-3",
    ]
    assert folder.names((PortSpec(make, "/dev/x", "usb-1.3"), ""), (PortSpec(make, "/dev/y", "usb-9"), "11")) == [
        "usb-1-3",
        "11",
    ]


@pytest.mark.parametrize(
    ("wire", "name"),
    [("../../x", "x"), ("\x1b[2J<b>", "2J-b"), ("1.g3", "1-g3"), ("\0", "board"), ("9" * 99, "9" * 32)],
)
def test_names_from_the_wire_are_harmless(wire, name):
    assert safe_name(wire) == name
