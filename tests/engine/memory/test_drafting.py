"""From sessions to drafts, through the hooks and the log."""

import sqlite3
from pathlib import Path

import msgspec
import pytest

from sentience_engine.archive.exclusions import mark_forgotten
from sentience_engine.errors import SentienceError
from sentience_engine.memory import diagnostics, erasing, status
from sentience_engine.memory.hooks import backlog
from sentience_engine.memory.learning import review
from sentience_engine.memory.records import Summary
from sentience_engine.memory.settings import load_settings
from sentience_engine.system import paths
from sentience_engine.system.files import write_atomically
from sentience_engine.system.settings import update_section
from tests.engine.memory.sessions import (
    CALM,
    CLEARED,
    ERROR,
    GIVING_UP,
    ISOLATED,
    NO_SUBCOMMAND,
    SOLVED,
    STUCK,
    TASK,
    TOKEN,
    Session,
    configure,
    confirm,
    drafts,
    everything_on_disk,
    experiences,
    memory_store,
)

REPORT = "the cart total is wrong after a refund"


def toll():
    with memory_store() as store:
        return store.sightings.toll([store.drafts.all()[0].error_key])


def test_repeats_merge_and_are_counted_once_however_often_they_are_read():
    sessions = [Session() for _ in range(3)]
    for session in sessions:
        session.mend()
        drafts()
        session.hook("session-end")
    sessions[0].fail()
    sessions[0].reply("It fails again.")
    [draft] = drafts()
    assert (draft.problem, draft.outcome) == (f"`wrap bun run test` fails: {NO_SUBCOMMAND}", "resolved")
    assert msgspec.structs.astuple(toll()) == (4, 3, 4, pytest.approx(0.12))


def test_the_commonest_fix_is_kept_unless_the_user_has_corrected_the_draft():
    for fix in ("wrap exec bun run test --bail", "env wrap bun run test", "bun run test", "bun run test"):
        Session().mend(fix)
    [draft] = drafts()
    assert draft.summary.solution.startswith("Left out `wrap`")
    with memory_store() as store:
        review.keep(store, review.corrected(draft, Summary(problem="Mine")))
    for _ in range(3):
        Session().mend("env wrap bun run test")
    assert [each.problem for each in drafts()] == ["Mine"]


def test_a_reviewed_error_makes_no_more_drafts_but_a_new_fix_does():
    Session().mend()
    confirm()
    Session().mend()
    assert drafts() == []
    Session().mend("env wrap bun run test")
    with memory_store() as store:
        review.reject(store, drafts()[0].id)
    Session().mend("sudo wrap bun run test")
    assert drafts() == []


def test_a_slip_in_new_code_becomes_a_draft_when_it_recurs():
    for expected in (0, 1):
        session = Session()
        session.say(TASK)
        for error in (None, None, ERROR, None):
            session.attempt(ISOLATED, error)
        assert len(drafts()) == expected


def test_a_struggle_is_one_draft_with_its_calls_even_if_it_was_read_half_way():
    session = Session()
    for prompt, reply, error in ((TASK, CLEARED, ERROR), (STUCK, ISOLATED, None), (SOLVED, "Good.", None)):
        session.say(prompt)
        session.attempt(reply, error)
        drafts()
    [draft] = drafts()
    assert ([exchange.prompt for exchange in draft.transcript], toll().times) == ([TASK, STUCK, SOLVED], 1)
    edit, test, reply = draft.transcript[0].steps
    assert (edit.changed, test.text, test.outcome, reply.text) == (["user.test.js"], "npx jest", "failed", CLEARED)


@pytest.mark.parametrize(
    ("prompts", "outcomes"),
    [
        ([REPORT, STUCK, SOLVED], ["resolved"]),
        ([ERROR, ERROR, SOLVED], ["resolved"]),
        ([REPORT, STUCK, GIVING_UP], ["abandoned"]),
        ([REPORT, STUCK, SOLVED] * 2, ["resolved"] * 2),
        ([REPORT, SOLVED], []),
        ([CALM, STUCK, SOLVED], []),
        ([REPORT, STUCK], []),
        ([REPORT, STUCK, "Ship it"], []),
        ([REPORT, STUCK, "ok i am logged in"], []),
        ([REPORT, STUCK, *[CALM] * 4, SOLVED], []),
    ],
)
def test_a_draft_needs_a_repeated_complaint_and_explicit_words(prompts, outcomes):
    session = Session()
    for number, prompt in enumerate(prompts):
        session.say(prompt)
        session.reply(f"I changed the rounding in place {number}.")
    assert [draft.outcome for draft in drafts()] == outcomes


