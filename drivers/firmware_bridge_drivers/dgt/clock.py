"""Follows a DGT clock from frame to frame, and keeps its display showing what was last asked for."""

from firmware_bridge_drivers.dgt import clock_codec
from firmware_bridge_drivers.dgt.clock_codec import LEFT, RIGHT, SIDES, Ack, ClockCommand, Face
from firmware_bridge_drivers.readings import (
    ClockPressed,
    ClockRead,
    ClockStarted,
    ClockStopped,
    FlagFell,
    Reading,
    Times,
)

DRIFT_MS = 2500
"""A frame shows whole seconds and may lag the display by one more, so less than this is no news."""
ACK_WAIT_MS = 2000
"""The header: an acknowledgement "is usually returned within one or two seconds"."""
COMMAND_TRIES = 3


def times_of(face: Face) -> Times:
    return face.seconds[LEFT] * 1000, face.seconds[RIGHT] * 1000


class ClockFollower:
    """Turns successive faces into readings. A tick gives none."""

    def __init__(self) -> None:
        self.attached = False
        self.face: Face | None = None
        self._continuous = False
        self._zero_at_ms = 0  # when the running side's time will be up, going by the last reading

    def interrupt(self) -> None:
        """Frames may have been missed: if the lever has moved meanwhile, nobody knows when."""
        self._continuous = False

    def detach(self) -> None:
        self.attached = self._continuous = False

    def see(self, face: Face, now_ms: int) -> list[Reading]:
        before, self.face = self.face, face
        readings: list[Reading] = []
        if before is not None and self.attached and face.flags != before.flags:
            readings += [
                FlagFell(now_ms, SIDES[side]) for side in (LEFT, RIGHT) if face.flags[side] > before.flags[side]
            ]
        change = self._change(before, face, now_ms)
        if change is not None:
            readings.append(change)
            self._zero_at_ms = now_ms + face.seconds[face.turn] * 1000
        self.attached = self._continuous = True
        return readings

    def tick(self, now_ms: int) -> bool:
        """As `see`, for the same face with one second less to run. False, and nothing is noted, if that is news."""
        face = self.face
        if face is None or not self._continuous:
            return False
        left, right = face.seconds
        later = Face((left, right - 1) if face.turn == RIGHT else (left - 1, right), True, face.turn, face.flags)
        if not self._is_tick(face, later, now_ms):
            return False
        self.face = later
        return True

    def _change(self, before: Face | None, face: Face, now_ms: int) -> Reading | None:
        if before is not None:
            if face.running != before.running:
                times = times_of(face)
                return ClockStarted(now_ms, SIDES[face.turn], times) if face.running else ClockStopped(now_ms, times)
            if not face.running:
                if face.seconds == before.seconds:
                    return None
            elif face.turn == before.turn:
                if self._is_tick(before, face, now_ms):
                    return None
            elif self._continuous:
                return ClockPressed(now_ms, SIDES[before.turn], times_of(face))
        return ClockRead(now_ms, times_of(face), SIDES[face.turn] if face.running else None)

    def _is_tick(self, before: Face, face: Face, now_ms: int) -> bool:
        turn = face.turn
        fall = before.seconds[turn] - face.seconds[turn]
        if fall < 0 or face.seconds[1 - turn] != before.seconds[1 - turn]:
            return False
        spare_ms = now_ms + face.seconds[turn] * 1000 - self._zero_at_ms
        # Single seconds that come early are a backlog being read, not a correction.
        return spare_ms <= DRIFT_MS and (fall <= 1 or spare_ms >= -DRIFT_MS)


class ClockWriter:
    """Sends one clock command at a time, each a bounded number of times. The latest text replaces any that waits."""

    def __init__(self) -> None:
        self.due_ms: int | None = None
        self._major: int | None = None
        self._wanted: str | None = None
        self._stale = False
        self._message = b""
        self._tries = 0

    def show(self, text: str | None) -> None:
        self._stale = self._stale or text != self._wanted
        self._wanted = text

    def forget_clock(self) -> None:
        """The next clock may be another model, and shows nothing of ours."""
        self._stale = self._stale or self.due_ms is not None or self._wanted is not None
        self._major = self.due_ms = None

    def acknowledge(self, ack: Ack, now_ms: int) -> None:
        if self.due_ms is None:
            return
        if not ack.fine:
            self.due_ms = now_ms
        elif ack.subject == self._message[3]:
            self.due_ms = None
            if ack.subject == ClockCommand.VERSION:
                self._major = ack.version >> 4

    def next_message(self, now_ms: int) -> bytes | None:
        if self.due_ms is not None:
            if now_ms < self.due_ms:
                return None
            asking_version = self._message[3] == ClockCommand.VERSION
            if self._tries < COMMAND_TRIES and (asking_version or not self._stale):
                return self._send(self._message, self._tries + 1, now_ms)
            self.due_ms = None
            if asking_version:  # some boards pass on no version from an XL, and every clock takes segments
                self._major = 0
        return self._send(self._compose(), 1, now_ms) if self._stale else None

    def _compose(self) -> bytes:
        if self._wanted is not None and self._major is None:
            return clock_codec.encode_command(ClockCommand.VERSION)
        self._stale = False
        if self._wanted is None:
            return clock_codec.encode_command(ClockCommand.END_TEXT)
        if self._major == clock_codec.DGT3000_MAJOR:
            return clock_codec.encode_ascii(self._wanted)
        return clock_codec.encode_segments(self._wanted)

    def _send(self, message: bytes, attempt: int, now_ms: int) -> bytes:
        self._message, self._tries, self.due_ms = message, attempt, now_ms + ACK_WAIT_MS
        return message
