"""The Windows build, under wine. Wine is not Windows, but it runs the same Python and the same branches of our code."""

import json
import os
import re
import select
import subprocess
import threading
import urllib.request
from pathlib import Path

import pytest

from firmware_bridge.journal import Reader
from firmware_bridge_drivers.dgt.emulator import DgtEmulator
from firmware_bridge_drivers.transports.pty_host import PtyHost
from tests.hands import script
from tests.lichess import ROUND, TOKEN, StandIn
from tests.support import DEADLINE_S, ROOT, firmware_bridge, wait_for
from tests.windows.rig import Rig, on_windows

pytestmark = pytest.mark.wine

CTRL_C, CTRL_BREAK, CLOSE = 0, 1, 2
TRACE = "1 e2 -\n1.4 e4 P\n2 clock white\n5 h7 -\n7 h7 p\n8 g8 -\n8.4 f6 n\n9 clock black\n"
OFFENCE = "start-white 0.5 e2- 0.3 e4P 0.3 white 2.5 h7- 2.5 h7p 0.5 g8- 0.3 f6n 0.3 black"


@pytest.fixture(scope="module")
def rig():
    with Rig() as ready:
        yield ready


@pytest.fixture
def board(rig):
    with PtyHost() as host:
        port = host.serve(DgtEmulator())
        rig.link("com40", os.path.realpath(port.path))
        yield port


def lines_of(done):
    assert done.returncode == 0, done.stderr.decode(errors="replace")
    return [json.loads(line) for line in done.stdout.splitlines()]


class WineRun:
    def __init__(self, rig, data, *options):
        arguments = ["run", "--json", "--board=dgt:COM40", "--data", on_windows(data), *options]
        command = rig.python(on_windows(Path(__file__).with_name("ending.py")), *arguments)
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        self._process = subprocess.Popen(command, env=rig.environment | {"LICHESS_TOKEN": TOKEN}, **pipes)
        self._output = []
        self._reader = threading.Thread(target=lambda: self._output.extend(self._process.stdout), daemon=True)
        self._reader.start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._process.kill()
        self._process.wait()

    @property
    def output(self):
        return b"".join(self._output).decode(errors="replace")

    def said(self, pattern):
        def search():
            assert self._process.poll() is None, self.output
            return re.search(pattern, self.output)

        return wait_for(search, pause_s=0.1)

    def end(self, event):
        os.write(self._process.stdin.fileno(), b"%d\n" % event)
        status = self._process.wait(DEADLINE_S)
        self._reader.join(DEADLINE_S)
        assert "Traceback" not in self.output, self.output
        return status


def test_replay_gives_the_same_lines_as_here(rig, tmp_path):
    trace = tmp_path / "día.trace"
    trace.write_text(TRACE)
    here = firmware_bridge("replay", trace, "--json").stdout.replace(str(trace), "TRACE")
    there = json.dumps(lines_of(rig.firmware_bridge("replay", on_windows(trace), "--json")), ensure_ascii=False)
    there = json.loads(there.replace(on_windows(trace).replace("\\", "\\\\"), "TRACE"))
    assert there == [json.loads(line) for line in here.splitlines()]
    assert [line["article"] for line in there if line["type"] == "finding"] == ["4.3.1"]


def test_the_demo_plays_every_make_and_raises_alerts(rig):
    lines = lines_of(rig.firmware_bridge("demo", "--json", "--seconds=30", "--console=127.0.0.1:0"))
    moving = {line["board"] for line in lines if line["type"] == "move"}
    drivers = {line["driver"] for line in lines if line["type"] == "state" and line["board"] in moving}
    assert drivers >= {"dgt", "dgt-bus", "millennium", "chessnut", "certabo"}
    assert any(line["type"] == "finding" and line["alert"] and line["article"] for line in lines)


