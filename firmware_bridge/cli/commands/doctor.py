"""`firmware-bridge doctor`."""

import sys
from collections import Counter
from pathlib import Path

import click
import msgspec

from firmware_bridge.cli.commands.run import parse_boards
from firmware_bridge.cli.lines import harmless
from firmware_bridge.doctor import lift_test
from firmware_bridge.doctor.checks import Check, Level, Translate
from firmware_bridge.doctor.examination import Diagnosis, Examination
from firmware_bridge.doctor.machine import Machine
from firmware_bridge.journal.folder import DEFAULT_FOLDER
from firmware_bridge.station import tuning
from firmware_bridge.wording.language import LANGUAGES, N_, Language, translations

_MARKS: dict[Level, tuple[str, str | None]] = {
    "ok": (N_("ok"), "green"),
    "note": (N_("note"), None),
    "warn": (N_("WARN"), "yellow"),
    "fail": (N_("FAIL"), "red"),
}
_MARK_WIDTH = 5


@click.command()
@click.option("--board", "boards", metavar="DRIVER:PORT", multiple=True, help="As for `run`. With none, all are found.")
@click.option(
    "--data", metavar="DIR", type=click.Path(path_type=Path), default=DEFAULT_FOLDER, help="The journal's place."
)
@click.option("--seconds", type=click.IntRange(0, 3600), default=5, show_default=True, help="How long to watch.")
@click.option("--lift-test", "guided", is_flag=True, help="Then measure the shortest lift that a board shows.")
@click.option("--bluetooth", is_flag=True, help="Check the Bluetooth adapter, and name the boards in its range.")
@click.option("--json", "as_json", is_flag=True, help="Print a JSON line for each check.")
@click.option("--lang", type=click.Choice(LANGUAGES), default="en", help="The language of the messages.")
def command(
    boards: tuple[str, ...], data: Path, seconds: int, guided: bool, bluetooth: bool, as_json: bool, lang: Language
) -> None:
    """Check the machine and the boards before a round. Exit 1 if something prevents refereeing."""
    specs = parse_boards(boards)
    _ = translations("doctor", lang).gettext
    printer, machine = _Printer(as_json, _), Machine(_)
    tuning.raise_descriptor_limit()
    printer.show(Diagnosis("", "", _("This machine"), list(machine.checks(data))))
    with Examination(machine, _) as examination:
        if bluetooth:
            printer.show(Diagnosis("", "", "Bluetooth", list(examination.survey_bluetooth())))
        printer.say(_("Watching the boards. Keep hands off them."))
        examination.open(specs or examination.find(), data)
        examination.watch(seconds)
        for diagnosis in examination.diagnoses():
            printer.show(diagnosis)
        if not specs and not examination.watches:
            printer.show(Diagnosis("", "", _("Boards"), [examination.no_boards()]))
        if guided and examination.answering:
            check = lift_test.guide(examination.answering, printer.say, _)
            printer.show(Diagnosis("", "", _("Lift and return"), [check]))
    printer.say(_("Faults: {fail}. Warnings: {warn}.").format(fail=printer.levels["fail"], warn=printer.levels["warn"]))
    sys.exit(1 if printer.levels["fail"] else 0)


class _Printer:
    def __init__(self, as_json: bool, gettext: Translate) -> None:
        self.levels: Counter[Level] = Counter()
        self._as_json = as_json
        self._ = gettext

    def say(self, text: str) -> None:
        click.echo(text, err=self._as_json)

    def show(self, diagnosis: Diagnosis) -> None:
        self.levels.update(check.level for check in diagnosis.checks)
        if self._as_json:
            place = {"port": diagnosis.port or None, "board": diagnosis.board or None}
            for check in diagnosis.checks:
                click.echo(msgspec.json.encode(place | msgspec.structs.asdict(check)))
            return
        heading = ", ".join(filter(None, [diagnosis.board, diagnosis.title, diagnosis.port]))
        click.secho(harmless(heading), bold=True)
        for check in diagnosis.checks:
            self._show_check(check)

    def _show_check(self, check: Check) -> None:
        mark, colour = _MARKS[check.level]
        click.echo(f"  {click.style(self._(mark).ljust(_MARK_WIDTH), fg=colour)} {harmless(check.message)}")
        if check.cure:
            click.echo(f"  {'':{_MARK_WIDTH}} {check.cure}")
