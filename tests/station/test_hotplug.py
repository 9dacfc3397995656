import os

from firmware_bridge.model.records import Game
from firmware_bridge_drivers import registry
from firmware_bridge_drivers.discovery import Candidate, Finder
from tests.station.harness import E4, E5, play, watching
from tests.support import until


def finder_of(*ports):
    """Stands in for the system's list of USB adapters. Probing is the real thing."""
    makes = (registry.find("dgt"),)
    return Finder(
        lambda: [
            Candidate(port=each.path, socket=os.path.basename(each.path), usb_serial="", makes=makes)
            for each in ports
            if os.path.exists(each.path)
        ]
    )


async def test_a_board_is_found_when_plugged_in_and_keeps_its_game_under_another_device_name(data, board, tmp_path):
    board.unplug()
    async with watching(data, [], finder=finder_of(board)) as hall:
        await until(lambda: "Looking for boards" in " ".join(hall.station.troubles()))
        board.plug()
        await hall.ready("10001")
        play(board, E4)
        await hall.played("10001", "e2e4")
        board.plug(tmp_path / "ttyUSB7")
        await until(lambda: [each.active for each in hall.findings("link")] == [True, False])
        play(board, E5)
        await hall.played("10001", "e2e4", "e7e5")
        assert not hall.station.troubles()
    assert [game.id for game in hall.records(Game)] == ["10001.g1"]


async def test_a_spared_port_is_never_written_to(data, board, other):
    heard = []
    other.on_received = heard.append
    async with watching(data, [], finder=finder_of(board, other), spared=[other.path]) as hall:
        await hall.ready("10001")
    assert heard == []
