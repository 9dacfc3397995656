"""The rules of `driver.py`, one check each. A check raises ConformanceError, or lets the driver's own error through."""

import random
from collections.abc import Callable

from firmware_bridge_drivers.conformance.bench import Bench, Watcher, require
from firmware_bridge_drivers.conformance.fuzzing import fuzz
from firmware_bridge_drivers.driver import Calibrate, Light, Make, ShowText
from firmware_bridge_drivers.placement import EMPTY, START, to_squares
from firmware_bridge_drivers.readings import Described, Gap, Position

SETTLE_MS = 15_000
STEP_MS = 1500
LIFT_MS = 2000
ALERT_MS = 1500
"""A lift this long calls an arbiter."""
E2, E4 = 12, 28

_GAME = "e2- e4P d7- d5p e4- d5P c7- c6p c6- d5- c6P g8- f6n c6- b7P h7- h6p b7- a8Q"
"""1. e4 d5 2. exd5 c6 3. dxc6 Nf6 4. cxb7 h6 5. bxa8=Q, square by square."""
_STEPS = [
    (ord(step[0]) - ord("a") + 8 * (int(step[1]) - 1), None if step[2] == "-" else step[2]) for step in _GAME.split()
]
_AT_START = to_squares(START)


def ready(make: Make, fragments: bool = False) -> Bench:
    bench = Bench(make, fragments=fragments)
    bench.start()
    bench.run(SETTLE_MS)
    require(bench.reads(_AT_START), f"the start position was read as {bench.squares}")
    return bench


def _put(squares: str, square: int, piece: str | None) -> str:
    return squares[:square] + (piece or EMPTY) + squares[square + 1 :]


_AFTER_E4 = _put(_put(_AT_START, E2, None), E4, "P")


def play(bench: Bench) -> None:
    expected = _AT_START
    for square, piece in _STEPS:
        bench.put(square, piece, STEP_MS)
        expected = _put(expected, square, piece)
        require(bench.reads(expected), f"the squares were read as {bench.squares}, not {expected}")
    require(not any(isinstance(each, Gap) for each in bench.readings), "a sound link had a gap")


def _lifts_ms(bench: Bench, square: int) -> list[int]:
    """How long the square was seen empty each time, leaving out any time with a gap in it."""
    lifts, since_ms = [], None
    for t_ms, squares in bench.history:
        if squares is not None and squares[square] == EMPTY:
            since_ms = t_ms if since_ms is None else since_ms
            continue
        if squares is not None and since_ms is not None:
            lifts.append(t_ms - since_ms)
        since_ms = None
    return lifts


def describes_itself(make: Make) -> None:
    described = [each for each in ready(make).readings if isinstance(each, Described)]
    require(described, "no Described reading came")
    require(described[-1].driver == make.name, f"it calls itself {described[-1].driver!r}, not {make.name!r}")
    names_pieces = described[-1].capabilities.identity
    require(names_pieces == make.capabilities.identity, "it and its Make disagree on whether pieces are named")


def follows_a_game(make: Make) -> None:
    play(ready(make))


def takes_bytes_cut_anywhere(make: Make) -> None:
    play(ready(make, fragments=True))


def says_nothing_at_rest(make: Make) -> None:
    bench = ready(make)
    readings, raw = len(bench.readings), len(bench.raw)
    bench.run(SETTLE_MS)
    require(not bench.readings[readings:], f"a board at rest gave {bench.readings[readings:][:1]}")
    require(not bench.raw[raw:], "a board at rest gave raw bytes to keep")


def keeps_evidence_of_a_change(make: Make) -> None:
    bench = ready(make)
    raw = len(bench.raw)
    bench.put(E2, None, STEP_MS)
    require(bench.raw[raw:], "a lift gave no raw bytes to keep")


def times_a_lift(make: Make) -> None:
    if not (make.capabilities.timed and make.capabilities.short_lifts):
        return
    bench = ready(make)
    for _ in range(10):
        bench.put(E2, None, LIFT_MS)
        bench.put(E2, "P", STEP_MS + 37)  # so that the lifts begin all over a scan
    lifts_ms = _lifts_ms(bench, E2)
    true = len(lifts_ms) == 10 and all(abs(each - LIFT_MS) <= make.capabilities.scan_ms for each in lifts_ms)
    require(true, f"ten lifts of {LIFT_MS} ms were read as {lifts_ms}")


