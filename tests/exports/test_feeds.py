"""The feeds as `run` serves them."""

import json
import signal
import socket
import time
import urllib.error
import urllib.request

import psutil
import pytest

from firmware_bridge.cli.services.feeds import parse_delay
from firmware_bridge.errors import InputError
from firmware_bridge_drivers.dgt.emulator import DgtEmulator
from firmware_bridge_drivers.transports.pty_host import PtyHost
from tests.exports.live import LiveHands, Run
from tests.exports.support import read_games, sans
from tests.support import firmware_bridge, wait_for

_direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))


@pytest.fixture
def hands():
    with PtyHost() as host:
        yield LiveHands(host.serve(DgtEmulator()))


@pytest.fixture
def start(hands, tmp_path):
    runs = []
    yield lambda *options: runs.append(Run(tmp_path / "data", hands.served.path, *options)) or runs[-1]
    for run in runs:
        run.stop()


def moves_in(path):
    return [sans(game) for game in read_games(path.read_bytes())] if path.exists() else None


def get(url, **headers):
    try:
        with _direct.open(urllib.request.Request(url, headers=headers), timeout=30) as response:
            return response.status, response.headers, response.read()
    except urllib.error.HTTPError as refusal:
        return refusal.code, refusal.headers, b""


def test_nothing_listens_or_is_published_unless_asked_for(start):
    run = start()
    run.said('"type":"game"')
    process = psutil.Process(run.process.pid)
    assert (process.net_connections(), process.children()) == ([], [])


def test_a_game_reaches_the_file_and_http_and_outlives_a_dead_publisher(hands, start, tmp_path):
    run, path = start("--pgn-dir", tmp_path / "live", "--pgn-http", "0"), tmp_path / "live/casual/games.pgn"
    base = run.said(r"not delayed: .*(http://\S+)/")[1]
    run.said('"type":"game"')
    hands.play("e4 e5")
    wait_for(lambda: moves_in(path) == ["e4 e5"] and path.read_text().count("%clk") == 2)
    assert get(base)[2] == b"/casual/games.pgn\n"
    status, headers, body = get(base + "/casual/games.pgn")
    assert (status, body) == (200, path.read_bytes())
    assert get(base + "/casual/games.pgn", **{"If-None-Match": headers["ETag"]})[0] == 304
    assert [get(base + other)[0] for other in ("/open/round-9/games.pgn", "/../data/journal.sqlite")] == [404, 404]

    (publisher,) = psutil.Process(run.process.pid).children()
    publisher.kill()
    run.said("held up")
    hands.play("Nf3")
    wait_for(lambda: moves_in(path) == ["e4 e5 Nf3"])
    assert get(base)[0] == 200
    (publisher,) = psutil.Process(run.process.pid).children()
    assert run.stop() == 0
    assert not publisher.is_running()


def test_the_delay_survives_a_kill_and_a_restart_without_the_option(hands, start, tmp_path):
    feed, path = ("--pgn-dir", tmp_path / "live"), tmp_path / "live/casual/games.pgn"
    run = start(*feed, "--pgn-delay", "6s", "--livechess", "0")
    run.said("LiveChess feed is not delayed")
    run.said('"type":"game"')
    played_at = time.monotonic()
    hands.play("e4")
    run.said('"type":"clock".*"ply":1')
    (publisher,) = psutil.Process(run.process.pid).children()
    run.stop(signal.SIGKILL)
    wait_for(lambda: not publisher.is_running() or publisher.status() == psutil.STATUS_ZOMBIE)
    start(*feed).said("delayed by 6 s")
    wait_for(lambda: moves_in(path) == ["e4"])
    assert time.monotonic() - played_at >= 6


def test_livechess_lists_the_board(start):
    run = start("--livechess", "0")
    port = run.said(r"ws://localhost:(\d+)")[1]
    run.said('"type":"game"')
    assert [board["state"] for board in json.loads(get(f"http://127.0.0.1:{port}/api/v1.0/eboards")[2])] == ["ACTIVE"]


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (["--pgn-delay", "15m"], "needs --pgn-dir or --pgn-http"),
        (["--pgn-http", "nonsense"], "give a port, or HOST:PORT"),
        (["--pgn-http", "127.0.0.1:{taken}"], "another program is using that port"),
        (["--pgn-dir", __file__], "not a folder"),
        (["--livechess", "0.0.0.0:0"], "only loopback"),
        (["--livechess", "{taken}"], "another program is using that port"),
        (["--livechess", "0", "--livechess-origin", "example.org"], "give a scheme"),
    ],
)
def test_a_bad_option_gets_one_message(hands, tmp_path, options, said):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        options = [each.format(taken=taken.getsockname()[1]) for each in options]
        done = firmware_bridge(
            "run", "--board", f"dgt:{hands.served.path}", "--data", tmp_path, "--console=off", *options
        )
    assert (done.returncode, "Traceback" in done.stderr) == (2, False)
    assert said in done.stderr


def test_a_delay_needs_its_unit():
    assert [parse_delay(text) for text in ("0", "90s", "15m", "15 MIN", "0,5h")] == [0, 90, 900, 900, 1800]
    for text in ("15", "-1m", "nan s", "25h", ""):
        with pytest.raises(InputError):
            parse_delay(text)
