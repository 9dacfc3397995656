"""The live feeds, as a service of `run`, `demo` and `hub`. Each is off until asked for."""

import asyncio
import os
import re
import tempfile
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

import click

from firmware_bridge.cli.services import Service, Wiring
from firmware_bridge.console.address import Address
from firmware_bridge.errors import InputError
from firmware_bridge.hall import PendingError
from firmware_bridge.journal import Reader
from firmware_bridge.wording.language import translations

if TYPE_CHECKING:
    from firmware_bridge.feeds.pusher import PushSettings
    from firmware_bridge.feeds.supervisor import Word

LIVECHESS_PORT = 1982
MAX_DELAY_S = 24 * 3600
_DELAY_TOPIC = "feed-delay"
_DELAY = re.compile(r"([0-9]+(?:[.,][0-9]+)?) ?(s|m|min|h)")
_UNITS_S = {"s": 1, "m": 60, "min": 60, "h": 3600}
_ORIGIN = re.compile(r"[a-z][a-z0-9+.-]*://[^/\s]*/?|null", re.IGNORECASE)
_SERVER = re.compile(r"https?://([a-z0-9.-]+|\[[0-9a-f:]+\])(:[0-9]{1,5})?(/[a-z0-9._~/-]*)?", re.IGNORECASE)
_MAX_ROUNDS_TOLD = 8

_OPTIONS = (
    click.Option(
        ["--pgn-dir"],
        type=click.Path(path_type=Path),
        metavar="DIR",
        help="Keep each round's games.pgn under this folder, for Lichess Broadcaster.",
    ),
    click.Option(["--pgn-http"], metavar="HOST:PORT", help="Serve each round's games.pgn over HTTP, to anyone."),
    click.Option(
        ["--pgn-delay"],
        metavar="TIME",
        help="Hold Lichess and the PGN feeds back, such as 15m or 90s. The data folder remembers it until you give 0.",
    ),
    click.Option(
        ["--lichess-server"],
        metavar="URL",
        envvar="LICHESS_SERVER",
        help="Where the console pushes rounds, by default Lichess. The token comes from LICHESS_TOKEN or the console.",
    ),
    click.Option(
        ["--livechess"],
        is_flag=False,
        flag_value=str(LIVECHESS_PORT),
        metavar="[PORT]",
        help=f"Serve the DGT LiveChess API to this computer, by default on port {LIVECHESS_PORT}. Never delayed.",
    ),
    click.Option(["--livechess-first"], metavar="BOARD", help="List this board first: Lichess uses only that one."),
    click.Option(
        ["--livechess-origin"],
        metavar="ORIGIN",
        multiple=True,
        help="Let pages from this origin use the LiveChess API.",
    ),
)


def parse_delay(text: str) -> float:
    """A bare number is refused: 15 seconds where 15 minutes were meant would go unnoticed."""
    if text.strip() == "0":
        return 0.0
    given = _DELAY.fullmatch(text.strip().lower())
    if given is None:
        raise InputError(f"--pgn-delay {text!r}: give a time with its unit, such as 15m or 90s, or 0")
    delay_s = float(given[1].replace(",", ".")) * _UNITS_S[given[2]]
    if delay_s > MAX_DELAY_S:
        raise InputError(f"--pgn-delay {text!r}: the longest delay is 24h")
    return delay_s


def _address(option: str, text: str) -> Address:
    """A port alone means this computer."""
    try:
        return Address.parse(text if ":" in text else f"localhost:{text}")
    except InputError:
        raise InputError(f"{option} {text!r}: give a port, or HOST:PORT") from None


@asynccontextmanager
async def _start(wiring: Wiring) -> AsyncIterator[None]:
    options = wiring.options
    pgn = options["pgn_dir"] is not None or options["pgn_http"] is not None
    if options["pgn_delay"] is not None and not pgn and not wiring.has_console:
        raise InputError(
            "--pgn-delay needs --pgn-dir or --pgn-http, or the console for Lichess. "
            "The LiveChess feed cannot be delayed."
        )
    if options["livechess"] is None and (options["livechess_first"] or options["livechess_origin"]):
        raise InputError("--livechess-first and --livechess-origin need --livechess")
    _ = translations("report", wiring.language).gettext
    async with AsyncExitStack() as stack:
        if options["livechess"] is not None:
            await _start_livechess(wiring, stack)
        delay_s = await _delay_in_force(wiring) if pgn or wiring.has_console else 0
        if pgn:
            await _start_pgn(wiring, stack, delay_s)
        if delay_s and options["livechess"] is not None:
            wiring.announce(
                _("Warning: the LiveChess feed is not delayed. Let nothing that reads it reach the public.")
            )
        yield
    if delay_s:
        wiring.warn(_("The PGN feed stops here. What its delay still holds back is published at the next start."))


