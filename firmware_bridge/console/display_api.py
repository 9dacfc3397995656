"""Routes for a board display. Its credential names its board, so no request can ask about another."""

import asyncio
import time

import msgspec
from aiohttp import web

from firmware_bridge import wording
from firmware_bridge.console.guard import CREDENTIAL
from firmware_bridge.console.hall_api import Id, announce_adjust, known_board
from firmware_bridge.console.keyring import Keyring
from firmware_bridge.console.live import LiveHall
from firmware_bridge.console.replies import body, language_of, reply
from firmware_bridge.console.sockets import Sockets
from firmware_bridge.console.views import View, pairing_of, sentence
from firmware_bridge.displays.audience import PlayersView, ShownDuty, players_view
from firmware_bridge.model.inputs import Color, Ruling
from firmware_bridge.model.ledger import BoardLedger
from firmware_bridge.model.records import Finding
from firmware_bridge.wording.language import Language

_REPEAT_S = 0.9
"""An unchanged view is sent again about once a second, so that the page can tell a quiet board from a dead link."""


class _Adjusting(msgspec.Struct, forbid_unknown_fields=True):
    player: Color | None = None


class _Call(msgspec.Struct, forbid_unknown_fields=True):
    id: Id


class DisplayApi:
    def __init__(self, live: LiveHall, sockets: Sockets, keyring: Keyring) -> None:
        self._live, self._hall, self._sockets, self._keyring = live, live.hall, sockets, keyring

    def routes(self) -> list[web.RouteDef]:
        return [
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
        asked = await body(request, _Adjusting)
        return await announce_adjust(self._hall, request[CREDENTIAL].board or "", asked.player)

    async def _call(self, request: web.Request) -> web.Response:
        asked, credential = await body(request, _Call), request[CREDENTIAL]
        board = known_board(self._hall, credential.board or "")
        if _open_call(board) is None:
            # The prefix keeps a display from using, and so suppressing, the id of an arbiter's entry.
            await self._hall.submit(board.name, Ruling(0, f"display/{credential.id}/{asked.id}", "call"))
        return reply({"status": "recorded", "called": _open_call(self._hall.boards[board.name]) is not None})


def _open_call(board: BoardLedger) -> Finding | None:
    return next((each for each in board.game.open_alerts() if each.kind == "call"), None)


def _display_view(board: BoardLedger, language: Language) -> View:
    seen, pairing, call = players_view(board), pairing_of(board), _open_call(board)
    alert = seen.alert if seen.alert and seen.alert.kind != "call" else None
    return {
        "type": "display",
        "board": board.name,
        "table": pairing and pairing.table,
        "white": pairing and pairing.white.name,
        "black": pairing and pairing.black.name,
        "call": call and ("taken" if board.game.standing_rulings(call.id) else "waiting"),
        "ruling": _ruling(board, seen, language),
        "alert": alert
        and {
            "title": wording.title(alert.kind, language),
            "player": alert.player,
            "article": alert.article,
            "message": sentence(alert, language),
        },
        "obligation": seen.obligation and _obligation(seen.obligation, language),
    }


def _ruling(board: BoardLedger, seen: PlayersView, language: Language) -> View | None:
    """The ruling without the arbiter's note, which is for the record, unless the note is a message to the players."""
    ruled, finding = seen.ruling, seen.finding
    if ruled is None:
        return None
    restoring = ruled.action == "uphold" and board.state is not None and board.state.phase == "restoring"
    return {
        "action": ruled.action,
        "text": ruled.note if ruled.action == "message" else "",
        "title": finding and wording.title(finding.kind, language),
        "article": finding and finding.article,
        "player": ruled.player or (finding and finding.player),
        "seconds": ruled.seconds,
        "result": ruled.result,
        "target": board.state.target if restoring and board.state else None,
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
