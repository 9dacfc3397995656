"""A View as one screenful of text."""

import io
from collections.abc import Iterator

from rich.console import Console, Group, RenderableType
from rich.padding import Padding
from rich.segment import Segment, Segments
from rich.table import Table
from rich.text import Text

from firmware_bridge import wording
from firmware_bridge.displays.terminal import diagram
from firmware_bridge.displays.terminal.view import BoardView, TerminalAlert, TerminalView, Tile
from firmware_bridge.model.records import Move
from firmware_bridge.wording.language import N_, Language, local_san, translations

_ALERT, _TAKEN, _WARNING = (
    "bold color(231) on color(160)",
    "bold color(16) on color(214)",
    "bold color(16) on color(226)",
)
_BANNER_ROWS = 4
_DETAILS_WIDTH = 34
_FOOTER_TROUBLES = 2

_KEYS = (
    ("a", N_("acknowledge"), N_("Acknowledge the alert in the banner. It stays open until it is ruled on.")),
    ("d", N_("dismiss"), N_("Dismiss the alert in the banner.")),
    ("i", N_("I adjust"), N_("The player to move announces “I adjust”.")),
    ("n", N_("next alert"), N_("Go to the next board that has an alert.")),
    ("←→", N_("board"), N_("Choose a board. Or type / and its name, then Enter.")),
    ("w b", "", N_("On a board that waits: play on from here with White, or Black, to move.")),
    ("?", N_("help"), N_("Show or hide this page.")),
    ("q", N_("quit"), N_("Quit. The next start carries on with the same games.")),
)

Lines = list[list[Segment]]


def plain(text: str, style: str = "") -> Text:
    """Names and notes come from users and devices, and must not drive the terminal."""
    return Text("".join(each if each.isprintable() or each == "\n" else "?" for each in text), style)


