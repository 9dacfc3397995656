"""Kill the real `run` at random moments while emulated boards play, and see what the journal kept."""

import random
import re
import subprocess
import sys
import tempfile
import time
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import click
import msgspec

from firmware_bridge.journal import Reader, verify_journal
from firmware_bridge.journal.folder import JOURNAL
from firmware_bridge.journal.reader import decode_record
from firmware_bridge.model.records import Finding
from firmware_bridge.simulation import BLITZ, Style, perform, random_game
from firmware_bridge_drivers.dgt.emulator import DgtEmulator
from firmware_bridge_drivers.placement import START
from firmware_bridge_drivers.readings import Position, Reading
from firmware_bridge_drivers.transports.pty_host import EmulatedPort, PtyHost

STYLE = Style(pace=BLITZ, offence_rate=0.15)
PLIES = 40
BETWEEN_GAMES_MS = 3000
KILLED_IN_START_UP = 0.15
START_UP_DEADLINE_S = 120
_LINKED = re.compile(rb'"type":"state","board":"([^"]+)".*"linked":true')
_SAME_INCIDENT_ONLY_ONCE = {"touch-move", "released-piece", "out-of-turn", "illegal-move", "flag", "forced-draw"}


@dataclass
class Tally:
    shown: int = 0
    """Lines shown as recorded."""
    unrecorded: int = 0
    alerts: int = 0
    failures: list[str] = field(default_factory=list)


class _Hands:
    """One board's endless play. It waits while `run` is down, so that there are offences to be seen when it is up."""

    def __init__(self, port: EmulatedPort, seed: int) -> None:
        self._port = port
        self._script = self._games(seed)
        self._next = next(self._script)

    def play_until(self, t_ms: int) -> None:
        while self._next[0] <= t_ms:
            self._port.act(self._next[1])
            self._next = next(self._script)

    @staticmethod
    def _games(seed: int) -> Iterator[tuple[int, Reading]]:
        chance, began_ms = random.Random(seed), 0
        while True:
            readings = perform(random_game(chance.getrandbits(32), PLIES), chance.getrandbits(32), STYLE).readings
            yield from ((began_ms + each.t_ms, each) for each in readings)
            began_ms += readings[-1].t_ms + BETWEEN_GAMES_MS
            yield began_ms, Position(0, START)
            began_ms += BETWEEN_GAMES_MS


class _Alerts:
    """Notices an alert that an earlier run had shown: under its own id with nothing new, or under another."""

    def __init__(self) -> None:
        self.latest: dict[str, Finding] = {}
        self.ids: set[str] = set()
        self._incidents: dict[object, str] = {}

    def repeated(self, findings: Iterable[Finding]) -> Iterator[str]:
        earlier = dict(self._incidents)
        for finding in findings:
            timeless = msgspec.structs.replace(finding, t=0)
            if finding.alert and finding.active:
                self.ids.add(finding.id)
                incident = (finding.game, finding.ply, finding.kind, finding.player, finding.touches)
                if self.latest.get(finding.id) == timeless or earlier.get(incident, finding.id) != finding.id:
                    yield f"alert repeated: {finding.id}: {finding.message}"
                if finding.kind in _SAME_INCIDENT_ONLY_ONCE:
                    self._incidents[incident] = finding.id
            self.latest[finding.id] = timeless


