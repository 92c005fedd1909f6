import json
import os
import random
import re
import shutil
from collections import Counter
from pathlib import Path

import pytest

from sentience_engine.archive import store
from sentience_engine.capture.readings import Readings
from sentience_engine.errors import SentienceError
from sentience_engine.history import importing, sessions
from sentience_engine.history.filters import Filters
from sentience_engine.history.index.database import index_path
from sentience_engine.history.search import search
from sentience_engine.history.session_list import list_sessions
from sentience_engine.history.usage import usage
from sentience_engine.model.messages import Result
from sentience_engine.record import catalog
from sentience_engine.sources import jsonl
from sentience_engine.sources.registry import discover
from sentience_engine.system import parallel
from tests.engine.history.past import bring_in, counts, past, record_bytes
from tests.sessions import Client


def figures(overview):
    totals = overview.totals
    reading = sessions.read(catalog.find(overview.session_id), keep_rows=True)
    assert reading.report().overview.totals == totals
    return {
        "turns": totals.turns,
        "subagent_turns": totals.subagent_turns,
        "input_tokens": totals.tokens.prompt,
        "output_tokens": totals.tokens.completion,
        "cache_creation_input_tokens": totals.tokens.cached_write,
        "cache_read_input_tokens": totals.tokens.cached_read,
        "tool_calls": Counter(row.tool for row in reading.state.trace.rows if row.kind == "call"),
        "failed_calls": totals.failed_calls + totals.refused_calls + totals.interrupted_calls,
        "human_prompts": totals.prompts,
        "slash_commands": totals.slash_commands,
    }


@pytest.mark.parametrize("order", ["together", "reversed", "shuffled"])
def test_real_transcripts_give_the_expected_figures_and_a_second_import_changes_nothing(shared, home, order):
    projects = shared / "transcripts" / "projects"
    files = sorted(projects.rglob("*.jsonl"), reverse=True)
    if order == "shuffled":
        random.Random(1).shuffle(files)
    for place in [projects] if order == "together" else files:
        assert not bring_in(place).problems
    expected = json.loads((projects.parent / "expected.json").read_text())
    assert {each.session_id: figures(each) for each in list_sessions().sessions} == expected
    assert usage().total.turns == sum(each["turns"] for each in expected.values())

    before = record_bytes()
    assert bring_in(projects).unchanged == len(expected)
    shutil.rmtree(home / ".sentience" / "state")
    assert bring_in(projects).unchanged == len(expected)
    assert record_bytes() == before


def test_few_real_calls_are_part_of_a_finding(shared):
    bring_in(shared / "transcripts" / "projects")
    reports = list(map(sessions.report, catalog.all_sessions()))
    flagged = {call for report in reports for finding in report.findings for call in finding.calls}
    assert len(flagged) <= 0.03 * sum(report.overview.totals.tool_calls for report in reports)


def test_every_subagent_layout_is_credited_to_the_parent_and_nothing_else_is_a_transcript(project):
    client = past(project, "parent")
    for agent in ("nested", "flat", "workflow", "journal", "result", "memory"):
        client.reply("Found it.", agent=agent)
    folder, own = client.transcript.parent, client.transcript.with_suffix("")
    for agent, place in {
        "flat": folder / "agent-flat.jsonl",
        "workflow": own / "subagents/workflows/wf_1/agent-workflow.jsonl",
        "journal": own / "subagents/workflows/wf_1/journal.jsonl",
        "result": own / "tool-results/output.jsonl",
        "memory": folder / "memory/notes.jsonl",
    }.items():
        os.renames(client.file(agent), place)
    inline = client.reply("Inline, as in the first clients.", agent="inline")
    client.file("inline").unlink()
    client.line(**inline)
    assert bring_in().found == 1
    assert counts() == {"parent": (1, 1, 6)}
    assert client.report().overview.totals.subagent_turns == 4


def test_a_side_question_in_its_own_file_does_not_take_the_main_chains_turn(project):
    client = Client(project, hooked=False)
    client.prompt("Hello")
    turn = client.reply("Hi.")["message"]["id"]
    client.reply("Hi.", agent="aside", id=turn)
    client.reply("By the way.", agent="aside")
    bring_in()
    totals = client.report().overview.totals
    assert (totals.turns, totals.subagent_turns, totals.tokens.total) == (2, 1, 2 * 4330)


