"""Routes for a board display, and for the arbiter's copy of it. A display's credential names the one board it sees."""

import asyncio
import time

import msgspec
from aiohttp import web
from msgspec.structs import asdict

from firmware_bridge import wording
from firmware_bridge.console.guard import CREDENTIAL
from firmware_bridge.console.hall_api import Id, announce_adjust, known_board
from firmware_bridge.console.keyring import Keyring
from firmware_bridge.console.live import LiveHall
from firmware_bridge.console.replies import body, language_of, query, reply
from firmware_bridge.console.sockets import Sockets
from firmware_bridge.console.views import View, pairing_of, sentence
from firmware_bridge.displays.audience import PlayersView, ShownDuty, in_club, players_view
from firmware_bridge.displays.coaching import coaching
from firmware_bridge.ledger import BoardLedger
from firmware_bridge.model.inputs import Color, Ruling
from firmware_bridge.model.records import Finding
from firmware_bridge.model.settings import Thresholds
from firmware_bridge.wording.labels import ruling_label
from firmware_bridge.wording.language import Language

_REPEAT_S = 0.9
"""An unchanged view is sent again about once a second, so that the page can tell a quiet board from a dead link."""


class _Adjusting(msgspec.Struct, forbid_unknown_fields=True):
    player: Color | None = None


class _Call(msgspec.Struct, forbid_unknown_fields=True):
    id: Id


class _TableQuery(msgspec.Struct):
    board: str


class DisplayApi:
    def __init__(self, live: LiveHall, sockets: Sockets, keyring: Keyring) -> None:
        self._live, self._hall, self._sockets, self._keyring = live, live.hall, sockets, keyring

    def routes(self) -> list[web.RouteDef]:
        return [
            web.get("/table", self._for_the_arbiter),
            web.get("/display/state", self._state),
            web.get("/display/live", self._stream),
            web.post("/display/adjust", self._adjust),
            web.post("/display/call", self._call),
        ]

    def _board(self, request: web.Request) -> str:
        """Looked up afresh, since the table of an open page may be given another board."""
        return (self._keyring.get(request[CREDENTIAL].id) or request[CREDENTIAL]).board or ""

    def _view(self, request: web.Request) -> View:
        name = self._board(request)
        board = self._hall.boards.get(name) or BoardLedger(name)  # a hub may not have heard of it yet
        return _display_view(board, language_of(request))

    async def _for_the_arbiter(self, request: web.Request) -> web.Response:
        board = known_board(self._hall, query(request, _TableQuery).board)
        displays = sum(each.board == board.name for each in self._keyring.all())
        return reply(_display_view(board, language_of(request)) | {"displays": displays})

    async def _state(self, request: web.Request) -> web.Response:
        return reply(self._view(request))

    async def _stream(self, request: web.Request) -> web.WebSocketResponse:
        wake = asyncio.Event()
        sent: View | None = None
        sent_at = 0.0

        def next_message() -> View | None:
            nonlocal sent, sent_at
            view = self._view(request)
            if view == sent and time.monotonic() - sent_at < _REPEAT_S:
                return None
            sent, sent_at = view, time.monotonic()
            return view

        with self._live.waking(lambda: self._board(request), wake):
            return await self._sockets.serve(request, next_message, wake)

    async def _adjust(self, request: web.Request) -> web.Response:
        asked, board = await body(request, _Adjusting), known_board(self._hall, self._board(request))
        await announce_adjust(self._hall, board.name, asked.player)
        playing = board.state is not None and board.state.phase == "playing"
        limits = board.in_force.thresholds if board.in_force else asdict(Thresholds())
        return reply(
            {
                "status": "recorded",
                "player": (asked.player or board.game.turn) if playing else None,
                "first_s": limits["adjust_first_ms"] / 1000,
                "next_s": limits["adjust_next_ms"] / 1000,
            }
        )

    async def _call(self, request: web.Request) -> web.Response:
        asked, credential = await body(request, _Call), request[CREDENTIAL]
        board = known_board(self._hall, self._board(request))
        if _open_call(board) is None:
            # The prefix keeps a display from using, and so suppressing, the id of an arbiter's entry.
            await self._hall.submit(board.name, Ruling(0, f"display/{credential.id}/{asked.id}", "call"))
        return reply({"status": "recorded", "called": _open_call(self._hall.boards[board.name]) is not None})


def _open_call(board: BoardLedger) -> Finding | None:
    return next((each for each in board.game.open_alerts() if each.kind == "call"), None)


def _display_view(board: BoardLedger, language: Language) -> View:
    seen, pairing, call = players_view(board), pairing_of(board), _open_call(board)
    alert, upheld, club = seen.alert, seen.upheld, in_club(board)
    return {
        "type": "display",
        "board": board.name,
        "table": pairing and pairing.table,
        "white": pairing and pairing.white.name,
        "black": pairing and pairing.black.name,
        "call": call and ("taken" if board.game.standing_rulings(call.id) else "waiting"),
        "manner": "club" if club else "tournament",
        "coaching": coaching(seen, language) if club else "",
        "restore": seen.target
        and {"target": seen.target, "white": upheld and upheld.white, "black": upheld and upheld.black},
        "ruling": _ruling(seen, language),
        "alert": alert
        and {
            "title": wording.title(alert.kind, language),
            "player": alert.player,
            "article": alert.article,
            "message": sentence(alert, language),
        },
        "obligation": seen.obligation and _obligation(seen.obligation, language),
    }


def _ruling(seen: PlayersView, language: Language) -> View | None:
    """The ruling without the arbiter's note, which is for the record, unless the note is a message to the players."""
    ruled, finding = seen.ruling, seen.finding
    if ruled is None:
        return None
    return {
        "action": ruled.action,
        "label": ruling_label(ruled, language),
        "text": ruled.note if ruled.action == "message" else "",
        "title": finding and wording.title(finding.kind, language),
        "article": finding and finding.article,
        "player": ruled.player or (finding and finding.player),
        "seconds": ruled.seconds,
        "result": ruled.result,
        "target": seen.target if ruled == seen.upheld else None,
        "white": ruled.white,
        "black": ruled.black,
    }


def _obligation(obligation: ShownDuty, language: Language) -> View:
    return {
        "player": obligation.player,
        "piece": obligation.piece,
        "square": obligation.square,
        "capture": obligation.capture,
        "moves": wording.moves_text(obligation.fen, obligation.permitted, language),
    }
