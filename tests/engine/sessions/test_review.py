"""Today's rules are applied to a record that 0.1.0 made, which has no facts."""

import json
from pathlib import Path

import pytest

from sentience_engine.archive.store import ARCHIVE
from sentience_engine.record.catalog import SessionRef
from sentience_engine.sessions.event_stream import EventStream
from sentience_engine.system import paths

PASSWORD = "Zq7mPlumTree91"


@pytest.fixture
def old(past):
    past.prompt(f"Tidy up. The db password is {PASSWORD}")
    past.bash(f"./login {PASSWORD}")
    past.edit("cart.py")
    past.bash("git commit -am Tidy", output="[main 1234abc] Tidy\n 1 file changed")
    past.bash("pytest", error="FAILED test_cart.py::test_total\n1 failed, 3 passed in 0.1s")
    past.bash("git push --force origin main")
    past.finish("All tests pass.")
    events = past.import_().events()
    for event in events:
        payload = event["payload"]
        event["payload"] = {key: payload[key] for key in payload if not key.endswith(("facts", "reply"))}
    lines = "".join(json.dumps(event) + "\n" for event in events)
    past.record.write_text(lines.replace("[redacted]", PASSWORD))
    return past


@pytest.mark.parametrize("has_transcript", [True, False])
def test_the_conversation_gives_the_facts_and_the_record_is_left_alone(old, has_transcript):
    if not has_transcript:
        old.transcript.unlink()
    stored = old.record.read_bytes()
    outcome = old.report().overview.outcome
    assert ([commit.hash for commit in outcome.commits], outcome.tests.verdict) == (["1234abc"], "failed")
    assert outcome.last_reply == "All tests pass."
    assert {"force-push", "untested-claim"} <= dict(old.findings()).keys()
    assert old.record.read_bytes() == stored


def test_a_secret_that_it_let_through_is_masked_on_reading(old, run):
    shown = run("sentience", "open", old.id, "--json").stdout
    assert (PASSWORD in old.record.read_text(), PASSWORD in shown) == (True, False)
    assert "./login [redacted]" in shown


def test_without_the_conversation_the_stored_commands_and_errors_are_judged(old):
    old.transcript.unlink()
    ARCHIVE.remove(old.id)
    report = old.report()
    assert report.overview.outcome.tests.verdict == "failed"
    assert ("force-push", "high") in old.findings()
    assert any("no longer known" in caveat for caveat in report.caveats)


def test_a_long_old_record_is_read_in_pieces_and_cached_with_the_same_result(old, monkeypatch):
    old.transcript.unlink()
    ARCHIVE.remove(old.id)
    whole = old.report()
    monkeypatch.setattr("sentience_engine.record.reader.BATCH_BYTES", 1)
    monkeypatch.setattr("sentience_engine.sessions.loader.WORTH_SAVING_BYTES", 0)
    assert not any(batch.starts_over for batch in EventStream(SessionRef(old.id, str(old.record))).recorded())
    assert old.report() == old.report() == whole
    assert any(Path(paths.home("cache", "states")).iterdir())
