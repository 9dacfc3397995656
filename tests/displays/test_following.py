"""Which board a display turns to."""

from types import SimpleNamespace

from firmware_bridge.displays.lcd.codec import Size
from firmware_bridge.displays.lcd.screens import TableScreen
from firmware_bridge.displays.terminal.controls import Controls
from firmware_bridge.displays.terminal.view import Overview
from firmware_bridge.model.inputs import Pair, Pairing, Player, Ruling


async def test_an_lcd_stays_with_its_table_when_the_board_is_replaced(floor, tmp_path):
    pairing, pages = Pairing("p", "Open", "1", "7", Player("A"), Player("B")), []
    async with floor.station(tmp_path / "data") as hall:
        screen = TableScreen(hall, SimpleNamespace(show=pages.extend), Size(16, 2), "en", "1")
        message = Ruling(0, "m", "message", note="Play on")
        for board, command in [("1", Pair(0, pairing)), ("3", Pair(0, pairing)), ("1", Pair(0, None)), ("3", message)]:
            await hall.submit(board, command)
            screen.refresh([board])
    assert (pages[0], pages[-1]) == (("Board 1",), ("Play on",))


async def test_the_terminals_banner_moves_on_to_the_newest_open_alert(floor, tmp_path):
    async with floor.station(tmp_path / "data") as hall:
        overview = Overview(hall)
        controls = Controls(hall, overview, "en", lambda: None)

        def banner():
            overview.stale.update(hall.boards)
            return controls.look([], (80, 24)).board.alert.finding

        for board in "12":
            await floor.hands[board].offend()
            assert (first := banner()).board == board
        await floor.hands["2"].touch("a2")
        await floor.hands["2"].play("d4")
        assert (banner().board, banner().ply) == ("2", first.ply + 1)
