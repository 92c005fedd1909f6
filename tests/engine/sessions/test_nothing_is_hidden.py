"""Sessions whose records lack something say so, and are read from their logs."""

import json
from pathlib import Path

import pytest

from sentience_engine.history.index.database import index_path
from sentience_engine.history.session_list import list_sessions
from sentience_engine.history.usage import usage
from sentience_engine.sources.claude_code import reconcile


@pytest.fixture
def resumed(past, monkeypatch):
    """A conversation too long for a hook to read, that goes on once hooks are there."""
    monkeypatch.setattr(reconcile, "UNSEEN_BYTES", 100)
    past.prompt("old")
    past.bash("git push --force origin main")
    past.finish()
    past.hooked = True
    past.prompt("new")
    past.finish()
    return past


def test_history_that_was_never_recorded_is_a_gap_once_its_transcript_is_gone(resumed):
    assert (resumed.totals().turns, resumed.report().overview.gaps) == (3, 0)
    resumed.transcript.unlink()
    assert (resumed.totals().turns, resumed.report().overview.gaps) == (1, 1)
    assert any("never recorded" in caveat for caveat in resumed.report().caveats)


def test_history_that_was_recorded_afterwards_outlives_its_transcript(resumed):
    resumed.import_().transcript.unlink()
    assert (resumed.totals().turns, resumed.report().overview.gaps) == (3, 0)
    assert ("force-push", "high") in resumed.findings()


@pytest.mark.parametrize("written", [b"", b'{"event_id":"4f'])
@pytest.mark.parametrize("has_transcript", [True, False])
def test_a_session_on_a_full_disk_is_not_one_that_did_nothing(project, past, run, written, has_transcript):
    run("sentience", "init", "claude-code", cwd=project)
    past.clock = past.clock.now(past.clock.tzinfo)
    past.prompt("go")
    past.bash("git push --force origin main")
    past.record.parent.mkdir(parents=True, exist_ok=True)
    past.record.write_bytes(written)
    if not has_transcript:
        past.transcript.unlink()
    (listed,) = list_sessions().sessions
    assert (listed.empty, listed.gaps, listed.totals.tool_calls) == (False, 1, has_transcript)
    assert run("sentience", "pulse", "--fail-on", "high", cwd=project).returncode == 3
    assert json.loads(run("sentience", "status", "--json", cwd=project).stdout)["problems"]


def test_a_session_that_was_neither_hooked_nor_imported_is_in_every_list_and_gets_no_record(past, run):
    past.prompt("Count the zebras")
    past.bash("ls")
    assert usage().total.turns == 1
    assert [each.title for each in list_sessions().sessions] == ["Count the zebras"]
    assert json.loads(run("sentience", "search", "zebras", "--json").stdout)[0]["session_id"] == past.id
    assert json.loads(run("sentience", "open", past.id[:8], "--json").stdout)["tool_calls"] == 1
    assert not past.record.exists()


def test_a_bad_byte_anywhere_in_the_schema_of_the_index_is_mended(past):
    past.prompt("go")
    past.bash("ls")
    usage()
    index = Path(index_path())
    sound = index.read_bytes()
    schema = sound.index(b"CREATE TABLE sessions")
    for at in range(schema - 20, schema + 200, 11):
        index.write_bytes(sound[:at] + b"\xff" + sound[at + 1 :])
        assert usage().total.turns == 1