def test_the_display_keeps_its_characters_in_a_console_and_a_link_prints_in_a_pipe(rig, tmp_path):
    demo = ["demo", "--seconds=3", "--console=127.0.0.1:0", "--data", on_windows(tmp_path)]
    screen, terminal = os.openpty()
    streams, shown = dict.fromkeys(("stdin", "stdout", "stderr"), terminal), b""
    command, environment = rig.python("-m", "firmware_bridge", *demo), rig.environment | {"TERM": "xterm"}
    with subprocess.Popen(command, env=environment, start_new_session=True, **streams) as process:
        while process.poll() is None:
            if select.select([screen], [], [], 0.2)[0]:
                shown += os.read(screen, 65536)
    os.close(screen)
    os.close(terminal)
    assert process.returncode == 0 and shown.decode(errors="ignore").count("·") > 16
    assert "Â" not in shown.decode(errors="ignore") and "┬" not in shown.decode(errors="ignore")

    joined = rig.firmware_bridge("access", "join", "--data", on_windows(tmp_path))
    assert joined.returncode == 0 and b"#join=" in joined.stdout


def test_run_referees_a_board_on_a_com_port_and_feeds_lichess_and_a_folder(rig, board, tmp_path):
    feeds = ["--console=127.0.0.1:0", "--pgn-dir", on_windows(tmp_path / "live"), "--lichess-server"]
    with StandIn() as lichess, WineRun(rig, tmp_path / "data", *feeds, lichess.url) as run:
        address, token = run.said(r"Console: (http://\S+)/#join=(\S+)").groups()
        run.said('"type":"game"')

        def api(method, path, body=None):
            data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
            headers = {"Authorization": f"Bearer {token}"}
            request = urllib.request.Request(f"{address}/api/v1/{path}", data, headers, method=method)
            return urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request).read()

        scope = {"section": "Open", "round": "1"}
        api("PUT", "sections", {"section": "Open"})
        api("POST", "pairings?section=Open&round=1", "board,white,black\n1,Muñoz,Иванов\n".encode())
        api("POST", "rounds", scope)
        api("PUT", "broadcasts", scope | {"lichess": ROUND})
        wait_for(lambda: lichess.moves() == [""])
        board.play(script(OFFENCE))
        run.said(r'"type":"finding".*"4\.3\.1"')
        wait_for(lambda: lichess.moves() == ["e4"])
        assert lichess.games()[0].headers["Black"] == "Иванов"
        assert "Иванов" in api("GET", "export?kind=report&game=1.g1").decode()
        assert run.end(CTRL_C) == 0
    assert "1. e4" in (tmp_path / "live/open/round-1/games.pgn").read_text("utf-8")
    assert firmware_bridge("verify", "--data", tmp_path / "data").returncode == 0


@pytest.mark.parametrize("event", [CTRL_BREAK, CLOSE], ids=["Ctrl-Break", "closing the window"])
def test_the_journal_is_closed_properly(rig, board, tmp_path, event):
    with WineRun(rig, tmp_path / "data", "--console=off") as run:
        run.said('"type":"game"')
        assert run.end(event) == 0
    with Reader(tmp_path / "data") as reader:
        assert len(reader.notes("stop")) == 1


def test_a_journal_on_a_network_share_verifies(rig, tmp_path):
    (tmp_path / "journal.sqlite").write_bytes((ROOT / "tests/release/data/journal.sqlite").read_bytes())
    rig.link("unc/office/chess", tmp_path.parent)
    done = rig.firmware_bridge("verify", "--data", rf"\\office\chess\{tmp_path.name}")
    assert done.returncode == 0, done.stdout + done.stderr


def test_usb_boards_are_looked_for_through_hidapi(rig, tmp_path):
    done = rig.firmware_bridge("run", "--board=chessnut:usb", "--console=off", "--data", on_windows(tmp_path / "data"))
    assert (done.returncode, b"no Chessnut found" in done.stderr) == (2, True), done.stderr
