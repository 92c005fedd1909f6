import json
import sqlite3
from contextlib import contextmanager, nullcontext
from pathlib import Path

import msgspec
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from sentience_engine.memory import diagnostics, status
from sentience_engine.memory.embedded import labeller
from sentience_engine.memory.library import reset
from sentience_engine.memory.records import Exchange, now
from sentience_engine.memory.settings import load_settings
from sentience_engine.memory.store.database import open_store
from sentience_engine.memory.watching import backlog, listener
from sentience_engine.system import paths
from sentience_engine.system.files import write_atomically
from tests.engine.memory.sessions import (
    CALM,
    CLEARED,
    ERROR,
    GIVING_UP,
    INJECTED,
    ISOLATED,
    SOLVED,
    STILL_STUCK,
    STUCK,
    TASK,
    TOKEN,
    Session,
    configure,
    confirm,
    drafts,
    everything_on_disk,
    learn,
    library,
    remember,
)

DOCKER = {"task": "Get the docker image to build", "error": "fatal error: Python.h: No such file or directory"}


def prompts(draft):
    return [exchange.prompt for exchange in draft.transcript]


def test_a_struggle_becomes_one_draft_with_its_calls_and_errors():
    session = Session()
    session.struggle()
    session.hook("stop")
    session.hook("session-end")
    [draft] = drafts()
    assert (draft.session_id, draft.outcome) == (session.id, "resolved")
    assert draft.problem == f"{TASK} · {STUCK} · {ERROR}"
    assert prompts(draft) == [TASK, STUCK, SOLVED]
    edit, test, reply = draft.transcript[0].steps
    assert (edit.changed, test.text, test.outcome, reply.text) == (["user.test.js"], "npx jest", "failed", CLEARED)
    assert ERROR in test.output
    assert [step.text for step in draft.transcript[-1].steps] == ["Understood."]


@pytest.mark.parametrize("prompt", [CALM, SOLVED, GIVING_UP, f"/loop {STUCK}", f"<task-notification>{STUCK}"])
def test_nothing_but_frustration_opens_an_episode(prompt):
    session = Session()
    session.say(prompt)
    session.reply("Done.")
    session.hook("session-end")
    assert drafts() == []


def test_a_second_struggle_gets_its_own_draft_and_name():
    session = Session()
    session.struggle()
    session.struggle(**DOCKER, ending=GIVING_UP)
    first, second = drafts()
    assert (first.outcome, second.outcome) == ("resolved", "abandoned")
    assert second.problem.startswith(DOCKER["task"])
    assert "jest" not in second.problem
    assert [exchange.label for exchange in second.transcript[:3]] == ["earlier", "earlier", "normal"]


@pytest.mark.parametrize(("said", "outcome"), [([STUCK, CALM], "unknown"), ([STUCK, SOLVED], "resolved")])
def test_the_end_of_the_session_saves_the_draft(said, outcome):
    session = Session()
    for prompt in said:
        session.say(prompt)
    session.hook("session-end")
    assert [(draft.outcome, prompts(draft)) for draft in drafts()] == [(outcome, said)]


def test_the_next_prompt_saves_the_draft_when_stop_never_came():
    session = Session()
    for prompt in (STUCK, SOLVED, STILL_STUCK):
        session.say(prompt)
    assert [prompts(draft) for draft in drafts()] == [[STUCK, SOLVED]]
    session.hook("session-end")
    assert drafts()[1].problem == STILL_STUCK


@pytest.mark.parametrize(("hours", "expected"), [(23, 0), (25, 1)])
def test_a_killed_clients_episode_becomes_a_draft_after_a_day(monkeypatch, hours, expected):
    monkeypatch.setattr(listener, "now", lambda: now(hours_ago=hours))
    Session().say(STUCK)
    assert len(drafts()) == expected


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sampled_from([STUCK, SOLVED, GIVING_UP, CALM, "stop", "session-end"]), max_size=10))
def test_any_order_of_events_gives_one_draft_for_each_episode(events):
    reset(load_settings())
    session, expected = Session(), []
    for event in [*events, "session-end"]:
        session.hook(event) if event in ("stop", "session-end") else session.say(event)
        if expected[-1:] == ["unknown"]:
            expected[-1] = {SOLVED: "resolved", GIVING_UP: "abandoned"}.get(event, "unknown")
        elif event == STUCK:
            expected.append("unknown")
    assert [draft.outcome for draft in drafts()] == expected