def test_deleting_transcripts_and_the_index_loses_nothing(project, home):
    past(project, "old")
    bring_in()
    before = (usage(), list_sessions(), search("pytest"))
    shutil.rmtree(home / ".claude")
    assert bring_in().found == 0
    assert (usage(), list_sessions(), search("pytest")) == before
    for folder in (os.path.dirname(index_path()), home / ".sentience/state"):
        shutil.rmtree(folder)
    assert (usage(), list_sessions(), search("pytest")) == before
    assert before[0].total.turns == 2


def test_subagents_that_outlived_their_main_file_are_imported(project):
    client = past(project, "orphan")
    client.bash("ls", agent="a1")
    client.transcript.unlink()
    assert bring_in().new == 1
    assert counts() == {"orphan": (0, 1, 1)}


def test_only_what_is_new_is_read(project, monkeypatch):
    grown, _ = past(project, "grown"), past(project, "still")
    bring_in()
    grown.bash("git status")
    read, import_session = [], importing.import_session
    monkeypatch.setattr(importing, "import_session", lambda found: read.append(found) or import_session(found))
    result = bring_in()
    assert ([found.session_id for found in read], result.updated, result.unchanged) == (["grown"], 1, 1)
    assert counts()["grown"] == (1, 2, 3)


def test_a_rewritten_or_moved_transcript_adds_only_its_news(project):
    client = past(project, "moving")
    bring_in()
    kept = client.transcript.read_text().splitlines(keepends=True)[-1:]
    client.transcript.unlink()
    client.transcript = client.transcript.parent.with_name("-elsewhere") / "moving.jsonl"
    client.bash("git status")
    client.transcript.write_text("".join(kept) + client.transcript.read_text())
    bring_in()
    assert counts() == {"moving": (1, 2, 3)}
    assert client.report().overview.transcript == str(client.transcript)


def test_a_session_in_two_folders_is_one_and_settles(project, home):
    client = past(project, "twice")
    client.line("ai-title", aiTitle="First title")
    stale = client.transcript
    client.transcript = shutil.copytree(stale.parent, stale.parent.with_name("-worktree")) / "twice.jsonl"
    os.utime(stale, (1, 1))
    client.bash("git status")
    client.line("ai-title", aiTitle="Second title")
    assert bring_in().found == 1
    assert (counts(), client.report().overview.title) == ({"twice": (1, 2, 3)}, "Second title")
    before = record_bytes()
    shutil.rmtree(home / ".sentience" / "state")
    bring_in()
    assert record_bytes() == before


def test_it_looks_where_claude_code_keeps_its_projects(project, home, monkeypatch):
    for session_id, folder in {"early": ".config/claude", "moved": "custom"}.items():
        os.renames(past(project, session_id).transcript, home / folder / "projects/-shop" / f"{session_id}.jsonl")
    past(project, "usual")
    assert [each.session_id for each in discover().logs] == ["early", "usual"]
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home / "custom"))
    found = discover()
    assert (found.places, [each.session_id for each in found.logs]) == ([str(home / "custom/projects")], ["moved"])


def test_links_and_overlapping_paths_bring_a_session_once(project, home):
    client = past(project)
    (client.transcript.parent / "loop").symlink_to(home / ".claude")
    (home / "link").symlink_to(client.transcript.parent)
    (found,) = discover([str(home / "link"), str(home / ".claude"), str(client.transcript)]).logs
    assert len(found.files) == 1


def test_the_project_comes_from_the_first_cwd_on_any_system(project):
    client = Client(project, hooked=False)
    client.project = "C:\\Users\\dev\\my-店"
    client.prompt("Hello")
    client.project = "C:\\Temp"
    client.finish()
    bring_in()
    (row,) = usage("project", Filters(project="my-店")).rows
    assert (row.key, row.label) == ("C:\\Users\\dev\\my-店", "my-店")


