import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from firmware_bridge.errors import InputError
from firmware_bridge.model.records import Ruled
from firmware_bridge.traces import reader, replay_file
from firmware_bridge.traces.reader import MAX_FILE_BYTES, MAX_LINE_CHARACTERS, open_trace
from firmware_bridge_drivers.readings import ClockPressed, SquareChanged

TRACE = "rules fide-2001\n1.5 e2 -\n2 e4 P\n2.25 clock white\n"
EVENTS = [SquareChanged(1500, 12, None), SquareChanged(2000, 28, "P"), ClockPressed(2250, "white")]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "game.trace"


def error_of(path):
    with pytest.raises(InputError) as raised:
        list(replay_file(path))
    return str(raised.value)


@pytest.mark.parametrize(
    "content",
    [
        TRACE.encode(),
        TRACE.rstrip().encode(),
        TRACE.upper().encode(),
        TRACE.replace(".", ",").encode(),
        TRACE.replace(" ", " \t ").encode(),
        TRACE.replace(" ", "\xa0").encode(),
        TRACE.replace(" -", " –").encode(),
        TRACE.replace("\n", "\r\n\r\n").encode("utf-8-sig"),
        TRACE.replace("\n", "\r").encode(),
        TRACE.replace("\n", "\r\n").encode("utf-16"),
        b"\xfe\xff" + TRACE.encode("utf-16-be"),
        TRACE.encode("utf-16-le"),
        TRACE.replace("\n", '# el peón, 5" away\n  ').encode("cp1252"),
    ],
    ids=range(13),
)
def test_how_a_file_was_typed_or_saved_makes_no_difference(path, content):
    path.write_bytes(content)
    with open_trace(path) as trace:
        assert (trace.headers.rules, list(trace.events())) == ("fide-2001", EVENTS)


