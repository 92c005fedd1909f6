import json
import os
from itertools import permutations

import pytest

from sentience_engine.history import sessions
from sentience_engine.history.index import fork_ownership, whole_reading
from sentience_engine.history.index.database import index_path
from sentience_engine.history.search import search
from sentience_engine.history.usage import usage
from tests.engine.history.past import bring_in, counts, fork, past
from tests.sessions import Client


def go_on(client, prompt="Try another way"):
    client.prompt(prompt)
    client.finish()
    return client


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_copies_belong_to_the_earliest_in_any_order_of_import(project, order):
    parent = past(project, "z-parent")
    child = go_on(fork(parent, "m-child"))
    family = [parent, child, go_on(fork(child, "a-grandchild", timestamp="2026-03-02T00:00:00.000Z"))]
    for position in order:
        bring_in(family[position].transcript)
        family[position].report()  # so that a stale report would show
    assert counts() == {"z-parent": (1, 1, 2), "m-child": (1, 0, 1), "a-grandchild": (1, 0, 1)}
    assert [each.report().overview.copied_turns for each in family] == [0, 2, 3]
    assert [row.kind for row in child.rows()] == ["prompt"]
    assert usage().total.tokens.total == 4 * 4330
    assert [hit.session_id for hit in search("pytest").hits] == ["z-parent"]


def test_ids_that_share_only_a_hash_are_no_copies(project, monkeypatch):
    monkeypatch.setattr(fork_ownership, "crc32", lambda _: 7)
    go_on(fork(past(project, "parent"), "child"))
    past(project, "stranger")
    bring_in()
    assert counts() == {"parent": (1, 1, 2), "child": (1, 0, 1), "stranger": (1, 1, 2)}


@pytest.mark.parametrize("hooked", [False, True])
def test_a_parent_that_goes_on_after_its_forks_keeps_its_past(project, hooked):
    parent = past(project, "z-parent")
    child = go_on(fork(parent, "m-child", requestSessionId=parent.id))
    grandchild = go_on(fork(child, "a-grandchild", requestSessionId=child.id))
    child.clock = grandchild.clock
    parent.clock, parent.hooked = go_on(child).clock, hooked
    go_on(parent)
    bring_in()
    assert counts() == {"z-parent": (2, 1, 3), "m-child": (2, 0, 2), "a-grandchild": (1, 0, 1)}


@pytest.mark.parametrize("prompt_ids", [{}, {"promptId": "rewritten"}])
def test_the_session_that_captured_it_owns_it_though_a_copy_looks_earlier(project, prompt_ids):
    parent = past(project, "parent", hooked=True)
    go_on(fork(parent, "child", timestamp="2020-01-01T00:00:00.000Z", **prompt_ids))
    bring_in()
    assert counts() == {"parent": (1, 1, 2), "child": (1, 0, 1)}
    assert [hit.session_id for hit in search("fix the cart").hits] == ["parent"]


def test_a_captured_prompt_that_got_no_answer_is_not_counted_again(project):
    parent = Client(project, "parent")
    parent.prompt("Never mind")
    go_on(fork(parent, "child"))
    bring_in()
    assert counts() == {"parent": (1, 0, 0), "child": (1, 0, 1)}


def test_a_killed_sessions_unrecorded_turn_is_still_its_own(project):
    parent = Client(project, "parent")
    parent.prompt("Fix the cart")
    parent.bash("pytest -q")
    bring_in(go_on(fork(parent, "child")).transcript)
    assert counts() == {"parent": (1, 1, 1), "child": (1, 0, 1)}


def test_a_turn_that_sentience_governor_captured_is_known_by_its_request(project):
    parent = past(project, "parent")
    request = json.loads(parent.transcript.read_text().splitlines()[-1])["requestId"]
    bring_in(fork(parent, "child").transcript)
    turn = {"llm_turn_id": request, "llm_prompt_tokens": 10, "provenance": ["claude_code_transcript"]}
    event = {"session_id": "parent", "event_type": "CONTEXT_SNAPSHOT", "timestamp_utc": "2026-04-01T00:00:00Z"}
    parent.record.write_text(json.dumps(event | {"payload": turn}) + "\n")
    assert counts() == {"parent": (0, 0, 1), "child": (1, 1, 1)}


