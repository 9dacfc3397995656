"""`firmware-bridge tune`."""

from collections.abc import Iterator
from pathlib import Path

import click
import msgspec

from firmware_bridge.cli.commands.export import data_option, language_option, write_file
from firmware_bridge.errors import InputError
from firmware_bridge.tuning import Tuning, tune
from firmware_bridge.tuning.advice import Curve
from firmware_bridge.wording.language import Language, local_seconds, translations

_BAR_WIDTH = 20


@click.command()
@data_option
@click.option("--section", metavar="NAME", help="Only this section's verdicts.")
@click.option("--json", "as_json", is_flag=True, help="Print the figures as JSON.")
@language_option
@click.option(
    "-o",
    "--output",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Write the suggested settings to a new file.",
)
def command(data: Path, section: str | None, as_json: bool, lang: Language, output: Path | None) -> None:
    """Replay the event against its verdicts, and suggest thresholds. Nothing is changed."""
    if output is not None and output.exists():
        raise InputError(f"{output} exists already. Name a new file, so that the present settings are not lost.")
    _ = translations("tuning", lang).gettext
    tuning = tune(data, section, lang)
    click.echo(msgspec.json.encode(tuning) if as_json else "\n".join(_lines(tuning, lang)))
    if output is not None and tuning.settings_file is not None:
        write_file(output, [tuning.settings_file.encode()])
        click.echo(_("The suggested settings are in {path}.").format(path=output), err=True)
    elif output is not None:
        click.echo(_("No change is suggested, so {path} was not written.").format(path=output), err=True)


def _lines(tuning: Tuning, language: Language) -> Iterator[str]:
    _ = translations("tuning", language).gettext
    yield tuning.text
    plotted = [curve for curve in tuning.curves if len({(each.kept, each.spared) for each in curve.points}) > 1]
    for curve in plotted:
        yield from ("", f"{curve.title} ({curve.threshold})", *_plot(curve, language), curve.text)
    if flat := [curve.threshold for curve in tuning.curves if curve.points and curve not in plotted]:
        yield "\n" + _("These make no difference to any verdict: {thresholds}.").format(thresholds=", ".join(flat))
    if tuning.settings_file is not None:
        yield "\n" + tuning.settings_file.rstrip()


def _plot(curve: Curve, language: Language) -> Iterator[str]:
    _ = translations("tuning", language).gettext
    row = "{:>8}  {:<30}{:<30}{}".format
    marks = {curve.current_ms: _("now"), curve.suggested_ms: _("suggested")}
    yield row("", _("Upheld alerts kept"), _("Dismissed alerts spared"), "").rstrip()
    for point in curve.points:
        bars = _bar(point.kept, curve.upheld), _bar(point.spared, curve.dismissed)
        yield row(local_seconds(point.ms / 1000, language), *bars, marks.get(point.ms, "")).rstrip()


def _bar(count: int, whole: int) -> str:
    filled = _BAR_WIDTH * count // whole if whole else 0
    return f"{'#' * filled:.<{_BAR_WIDTH}} {count}/{whole}"
