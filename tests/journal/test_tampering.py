"""Each way of changing a journal, done clumsily and then with every hash worked out again."""

import os
import pty
import subprocess
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from firmware_bridge.journal import Raw, Reader, Writer, verify_journal
from firmware_bridge.journal.chain import Chain
from firmware_bridge.journal.entries import CHECKPOINT
from firmware_bridge.journal.folder import KEY_FILE
from firmware_bridge.journal.signing import load_or_make_key, merkle_path, merkle_root, root_from
from tests.journal.support import entries, find, rewrite, unguarded, write_story
from tests.support import COMMAND, in_process


def problem(folder, **printed):
    return verify_journal(folder, **printed).problem


def seal(folder):
    with Reader(folder) as reader:
        return reader.seal()


@pytest.mark.parametrize(
    "change",
    [
        "body = replace(body, 'e7e5', 'e7e6')",
        "body = CAST(x'ff' AS TEXT)",
        "t_ms = t_ms + 1",
        "t_ms = 'noon'",
        "game = 2",
        "about = 0",
        "kind = 'raw'",
        "kind = CAST(kind AS BLOB)",
        "board = '2'",
        "board = CAST(x'ff' AS TEXT)",
        "seq = seq + 1",
        "hash = zeroblob(32)",
    ],
)
def test_an_edited_column_is_named(folder, change):
    victim = find(folder, "1", "move", 1)
    with unguarded(folder) as database:
        database.execute(f"UPDATE entries SET {change} WHERE id = ?", (victim.id,))
    assert problem(folder).startswith(f"entry {victim.id} (")


def test_a_removed_entry_is_named(folder):
    victim = find(folder, "1", "touch")
    with unguarded(folder) as database:
        database.execute("DELETE FROM entries WHERE id = ?", (victim.id,))
    assert problem(folder).startswith(f"entry {victim.id} is missing")


@pytest.mark.parametrize("place", ["first", "middle", "last"])
def test_an_inserted_entry_is_named(folder, place):
    model = find(folder, "1", "touch")
    id = {"first": 0, "middle": model.id + 1, "last": entries(folder)[-1].id + 1}[place]
    with unguarded(folder) as database:
        if place == "middle":
            database.execute("UPDATE entries SET id = -id - 1 WHERE id >= ?", (id,))
            database.execute("UPDATE entries SET id = -id WHERE id < 0")
        database.execute("INSERT INTO entries VALUES (?,?,?,?,?,?,?,?,?)", model._replace(id=id))
    assert problem(folder).startswith(f"entry {id} (board '1', record {model.seq}, 'touch') was inserted")


@pytest.mark.parametrize("other_board", ["1", "2"])
def test_swapped_entries_are_named(folder, other_board):
    one, other = find(folder, "1", "move"), find(folder, other_board, "move", 1)
    with unguarded(folder) as database:
        for old, new in [(one.id, -1), (other.id, one.id), (-1, other.id)]:
            database.execute("UPDATE entries SET id = ? WHERE id = ?", (new, old))
    assert problem(folder).startswith(f"entry {one.id} (")


def edited(rows, at):
    return [*rows[:at], rows[at]._replace(body=rows[at].body.replace(b"e7e5", b"e7e6")), *rows[at + 1 :]]


FORGERIES = {
    "edited": edited,
    "moved to another game": lambda rows, at: [*rows[:at], rows[at]._replace(about=0), *rows[at + 1 :]],
    "removed": lambda rows, at: rows[:at] + rows[at + 1 :],
    "inserted": lambda rows, at: [*rows[:at], rows[at - 1], *rows[at:]],
    "reordered": lambda rows, at: [*rows[:at], rows[at + 1], rows[at], *rows[at + 2 :]],
}


@pytest.mark.parametrize("forgery", FORGERIES)
def test_the_entry_is_named_although_the_hashes_were_worked_out_again(folder, forgery):
    victim = find(folder, "1", "move", 1)
    rewrite(folder, lambda rows: FORGERIES[forgery](rows, victim.id - 1))
    assert problem(folder).startswith(f"entry {victim.id} (board '1', record {victim.seq},")
    assert "is not what checkpoint" in problem(folder)


def test_rewriting_with_no_change_is_no_forgery(folder):
    rewrite(folder, list)
    assert problem(folder) is None


def test_a_dropped_board_is_noticed_where_it_began(folder):
    first = find(folder, "2", "game")
    rewrite(folder, lambda rows: [row for row in rows if row.board != "2"])
    assert problem(folder).startswith(f"entry {first.id} (")


@pytest.mark.parametrize("kept", [0, 1, 2])
def test_dropping_checkpoints_does_not_pass_for_an_unsigned_tail(folder, kept):
    spared = [entry.id for entry in entries(folder) if entry.kind == CHECKPOINT][:kept]
    rewrite(folder, lambda rows: [row for row in rows if row.kind != CHECKPOINT or row.id in spared])
    assert "has no checkpoint after it" in problem(folder)


def test_an_entry_added_after_shutdown_is_noticed(folder):
    extra = find(folder, "1", "move")
    rewrite(folder, lambda rows: [*rows, extra])
    assert "follows a shutdown" in problem(folder)