def governor_record(client, time, requests):
    turn = {"llm_prompt_tokens": 10, "provenance": ["claude_code_transcript"]}
    event = {"session_id": client.id, "event_type": "CONTEXT_SNAPSHOT", "timestamp_utc": time}
    client.record.parent.mkdir(parents=True, exist_ok=True)
    client.record.write_text(
        "".join(f"{json.dumps(event | {'payload': turn | {'llm_turn_id': each}})}\n" for each in requests)
    )


def turns_by_session():
    return {row.key: row.turns for row in usage("session").rows}


@pytest.mark.parametrize(("shared_id", "childs"), [(f"req_{'0' * 24}", 1), ("1", 2)])
def test_a_fork_that_sentience_governor_recorded_whole_adds_only_its_own_turns(project, shared_id, childs):
    governor_record(Client(project, "child"), "2026-04-02T00:00:00Z", [shared_id, f"req_{'1' * 24}"])
    governor_record(Client(project, "parent"), "2026-04-01T00:00:00Z", [shared_id])
    assert turns_by_session() == {"parent": 1, "child": childs}
    assert counts() == {"parent": (0, 0, 1), "child": (0, 0, 2)}


def test_sentience_governors_copy_yields_to_the_session_that_captured_the_turn(project):
    parent = past(project, "parent", hooked=True)
    request = json.loads(parent.transcript.read_text().splitlines()[-1])["requestId"]
    governor_record(Client(project, "child"), "2020-01-01T00:00:00Z", [request, f"req_{'f' * 24}"])
    assert turns_by_session() == {"parent": 2, "child": 1}


def test_deleting_the_owner_hands_its_turns_to_the_copy(project):
    parent = past(project, "parent")
    child = go_on(fork(parent, "child"))
    bring_in()
    assert child.report().overview.totals.turns == 1
    parent.record.unlink()
    parent.transcript.unlink()
    assert child.report().overview.totals.turns == usage().total.turns == 3


def test_a_gateways_repeated_ids_are_not_copies(project):
    for session_id in ("one", "two"):
        client = Client(project, session_id, hooked=False)
        client.prompt("Hello")
        call = {"type": "tool_use", "id": "call_0", "name": "Bash", "input": {"command": "ls"}}
        client.line("assistant", message={"id": "0", "model": "m", "content": [call], "usage": {"input_tokens": 1}})
    bring_in()
    assert counts() == {"one": (1, 1, 1), "two": (1, 1, 1)}


def test_a_captured_session_is_read_without_the_index(project):
    assert past(project, hooked=True).report().overview.totals.turns == 2
    assert not os.path.exists(index_path())


def test_a_running_forks_report_does_not_index_its_history_again(project, monkeypatch):
    child = fork(past(project, "z-parent"), "child")
    child.hooked = True
    child.prompt("Try another way")
    child.bash("ls")
    assert child.report().overview.copied_turns == 2
    child.bash("pwd")
    with monkeypatch.context() as without_reading:
        without_reading.delattr("sentience_engine.history.index.reading.read")
        overview = child.report().overview
    assert (overview.copied_turns, overview.totals.tool_calls) == (2, 2)
    assert counts()["child"] == (1, 2, 2)


def test_a_fork_that_was_indexed_before_its_history_was_written_still_has_copies(project):
    parent = past(project, "z-parent")
    child = Client(project, "child")
    child.prompt_id = "first"
    child.hook("UserPromptSubmit", prompt="Try another way")
    counts()
    fork(parent, "child")
    child.line("user", promptId="first", message={"role": "user", "content": "Try another way"})
    child.bash("ls")
    assert child.report().overview.copied_turns == 2


def test_a_report_reads_only_the_turns_of_logs_that_are_not_related(project, monkeypatch):
    past(project, "stranger")
    go_on(fork(past(project, "z-parent"), "child"))
    read_whole = []
    read = whole_reading.read_whole
    monkeypatch.setattr(whole_reading, "read_whole", lambda job: read_whole.append(job.ref.session_id) or read(job))
    totals = sessions.report(sessions.find("child")).overview.totals
    assert (totals.prompts, totals.tool_calls, totals.turns) == (1, 0, 1)
    assert read_whole == ["child", "z-parent"]
