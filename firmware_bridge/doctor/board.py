"""Checks of one board, from a few seconds of watching it with hands off."""

from collections.abc import Iterable, Iterator

import chess

from firmware_bridge.doctor.checks import Check, Translate
from firmware_bridge.doctor.watch import Observed
from firmware_bridge_drivers.driver import Make
from firmware_bridge_drivers.placement import OCCUPIED, START, to_squares, without_names

SLOW_SCAN_MS = 500
"""A lift this long is the longest that never alerts. A slower scan cannot tell it from one that does."""
_SQUARES_NAMED = 8
_START = to_squares(START)


def examine(seen: Observed, make: Make, by_radio: bool, _: Translate) -> Iterator[Check]:
    yield _link(seen, by_radio, _)
    if make.bus and not seen.described.serial:
        message = _("This board goes by its address on the bus, which may not be the number printed on it.")
        yield Check(
            "serial", "note", message, _("To give it its table, choose Assign on the Round page and lift a piece.")
        )
    if seen.unknown:
        yield _protocol(seen, _)
    yield _scan(seen, _)
    if not make.capabilities.identity:
        message = _("This board senses only whether a square is occupied, so pieces get their names from the game.")
        yield Check("pieces", "note", message, _("Check the set-up by eye: a swapped king and queen cannot be seen."))
    if make.capabilities.clock:
        yield _clock(seen, _)
    yield _set_up(seen, _)
    yield _flicker(seen, _)


def _link(seen: Observed, by_radio: bool, _: Translate) -> Check:
    if not seen.gaps:
        return Check("link", "ok", _("The board answered after {ms} ms.").format(ms=seen.first_seen_ms))
    message = _("Breaks in the link: {count} ({cause}).").format(count=len(seen.gaps), cause=seen.gaps[-1].detail)
    cure = _("Push every plug home, try another cable, and use a powered hub.")
    if by_radio:
        cure = _("Charge the board, bring it nearer, and keep the adapter away from Wi-Fi routers and USB 3 plugs.")
    return Check("link", "fail" if seen.in_gap else "warn", message, cure)


def _protocol(seen: Observed, _: Translate) -> Check:
    message = _("The board sent entries whose size is not known: {names}. Its position is fetched after each.")
    cure = _("Moves are still followed. Please report this, with a capture from `firmware-bridge run --capture FILE`.")
    return Check("protocol", "note", message.format(names=", ".join(sorted(seen.unknown))), cure)


def _scan(seen: Observed, _: Translate) -> Check:
    capabilities = seen.described.capabilities
    message = _("Its driver gives the scan time as {ms} ms.").format(ms=capabilities.scan_ms)
    if capabilities.scan_ms > SLOW_SCAN_MS:
        cure = _("Short lifts will be missed. Put no more than twelve boards on a bus, and prefer a cable to radio.")
        return Check("scan", "warn", message, cure)
    if not capabilities.short_lifts:
        message += " " + _("Short lifts may be invisible on this board.")
        return Check("scan", "note", message, _("Measure them with `firmware-bridge doctor --lift-test`."))
    return Check("scan", "ok", message)


def _clock(seen: Observed, _: Translate) -> Check:
    if seen.times is None or not seen.described.capabilities.clock:
        message = _("No clock is connected, so presses and flags are not seen.")
        return Check("clock", "note", message, _("Switch the clock on and plug its cable into the board."))
    left, right = (f"{ms // 3_600_000}:{ms // 60_000 % 60:02}:{ms // 1000 % 60:02}" for ms in seen.times)
    message = _("The clock shows {left} and {right}.").format(left=left, right=right)
    if seen.times[0] != seen.times[1] or not seen.times[0]:
        return Check("clock", "warn", message, _("Reset the clock, unless these times are meant."))
    return Check("clock", "ok", message)


def _set_up(seen: Observed, _: Translate) -> Check:
    turned = _is_turned(seen.squares)
    wrong = _misplaced(seen.squares[::-1] if turned else seen.squares)
    if not wrong:
        message = _("The pieces are set up, with the board turned round.") if turned else _("The pieces are set up.")
        return Check("set-up", "ok", message)
    if len(wrong) > _SQUARES_NAMED:
        return Check("set-up", "warn", _("The pieces are not in the start position."), _("Set the pieces up."))
    message = _("These squares differ from the start position: {squares}.").format(squares=_names(wrong))
    return Check("set-up", "warn", message, _("Put them right. If they look right, centre or replace those pieces."))


def _flicker(seen: Observed, _: Translate) -> Check:
    turned = _is_turned(seen.squares)
    restless = sorted(63 - square if turned else square for square, count in enumerate(seen.changes) if count > 1)
    if not restless:
        return Check("flicker", "ok", _("No square flickers."))
    message = _("These squares flicker: {squares}.").format(squares=_names(restless))
    cure = _("Centre or replace the piece, and move metal, magnets and power supplies away from the board.")
    return Check("flicker", "warn", message, cure)


def _is_turned(squares: str) -> bool:
    return len(_misplaced(squares[::-1])) < len(_misplaced(squares))


def _misplaced(squares: str) -> list[int]:
    start = without_names(_START) if OCCUPIED in squares else _START
    return [square for square in chess.SQUARES if squares[square] != start[square]]


def _names(squares: Iterable[int]) -> str:
    return ", ".join(map(chess.square_name, squares))