def test_a_changed_checkpoint_is_named(folder):
    victim = find(folder, "", CHECKPOINT, 1)
    forged = victim._replace(body=victim.body.replace(b'"utc_ms":1', b'"utc_ms":2'))
    rewrite(folder, lambda rows: [forged if row.id == victim.id else row for row in rows])
    assert problem(folder) == f"{victim} was edited: its signature does not hold"


def signed_again(rows, key):
    chain = Chain()
    return [
        chain.sign(key, row.t_ms, 0)
        if row.kind == CHECKPOINT
        else chain.add((0, row.board, row.t_ms, row.game, row.about, row.kind, row.body))
        for row in rows
    ]


def test_signing_again_with_another_key_is_noticed(folder, tmp_path):
    rewrite(folder, lambda rows: signed_again(rows, load_or_make_key(tmp_path)))
    assert "which the journal never took on" in problem(folder)


def test_only_a_printed_head_catches_the_holder_of_the_key(folder):
    printed, victim = seal(folder), find(folder, "1", "move", 1)
    rewrite(folder, lambda rows: signed_again(edited(rows, victim.id - 1), load_or_make_key(folder)))
    assert problem(folder, fingerprints=[printed.fingerprint]) is None
    assert "was rewritten" in problem(folder, head=printed.head)


def test_only_a_printed_fingerprint_catches_a_journal_made_elsewhere(folder, tmp_path):
    other = write_story(tmp_path / "other")
    assert problem(other) is None
    assert seal(other).fingerprint in problem(other, fingerprints=[seal(folder).fingerprint])


def test_only_a_printed_head_catches_a_cut_off_tail(folder):
    printed, last = seal(folder), find(folder, "", CHECKPOINT, 1)
    with unguarded(folder) as database:
        database.execute("DELETE FROM entries WHERE id > ?", (last.id,))
    assert problem(folder) is None
    assert problem(folder, head=printed.head).startswith(f"entry {last.id + 1} is missing: the journal was cut off")


def test_an_earlier_head_still_holds_after_more_is_written(folder):
    printed = seal(folder)
    Writer(folder).close()
    assert seal(folder).head != printed.head
    assert problem(folder, fingerprints=[printed.fingerprint], head=printed.head) is None


def test_a_new_key_is_recorded_and_the_old_fingerprint_no_longer_vouches_for_the_end(folder):
    old = seal(folder).fingerprint
    (folder / KEY_FILE).unlink()
    with Writer(folder) as writer:
        new = writer.fingerprint
    assert verify_journal(folder).fingerprints == [old, new]
    assert new in problem(folder, fingerprints=[old])
    assert problem(folder, fingerprints=[new]) is None


def test_an_index_that_hides_entries_from_readers_is_noticed(folder):
    with unguarded(folder) as database:
        (honest,) = database.execute("SELECT sql FROM sqlite_master WHERE name = 'by_game'").fetchone()
        database.executescript(f"DROP INDEX by_game; {honest} WHERE kind != 'ruling'")
    assert "the definition of 'by_game' was changed" in problem(folder)
    with unguarded(folder) as database:
        database.execute("PRAGMA writable_schema = ON")
        database.execute("UPDATE sqlite_master SET sql = ? WHERE name = 'by_game'", (honest,))
    assert "index by_game" in problem(folder)


@given(st.sets(st.binary(min_size=32, max_size=32), min_size=1, max_size=20), st.binary(min_size=32, max_size=32))
def test_every_head_and_no_other_leads_to_the_root(heads, stranger):
    for head in heads:
        path = merkle_path(heads, head)
        assert root_from(head, path) == merkle_root(heads)
        assert stranger == head or root_from(stranger, path) != merkle_root(heads)


def test_the_command_exits_with_0_or_1_and_takes_a_seal_as_people_type_it(folder):
    printed, victim = seal(folder), find(folder, "2", "ruling")
    typed = ["--fingerprint", printed.fingerprint.upper().replace("-", " "), "--head", printed.head.upper()]
    good = in_process("verify", "--data", folder, *typed)
    assert (good.returncode, good.stderr) == (0, "")
    assert printed.fingerprint in good.stdout
    assert printed.head in good.stdout
    with unguarded(folder) as database:
        database.execute("UPDATE entries SET body = replace(body, 'noise', 'cheating')")
    bad = in_process("verify", "--data", folder)
    assert bad.returncode == 1
    assert f"entry {victim.id} (board '2', record {victim.seq}, 'ruling') was edited" in bad.stdout


@pytest.mark.parametrize("option", ["--head", "--fingerprint"])
def test_a_mistyped_seal_is_bad_usage_and_no_accusation(folder, option):
    done = in_process("verify", "--data", folder, option, "12-abc")
    assert done.returncode == 2
    assert "'12-abc' is not a" in done.stderr


def test_a_terminal_gets_a_progress_bar(tmp_path):
    with Writer(tmp_path) as writer:
        writer.append("1", [Raw(0, b"x")] * 9000)
    ours, theirs = pty.openpty()
    command, shown = [*COMMAND, "verify", "--data", tmp_path], b""
    with subprocess.Popen(command, stderr=theirs, stdout=subprocess.PIPE, env=os.environ | {"TERM": "xterm"}):
        os.close(theirs)
        with open(ours, "rb", buffering=0) as terminal, suppress(OSError):  # Linux's word for the far end's closing
            while chunk := terminal.read(4096):
                shown += chunk
    assert b"91%" in shown
    assert b"Verifying" in shown