def test_a_long_struggle_is_cut_to_size():
    session = Session()
    session.say(TASK)
    for number in range(300):
        session.call("Bash", f"{number} é\n" * 200 + ERROR, failed=True, command="npx jest")
    session.struggle()
    assert len(msgspec.json.encode(drafts())) <= 256_000


def test_secrets_are_masked_and_other_prompts_are_not_kept():
    configure(debug=True)
    Session().say("Rename the zeppelin module")
    Session().struggle(task=f"Deploy with the token {TOKEN}", error=f"Error: bad token {TOKEN}", fix=f"Set {TOKEN}")
    drafts()
    stored = everything_on_disk()
    assert b"Deploy with the token" in stored
    assert TOKEN.encode() not in stored
    assert b"zeppelin" not in stored


def store_no_text(_):
    write_atomically(paths.home("profile.yaml"), b"schema_version: 1\nprivacy:\n  store_text: false\n")
    assert "privacy.store_text" in status.check(load_settings(), []).problems[0]


@pytest.mark.parametrize(
    "keep_out",
    [
        store_no_text,
        lambda session: mark_forgotten(session.id),
        lambda _: update_section("projects", {"exclude": ["shop"]}),
    ],
)
def test_what_is_kept_out_of_the_record_is_not_learnt(keep_out):
    session = Session()
    keep_out(session)
    session.mend()
    assert drafts() == []
    assert b"bun" not in everything_on_disk()


def test_a_session_outlasts_a_database_that_was_unusable():
    path = Path(load_settings().database)
    write_atomically(path, b"not a database" * 100)
    with pytest.raises(sqlite3.Error):
        Session().mend()
    session = Session()
    session.call("Bash", NO_SUBCOMMAND, failed=True, command="wrap bun test")
    session.call("Bash", command="bun test")
    session.hook("stop")
    with pytest.raises(SentienceError, match="damaged"):
        drafts()
    path.unlink()
    assert (len(drafts()), backlog.waiting()) == (1, [])


def test_a_log_that_is_gone_is_reported():
    session = Session()
    session.mend()
    session.transcript.unlink()
    assert (drafts(), backlog.waiting()) == ([], [])
    assert [fault.component for fault in diagnostics.faults()] == ["transcript"]


def test_forgetting_a_session_leaves_nothing_of_it():
    gone, other = Session(), Session()
    gone.mend()
    confirm()
    gone.struggle()
    other.mend("gh pr diff 8", "gh pr diff 8 --stat", "unknown flag: --stat")
    drafts()
    erasing.forget_session(gone.id)
    assert ([draft.session_id for draft in drafts()], experiences()) == ([other.id], [])
    assert [text for text in (gone.id, "bun run", "jest") if text.encode() in everything_on_disk()] == []


def test_redacting_reaches_drafts_and_every_revision():
    Session().struggle(fix="I set the password to zeppelin in the fixture.")
    confirm()
    Session().struggle(fix="I moved zeppelin to the vault module instead.")
    confirm()
    Session().mend("bun run zeppelin", "wrap bun run zeppelin")
    drafts()
    assert (erasing.redact_text("zeppelin"), erasing.redact_text("zeppelin")) == (3, 0)
    assert b"zeppelin" not in everything_on_disk()
    assert "[redacted]" in experiences()[0].solution


@pytest.mark.parametrize("gap", [" ", "\n  "])
def test_redacting_reaches_the_ends_that_a_cut_left_of_a_text(gap):
    text = gap.join(["zeppelin", *["gondola"] * 700, "hindenburg"])
    Session().struggle(task=f"{TASK} {text}")
    assert text not in drafts()[0].transcript[0].prompt
    assert erasing.redact_text(text) == 1
    assert [word for word in (b"zeppelin", b"gondola", b"hindenburg") if word in everything_on_disk()] == []


def test_erasing_from_an_unused_memory_creates_nothing(home):
    erasing.forget_session("none")
    assert (erasing.redact_text("none"), list(home.iterdir())) == (0, [])