def kill_repeatedly(work: Path, kills: int, boards: int, longest_life_s: float, seed: int) -> Tally:
    """Every run uses the same data folder, `work/data`."""
    chance, tally, alerts = random.Random(seed), Tally(), _Alerts()
    data, output = work / "data", work / "lines.json"
    with PtyHost() as host:
        ports = [host.serve(DgtEmulator(serial=str(10001 + each))) for each in range(boards)]
        hands = [_Hands(port, seed * boards + each) for each, port in enumerate(ports)]
        command = [sys.executable, "-m", "firmware_bridge", "run", "--json", "--console", "off", "--data", str(data)]
        command += [f"--board=dgt:{port.path}" for port in ports]
        played_ms, start_up_s, cursor = 0, 0.0, 0
        for kill in range(1, kills + 1):
            with output.open("wb") as lines, subprocess.Popen(command, stdout=lines, stdin=subprocess.DEVNULL) as run:
                try:
                    if start_up_s and chance.random() < KILLED_IN_START_UP:
                        time.sleep(chance.uniform(start_up_s / 2, start_up_s))
                    else:
                        start_up_s = _wait_for_boards(run, output, boards)
                        played_ms = _play(hands, played_ms, chance.uniform(0, longest_life_s))
                    if run.poll() is not None:
                        tally.failures.append(f"kill {kill}: run had already ended, with {run.returncode}")
                finally:
                    run.kill()
            click.echo(f"\rkill {kill} of {kills}", nl=kill == kills, err=True)
            if (data / JOURNAL).exists():
                failures, cursor = _examine(data, cursor, output.read_bytes(), tally, alerts)
                tally.failures += [f"kill {kill}: {failure}" for failure in failures]
    tally.alerts = len(alerts.ids)
    return tally


def _wait_for_boards(run: subprocess.Popen[bytes], output: Path, boards: int) -> float:
    """Play that began before the boards were linked would not be judged. Returns the seconds waited."""
    began_s = time.monotonic()
    while len(set(_LINKED.findall(output.read_bytes()))) < boards and run.poll() is None:
        if time.monotonic() - began_s > START_UP_DEADLINE_S:
            raise TimeoutError("run did not link all its boards")
        time.sleep(0.05)
    return time.monotonic() - began_s


def _play(hands: list[_Hands], from_ms: int, seconds: float) -> int:
    began_s, t_ms = time.monotonic(), from_ms
    while (elapsed_s := time.monotonic() - began_s) < seconds:
        time.sleep(0.005)
        t_ms = from_ms + round(elapsed_s * 1000)
        for each in hands:
            each.play_until(t_ms)
    return t_ms


def _examine(data: Path, cursor: int, output: bytes, tally: Tally, alerts: _Alerts) -> tuple[list[str], int]:
    """Hold one run's output against the entries that it added. Returns the failures and the next cursor."""
    lines = output.split(b"\n")[:-1]
    recorded = [line for line in lines if not line.endswith(b',"recorded":false}')]
    tally.shown += len(recorded)
    tally.unrecorded += len(lines) - len(recorded)
    sought = deque(recorded)
    with Reader(data) as reader:
        while entries := reader.entries_after(cursor):
            cursor = entries[-1].id
            for entry in entries:
                if sought and entry.body == sought[0]:
                    sought.popleft()
    failures = [f"line lost: {sought[0].decode()}"] if sought else []
    failures += alerts.repeated(each for each in map(decode_record, recorded) if isinstance(each, Finding))
    if problem := verify_journal(data).problem:
        failures.append(f"the journal does not verify: {problem}")
    return failures, cursor


@click.command()
@click.option("--kills", default=100, type=click.IntRange(1))
@click.option("--boards", default=40, type=click.IntRange(1))
@click.option("--seed", default=1)
def main(kills: int, boards: int, seed: int) -> None:
    """Exit 1 if a line shown as recorded is lost, the journal fails to verify or an alert is repeated."""
    with tempfile.TemporaryDirectory() as work:
        tally = kill_repeatedly(Path(work), kills, boards, 6.0, seed)
    click.echo(
        f"{kills} kills, {boards} emulated boards: {tally.shown:,} lines shown as recorded, {tally.unrecorded:,} as "
        f"not recorded, {tally.alerts:,} alerts, {len(tally.failures)} failures"
    )
    if not tally.alerts:
        tally.failures.append("no alert was raised, so none could have been repeated")
    if tally.failures:
        raise click.ClickException("\n".join(tally.failures))


if __name__ == "__main__":
    main()
