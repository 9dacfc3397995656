"""The route that checks a position before a game is started from it."""

from typing import Annotated

import chess
import msgspec
from aiohttp import web

from firmware_bridge.console.replies import ApiError, gettext_for, language_of, query, reply
from firmware_bridge.wording.language import N_

_PROBLEMS = {
    chess.STATUS_MISSING_KING | chess.STATUS_TOO_MANY_KINGS: N_("Each side needs one king."),
    chess.STATUS_PAWNS_ON_BACKRANK: N_("A pawn cannot stand on the first or the last rank."),
    chess.STATUS_OPPOSITE_CHECK: N_("The side that is not to move is in check."),
}
"""What no game can be played from. An exercise may well have nine pawns, or a check that no move could have given."""


class _PositionQuery(msgspec.Struct):
    fen: Annotated[str, msgspec.Meta(max_length=200)]


class PositionApi:
    def routes(self) -> list[web.RouteDef]:
        return [web.get("/position", self._check)]

    async def _check(self, request: web.Request) -> web.Response:
        _ = gettext_for(language_of(request))
        try:
            board = chess.Board(query(request, _PositionQuery).fen)
        except (ValueError, ApiError) as error:
            message = N_("That text is not a position. Copy the line that your chess program calls FEN.")
            raise ApiError(400, "invalid", message) from error
        problems = [_(text) for flags, text in _PROBLEMS.items() if board.status() & flags]
        if not problems and not any(board.legal_moves):
            problems.append(_("The side to move has no move."))
        return reply({"fen": board.fen(), "problems": problems})  # `fen` drops castling rights that cannot exist
