"""Talks to a ChessLink: asks its version, checks that it reports every scan, and polls it whenever it falls quiet."""

from collections import deque
from collections.abc import Mapping

from msgspec.structs import replace

from firmware_bridge_drivers.driver import SOLE, Output
from firmware_bridge_drivers.frames.driver import FrameDriver
from firmware_bridge_drivers.frames.messages import Message
from firmware_bridge_drivers.millennium import codec
from firmware_bridge_drivers.readings import Capabilities, Described

REPLY_MS = 1000
TRIES = 3
POLL_MS = 150
SLOWEST_SCAN = 50
"""About 100 ms, which other programs set. A slower scan is put back to the maker's default."""

_VERSION = codec.command("V")


class MillenniumDriver(FrameDriver):
    """Settings live in an EEPROM of unknown endurance: each is read first, and written at most once, if it is unfit."""

    IDENTITY = Described(
        0, "millennium", "ChessLink", capabilities=Capabilities(scan_ms=codec.scan_ms(codec.DEFAULT_SCAN), leds=True)
    )
    WRITE_GAP_MS = 50  # the longest command takes 44 ms on the wire

    def __init__(self, memory: Mapping[str, str] | None = None) -> None:
        super().__init__(codec.Decoder, memory)
        self._questions: deque[bytes] = deque()
        self._tries = 0
        self._ask_at_ms = 0
        self._polled_ms = 0
        self._recognised = False
        self._written: set[int] = set()

    def start(self, now_ms: int) -> Output:
        reads = [codec.command("R", address) for address in (codec.REPORTS, codec.SCAN_TIME)]
        self._questions = deque([_VERSION, *reads])
        self._tries, self._ask_at_ms, self._recognised = 0, now_ms, False
        return super().start(now_ms)

    def _read(self, frame: Message, now_ms: int, out: Output) -> str:
        self._recognised = True
        return codec.squares_of(frame)

    def _light(self, squares: frozenset[int]) -> bytes:
        return codec.light(squares)

    def _reply(self, reply: Message, now_ms: int, out: Output) -> None:
        letter, values = reply.body[:1], bytes.fromhex(reply.body[1:].decode("ascii"))
        if letter == b"v":
            self._recognised = True
            self._identity = replace(self._identity, model=f"ChessLink {values[0]}.{values[1]}")
            asked = self._settle(_VERSION, now_ms)
        elif letter == b"r" and (asked := self._settle(codec.command("R", values[0]), now_ms)):
            self._check_setting(values[0], values[1])
        else:
            return
        if asked:
            out.raw.append((SOLE, reply.raw))

    def _settle(self, question: bytes, now_ms: int) -> bool:
        """Be done with a question, if it is the one being asked."""
        if not self._questions or self._questions[0] != question:
            return False
        self._questions.popleft()
        self._tries, self._ask_at_ms = 0, now_ms
        return True

    def _check_setting(self, address: int, value: int) -> None:
        if address == codec.SCAN_TIME:
            self._scans_every(codec.scan_ms(value))
            wanted = value if value <= SLOWEST_SCAN else codec.DEFAULT_SCAN
        else:  # the board's own debounce would hide short lifts
            wanted = value & ~codec.REPORTS_MASK | codec.EVERY_SCAN
        if wanted != value and address not in self._written:
            self._written.add(address)
            # Read it back, since the Performance may not acknowledge a write.
            self._questions.extendleft([codec.command("R", address), codec.command("W", address, wanted)])

    def _poll_at_ms(self) -> int | None:
        if not self._recognised:
            return None
        return max(self._pulse.heard_ms or 0, self._polled_ms) + (REPLY_MS if self._in_gap else POLL_MS)

    def _request_at_ms(self) -> int | None:
        times = (self._ask_at_ms if self._questions else None, self._poll_at_ms())
        return min((each for each in times if each is not None), default=None)

    def _request(self, now_ms: int) -> bytes:
        if not self._questions or now_ms < self._ask_at_ms:
            self._polled_ms = now_ms
            return codec.command("S")
        question = self._questions[0]
        self._tries += 1
        self._ask_at_ms = now_ms + REPLY_MS
        # Until the port is known to lead to a ChessLink, nothing but the harmless V goes out.
        if question.translate(codec.STRIP_PARITY).startswith(b"W") or (self._recognised and self._tries >= TRIES):
            self._settle(question, now_ms)
        return question
