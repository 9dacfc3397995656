"""Finds the games that a user means, and lists the candidates when that is not clear."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import date

from firmware_bridge.errors import InputError
from firmware_bridge.exports.notation import one_line
from firmware_bridge.exports.official import read_fixtures
from firmware_bridge.exports.scoresheet import TimedGame
from firmware_bridge.journal import Reader, split_game_id
from firmware_bridge.ledger import GameLedger
from firmware_bridge.model.ids import game_id
from firmware_bridge.model.inputs import Pairing
from firmware_bridge.model.records import Finding, Game, Move, Paired, Record, Result, Retract, Ruled, State
from firmware_bridge.tournament.fixtures import Fixture
from firmware_bridge.tournament.model import RoundKey, natural

MAX_LISTED = 20


def read_game(reader: Reader, game: str, types: Iterable[type] | None = None) -> list[Record]:
    board, _ = split_game_id(game)
    if game not in reader.game_ids(board):
        _require_board(reader, board)
        raise InputError(f"there is no game {game}. Board {board} has:\n{_listing(reader, reader.game_ids(board))}")
    return reader.game_records(game, types)


def played_on(reader: Reader, sheet: TimedGame | None) -> date | None:
    """The day of the first move, in this machine's time zone. Pieces are often set up the night before."""
    if sheet is None:
        return None
    record = sheet.plies[0].move if sheet.plies else sheet.start
    return reader.utc(record.t).astimezone().date()


def one_game(reader: Reader, board: str | None, game: str | None) -> str:
    """The game named, by its id or by its number on a board, or else the latest."""
    if game is None:
        return _latest_game(reader, board)
    if (number := game.removeprefix("g")).isdecimal():
        boards = reader.boards() if board is None else [board]
        if len(boards) != 1:
            raise InputError(f"--game {game} needs --board, or else a whole id such as 1.g{number}")
        game = game_id(boards[0], int(number))
    if board not in (None, split_game_id(game)[0]):
        raise InputError(f"game {game} was not played on board {board!r}")
    read_game(reader, game, [Game])
    return game


def _latest_game(reader: Reader, board: str | None) -> str:
    """The board's last game in which anything happened: pieces set up again afterwards are not the game meant.

    With no board named, only one board may have such a game.
    """
    if board is not None:
        _require_board(reader, board)
    boards = sorted(reader.boards(), key=natural) if board is None else [board]
    games = [game for name in boards if (game := _latest_played(reader, name)) is not None]
    games = games or [ids[-1] for name in boards if (ids := reader.game_ids(name))]
    if not games:
        raise InputError(f"{reader.folder} holds no game yet")
    if len(games) > 1:
        raise InputError(
            f"name a board with --board, or a game with --game. The latest are:\n{_listing(reader, games)}"
        )
    return games[0]


def _latest_played(reader: Reader, board: str) -> str | None:
    """Analysis counts only if there is nothing else."""
    analysis = None
    for game in reversed(reader.game_ids(board)):
        ledger = _outline(reader, game)
        if not ledger.is_blank or any(each.player for each in ledger.findings.values()):
            if not ledger.analysis:
                return game
            analysis = analysis or game
    return analysis


def _require_board(reader: Reader, board: str) -> None:
    boards = sorted(reader.boards(), key=natural)
    if board not in boards:
        raise InputError(f"{reader.folder} has no board {board!r}. Its boards are: {_some(boards) or 'none'}")


def _outline(reader: Reader, game: str) -> GameLedger:
    return GameLedger.of(game, reader.game_records(game, [Game, Move, Retract, Finding, Result, Ruled, State, Paired]))


def describe(reader: Reader, games: Iterable[str]) -> Iterator[str]:
    """For each game, one line by which an arbiter knows it."""
    fixtures = read_fixtures(reader)
    return (_description(reader, game, fixtures.pairing_of(game)) for game in games)


def _description(reader: Reader, game: str, pairing: Pairing | None) -> str:
    ledger = _outline(reader, game)
    first = ledger.moves[0] if ledger.moves else ledger.start
    parts = [game, "before the first game" if first is None else f"{reader.utc(first.t):%Y-%m-%d %H:%M} UTC"]
    if pairing is not None:
        parts += [f"round {pairing.round}, table {pairing.table}", f"{pairing.white.name} - {pairing.black.name}"]
    parts += ["analysis"] * (ledger.analysis and pairing is None)
    parts += [f"plies: {len(ledger.moves)}", f"alerts: {len(ledger.alerted)}"]
    parts += [] if ledger.outcome is None else [ledger.outcome.score]
    return one_line("  ".join(parts))


def _listing(reader: Reader, games: Sequence[str]) -> str:
    lines = [f"  {each}" for each in describe(reader, games[-MAX_LISTED:])]
    if len(games) > MAX_LISTED:
        lines.append(f"  and {len(games) - MAX_LISTED} more, which `firmware-bridge export games` lists")
    return "\n".join(lines)


def _some(names: Sequence[str]) -> str:
    return one_line(", ".join(names[:MAX_LISTED])) + (", ..." if len(names) > MAX_LISTED else "")


def all_games(reader: Reader, board: str | None) -> list[str]:
    """Board by board, oldest first, with what came before each board's first game."""
    if board is not None:
        _require_board(reader, board)
    boards = sorted(reader.boards(), key=natural) if board is None else [board]
    return [game for name in boards for game in reader.game_ids(name)]


def select(reader: Reader, round: str | None, section: str | None, board: str | None = None) -> list[Fixture]:
    """The pairings that fit, and unpaired games too unless a round or section is named. Never analysis."""
    fixtures = read_fixtures(reader)
    rounds = fixtures.rounds()
    keys = sorted(rounds, key=lambda key: (natural(key.section), natural(key.round)))
    section = section and fixtures.plan.current_name(section)
    fitting = [key for key in keys if round in (None, key.round) and section in (None, key.section)]
    chosen = [fixture for key in fitting for fixture in rounds[key]]
    if round is None and section is None:
        chosen += [Fixture.unpaired(game) for game in all_games(reader, None) if fixtures.is_unpaired(game)]
    elif not fitting:
        raise InputError(_no_such_round(keys))
    if board is None:
        return chosen
    its = set(all_games(reader, board))
    return [fixture for fixture in chosen if its.intersection(fixture.games)]


def _no_such_round(keys: Sequence[RoundKey]) -> str:
    if not keys:
        return "no round has been started in this data folder; leave out the round and section to get every game"
    return "no round fits. These have been started: " + _some([f"{key.section} round {key.round}" for key in keys])
