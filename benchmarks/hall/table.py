"""The figures beside their targets. Timings are medians of the runs; what was lost or missed is their sum."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from statistics import median
from typing import NamedTuple

from benchmarks.hall.live import Outcome
from benchmarks.hall.rounds import Rounds
from benchmarks.hall.scripts import Scenario

P99_MS, P99_FLOORS, CPU_FLOORS, MEMORY_MB, READY_S = 25, 5, 2.5, 300, 5
FLAT_MB = 10
"""What memory may grow by from the second round to the last short one, for the allocator's sake."""


class Figure(NamedTuple):
    row: str
    text: str
    target: str = ""
    met: bool = True


def in_brief(outcome: Outcome) -> str:
    ours, floor = outcome.ours, outcome.floor
    return (
        f"p50 {ours.percentile(0.5):.1f} ms, p99 {ours.percentile(0.99):.1f} ms (floor {floor.percentile(0.99):.1f}), "
        f"CPU {ours.cpu:.1%} (floor {floor.cpu:.1%}), {outcome.moves_lost} moves lost, {outcome.gaps} gaps"
        + "".join(f"; missed {each}" for each in outcome.offences_missed[:5])
    )


def tabulate(outcomes: Mapping[Scenario, Sequence[Outcome]], played: Rounds | None) -> tuple[list[str], list[str]]:
    """The lines of a Markdown table with a column for each hall, and the targets that are missed."""
    columns = {hall: list(_live(runs)) for hall, runs in outcomes.items()}
    if played is not None:
        for hall in played.restarts:
            columns.setdefault(hall, []).extend(_after_rounds(played, hall))
    lines = [_row("", *(hall.title for hall in columns), "Target"), "|---" + "|--:" * len(columns) + "|---|"]
    for row, target in {each.row: each.target for figures in columns.values() for each in figures}.items():
        cells = [next((_cell(each) for each in figures if each.row == row), "") for figures in columns.values()]
        lines.append(_row(row, *cells, target))
    misses = [f"{hall.title}: {each.row}" for hall, figures in columns.items() for each in figures if not each.met]
    return lines, misses


def _row(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"


def _cell(figure: Figure) -> str:
    return figure.text if figure.met else f"**{figure.text}**"


def _live(runs: Sequence[Outcome]) -> Iterator[Figure]:
    def middle(figure: Callable[[Outcome], float]) -> float:
        return median(map(figure, runs))

    def none(row: str, count: Callable[[Outcome], int], among: Callable[[Outcome], int] | None = None) -> Figure:
        total = sum(map(count, runs))
        return Figure(row, f"{total:,}" + (f" of {sum(map(among, runs)):,}" if among else ""), "None", not total)

    yield Figure("Boards", f"{runs[0].scenario.boards:,}")
    yield Figure("Plies a second", f"{middle(lambda each: each.plies_a_second):.0f}")
    yield Figure("Alerts in a run", f"{middle(lambda each: len(each.ours.latencies_ms)):,.0f}")
    yield none("Moves lost", lambda each: each.moves_lost, lambda each: each.moves)
    yield none("Offences missed", lambda each: len(each.offences_missed), lambda each: each.offences)
    yield none("Gaps", lambda each: each.gaps)
    yield none("Alerts shown before their commit", lambda each: each.unrecorded)
    yield Figure("Alerts that were not planted", str(sum(each.other_alerts for each in runs)))
    p50, floor_p50 = middle(lambda each: each.ours.percentile(0.5)), middle(lambda each: each.floor.percentile(0.5))
    yield Figure("Alert p50, ms (floor)", f"{p50:.1f} ({floor_p50:.1f})")
    p99, floor_p99 = middle(lambda each: each.ours.percentile(0.99)), middle(lambda each: each.floor.percentile(0.99))
    met = p99 <= P99_MS or p99 <= P99_FLOORS * floor_p99
    yield Figure("Alert p99, ms (floor)", f"{p99:.1f} ({floor_p99:.1f})", f"{P99_MS}, or {P99_FLOORS} floors", met)
    yield Figure("CPU (floor)", f"{middle(lambda each: each.ours.cpu):.0%} ({middle(lambda each: each.floor.cpu):.0%})")
    if all(each.floor.cpu for each in runs):
        floors = middle(lambda each: each.ours.cpu / each.floor.cpu)
        yield Figure(
            "CPU, in floors",
            f"{floors:.1f}",
            f"{CPU_FLOORS} in blitz",
            floors <= CPU_FLOORS or runs[0].scenario.play != "blitz",
        )
    yield _memory("Peak MB", middle(lambda each: each.peak_mb))
    yield Figure("Ready at a first start, s", f"{middle(lambda each: each.ready_s):.1f}")
    yield none("Void runs", lambda each: each.void)


def _after_rounds(played: Rounds, hall: Scenario) -> Iterator[Figure]:
    ready_s = median(each.ready_s for each in played.restarts[hall])
    yield Figure("Ready after a restart, s", f"{ready_s:.1f}", str(READY_S), ready_s <= READY_S)
    yield _memory("MB after that restart", median(each.ready_mb for each in played.restarts[hall]))
    if hall.bus:  # the rounds are played without ports, so one column has them
        return
    *short, whole = played.resident_mb
    if len(short) > 2:
        row, flat = f"MB after short rounds 2 and {len(short)}", short[-1] - short[1] <= FLAT_MB
        yield Figure(row, f"{short[1]:.0f}, {short[-1]:.0f}", f"Within {FLAT_MB}", flat)
    yield _memory(f"MB after a round of whole games ({played.plies[-1]:,} plies)", whole)
    yield Figure("Stored, kB a ply", f"{played.stored_mb[-1] * 1000 / played.plies[-1]:.1f}")


def _memory(row: str, mb: float) -> Figure:
    return Figure(row, f"{mb:.0f}", f"Under {MEMORY_MB}", mb < MEMORY_MB)
