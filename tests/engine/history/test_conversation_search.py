import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from sentience_engine.archive import passages
from sentience_engine.archive.query import Query
from sentience_engine.archive.store import ARCHIVE
from sentience_engine.errors import SentienceError
from sentience_engine.history.filters import Filters
from sentience_engine.history.index.database import index_path
from sentience_engine.history.search import search
from tests.engine.history.past import bring_in, fork, past
from tests.sessions import Client


@pytest.fixture
def client(project):
    client = Client(project, "one", hooked=False)
    client.prompt("Fix the total")
    old, new = "sum(xs)", "if xs:\n    return round(sum(xs), 2)"
    client.call("Edit", file_path=str(project / "cart.py"), old_string=old, new_string=new)
    client.bash("gh pr create", output="[main 3fa1c9e] Round\nhttps://example.com/shop/pull/754")
    client.bash("make", error="x" * 1000 + " undefined symbol")
    client.finish("金額の丸め誤差を直しました。The Straße total is right.")
    bring_in()
    return client


def kinds(query, *arguments, **options):
    return [hit.kind for hit in search(query, *arguments, **options).hits]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("round(sum(xs), 2)", ["edit"]),
        ('"if xs: return round"', ["edit"]),
        ("pull/754", ["output"]),
        ("3FA1C", ["output"]),
        ("undefined symbol", ["error"]),
        ("丸め", ["reply"]),
        ("誤差を直し", ["reply"]),
        ("straße RIGHT", ["reply"]),
        ("total", ["reply", "prompt"]),
        ("), 2)", ["edit"]),
        ("pull/755", []),
    ],
)
def test_what_was_said_is_found_after_the_transcript_is_gone(client, query, expected):
    client.transcript.unlink()
    assert kinds(query) == expected


def test_kinds_exclusions_patterns_and_filters_narrow_a_search(client):
    assert kinds("total", kinds=["prompt"]) == ["prompt"]
    assert kinds(Query("total", without=["fix"])) == ["reply"]
    assert kinds(Query(r"^gh pr|pull/\d+$", is_regex=True), kinds=["output"]) == ["output"]
    assert kinds(Query(r"^fix.*l$", is_regex=True)) == ["prompt"]
    assert kinds("round", Filters(tool="bash")) == ["output"]
    assert [(hit.kind, hit.access) for hit in search("round", Filters(file="cart.py")).hits] == [("edit", "changed")]
    assert kinds("round", Filters(since="2026-04")) == []


def test_a_hit_has_its_call_and_the_text_around_the_match(client):
    (hit,) = search("pull/754").hits
    assert (hit.tool, hit.operation, hit.text) == ("Bash", "write", "gh pr create")
    assert hit.snippet == "https://example.com/shop/pull/754"


def test_what_a_log_gains_is_found_at_once_and_a_prompt_is_one_hit(live):
    live.prompt("Rename the widget")
    assert kinds("widget") == ["prompt"]
    live.finish("The widget is renamed")
    assert kinds("widget") == ["reply", "prompt"]


def end_task(client, report):
    head = "<task-notification><task-id>a1</task-id><status>completed</status><summary>Over</summary>"
    client.prompt(f"{head}<result>{report}</result>")


@pytest.mark.parametrize("in_background", [True, False])
def test_a_subagent_s_report_is_one_hit(client, in_background):
    call_id = client.begin("Agent", prompt="Look around")
    client.reply("The walrus is in <pond>", agent="a1")
    if in_background:
        client.answer(call_id, "Launched", status="async_launched", agentId="a1")
        end_task(client, "The walrus is in &lt;pond&gt;")
    else:
        client.answer(call_id, "The walrus is in <pond>", agentId="a1")
    assert kinds("walrus") == ["reply"]
    assert not search("walrus", limit=1).more
    assert kinds("walrus", kinds=["output"]) == kinds("walrus", Filters(tool="Agent")) == ["output"]


def test_a_report_that_another_call_fetched_is_one_hit(client):
    client.answer(client.begin("Agent", prompt="Look around"), "Launched", status="async_launched", agentId="a1")
    task = {"task_id": "a1", "status": "completed", "output": "A walrus"}
    client.answer(client.begin("TaskOutput", task_id="a1"), "<output>A walrus</output>", task=task)
    assert kinds("walrus") == ["output"]
    client.reply("A walrus", agent="a1")
    assert kinds("walrus") == ["reply"]


def test_what_a_subagent_said_on_the_way_does_not_hide_its_report(client):
    call_id = client.begin("Agent", prompt="Look around")
    client.reply("I will look for the walrus", agent="a1", stop="tool_use")
    client.answer(call_id, "The walrus is in the pond", agentId="a1")
    assert kinds("walrus") == ["reply", "output"]


def test_a_fork_s_copy_is_found_only_in_its_parent(client):
    fork(client, "two").prompt("More")
    assert [hit.session_id for query in ("丸め", "pull/754") for hit in search(query).hits] == ["one", "one"]


