"""Journals written through the real referee. `python -m tests.journal.refereed` makes this format's fixture."""

import shutil
import tempfile
from pathlib import Path

import chess
from msgspec.structs import replace

from firmware_bridge.journal import EVIDENCE_SUFFIX, FORMAT, Raw, Reader, Writer, build_evidence
from firmware_bridge.journal.folder import JOURNAL
from firmware_bridge.model.inputs import Configure, Pair, Pairing, Player, Ruling
from firmware_bridge.model.settings import Settings
from firmware_bridge.referee import Referee
from firmware_bridge.version import __version__
from firmware_bridge_drivers.placement import START
from firmware_bridge_drivers.readings import ClockPressed, Described, Gap, Position, SquareChanged
from tests.journal.support import NOON_MS, SetMachine

FIXTURES = Path(__file__).parent / "fixtures"


class Seat:
    """A board, its referee and its part of the journal."""

    def __init__(self, name, writer, machine):
        self.name, self.writer, self.machine = name, writer, machine
        with Reader(writer.folder) as reader:
            records = reader.latest_records(name)
        self.referee = Referee.resume(name, records) if records else Referee(name)
        if records:
            self.give(Gap(0, "restart"))
        self.give(Configure(0, Settings(), __version__))
        self.give(Described(0, "dgt", "emulated"))

    def give(self, input, after_ms=0):
        self.machine.pass_time(after_ms)
        input = replace(input, t_ms=self.writer.clock.now_ms())
        self.writer.append(self.name, [*self.referee.advance(input.t_ms), input, *self.referee.feed(input)])

    def set_up(self, placement=START):
        self.give(Position(0, placement), 1000)
        self.machine.pass_time(4000)
        self.writer.append(self.name, [*self.referee.advance(self.writer.clock.now_ms())])

    def carry(self, start, end, piece, away_ms=700):
        self.give(SquareChanged(0, chess.parse_square(start), None), 3000)
        self.give(SquareChanged(0, chess.parse_square(end), piece), away_ms)

    def move(self, *moves):
        """Each is a FEN letter and a quiet move, such as `Pe2e4`."""
        for move in moves:
            self.carry(move[1:3], move[3:], move[0])
            self.writer.append(self.name, [Raw(self.writer.clock.now_ms(), b"\x8d\x00\x0a")])
            self.give(ClockPressed(0, "left" if move[0].isupper() else "right"), 400)


def write_round(folder):
    """On board 1, two games with a touch-move offence in each, a restart in the second and a late result."""
    machine = SetMachine(0, NOON_MS)
    with Writer(folder, machine=machine) as writer:
        writer.remember("example", "serial 10001", "1")
        one, two = Seat("1", writer, machine), Seat("2", writer, machine)
        one.give(Pair(0, Pairing("open-1-1", "Open", "1", "1", Player("White 1"), Player("Black 1"))))
        one.set_up()
        two.set_up()
        one.move("Pe2e4", "pe7e5", "Ng1f3")
        two.move("Pd2d4")
        one.carry("h7", "h7", "p", 2100)
        one.move("nb8c6", "Bf1c4", "bf8c5")
        one.give(Ruling(0, "r1", "warning", "Arbiter A", finding="1.g1.f1"), 2000)
        one.give(Pair(0, Pairing("open-2-1", "Open", "2", "1", Player("White 2"), Player("Black 2"))))
        one.set_up()
        one.carry("a2", "a2", "P", 2500)
        one.move("Pc2c4", "pg7g6")
        one.give(Ruling(0, "r2", "dismiss", "Arbiter A", game="1.g2", finding="1.g2.f1"), 2000)
    machine.pass_time(20_000)
    with Writer(folder, machine=machine) as writer:
        one = Seat("1", writer, machine)
        one.set_up("rnbqkbnr/pppppp1p/6p1/8/2P5/8/PP1PPPPP/RNBQKBNR")
        one.move("Nb1c3")
        one.give(Ruling(0, "r3", "result", "Arbiter A", game="1.g1", result="1-0"), 5000)
    return folder


def make_fixture():
    """Refuses to replace one: a fixture stands for the files that users already have."""
    fixture = FIXTURES / f"format-{FORMAT}"
    fixture.mkdir()
    with tempfile.TemporaryDirectory() as work:
        folder = write_round(Path(work))
        shutil.copy(folder / JOURNAL, fixture)
        with Reader(folder) as reader:
            (fixture / f"1.g1{EVIDENCE_SUFFIX}").write_bytes(build_evidence(reader, "1.g1").content)
            seal = reader.seal()
    (fixture / "seal.txt").write_text(f"{seal.fingerprint}\n{seal.head}\n")


if __name__ == "__main__":
    make_fixture()
