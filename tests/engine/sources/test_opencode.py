import json

import pytest

from sentience_engine.model.events import Gap, SubagentStarted, TurnUsage
from sentience_engine.model.messages import Call, Prompt, Reply, Result
from sentience_engine.sources.interface import Discovery
from sentience_engine.sources.opencode.source import OpenCode
from tests.agent_logs import START_MS, OpenCodeDatabase, logs_of, only, read, tool_part

INFO = {"id": "ses_old", "directory": "/work/old", "time": {"created": START_MS}}
MESSAGE = {"id": "msg_1", "role": "user", "time": {"created": START_MS}}
PART = {"id": "prt_1", "type": "text", "text": "Fix it"}


@pytest.fixture
def database(home):
    database = OpenCodeDatabase(home)
    database.session("ses_a")
    database.prompt("ses_a", '"Fix the \\"cart\\""')
    return database


def write_files(storage, session_id):
    files = {f"session/p/{session_id}": INFO, f"message/{session_id}/msg_1": MESSAGE, "part/msg_1/prt_1": PART}
    for name, content in files.items():
        (storage / name).parent.mkdir(parents=True, exist_ok=True)
        (storage / f"{name}.json").write_text(json.dumps(content))


def test_calls_are_told_apart_and_a_completed_command_may_have_failed(database):
    database.respond("ses_a", tool_part("bash", {"command": "pytest"}, exit=1))
    database.respond("ses_a", tool_part("bash", {"command": "ls"}, exit=0))
    database.respond("ses_a", tool_part("read", {"filePath": ".env"}, "error", "The user rejected permission to use"))
    database.respond("ses_a", {"type": "text", "text": "Done."}, finish="stop")
    steps = read(OpenCode())
    assert [prompt.text for prompt in only(Prompt, steps)] == ['Fix the "cart"']
    assert len({call.id for call in only(Call, steps)}) == 3
    assert [result.outcome for result in only(Result, steps)] == ["failed", "ok", "refused"]
    assert [reply.ends_turn for reply in only(Reply, steps)] == [True]


@pytest.mark.parametrize(("total", "completion"), [(150, 50), (130, 30), (None, 30)])
def test_reasoning_is_added_only_when_the_total_shows_it_apart(database, total, completion):
    tokens = {"total": total, "input": 100, "output": 30, "reasoning": 20}
    database.respond("ses_a", {"type": "step-finish", "tokens": tokens}, tokens=tokens)
    assert [turn.counts for turn in only(TurnUsage, read(OpenCode()))] == [(100, completion, 0, 0)]


def test_what_is_still_arriving_is_left_for_later(database):
    parts = [{"type": "text", "text": "Half a sent"}, tool_part("bash", {}, "pending")]
    database.respond("ses_a", *parts, time={"created": database.now()}, tokens={"input": 0})
    steps = read(OpenCode())
    assert [only(kind, steps) for kind in (Reply, Call, TurnUsage)] == [[], [], []]


def test_a_subagent_is_under_its_parent_and_a_fork_has_only_its_own_turns(database):
    copied = database.now()
    database.respond("ses_a", tool_part("task", {"description": "Look"}, sessionId="ses_child"), created=copied)
    database.session("ses_child", parent="ses_a", title="Look (@general subagent)")
    database.respond("ses_child")
    database.session("ses_fork")
    database.respond("ses_fork", created=copied)
    database.respond("ses_fork")
    parent, fork = (list(OpenCode().read(log)) for log in logs_of(OpenCode()))
    assert [turn.agent for turn in only(TurnUsage, parent)] == [None, "ses_child"]
    [started] = only(SubagentStarted, parent)
    assert (started.type, started.description, started.started_by) == ("general", "Look", only(Call, parent)[0].id)
    assert len(only(TurnUsage, fork)) == 1


def test_a_version_changes_with_its_own_session_alone(database):
    [log] = logs_of(OpenCode())
    before = OpenCode().version(log)
    database.session("ses_b")
    database.prompt("ses_b", "Other work")
    assert OpenCode().version(log) == before
    database.run("UPDATE part SET time_updated = time_updated + 1, data = ? WHERE session_id = 'ses_a'", " " * 9000)
    assert OpenCode().version(log) != before
    assert len(only(Gap, OpenCode().read(log))) == 1


def test_the_database_is_left_as_it_was(database):
    before = database.path.read_bytes()
    read(OpenCode())
    assert database.path.read_bytes() == before


def test_the_database_wins_over_stale_files_and_other_files_are_kept(database):
    for session_id in ("ses_a", "ses_old"):
        write_files(database.path.parent / "storage", session_id)
    projects = {log.session_id: next(OpenCode().read(log)).project for log in logs_of(OpenCode())}
    assert projects == {"ses_a": "/work/shop", "ses_old": "/work/old"}


def test_an_export_reads_as_the_files_do(tmp_path):
    write_files(tmp_path / "storage", "ses_old")
    export = {"info": INFO, "messages": [{"info": MESSAGE, "parts": [PART]}]}
    (tmp_path / "any name").write_text(json.dumps(export, indent=2))
    steps = read(OpenCode(), tmp_path / "any name")
    assert steps[1:] == read(OpenCode(), tmp_path / "storage")[1:]
    assert [prompt.text for prompt in only(Prompt, steps)] == ["Fix it"]


def test_its_variables_move_the_database(home, database, monkeypatch):
    database.path.parent.rename(home / "opencode")
    monkeypatch.setenv("XDG_DATA_HOME", str(home))
    assert len(logs_of(OpenCode())) == 1
    monkeypatch.setenv("OPENCODE_DB", str((home / "opencode" / "opencode.db").rename(home / "a?b#c.db")))
    assert [log.path for log in logs_of(OpenCode())] == [str(home / "a?b#c.db")]


def test_a_damaged_database_is_a_problem_that_names_it(database):
    database.path.write_bytes(database.path.read_bytes()[:200])
    found = Discovery()
    OpenCode().discover(str(database.path), found)
    assert found.logs == []
    assert str(database.path) in found.problems[0]
