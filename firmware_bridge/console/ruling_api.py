"""The route for arbiters' entries."""

import asyncio
from collections import defaultdict
from contextlib import nullcontext
from typing import Annotated

import msgspec
from aiohttp import web
from msgspec.structs import replace

from firmware_bridge.console.guard import CREDENTIAL
from firmware_bridge.console.hall_api import Id, Name, known_board
from firmware_bridge.console.history import recorded_game
from firmware_bridge.console.live import LiveHall
from firmware_bridge.console.replies import body, gettext_for, language_of, query, reply
from firmware_bridge.console.views import View, ruling_view
from firmware_bridge.hall import PendingError
from firmware_bridge.ledger import BoardLedger, GameLedger
from firmware_bridge.model.ids import game_of, on_board, split_game_id
from firmware_bridge.model.inputs import Action, AnyScore, Color, Ruling, Score, Termination
from firmware_bridge.model.records import Refusal, Ruled
from firmware_bridge.referee.hearing import RefusedError, as_entered, hear, with_subject
from firmware_bridge.wording.language import N_, Language

_Text = Annotated[str, msgspec.Meta(max_length=2000)]
_Short = Annotated[str, msgspec.Meta(max_length=16)]

_REFUSALS: dict[Refusal, str] = {
    "already-ruled": N_("Another ruling on this came first. Yours changed nothing."),
    "unknown-finding": N_("That finding is not in this board's record."),
    "unknown-ruling": N_("The entry to be corrected is not in this board's record."),
    "other-game": N_("The board has gone on to another game, so this can no longer be done."),
    "no-game": N_("There is no game on this board."),
    "incomplete": N_("The entry lacks something that it needs."),
    "invalid": N_("The entry does not fit the game."),
    "stale": N_("The game's record has changed since you opened this. Nothing was entered. Please look again."),
}


class RulingRequest(msgspec.Struct, forbid_unknown_fields=True):
    """A `Ruling` with its board and without its time, every field bounded."""

    board: str
    id: Id
    action: Action
    arbiter: Name = ""
    note: _Text = ""
    game: _Text | None = None
    finding: _Text | None = None
    ply: Annotated[int, msgspec.Meta(ge=1, le=20_000)] | None = None
    player: Color | None = None
    seconds: Annotated[int, msgspec.Meta(ge=1, le=7200)] | None = None
    moves: Annotated[tuple[_Short, ...], msgspec.Meta(max_length=1200)] = ()
    fen: Annotated[str, msgspec.Meta(max_length=120)] | None = None
    result: Score | None = None
    score: AnyScore | None = None
    termination: Termination | None = None
    corrects: _Text | None = None
    show_players: bool = False
    touched: Annotated[tuple[_Short, ...], msgspec.Meta(max_length=8)] = ()
    revision: int | None = None


class _Options(msgspec.Struct):
    preview: bool = False