def hits(query, **options):
    return [(hit.session_id, hit.kind) for hit in search(query, **options).hits]


@pytest.mark.parametrize(("kind", "is_error"), [("output", False), ("error", True)])
def test_a_result_that_only_forks_have_is_found_in_one_of_them(client, kind, is_error):
    call_id = client.begin("Bash", command="make report")
    child = fork(client, "fork")
    child.answer(call_id, "A walrus", is_error)
    fork(child, "later fork").prompt("More")
    assert hits("walrus") == [("fork", kind)]
    assert hits("walrus", is_allowed=lambda session: session.session_id != "fork") == [("later fork", kind)]
    assert hits("make report") == [("one", "call")]
    client.answer(call_id, "A walrus", is_error)
    assert len(hits("walrus")) == 1


def test_the_end_of_a_task_that_only_a_fork_heard_of_is_found_there(client):
    client.answer(client.begin("Agent", prompt="Look around"), "Launched", status="async_launched", agentId="a1")
    child = fork(client, "fork")
    end_task(child, "A walrus")
    child.finish()
    assert hits("walrus") == hits(Query("wal+rus", is_regex=True)) == [("fork", "output")]
    assert hits("launched") == [("one", "output")]


def test_an_answer_that_was_given_only_in_a_fork_is_found_there(client):
    call_id = client.begin("AskUserQuestion", questions=[])
    child = fork(client, "fork")
    child.answer(call_id, "Answered", questions=[], answers={"Which animal?": "A walrus"})
    child.finish()
    assert hits("walrus") == [("fork", "prompt")]


def test_a_limit_gives_the_start_of_the_whole_ranking(project):
    for day in range(1, 9):
        client = past(project, f"s{day}", "Go", clock=Client(project).clock.replace(day=day))
        client.bash("ls", output="red apple" if day % 3 else "apple, red")
        client.finish("a red apple" if day in (2, 3) else "an apple is red")
    everything = [(hit.session_id, hit.kind) for hit in search("red apple").hits]
    assert everything[:3] == [("s3", "reply"), ("s2", "reply"), ("s8", "output")]
    for limit in range(1, 17):
        results = search("red apple", limit=limit)
        assert [(hit.session_id, hit.kind) for hit in results.hits] == everything[:limit]
        assert results.more is (limit < 16)


@pytest.mark.parametrize("query", ["red apple", "apple", '"red apple"', "apple ripe"])
def test_a_limit_gives_the_same_start_whichever_kinds_hold_the_words(project, query):
    texts = ["red apple", "apple, red", "ripe red\napple", "nothing", "RED APPLE, ripe"]
    for day in range(1, 8):
        client = past(project, f"s{day}", texts[day % 5], clock=Client(project).clock.replace(day=day))
        client.bash(f"echo {texts[day * 2 % 5]}", output=texts[(day + 1) % 5])
        client.bash("make", error=texts[(day + 3) % 5])
        client.call("Edit", file_path=str(project / "a.py"), old_string="x", new_string=texts[day * 3 % 5])
        client.finish(texts[(day + 4) % 5])
    everything = search(query).hits
    assert len(everything) > 5
    for limit in range(1, len(everything) + 1):
        assert search(query, limit=limit).hits == everything[:limit]


def test_a_damaged_conversation_is_named_and_its_record_still_searched(client):
    client.transcript.unlink()
    Path(ARCHIVE.path("one")).write_bytes(b"torn")
    results = search("total")
    assert ([hit.kind for hit in results.hits], results.without_conversation) == (["prompt"], 1)
    assert "is damaged" in results.problems[0]


def test_a_pattern_that_backtracks_without_end_is_stopped(client, monkeypatch):
    monkeypatch.setattr("sentience_engine.archive.patterns.SPARE_SECONDS", 0.05)
    client.prompt("a" * 60 + "!")
    with pytest.raises(SentienceError, match="takes too long"):
        search(Query(r"^(a|aa)+\1$", is_regex=True))
    assert kinds(Query("a{60}", is_regex=True)) == ["prompt"]


def test_a_search_leaves_the_index_free_for_writers_while_it_reads_a_conversation(project, monkeypatch):
    for _ in range(2):
        past(project).import_()
    search("Done")
    wrote = []

    def said_holding(said, needles):
        with closing(sqlite3.connect(index_path(), timeout=0)) as other:
            wrote.append(other.execute("BEGIN EXCLUSIVE"))
        return passages.said_holding(said, needles)

    monkeypatch.setattr("sentience_engine.history.index.conversations.said_holding", said_holding)
    assert len(search("Done", kinds=["reply"]).hits) == len(wrote) == 2


def test_a_call_is_one_hit_for_its_best_text(project):
    client = past(project, "one", "Go")
    client.bash(f"echo {'x' * 5000} apple, red", output="a red apple")
    client.bash(f"echo {'x' * 5000} a red apple", output="a red apple")
    bring_in()
    assert kinds("red apple") == kinds("red apple", limit=2) == ["call", "output"]
