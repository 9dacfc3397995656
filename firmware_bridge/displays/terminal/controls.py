"""What the keys do, and which board is on show."""

import asyncio
import time
import uuid
from collections.abc import Callable, Sequence

from firmware_bridge.displays.terminal.view import Overview, TerminalAlert, TerminalView
from firmware_bridge.hall import Command, Hall, PendingError, UnknownBoardError
from firmware_bridge.model.inputs import Action, Color, Ruling
from firmware_bridge.model.records import Ruled
from firmware_bridge.wording.language import Language, translations
from firmware_bridge_drivers.readings import Adjust

ARBITER = "terminal"
_HOLD_S = 15
"""After a key, the display stays on its board this long before it follows a new alert."""
_REPLY_S = 5
_CONFIRM_QUIT_FROM = 10
"""With this many games in play, one stray key does not end the refereeing."""
_NAME_LIMIT = 64


class Controls:
    def __init__(self, hall: Hall, overview: Overview, language: Language, quit: Callable[[], None]) -> None:
        self.chosen: str | None = None
        self.help = False
        self.on_show: TerminalAlert | None = None
        """The alert in the banner as last drawn. Keys act on what the arbiter saw, whatever has come since."""
        self._hall = hall
        self._overview = overview
        self._ = translations("terminal", language).gettext
        self._quit = quit
        self._held_until = 0.0
        self._reply = ("", 0.0)
        self._typed: str | None = None
        self._asked_to_quit = False
        self._tasks: set[asyncio.Task[None]] = set()

    @property
    def prompt(self) -> str:
        if self._typed is not None:
            return self._("Go to board: {name}").format(name=self._typed + "_")
        return self._reply[0] if time.monotonic() < self._reply[1] else ""

    def say(self, sentence: str) -> None:
        self._reply = (sentence, time.monotonic() + _REPLY_S)

    def look(self, announcements: Sequence[str], size: tuple[int, int]) -> TerminalView:
        """What is to be drawn now."""
        self._follow()
        view = self._overview.view(self.chosen, announcements, self.prompt, self.help, size)
        self.on_show = view.board.alert if view.board else None
        return view

    def _follow(self) -> None:
        """Turn to the most urgent alert that nobody has taken, unless the arbiter is busy with this board."""
        if self.chosen is None and self._overview.names:
            self.chosen = self._overview.names[0]
        alerts = self._overview.alerts()
        if alerts and not alerts[0].taken and time.monotonic() >= self._held_until:
            self.chosen = alerts[0].finding.board

    def press(self, key: str) -> None:
        asked_to_quit, self._asked_to_quit = self._asked_to_quit and bool(self.prompt), False
        self._reply = ("", 0.0)
        self._held_until = time.monotonic() + _HOLD_S
        if self._typed is not None:
            self._type(self._typed, key)
        elif key.lower() == "q":
            self._ask_to_quit(asked_to_quit)
        elif key in ("?", "h") or self.help:
            self.help = not self.help
        elif key == "/" or key.isdigit():
            self._typed = key.strip("/")
        elif self.chosen is not None:
            self._act(self.chosen, key.lower())

    def _act(self, board: str, key: str) -> None:
        match key:
            case "a" | "enter" | " ":
                self._rule("acknowledge", self._("Acknowledged."))
            case "d":
                self._rule("dismiss", self._("The alert is closed."))
            case "i" | "j":
                self._send(board, Adjust(0), self._("“I adjust” is noted."))
            case "w" | "b":
                self._accept(board, "white" if key == "w" else "black")
            case "n" | "tab":
                self._step(list(dict.fromkeys(alert.finding.board for alert in self._overview.alerts())), 1)
            case "left" | "right":
                self._step(self._overview.names, 1 if key == "right" else -1)

    def _step(self, names: list[str], by: int) -> None:
        if names:
            self._choose(names[(names.index(self.chosen) + by) % len(names)] if self.chosen in names else names[0])

    def _choose(self, board: str) -> None:
        self.chosen, self.on_show = board, None

    def _type(self, typed: str, key: str) -> None:
        if key == "backspace":
            self._typed = typed[:-1]
        elif len(key) == 1:
            self._typed = (typed + key)[:_NAME_LIMIT]
        else:
            self._typed = None
            if key == "enter" and typed in self._hall.boards:
                self._choose(typed)
            elif key == "enter":
                self.say(self._("There is no board {name}.").format(name=typed))

    def _ask_to_quit(self, asked_before: bool) -> None:
        playing = sum(each.state is not None and each.state.phase == "playing" for each in self._hall.boards.values())
        if asked_before or playing < _CONFIRM_QUIT_FROM:
            self._quit()
        else:
            self._asked_to_quit = True
            self.say(self._("{count} games are in play. Press q again to quit.").format(count=playing))

    def _rule(self, action: Action, done: str) -> None:
        if self.on_show is None:
            self.say(self._("No open alert on this board."))
        elif action == "acknowledge" and self.on_show.taken:
            self.say(done)
        else:
            finding = self.on_show.finding
            self._send(
                finding.board, Ruling(0, _new_id(), action, ARBITER, game=finding.game, finding=finding.id), done
            )
            self._held_until = time.monotonic() + _REPLY_S / 2

    def _accept(self, board: str, player: Color) -> None:
        """Only where the referee has lost the game: in play, a stray key would throw the record away."""
        ledger = self._hall.boards[board]
        lost = any(each.kind == "mismatch" and each.active for each in ledger.game.findings.values())
        if lost or (ledger.state is not None and ledger.state.phase == "waiting"):
            ruling = Ruling(0, _new_id(), "accept-position", ARBITER, player=player)
            self._send(board, ruling, self._("The position is accepted."))
        else:
            self.say(self._("This board is not waiting to be told whose move it is."))

    def _send(self, board: str, command: Command, done: str) -> None:
        task = asyncio.create_task(self._submit(board, command, done))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def _submit(self, board: str, command: Command, done: str) -> None:
        try:
            records = await self._hall.submit(board, command)
        except (PendingError, UnknownBoardError) as error:
            self.say(self._("Not confirmed: {cause}").format(cause=error))
            return
        refusals = [each.detail or each.refusal for each in records if isinstance(each, Ruled) and each.refusal]
        self.say(self._("Refused: {cause}").format(cause=refusals[0]) if refusals else done)


def _new_id() -> str:
    return uuid.uuid4().hex
