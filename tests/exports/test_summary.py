import json

from firmware_bridge import exports
from firmware_bridge.exports import Tally
from firmware_bridge_drivers.readings import Gap
from tests.exports.support import pairing
from tests.support import in_process


def offend(room, name, round="1"):
    table = room.table(name)
    table.pair(pairing(name, round))
    table.play("e4")
    table.touch("h7")
    table.play("e5")
    return table


def test_alerts_are_counted_by_kind_board_and_ruling(room):
    for name, action in enumerate(["uphold", "dismiss", "said-adjust", "accidental", "warning", "acknowledge"], 1):
        table = offend(room, str(name))
        table.rule(action, finding=table.last_alert())
    offend(room, "7", round="2")
    summary = exports.round_summary(room.close(), "1")
    assert summary.by_kind == {"touch-move": Tally(alerts=6, upheld=2, dismissed=3, not_ruled=1)}
    assert (list(summary.by_board), summary.by_board["2"]) == (list("123456"), Tally(alerts=1, dismissed=1))
    assert (summary.games, summary.plies, summary.false_alert_rate) == (6, 11, 0.6)
    assert exports.round_summary(room.data).total.alerts == 7


def test_a_corrected_ruling_counts_as_it_stands_now(room):
    table = offend(room, "1")
    table.rule("withdraw", corrects=table.rule("dismiss", finding=table.last_alert()))
    summary = exports.round_summary(room.close())
    assert (summary.total, summary.false_alert_rate) == (Tally(alerts=1, not_ruled=1), None)


def test_a_dismissed_link_fault_is_no_false_alert(room):
    table = room.table()
    table.play("e4")
    table.send(Gap)
    table.wait(120)
    table.rule("dismiss", finding=table.last_alert())
    summary = exports.round_summary(room.close())
    assert (summary.by_kind["link"].dismissed, summary.false_alert_rate) == (1, None)


def test_the_command_prints_a_table_or_json(room):
    table = offend(room, "1")
    table.rule("dismiss", finding=table.last_alert())
    command = ("export", "summary", "--data", room.close(), "--round", "1")
    lines = in_process(*command).stdout.splitlines()
    assert ["Total", "1", "0", "1", "0", "0"] in [line.split() for line in lines]
    assert lines[-1] == "False alerts: 100% of the ruled alerts on play, and 5000.0 in 10,000 half-moves."
    assert "Falsas alertas" in in_process(*command, "--lang", "es").stdout
    assert json.loads(in_process(*command, "--json").stdout)["by_board"]["1"]["dismissed"] == 1
