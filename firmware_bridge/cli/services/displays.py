"""The boards' LEDs and clocks as displays, which need no option, and `--display` for LCDs."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from functools import partial

import click

from firmware_bridge.cli.services import Service, Wiring
from firmware_bridge.displays.attached import Display, attached
from firmware_bridge.displays.lcd.guard import open_display, same_port
from firmware_bridge.displays.lcd.panel import Panel
from firmware_bridge.displays.lcd.screens import ArbiterScreen, TableScreen
from firmware_bridge.displays.lcd.spec import FORM, LcdSpec, parse_display
from firmware_bridge.displays.on_board import ClockText, Lights
from firmware_bridge.displays.phrases import DOMAIN
from firmware_bridge.errors import InputError
from firmware_bridge.wording.language import translations
from firmware_bridge_drivers.transports import LinkError

_WIPE_S = 0.5


@asynccontextmanager
async def _start(wiring: Wiring) -> AsyncIterator[None]:
    hall, language = wiring.hall, wiring.language
    specs = [parse_display(text) for text in wiring.options.get("display", ())]
    _check_ports(specs, [board.port for board in wiring.options.get("boards", ())])
    displays: list[Display] = [Lights(hall), ClockText(hall, language)]
    panels = []
    for spec in specs:
        report = partial(_report, asyncio.get_running_loop(), wiring, spec.port)
        panel = Panel(spec, partial(open_display, spec, language), report)
        panels.append(panel)
        if spec.board is None:
            displays.append(ArbiterScreen(hall, panel, spec.size, language))
        else:
            displays.append(TableScreen(hall, panel, spec.size, language, spec.board))
    try:
        with attached(hall, displays):
            yield
    finally:
        await asyncio.gather(*(asyncio.to_thread(panel.join, _WIPE_S) for panel in panels))


def _check_ports(specs: Sequence[LcdSpec], board_ports: Sequence[str]) -> None:
    for index, spec in enumerate(specs):
        if any(same_port(spec.port, port) for port in board_ports):
            raise InputError(f"--display: {spec.port} is a board's port, and text would be commands to the board")
        if any(same_port(spec.port, earlier.port) for earlier in specs[:index]):
            raise InputError(f"--display: {spec.port} is given twice")


def _report(loop: asyncio.AbstractEventLoop, wiring: Wiring, port: str, error: LinkError | None) -> None:
    """Called on a panel's thread."""
    _ = translations(DOMAIN, wiring.language).gettext
    text = _("The display on {port} works again.") if error is None else _("Display {trouble}. It is tried again.")
    with suppress(RuntimeError):  # the loop has ended meanwhile
        loop.call_soon_threadsafe(wiring.announce, text.format(port=port, trouble=error))


SERVICE = Service(
    options=[
        click.Option(
            ["--display"],
            multiple=True,
            metavar="lcd:PORT[,...]",
            help=f"A character LCD: {FORM}. With no board it is the arbiter's, and shows every alert.",
        )
    ],
    start=_start,
)