def recovers_from_garbage(make: Make) -> None:
    for seed in range(5):
        bench = ready(make)
        bench.put(E2, None, STEP_MS)
        bench.inject(random.Random(seed).randbytes(300))
        bench.put(E4, "P", SETTLE_MS)
        require(bench.reads(_AFTER_E4), f"after garbage the squares were read as {bench.squares}")


def marks_silence_as_a_gap(make: Make) -> None:
    bench = ready(make)
    bench.put(E2, None, STEP_MS)
    bench.cut = True
    bench.put(E4, "P", SETTLE_MS)
    require(bench.squares is None, f"{SETTLE_MS} ms of silence gave no Gap")
    bench.cut = False
    bench.run(SETTLE_MS)
    require(bench.reads(_AFTER_E4), f"after silence the squares were read as {bench.squares}")


def lets_no_stall_stretch_a_lift(make: Make) -> None:
    for stall_ms in (1200, 2000, 4000):
        bench = ready(make)
        bench.put(E2, None, 400)
        bench.held = True
        bench.put(E2, "P", stall_ms)
        bench.held = False
        bench.run(SETTLE_MS)
        lifts_ms = _lifts_ms(bench, E2)
        require(all(each < ALERT_MS for each in lifts_ms), f"a lift of 400 ms and a stall were read as {lifts_ms}")
        require(bench.reads(_AT_START), f"after a stall the squares were read as {bench.squares}")


def reports_afresh_when_started_again(make: Make) -> None:
    for moved in (False, True):
        bench = ready(make)
        bench.cut = True
        if moved:
            bench.put(E2, None)
            bench.put(E4, "P")
        bench.cut = False
        bench.start()
        bench.run(SETTLE_MS)
        require(bench.reads(_AFTER_E4 if moved else _AT_START), f"it then read the squares as {bench.squares}")


def resumes_from_its_memory(make: Make) -> None:
    first = ready(make)
    play(first)
    second = Bench(make, first.emulator, make.driver(first.memory))
    second.now_ms = first.now_ms
    second.start()
    second.run(SETTLE_MS)
    require(second.squares == first.squares, f"a new driver read {second.squares}, not {first.squares}")


def decodes_a_recording(make: Make) -> None:
    bench = ready(make)
    play(bench)
    listener, driver = Watcher(), make.driver(None)
    for t_ms, data in bench.received:
        listener.take(driver.receive(data, t_ms), t_ms)
    require(not listener.writes, "a driver that was never started wrote to the port")
    heard, seen = ([squares for _, squares in each.history] for each in (listener, bench))
    require(heard == seen, "a recording was read otherwise than the board itself")


def bears_early_wakes_and_any_command(make: Make) -> None:
    bench = ready(make)
    positions = sum(isinstance(each, Position) for each in bench.readings)
    for command in (Light(frozenset({E2})), ShowText("Né Q S T \x00 far too long"), ShowText(None), Calibrate()):
        bench.command(command)
        for _ in range(100):
            bench.wake()
            bench.run(20)
    require(positions == sum(isinstance(each, Position) for each in bench.readings), "commands disturbed the squares")
    play(bench)


def lights_squares(make: Make) -> None:
    if not make.capabilities.leds:
        return
    bench = ready(make)
    for squares in ({E2}, {0, 30, 55}, set()):
        bench.command(Light(frozenset(range(64))))  # only the newest pattern need arrive
        bench.command(Light(frozenset(squares)))
        bench.run(2 * STEP_MS)
        lit = getattr(bench.emulator, "lit", None)
        require(lit == squares, f"the emulator's `lit` is {lit}, not {squares}")


def survives_fuzzing(make: Make) -> None:
    fuzz(make, seed=0, reads=1500)


CHECKS: tuple[Callable[[Make], None], ...] = (
    describes_itself,
    follows_a_game,
    takes_bytes_cut_anywhere,
    says_nothing_at_rest,
    keeps_evidence_of_a_change,
    times_a_lift,
    recovers_from_garbage,
    marks_silence_as_a_gap,
    lets_no_stall_stretch_a_lift,
    reports_afresh_when_started_again,
    resumes_from_its_memory,
    decodes_a_recording,
    bears_early_wakes_and_any_command,
    lights_squares,
    survives_fuzzing,
)
