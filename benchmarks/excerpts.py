"""A failing game, cut down to the few plies that still show its first fault."""

from dataclasses import replace
from pathlib import Path

from benchmarks.scoring import board_after, examine, ply_of, write_trace
from firmware_bridge.model.settings import Settings
from firmware_bridge.simulation import Performance


def save_excerpt(path: Path, performance: Performance, settings: Settings, ply: int, fault: str) -> None:
    """Write the shortest excerpt round `ply` that fails with the same sort of fault, or else the whole game."""
    end = len(performance.moves)
    spans = [(max(1, ply - back), ply + on) for back in (2, 5, 12, end) for on in (1, 4, end)]
    for first, last in dict.fromkeys(spans):
        if part := _excerpt(performance, first, min(last, end + 1)):
            errors = [each for _, each in examine(part, settings).errors()]
            if errors and sort_of(errors[0]) == sort_of(fault):
                write_trace(
                    path, part, [f"Episodes: {', '.join(each.habit for each in part.episodes) or 'none'}", *errors]
                )
                return
    write_trace(path, performance, [fault])


def sort_of(fault: str) -> str:
    """Such as "false alert, touch-move" or "wrong record"."""
    sort, _, details = fault.partition(": ")
    return f"{sort}, {details.partition(',')[0]}" if sort in ("false alert", "missed", "inexact") else sort


def _excerpt(whole: Performance, first: int, last: int) -> Performance | None:
    """Plies `first` to `last`, numbered from 1. None if a cut would part an episode, or hands that overlap."""
    end, shift = len(whole.moves), first - 1
    to_the_end = last >= end
    plies = [ply_of(note) for note in whole.notes]
    kept = [index for index, ply in enumerate(plies) if (first == 1 or ply >= first) and (to_the_end or ply <= last)]
    inside = [each for each in whole.episodes if each.last_ply >= first and (to_the_end or each.first_ply <= last)]
    if not kept or kept[-1] - kept[0] >= len(kept) or (shift and not board_after(whole, shift).is_valid()):
        return None
    if any(each.first_ply < first or (each.last_ply > last and not to_the_end) for each in inside):
        return None

    def within(ply: int) -> bool:
        return (first == 1 or ply >= first) and (to_the_end or ply <= last)

    return replace(
        whole,
        readings=[whole.readings[index] for index in kept],
        notes=[f"ply {plies[index] - shift} {' '.join(whole.notes[index].split()[2:])}".rstrip() for index in kept],
        moves=whole.moves[shift : None if to_the_end else last],
        fen=board_after(whole, shift).fen(),
        start_known=whole.start_known or shift > 0,
        offences=[replace(each, ply=each.ply - shift) for each in whole.offences if within(each.ply)],
        alerts=[replace(each, ply=each.ply - shift) for each in whole.alerts if within(each.ply)],
        open_plies=frozenset(ply - shift for ply in whole.open_plies if within(ply)),
        episodes=inside,
        result=whole.result if to_the_end else None,
        rematch=whole.rematch if to_the_end else [],
    )