@pytest.mark.parametrize(
    ("content", "line", "cause"),
    [
        *[(f"1 e2 -\n{time} e4 P", 2, "is no time") for time in ("nan", "inf", "-2", "1e3", "1_0", "2.0.0", "٣", ".")],
        ("9" * 400 + " e2 -", 1, "over the limit"),
        ("2 e2 -\n\n# later\n1.999 e4 P", 4, "time goes back, from 2.000 to 1.999"),
        ("1 e9 -", 1, "'e9' is no event"),
        ("1", 1, "a time and what happened"),
        ("1 e2", 1, "takes '-', '?' or one piece letter"),
        ("1 e2 X", 1, "not 'X'"),
        ("1 e2 - 2 e4 P", 1, "takes '-', '?' or one piece letter"),
        ("1 clock", 1, "'clock' takes white, black"),
        ("1 clock white 5", 1, "two times"),
        ("1 clock times left", 1, "needs the seconds"),
        ("1 flag", 1, "'flag' takes"),
        ("1 adjust green", 1, "not 'green'"),
        ("1 gap now", 1, "'gap' takes lost"),
        ('1 gap lost "unfinished', 1, "no valid JSON"),
        ("1 board 8/8", 1, "8 ranks"),
        ("1 board 8/8/8/8/8/8/8/8 w", 1, "first field"),
        ("1 bytes 8e 00", 1, "needs a header that names the driver"),
        ("driver dgt\n1 bytes 8e 0", 2, "pairs of hex digits"),
        ("1 ruling []", 1, "a JSON object"),
        ("1 ruling " + "[" * 100_000, 1, "no valid JSON"),
        ('1 ruling {"id": "a", "action": "shout"}', 1, "shout"),
        ('1 ruling {"id": "a", "action": "pause", "nots": ""}', 1, "no field 'nots'"),
        ('1 settings {"settings": {"thresholds": {"dropuot_ms": 400}}}', 1, "dropuot_ms"),
        ("1 e2 -\nrules fide-2001", 2, "must come before the first event"),
        ("play rapid\nPlay blitz", 2, "already given on line 1"),
        ("rule fide-2001", 1, "neither a time in seconds nor a header"),
        ("rules uscf", 1, "fide-2023 or fide-2001"),
        ("play", 1, "needs a value"),
        ("variant atomic", 1, "chess960"),
        ("scan 250", 1, "is in seconds"),
        ("scan -1", 1, "is no time"),
        ("driver abacus", 1, "no driver named 'abacus'"),
        ("start unknown\nfen 4k3/8/8/8/8/8/8/4K3 w - - 0 1", 2, "contradict"),
        ("#\nfen 4k3/8/8/8/8/8/8/4K4 w - - 0 1\n1 e2 -", 2, "rank 1 has 9 squares"),
        ("fen 4k3/8/8/8/8/8/8/4K3 x - - 0 1", 1, "no FEN"),
        ("fen 8/8/8/8/8/8/8/4K3 w - - 0 1", 1, "a king is missing"),
        ("fen 4k3/8/8/8/8/8/8/P3K3 w - - 0 1", 1, "first or last rank"),
        ("fen 4k3/4R3/8/8/8/8/8/4K3 w - - 0 1", 1, "not to move is in check"),
        ("fen 4k3/8/8/8/8/8/8/4K3 w - e6 0 1", 1, "en passant"),
        ("fen 6kr/8/8/8/8/8/8/6KR w Kk - 0 1", 1, "add the header 'variant chess960'"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_fault_is_named_with_its_file_and_line(path, content, line, cause):
    path.write_text(content, encoding="utf-8")
    message = error_of(path)
    assert message.startswith(f"{path}, line {line}: ")
    assert cause in message
    assert len(message) < len(str(path)) + 300


@pytest.mark.parametrize("content", [b"\x89PNG\r\n\x1a\n", b"SQLite format 3\0"])
def test_other_bytes_are_called_no_text(path, content):
    path.write_bytes(content)
    assert error_of(path) == f"{path}, line 1: this is not UTF-8 text, as a trace must be"


def test_a_letter_that_straddles_the_fourth_byte_leaves_the_file_utf_8(path):
    path.write_text('# Pérez\n1 ruling {"id": "r1", "action": "message", "note": "Pérez"}\n', encoding="utf-8")
    assert [each.note for each in replay_file(path) if isinstance(each, Ruled)] == ["Pérez"]


def test_a_missing_file_and_a_folder(path):
    assert error_of(path) == f"{path}: cannot be read: No such file or directory"
    assert "this is a folder" in error_of(path.parent)


def test_the_longest_line_is_read_and_a_longer_one_refused(path):
    path.write_text("#" * MAX_LINE_CHARACTERS + "\r\n" + "#" * (MAX_LINE_CHARACTERS + 1) + "\n")
    assert "line 2: the line is longer than the limit" in error_of(path)


def test_a_huge_file_is_refused_unread(path):
    path.write_text("this line would be the fault if it were read\n")
    os.truncate(path, MAX_FILE_BYTES + 1)
    assert error_of(path) == f"{path}: the file is larger than the limit of 256 MiB for a trace"


def test_a_file_that_keeps_growing_is_cut_off(path, monkeypatch):
    monkeypatch.setattr(reader, "MAX_FILE_BYTES", 100)
    path.write_text(TRACE)
    with open_trace(path) as trace, path.open("a", buffering=1) as writer:
        writer.write("# more\n" * 100)
        with pytest.raises(InputError, match="larger than the limit"):
            list(trace.events())


KEYWORDS = ["clock", "white", "stop", "times", "gap", "lost", "board", "fen", "scan", "ruling", "settings", "raw"]
WORDS = [*KEYWORDS, "2,5", "e2", "8e", *'1-P#{}"\\\n\n\0']


@given(content=st.lists(st.sampled_from(WORDS)).map(" ".join).map(str.encode) | st.binary())
def test_anything_at_all_is_replayed_or_refused_in_one_line(tmp_path_factory, content):
    path = tmp_path_factory.getbasetemp() / "anything.trace"
    path.write_bytes(content)
    try:
        outcome = next(iter(list(replay_file(path)))).board
    except InputError as error:
        outcome = str(error)
    assert outcome.startswith(str(path))
    assert outcome.isprintable()
