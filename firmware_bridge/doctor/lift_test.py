"""The guided test: a person lifts a piece and puts it back, ever more quickly, and we note what the board shows."""

import time
from collections.abc import Callable, Sequence

from firmware_bridge.doctor.checks import Check, Translate
from firmware_bridge.doctor.watch import BoardObserver, TimedLift
from firmware_bridge.wording.language import N_

STEPS = (
    N_("Lift any piece for about two seconds, and put it back."),
    N_("Now for about one second."),
    N_("Now for about half a second."),
    N_("Now as quickly as you can."),
    N_("Once more, as quickly as you can."),
)
PATIENCE_S = 10.0
"""A lift that has not shown by then was not seen."""
_POLL_S = 0.05


def guide(watches: Sequence[BoardObserver], say: Callable[[str], None], _: Translate) -> Check:
    """Lead a person through the steps, on whichever board they choose."""
    lifts: list[TimedLift | None] = []
    for number, step in enumerate(STEPS, 1):
        before = _all_lifts(watches)
        say(f"{number}/{len(STEPS)}  {_(step)}")
        lift = _next_lift(watches, before)
        lifts.append(lift)
        say("     " + (_("Seen, for {ms} ms.").format(ms=lift.away_ms) if lift else _("Not seen.")))
        if not lifts[0]:
            break
    return conclude(lifts, _)


def conclude(lifts: Sequence[TimedLift | None], _: Translate) -> Check:
    seen_ms = [lift.away_ms for lift in lifts if lift]
    cure = _("Touches that short go unseen here. If they matter, give the board a port of its own, or use another.")
    if not lifts[0]:
        message = _("A lift of two seconds was not seen, so touch-move cannot be refereed on this board.")
        return Check("lift-test", "fail", message, _("Try again with another piece, lifting it well clear."))
    message = _("{seen} of {made} lifts were seen. The shortest showed for {ms} ms.").format(
        seen=len(seen_ms), made=len(lifts), ms=min(seen_ms)
    )
    if not lifts[1]:
        return Check("lift-test", "warn", message, cure)
    return Check("lift-test", "ok", message)


def _all_lifts(watches: Sequence[BoardObserver]) -> dict[tuple[BoardObserver, str], list[TimedLift]]:
    return {(watch, device): list(seen.lifts) for watch in watches for device, seen in watch.boards().items()}


def _next_lift(
    watches: Sequence[BoardObserver], before: dict[tuple[BoardObserver, str], list[TimedLift]]
) -> TimedLift | None:
    deadline = time.monotonic() + PATIENCE_S
    while time.monotonic() < deadline:
        for board, lifts in _all_lifts(watches).items():
            if new := lifts[len(before.get(board, ())) :]:
                return new[0]
        time.sleep(_POLL_S)
    return None
