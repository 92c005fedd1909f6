import json
import shutil
from pathlib import Path

import pytest

from sentience_engine.record.rewriting import redact_record, remove_session
from sentience_engine.record.verify import verify

FORMATS = Path(__file__).parents[2] / "formats"


@pytest.fixture
def record(tmp_path):
    return Path(shutil.copy(FORMATS / "v1" / "record.jsonl", tmp_path))


def redact(record, text):
    return redact_record(str(record), lambda each: each.replace(text, "[redacted]"))


def test_a_redaction_is_reported_as_one_and_can_be_repeated(record):
    assert redact(record, "shop")
    assert redact(record, "/home")
    assert not redact(record, "shop")
    (verdict,) = verify(str(record))
    assert (verdict.status, verdict.fault, verdict.redacted_events[0]) == ("redacted", None, 1)
    assert "shop" not in record.read_text()


def test_a_head_from_before_is_still_found_but_vouches_for_no_redacted_event(record):
    before = verify(str(record))[0].head
    redact(record, "shop")
    (verdict,) = verify(str(record), before)
    assert verdict.kept_head_event
    assert verdict.redacted_since_kept_head == verdict.redacted_events
    assert verify(str(record), verdict.head)[0].redacted_since_kept_head == []


def test_an_edit_shows_whether_it_came_before_the_redaction_or_after(record):
    clean = record.read_text()
    record.write_text(clean.replace('"owner_claim":"dev"', '"owner_claim":"eve"'))
    redact(record, "shop")
    assert verify(str(record))[0].fault.event == 1

    record.write_text(clean)
    redact(record, "shop")
    record.write_text(record.read_text().replace('"owner_claim":"dev"', '"owner_claim":"eve"'))
    assert verify(str(record))[0].fault.event == 1


def test_without_its_event_a_redaction_is_an_edit(record):
    redact(record, "shop")
    record.write_text("".join(record.read_text().splitlines(keepends=True)[:-1]))
    assert verify(str(record))[0].fault.kind == "edited"


def test_a_session_leaves_a_shared_record_and_the_other_stays_intact(record):
    other = (FORMATS / "v1-forks" / "fork.jsonl").read_text()
    record.write_text(record.read_text() + other)
    remove_session(str(record), "format-v1")
    assert record.read_text() == other
    remove_session(str(record), json.loads(other.partition("\n")[0])["session_id"])
    assert not record.exists()