def test_a_struggle_goes_on_when_its_session_is_resumed():
    experience, session, outcomes = learn(), Session(), []
    for prompt, reply in (
        (TASK, CLEARED),
        (STUCK, ISOLATED),
        (STILL_STUCK, "Hm."),
        (CALM, INJECTED),
        (SOLVED, "Good."),
    ):
        session.say(prompt)
        session.attempt(reply, None if prompt in (CALM, SOLVED) else ERROR)
        session.hook("session-end")
        outcomes.append([draft.outcome for draft in drafts()])
    assert outcomes == [[], ["unknown"], ["unknown"], ["unknown"], ["resolved"]]
    assert prompts(drafts()[0]) == [TASK, STUCK, STILL_STUCK, CALM, SOLVED]
    done = confirm()
    assert (done.change, done.experience.id) == ("evolved", experience.id)
    assert done.experience.solution.startswith(INJECTED)


def test_a_rejected_struggle_is_gone_and_is_not_resumed():
    session = Session()
    session.say(STUCK)
    session.hook("session-end")
    with library() as store:
        store.drafts.delete(drafts()[0].id)
    session.say(SOLVED)
    session.hook("session-end")
    assert drafts() == []
    assert STUCK.encode() not in everything_on_disk()


def test_a_struggle_of_days_ago_is_not_resumed(monkeypatch):
    session = Session()
    with monkeypatch.context() as patch:
        patch.setattr(listener, "now", lambda: now(hours_ago=25))
        session.say(STUCK)
        session.hook("session-end")
    session.say(SOLVED)
    session.hook("session-end")
    assert [draft.outcome for draft in drafts()] == ["unknown"]


@pytest.mark.parametrize("ends", [False, True])
def test_stop_leaves_a_long_transcript_to_the_end_of_the_session_or_the_review(ends):
    session = Session()
    session.say(CALM)
    session.call("Bash", "text " * 40_000, command="cat manual")
    session.struggle()
    with open_store(load_settings().database) as store:
        assert prompts(store.drafts.find(store.drafts.all()[0].id)) == [STUCK, SOLVED]
    session.say(CALM)
    if ends:
        session.hook("session-end")
        session.transcript.unlink()
    assert prompts(drafts()[0]) == [CALM, TASK, STUCK, SOLVED]


def test_a_draft_holds_three_earlier_turns_however_far_back_they_lie():
    session = Session()
    for number in range(6):
        session.say(f"Write chapter {number} of the manual")
        session.call("Bash", "text " * 40_000, command="cat manual")
    session.say(STUCK)
    session.hook("session-end")
    assert prompts(drafts()[0]) == [*(f"Write chapter {number} of the manual" for number in (3, 4, 5)), STUCK]


def test_a_transcript_that_is_ahead_of_the_hooks_gives_the_same_draft():
    ahead = Session()
    for prompt in (TASK, STUCK, *[CALM] * 4, SOLVED):
        ahead.write("user", prompt)
    for prompt in (STUCK, SOLVED):
        ahead.hook("user-prompt-submit", prompt=prompt)
    ahead.hook("stop")
    assert prompts(drafts()[0]) == [TASK, STUCK, *[CALM] * 4, SOLVED]


def test_a_long_draft_is_cut_to_size_and_keeps_what_was_said():
    session = Session()
    session.say(STUCK)
    for number in range(300):
        session.call("Bash", f"{number} é\n" * 2000 + ERROR, failed=True, command="npx jest")
    session.reply(ISOLATED)
    session.say(SOLVED)
    session.hook("stop")
    [draft] = drafts()
    assert len(msgspec.json.encode(draft)) <= 256_000
    assert len(draft.transcript[0].steps) == 301
    assert draft.transcript[0].steps[0].output.endswith(ERROR)