class RulingApi:
    def __init__(self, live: LiveHall) -> None:
        self._live, self._hall = live, live.hall
        self._turns: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    def routes(self) -> list[web.RouteDef]:
        return [web.post("/rulings", self._rule)]

    async def _rule(self, request: web.Request) -> web.Response:
        language, preview = language_of(request), query(request, _Options).preview
        fields = msgspec.structs.asdict(await body(request, RulingRequest))
        board, credential = known_board(self._hall, fields.pop("board")), request[CREDENTIAL]
        revision = fields.pop("revision")
        fields["arbiter"] = fields["arbiter"].strip() or credential.name or credential.id
        ruling = Ruling(0, **fields)
        if (played := _played_elsewhere(board, ruling)) is not None:
            board, ruling, revision = (
                known_board(self._hall, split_game_id(played)[0]),
                replace(ruling, game=played),
                None,
            )
        id = game_of(on_board(board.name, board.game_meant(ruling)))
        # The referee hears entries on its game one by one. Those on an earlier game are heard here, so must queue here.
        async with nullcontext() if id == board.game.id else self._turns[board.name]:
            game = await self._game(board, id)
            if game is not None and revision is not None:
                ruling = replace(ruling, seen=self._live.revisions.seen(board.name, game, revision))
            if game is not None and ruling.id not in game.rulings and (preview or game is not board.game):
                foreseen, cause = await asyncio.to_thread(self._foresee, board, game.copy(), ruling, language)
                # With the disk full, the journal may lack a finding that the hall has shown.
                if preview or foreseen.refusal not in (None, "unknown-finding"):
                    return self._answer(foreseen, game, language, cause, "preview")
            if preview:
                return reply({"status": "preview", "ruling": None, "others": []})
            return await self._submit(board.name, ruling, game, language)

    async def _game(self, board: BoardLedger, id: str | None) -> GameLedger | None:
        if id == board.game.id:
            return board.game
        return None if id is None else await asyncio.to_thread(recorded_game, self._hall.data, id)

    async def _submit(self, board: str, ruling: Ruling, game: GameLedger | None, language: Language) -> web.Response:
        _ = gettext_for(language)
        try:
            records = await self._hall.submit(board, ruling)
        except PendingError:
            self._live.hold(board, ruling)
            message = _("Not recorded yet. It takes effect as soon as it can be.")
            return reply({"status": "pending", "message": message}, 202)
        ruled = next(each for each in records if isinstance(each, Ruled) and each.id == ruling.id)
        cause = ruled.detail and _(ruled.detail)
        return self._answer(ruled, game, language, cause if language == "en" or cause != ruled.detail else "")

    def _foresee(self, board: BoardLedger, game: GameLedger, ruling: Ruling, language: Language) -> tuple[Ruled, str]:
        """The record that the entry would make, and in the page's language why it would be refused."""
        entry = as_entered(game.id, board.name, self._live.now, ruling, late=game.id != board.game.id)
        finding = ruling.finding and on_board(board.name, ruling.finding)
        if entry.late and entry.action == "result" and finding in board.game.findings:
            finding = None  # the question "No result yet" is asked in the game that came after
        entry = with_subject(game, replace(entry, finding=finding))
        try:
            return hear(game, entry, ruling.seen, ruling.fen is not None).ruled, ""
        except RefusedError as error:
            cause = gettext_for(language)(error.template).format(**error.values)
            return replace(entry, refusal=error.refusal, detail=str(error)), cause

    def _answer(
        self, ruled: Ruled, game: GameLedger | None, language: Language, cause: str, status: str = "recorded"
    ) -> web.Response:
        others = [ruling_view(each, language) for each in _others(game, ruled)] if game else []
        answer: View = {"status": status, "ruling": ruling_view(ruled, language), "others": others}
        if ruled.refusal is None:
            return reply(answer)
        message = gettext_for(language)(_REFUSALS[ruled.refusal])
        return reply(answer | {"status": "refused", "error": ruled.refusal, "message": message, "cause": cause}, 409)


def _played_elsewhere(board: BoardLedger, ruling: Ruling) -> str | None:
    """The game that a result is for, if the table has been given another board since it was played."""
    played = board.paired.played_in if board.paired and board.paired.status == "analysis" else None
    unnamed = ruling.game is None or (ruling.game == board.game.id and not board.game.moves)
    elsewhere = played is not None and split_game_id(played)[0] != board.name
    return played if elsewhere and unnamed and ruling.action == "result" and ruling.finding is None else None


def _others(game: GameLedger, ruled: Ruled) -> list[Ruled]:
    """What colleagues have entered on the same finding, on the same move, or as the result."""

    def same_matter(other: Ruled) -> bool:
        if ruled.finding is not None:
            return other.finding == ruled.finding
        return other.ply == ruled.ply if ruled.ply is not None else other.action == ruled.action == "result"

    return [each for each in game.standing_rulings() if each.arbiter != ruled.arbiter and same_matter(each)]