def test_bad_files_are_named_and_the_rest_is_imported(project, monkeypatch):
    good, damaged, locked = (past(project, name) for name in ("good", "damaged", "locked"))
    with damaged.transcript.open("a") as file:
        file.write('{"type": "assistant", "mess\n')
    damaged.bash("git status")
    folder = good.transcript.parent
    (folder / "garbage.jsonl").write_bytes(b"\xff\xfe not JSON\n" * 500)
    (folder / "empty.jsonl").touch()
    (folder / "agent-lost.jsonl").write_text("{}\n")
    os.mkfifo(folder / "pipe.jsonl")

    def refusing(path, *arguments, **options):
        if path == str(locked.transcript):
            raise PermissionError(13, "Permission denied")
        return open(path, *arguments, **options)

    with monkeypatch.context() as patch:
        patch.setattr(jsonl, "open", refusing, raising=False)
        result = bring_in()
    named = {Path(problem.split()[0]).stem for problem in result.problems}
    assert named == {"damaged", "locked", "garbage", "agent-lost", "pipe"}
    assert (result.new, result.failed, result.empty) == (2, 2, 1)
    assert len(result.problems) < 20
    assert counts() == {"good": (1, 1, 2), "damaged": (1, 2, 3), "locked": (1, 1, 2)}
    assert any("garbage" in problem for problem in list_sessions().problems)
    assert bring_in().new == 1


@pytest.mark.parametrize(("name", "message"), [("missing", "no such file"), ("notes.txt", "is not a transcript")])
def test_a_wrong_path_is_refused(home, name, message):
    (home / "notes.txt").touch()
    with pytest.raises(SentienceError, match=message):
        bring_in(home / name)


@pytest.mark.parametrize("bytes_per_worker", [1, 1 << 30])
def test_an_interrupted_import_goes_on(project, monkeypatch, bytes_per_worker):
    monkeypatch.setattr(parallel, "BYTES_PER_WORKER", bytes_per_worker)
    clients = [past(project) for _ in range(8)]

    def interrupt(done, total):
        if done == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        importing.import_sessions(discover(), interrupt)
    assert bring_in().unchanged >= 2
    assert counts() == {client.id: (1, 1, 2) for client in clients}


def test_an_import_that_died_between_record_and_archive_ends_as_a_whole_one_does(project):
    client = past(project)
    bring_in()
    whole = store.load(client.id)
    store.ARCHIVE.remove(client.id)
    bring_in()
    assert store.load(client.id) == whole
    assert [item.duration_ms for item in whole.items if isinstance(item, Result)] != [None]


@pytest.mark.parametrize("rules", ["[", "{tool: [shuffle]}"])
def test_history_is_not_judged_for_good_by_a_faulty_profile(past, home, run, rules):
    past.prompt("old")
    past.bash("./shuffle")
    past.finish()
    (profile := home / ".sentience/profile.yaml").parent.mkdir(exist_ok=True)
    profile.write_text(f"high_consequence: {rules}")
    refused = run("sentience", "import")
    assert (refused.returncode, str(profile) in refused.stderr, past.record.exists()) == (1, True, False)
    profile.write_text("high_consequence: {tools: [shuffle]}")
    run("sentience", "import", check=True)
    assert (past.report().overview.gaps, past.findings()[0][0]) == (0, "high-consequence")


@pytest.mark.parametrize("tool", ["Edit", "Write"])
@pytest.mark.parametrize("name", [".env", "config.yml", ".npmrc"])
def test_a_secret_that_only_a_changed_files_earlier_text_held_is_masked_where_it_comes_again(past, tool, name):
    secret = "q7Lm2Xv9" + "Rt4Zk8Wp"
    path = str(past.project / name)
    past.prompt("Change the port")
    given = {"file_path": path, "old_string": "PORT=1", "new_string": "PORT=2"}
    past.reply([{"type": "tool_use", "id": "toolu_1", "name": tool, "input": given}], stop="tool_use")
    details = {"filePath": path, "structuredPatch": [], "originalFile": f"DB_PASSWORD={secret}\nPORT=1\n"}
    result = {"type": "tool_result", "tool_use_id": "toolu_1", "content": "Updated."}
    past.line("user", message={"role": "user", "content": [result]}, toolUseResult=details)
    past.finish(f"I left {secret} as it was.")
    past.import_()
    assert store.load(past.id).messages[-1].text == "I left [redacted] as it was."
    assert secret not in past.record.read_text()


def test_reading_messages_ahead_changes_no_record(shared, home, monkeypatch):
    def imported():
        assert bring_in(shared / "transcripts" / "projects").new
        return {name: re.findall(rb'"payload":.*"pass_through"', content) for name, content in record_bytes().items()}

    with_it = imported()
    assert all(with_it.values())
    shutil.rmtree(home / ".sentience")
    monkeypatch.setattr(Readings, "read_ahead", lambda *_: None)
    assert imported() == with_it