def test_colour_codes_are_dropped():
    Session().struggle(error=f"\x1b[31m{ERROR}\x1b[0m")
    assert drafts()[0].transcript[0].steps[1].output.endswith(f"\n{ERROR}")


def test_a_missing_transcript_still_gives_a_draft():
    session = Session()
    session.hook("user-prompt-submit", prompt=STUCK)
    session.hook("stop", last_assistant_message=ISOLATED)
    session.hook("user-prompt-submit", prompt=SOLVED)
    session.hook("stop")
    [draft] = drafts()
    assert (prompts(draft), draft.transcript[0].steps[0].text) == ([STUCK, SOLVED], ISOLATED)
    assert [fault.component for fault in diagnostics.faults()] == ["transcript"]


def test_secrets_are_masked_and_calm_prompts_are_not_kept():
    configure(debug=True)
    Session().say("Rename the zeppelin module")
    Session().struggle(task=f"Deploy with the token {TOKEN}", error=f"Error: bad token {TOKEN}", fix=f"Set {TOKEN}")
    stored = everything_on_disk()
    assert b"Deploy with the token" in stored
    assert TOKEN.encode() not in stored
    assert b"zeppelin" not in stored


def test_the_warning_says_what_failed_and_what_worked_once_a_session():
    experience = learn()
    shown = Session("other").struggle(failed=[CLEARED, ISOLATED])
    assert shown.count(f"Sentinel: possibly related ({experience.id})") == 1
    assert f"\nDid not work: {CLEARED}" in shown
    assert f"\nWorked: {ISOLATED}" in shown


def test_a_bare_complaint_about_another_fault_recalls_nothing():
    learn()
    assert Session().say(STUCK) == ""
    assert Session().struggle(**DOCKER) == ""


@pytest.mark.parametrize("share", [False, True])
def test_notes_reach_the_model_only_on_request_and_stay_short_and_plain(share):
    configure(recall={"shareWithClaude": share, "minScore": 0})
    long = "\x1b[2J\u202e" + "word " * 2000
    remember(long, failed_approaches=[long] * 9, solution=long, lessons=[long])
    answer = Session().hook("user-prompt-submit", prompt=f"{STUCK}: {ERROR}")
    assert set(answer) == {"systemMessage", *["hookSpecificOutput"] * share}
    for text in [answer["systemMessage"], *[answer.get("hookSpecificOutput", {}).get("additionalContext")] * share]:
        assert len(text) < 1500
        assert "Worked: " in text
        assert text.replace("\n", "").isprintable()


def test_advice_is_capped_for_each_session():
    configure(recall={"maxAdvicesPerSession": 2, "minScore": 0})
    for number in range(3):
        remember(f"problem {number}")
    session = Session()
    assert [bool(session.say(f"{STUCK}: {ERROR}")) for _ in range(3)] == [True, True, False]


@pytest.mark.parametrize("always", [False, True])
def test_calm_prompts_recall_only_on_request(always):
    configure(recall={"onEveryPrompt": always})
    experience = learn()
    assert (experience.id in Session().say(f"{TASK}: {ERROR}")) == always


def test_the_reminder_comes_once_and_only_for_other_sessions_drafts():
    first, second = Session(), Session()
    first.struggle()
    assert first.say(CALM) == ""
    assert "1 draft is waiting" in second.say(CALM)
    assert second.say(CALM) == ""


def test_an_ending_settles_only_its_own_sessions_advice():
    experience = learn()
    waiting, quitter, solver = Session(), Session(), Session()
    waiting.say(f"{STUCK}\n{TASK}\n{ERROR}")
    quitter.struggle(ending=GIVING_UP)
    solver.struggle()
    with library() as store:
        outcomes = {advice.session_id: advice.outcome for advice in store.sessions.advice(experience_id=experience.id)}
    assert outcomes == {waiting.id: "unknown", quitter.id: "ineffective", solver.id: "effective"}