class Painter:
    def __init__(self, language: Language, console: Console | None = None) -> None:
        self._language = language
        self._ = translations("terminal", language).gettext
        self._console = console or Console(file=io.StringIO(), force_terminal=True)

    def paint(self, view: TerminalView) -> list[str]:
        """One string for each row of the terminal, with its colours."""
        width, height = self._console.size = view.size
        top = self._lines(self._title(view), 1)
        bottom = self._lines(self._footer(view), max(1, height // 3))
        room = max(0, height - len(top) - len(bottom))
        middle = self._lines(self._help(view), room) if view.help else self._main(view, room)
        blank = [Segment(" " * width)]
        rows = []
        for line in [*top, *middle, *[blank] * (room - len(middle)), *bottom][:height]:
            with self._console.capture() as capture:
                self._console.print(Segments(line), end="")
            rows.append(capture.get())
        return rows

    def _lines(self, content: RenderableType, at_most: int) -> Lines:
        return self._console.render_lines(content)[: max(0, at_most)]

    def _title(self, view: TerminalView) -> Text:
        _ = self._
        counts = _("Boards linked: {linked} of {boards}   Open alerts: {alerts}")
        counts = counts.format(linked=view.linked, boards=view.boards, alerts=view.alert_count)
        return Text(f" Firmware Bridge   {counts}".ljust(view.size[0]), "bold reverse", no_wrap=True, overflow="crop")

    def _main(self, view: TerminalView, room: int) -> Lines:
        board = view.board
        if board is None:
            return self._lines(Padding(Text(self._("Waiting for a board."), "bold"), 1), room)
        # The banner's rows are kept free, so that an alert does not move the diagram under the arbiter's eyes.
        width, free = view.size[0], room - _BANNER_ROWS
        scale = next(
            (s for s in diagram.SCALES if diagram.size(s)[0] + _DETAILS_WIDTH <= width and diagram.size(s)[1] <= free),
            diagram.SCALES[-1],
        )
        banner = self._lines(self._banner(board), room - min(diagram.size(scale)[1], room // 2))
        banner += self._lines(Text("\n" * _BANNER_ROWS), min(_BANNER_ROWS, room) - len(banner))
        rest = room - len(banner)
        columns = Table.grid(padding=(0, 2), expand=True)
        columns.add_column(width=diagram.size(scale)[0])
        columns.add_column(ratio=1)
        side = [*self._details(board), Text(), *self._alert_list(view, rest)]
        columns.add_row(self._diagram(board, scale), Group(*side))
        body = self._lines(columns, rest - (view.boards > 1 and rest > diagram.size(scale)[1]))
        tiles = self._tiles(view, rest - len(body)) if view.boards > 1 else []
        return [*banner, *body, *tiles]

    def _banner(self, board: BoardView) -> RenderableType:
        _, alert = self._, board.alert
        if alert is None:
            return Padding(Text(_("No open alert on this board."), "dim"), 1)
        finding = alert.finding
        heading = f"{self._subject(alert)}: {wording.title(finding.kind, self._language)}".upper()
        heading += f"  ({wording.confidence_text(finding.confidence, self._language)}"
        heading += ", " + _("acknowledged") + ")" if alert.taken else ")"
        claim = wording.claim_text(alert.claim, self._language) if alert.claim else ""
        limits = [wording.limit_text(limit, self._language) for limit in finding.limits if limit != "hands"]
        sentences = " ".join(filter(None, [wording.message(finding, self._language), claim, *limits]))
        return Padding(
            plain(f"{heading}\n{sentences[:1].upper()}{sentences[1:]}"), (0, 1), style=_TAKEN if alert.taken else _ALERT
        )

    def _subject(self, alert: TerminalAlert) -> str:
        subject = self._("Board {name}").format(name=alert.finding.board)
        player = alert.finding.player
        return f"{subject}, {self._color(player)}" if player else subject

    def _color(self, color: str) -> str:
        return self._("White") if color == "white" else self._("Black")

    def _diagram(self, board: BoardView, scale: tuple[int, int]) -> Text:
        evidence = board.alert.finding.touches if board.alert else board.duty.touches if board.duty else ()
        moved = [square for move in board.moves[-1:] for square in (move.uci[:2], move.uci[2:4])]
        lifted = {touch.square: touch.piece for touch in board.in_hand}
        return diagram.diagram(
            board.placement, lifted, {each.square for each in evidence}, moved, scale, self._language
        )

    def _details(self, board: BoardView) -> Iterator[Text]:
        _, language, state = self._, self._language, board.state
        yield plain(_("Board {name}").format(name=board.name), "bold") + plain(
            f"  {state.model if state else ''}", "dim"
        )
        if board.pairing:
            yield plain(f"{board.pairing.white.name} – {board.pairing.black.name}")
        yield plain(self._status(board), "bold" if state and state.linked else _WARNING)
        if board.link_trouble and (board.alert is None or board.alert.finding.id != board.link_trouble.id):
            yield plain(wording.message(board.link_trouble, language))
        if board.clock:
            yield Text(
                f"{self._color('white')} {_time(board.clock[0])}   {self._color('black')} {_time(board.clock[1])}"
            )
        if board.moves:
            yield Text(" ".join(self._numbered(move, move is board.moves[0]) for move in board.moves))
        if board.in_hand:
            held = ", ".join(f"{wording.piece_name(each.piece, language)} {each.square}" for each in board.in_hand[:4])
            yield Text(_("In hand: {pieces}").format(pieces=held), _WARNING)
        if board.duty and board.fen and board.duty.article:
            moves = wording.moves_text(board.fen, board.duty.permitted, language)
            text = _("{player} must play {moves} (Article {article})")
            yield Text(
                text.format(player=self._color(board.duty.player), moves=moves, article=board.duty.article), _TAKEN
            )
        if state and not state.capabilities.short_lifts:
            yield Text(wording.limit_text("short-lifts", language), "italic")

    def _status(self, board: BoardView) -> str:
        _, state = self._, board.state
        if state is None or not state.linked:
            return _("NO LINK: nothing is judged")
        if board.result:
            return _("Game over: {result}").format(result=board.result.result)
        if state.phase == "playing" and board.fen:
            return _("White to move") if " w " in board.fen else _("Black to move")
        return {
            "waiting": _("Waiting for the start position. To play on from here, say whose move it is: w or b."),
            "paused": _("Paused: nothing is judged"),
            "restoring": _("Waiting for this position to be restored: {placement}").format(placement=state.target),
        }.get(state.phase, _("Game over"))

    def _numbered(self, move: Move, first: bool) -> str:
        number, san = int(move.fen.rpartition(" ")[2]), local_san(move.san, self._language)
        return f"{number}.{san}" if move.player == "white" else f"{number - 1}...{san}" if first else san

    def _alert_list(self, view: TerminalView, at_most: int) -> Iterator[Text]:
        _ = self._
        for alert, age_s in view.alerts[:at_most]:
            claims = {"open": _("claim open"), "forfeited": _("claim forfeited")}
            facts = [
                wording.title(alert.finding.kind, self._language),
                claims[alert.claim.state] if alert.claim else "",
            ]
            mark = ("✓", _TAKEN) if alert.taken else ("!", _ALERT)
            summary = f"{self._subject(alert)}: {', '.join(filter(None, facts))}"
            yield Text.assemble(mark, f" {_time(age_s)} ", plain(summary))

    def _tiles(self, view: TerminalView, rows: int) -> Lines:
        """As many boards as fit, round the chosen one."""
        chosen = view.board.name if view.board else None
        width = max(len(tile.name) for tile in view.tiles) + 4
        across = max(1, view.size[0] // width)
        at = next(index for index, tile in enumerate(view.tiles) if tile.name == chosen)
        first = max(0, min(at - across * rows // 2, len(view.tiles) - across * rows))
        tiles = [_tile(tile, tile.name == chosen, width) for tile in view.tiles[first : first + across * rows]]
        lines = [Text().join(tiles[index : index + across]) for index in range(0, len(tiles), across)]
        return self._lines(Group(*[Text()] * (len(lines) < rows), *lines), rows)

    def _footer(self, view: TerminalView) -> RenderableType:
        _ = self._
        troubles = [plain(each, _WARNING) for each in view.troubles[-_FOOTER_TROUBLES:]]
        if len(view.troubles) > _FOOTER_TROUBLES:
            troubles.append(Text(_("More troubles: press ?"), _WARNING))
        keys = Text(no_wrap=True, overflow="crop")
        for key, label, _sentence in _KEYS:
            if label:
                keys.append(key, "bold reverse").append(f" {_(label)}  ")
        link = [plain(each.partition("\n")[0]) for each in view.announcements[:1] if not view.help]
        for line in link:
            line.overflow = "fold"
        return Group(*troubles[: 0 if view.help else None], *link, plain(view.prompt, "bold") if view.prompt else keys)

    def _help(self, view: TerminalView) -> RenderableType:
        _ = self._
        keys = Table.grid(padding=(0, 2))
        for key, _label, sentence in _KEYS:
            keys.add_row(Text(key, "bold"), Text(_(sentence)))
        limits = Text(wording.limit_text("hands", self._language), "italic")
        troubles = [plain(each, _WARNING) for each in reversed(view.troubles)]
        # Announcements may hold a QR code, which comes with its own colours.
        return Group(keys, Text(), limits, Text(), *troubles, *map(Text.from_ansi, view.announcements))


def _tile(tile: Tile, chosen: bool, width: int) -> Text:
    label = tile.name + ("!" if tile.alerted else "" if tile.linked else "?")
    label = (f"[{label}]" if chosen else f" {label}").ljust(width - 1)
    style = _ALERT if tile.alerted else _WARNING if not tile.linked else "bold reverse" if chosen else ""
    return Text.assemble(plain(label, style), " ")


def _time(seconds: int) -> str:
    minutes, seconds = divmod(seconds, 60)
    return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}" if minutes >= 60 else f"{minutes}:{seconds:02}"