async def push_settings(wiring: Wiring) -> "PushSettings":
    """For the console, in which rounds are linked to Lichess."""
    from firmware_bridge.feeds import lichess
    from firmware_bridge.feeds.pusher import PushSettings

    server = (wiring.options["lichess_server"] or lichess.SERVER).strip().rstrip("/")
    if not _SERVER.fullmatch(server):
        raise InputError(f"--lichess-server: give the server's address alone, such as {lichess.SERVER}")
    token = os.environ.get("LICHESS_TOKEN", "").strip().strip("\"'")  # Windows's `set` keeps the quotes
    if token and not lichess.is_token(token):
        raise InputError("LICHESS_TOKEN holds spaces or other characters that no Lichess token has")
    return PushSettings(server, token, await _delay_in_force(wiring))


async def _start_livechess(wiring: Wiring, stack: AsyncExitStack) -> None:
    from firmware_bridge.feeds.livechess import LOCAL_HOSTS, PATH, serve_livechess

    _ = translations("report", wiring.language).gettext
    address, origins = _address("--livechess", wiring.options["livechess"]), wiring.options["livechess_origin"]
    if address.host not in LOCAL_HOSTS:
        raise InputError("--livechess has no login and no delay, so it serves only loopback: give just a port")
    for origin in origins:
        if not _ORIGIN.fullmatch(origin):
            raise InputError(f"--livechess-origin {origin!r}: give a scheme and a host, such as https://example.org")

    def refused(origin: str) -> None:
        text = _("The LiveChess feed refused a page from {origin}. If it is yours, allow it with --livechess-origin.")
        wiring.warn(text.format(origin=ascii(origin[:100])))

    serving = serve_livechess(wiring.hall, address.port, wiring.options["livechess_first"], origins, refused)
    port = await stack.enter_async_context(serving)
    wiring.announce(_("LiveChess feed: {address}").format(address=f"ws://localhost:{port}{PATH}"))


async def _start_pgn(wiring: Wiring, stack: AsyncExitStack, delay_s: float) -> None:
    from firmware_bridge.feeds.supervisor import PublisherConfig, publishing

    folder, http = wiring.options["pgn_dir"], wiring.options["pgn_http"]
    address = None if http is None else _address("--pgn-http", http)
    if folder is not None:
        await asyncio.to_thread(_prepare, folder)
    served = None if address is None else (address.host, address.port)
    orders = PublisherConfig(str(wiring.hall.data), delay_s, folder and str(folder), served)
    await stack.enter_async_context(publishing(orders, _Herald(wiring, folder, address, delay_s).hear))


def _prepare(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        cause = "it is a file, not a folder" if folder.is_file() else error.strerror
        raise InputError(f"--pgn-dir {folder}: {cause}") from error


async def _delay_in_force(wiring: Wiring) -> float:
    """A restart in a hurry, with the option forgotten, must not give the live positions away."""

    def remembered() -> float:
        with Reader(wiring.hall.data) as reader:
            note = reader.last_note(_DELAY_TOPIC)
        return 0.0 if note is None else float(note.content["delay_s"])

    given = wiring.options["pgn_delay"]
    before_s = await asyncio.to_thread(remembered)
    delay_s = before_s if given is None else parse_delay(given)
    if delay_s != before_s:
        with suppress(PendingError):  # it is committed when the disk allows
            await wiring.hall.note(_DELAY_TOPIC, {"delay_s": delay_s})
    return delay_s


class _Herald:
    """Puts what the publisher says into words for the operator."""

    def __init__(self, wiring: Wiring, folder: Path | None, address: Address | None, delay_s: float) -> None:
        self._wiring = wiring
        self._folder = folder
        self._address = address
        self._delay_s = delay_s

    def hear(self, word: "Word") -> None:
        _, warn = translations("report", self._wiring.language).gettext, self._wiring.warn
        match word.kind:
            case "ready":
                self._address = self._address and Address(self._address.host, int(word.text))
                delay = f"{self._delay_s:g} s" if self._delay_s % 60 else f"{self._delay_s / 60:g} min"
                text = (
                    _("PGN feed, delayed by {delay}: {places}")
                    if self._delay_s
                    else _("PGN feed, not delayed: {places}")
                )
                self._wiring.announce(text.format(delay=delay, places=self._places("")))
            case "rounds":
                for path in word.text.splitlines()[-_MAX_ROUNDS_TOLD:]:
                    warn(_("Publishing {places}").format(places=self._places(path)))
            case "mended":
                warn(_("The PGN feed is being written again."))
            case "failing" | "error":
                warn(_("The PGN feed is held up, and will try again: {cause}").format(cause=word.text))

    def _places(self, path: str) -> str:
        places = [] if self._folder is None else [str(self._folder / path)]
        places += [] if self._address is None else [f"{self._address.url(tls=False)}/{path}"]
        return "  ".join(places)


SERVICE = Service(_OPTIONS, _start)