@pytest.mark.parametrize(("errors", "expected"), [([ERROR], 0), ([ERROR, ERROR], 1), ([ERROR, ERROR, None], 0)])
def test_a_command_that_keeps_failing_tips_a_doubtful_prompt(monkeypatch, errors, expected):
    session = Session()
    session.say(TASK)
    for error in errors:
        session.attempt(CLEARED, error)
    monkeypatch.setattr(labeller, "label", lambda *_: ("frustrated", labeller.FRUSTRATION_THRESHOLD - 0.01))
    session.say("hm")
    session.hook("session-end")
    assert len(drafts()) == expected


@pytest.mark.parametrize(("second", "expected"), [(ERROR, 1), (DOCKER["error"], 0)])
def test_pasting_an_error_a_second_time_is_frustration(monkeypatch, second, expected):
    monkeypatch.setattr(labeller, "label", lambda *_: ("normal", 0.9))
    session = Session()
    for prompt in (ERROR, second):
        session.say(prompt)
        session.reply("Try this.")
    session.hook("session-end")
    assert len(drafts()) == expected


@contextmanager
def locked():
    with library():
        connection = sqlite3.connect(load_settings().database, isolation_level=None)
    connection.execute("BEGIN IMMEDIATE")
    yield
    connection.close()


@contextmanager
def corrupt():
    path = Path(load_settings().database)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(b"not a database" * 100)
    yield
    assert path.read_bytes() == b"not a database" * 100
    path.unlink()


@pytest.mark.parametrize("fault", [locked, corrupt])
def test_a_struggle_survives_a_database_that_was_unusable_throughout(monkeypatch, fault):
    monkeypatch.setattr(listener, "LOCK_SECONDS", 0.01)
    with fault():
        assert Session().struggle() == ""
        assert TASK.encode() not in everything_on_disk()
    assert [trouble.component for trouble in diagnostics.troubles()] == ["database"]
    [draft] = drafts()
    assert (draft.outcome, prompts(draft)) == ("resolved", [TASK, STUCK, SOLVED])
    assert backlog.waiting() == []


def store_no_text():
    write_atomically(paths.home("profile.yaml"), b"schema_version: 1\nprivacy:\n  store_text: false\n")


@pytest.mark.parametrize("fault", [nullcontext, locked])
def test_a_profile_that_stores_no_text_holds_for_drafts_logs_and_the_backlog(monkeypatch, fault):
    monkeypatch.setattr(listener, "LOCK_SECONDS", 0.01)
    configure(debug=True)
    store_no_text()
    with fault():
        Session("zeppelin").struggle()
        stored = everything_on_disk()
    assert not [text for text in (TASK, STUCK, SOLVED, ERROR, ISOLATED, "zeppelin") if text.encode() in stored]
    assert drafts() == []
    assert "privacy.store_text" in status.check(load_settings(), []).problems[0]


def test_a_profile_that_stores_no_text_still_recalls():
    experience = learn()
    store_no_text()
    assert experience.id in Session().struggle()


def test_nothing_more_is_kept_of_an_open_episode_once_text_is_forbidden():
    session = Session()
    session.say(STUCK)
    store_no_text()
    session.attempt(ISOLATED)
    session.say(SOLVED)
    assert [draft.transcript for draft in drafts()] == [[Exchange(STUCK, "frustrated")]]


def test_the_backlog_is_masked(monkeypatch):
    monkeypatch.setattr(listener, "LOCK_SECONDS", 0.01)
    with locked():
        Session().say(f"{STUCK} with {TOKEN}")
        assert f"{STUCK} with [redacted]".encode() in everything_on_disk()


def test_a_failed_capture_keeps_the_episode(monkeypatch):
    session = Session()
    session.say(STUCK)
    session.say(SOLVED)
    with monkeypatch.context() as patch:
        patch.setattr("sentience_engine.memory.store.drafts.Drafts.add", lambda *_: json.loads("disk trouble"))
        session.hook("stop")
    assert [draft.outcome for draft in drafts()] == ["resolved"]


def test_a_model_that_cannot_load_is_reported_and_done_without(monkeypatch):
    experience = learn()
    monkeypatch.setattr("sentience_engine.memory.embedded.encoder.load", lambda _: json.loads("garbage"))
    assert experience.id in Session().struggle()
    assert len(drafts()) == 1
    assert [trouble.component for trouble in diagnostics.troubles()] == ["embedded"]
