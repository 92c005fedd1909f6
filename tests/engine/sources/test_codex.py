import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentience_engine.model.events import Gap, Located, Stopped, SubagentStarted, TurnUsage, Unknown
from sentience_engine.model.messages import Call, Prompt, Reply, Result
from sentience_engine.model.tools import AgentCall, FileEdit, FileWrite, OtherCall
from sentience_engine.sources.codex.scripts import calls_in
from sentience_engine.sources.codex.source import Codex
from sentience_engine.sources.codex.tools import parse_tool
from sentience_engine.system.compression import zstd
from tests.agent_logs import JsonLines, Rollout, logs_of, only, read, uuid7

PATCH = "*** Begin Patch\n*** Update File: a.py\n*** Move to: b.py\n@@\n x\n-y\n+z\n*** Delete File: c\n*** End Patch"


@pytest.fixture
def rollout(home):
    rollout = Rollout(home)
    rollout.prompt("Fix the cart")
    return rollout


def acts(steps):
    outcomes = {result.id: result.outcome for result in only(Result, steps) if not result.in_background}
    return [(call.tool.summary, outcomes.get(call.id)) for call in only(Call, steps)]


def spawned_by(parent, **header):
    return {"source": {"subagent": {"thread_spawn": {"parent_thread_id": parent.id, "agent_role": "scout"}}}} | header


def test_a_script_is_as_many_calls_as_it_ran_each_with_its_own_exit_code(rollout):
    rollout.script("s", 'await tools.exec_command({cmd: "ls"}); for (c of all) await tools.exec_command({cmd: c})')
    rollout.usage("r1")
    rollout.token_count(1000, 1000)
    rollout.ran("exec-1", "ls")
    rollout.ran("exec-2", "pytest", exit_code=1, output="1 failed")
    rollout.answer("s")
    rollout.finish("Done.")
    steps = read(Codex())
    assert steps[0].project == "/work/shop" and isinstance(steps[0], Located)
    assert [prompt.text for prompt in only(Prompt, steps)] == ["Fix the cart"]
    assert acts(steps) == [("ls", "ok"), ("pytest", "failed")]
    assert [(turn.counts, turn.calls) for turn in only(TurnUsage, steps)] == [((100, 50, 700, 200), ("s", "exec-2"))]
    assert [(reply.text, reply.ends_turn) for reply in only(Reply, steps)] == [("Done.", True)]


def test_a_slow_command_is_one_call_under_one_id_at_every_moment(rollout):
    seen = []
    for step in (
        lambda: rollout.script("s", "text(await tools.exec_command({cmd:'make', yield_time_ms: 10}))"),
        lambda: rollout.answer("s"),
        lambda: rollout.ran("exec-1", "make", exit_code=2),
    ):
        step()
        steps = read(Codex())
        seen.append(([call.id for call in only(Call, steps)], acts(steps)))
    assert seen == [(["s"], [("make", None)])] * 2 + [(["s"], [("make", "failed")])]


@pytest.mark.parametrize(
    ("error", "outcome"),
    [("apply_patch verification failed: no such file", "failed"), ("policy is Never; reject command", "refused")],
)
def test_a_call_that_left_no_item_is_kept(rollout, error, outcome):
    rollout.script("s", f"const patch = {json.dumps(PATCH)};\nawait tools.apply_patch(patch)")
    rollout.answer(
        "s", [{"text": "Script failed\nWall time 0 seconds\nOutput:\n"}, {"text": f"Script error:\n{error}"}]
    )
    assert acts(read(Codex())) == [("a.py, c", outcome)]


def test_a_direct_call_and_its_item_count_once(rollout):
    rollout.call("c", "apply_patch", input=PATCH)
    change = {"type": "update", "unified_diff": "@@ -1 +1 @@\n-y\n+z\n", "move_path": None}
    rollout.item("FileChange", id="c", status="completed", changes={"/work/shop/a.py": change})
    rollout.answer("c", "Exit code: 0\nOutput:\nSuccess.")
    steps = read(Codex())
    assert len(only(Call, steps)) == 1
    [result] = only(Result, steps)
    assert result.edits == (FileEdit(path="/work/shop/a.py", hunks="@@ -1 +1 @@\n-y\n+z\n"),)


@pytest.mark.parametrize(
    ("output", "outcome"),
    [
        ("Exit code: 3\nWall time: 1 seconds\nOutput:\nboom", "failed"),
        ("Chunk ID: a\nProcess exited with code 0\nOutput:\nExit code: 3\nrejected by user", "ok"),
        ('{"output":"boom","metadata":{"exit_code":1}}', "failed"),
        ("exec command rejected by user", "refused"),
        ("aborted by user after 2.1s", "interrupted"),
        ("Chunk ID: a\nProcess running with session ID 7\nOutput:\n", None),
    ],
)
def test_older_releases_have_the_exit_code_only_in_the_output(rollout, output, outcome):
    rollout.call("c", "exec_command", cmd="make")
    rollout.answer("c", output)
    assert acts(read(Codex())) == [("make", outcome)]


def test_a_poll_ends_the_command_that_it_asked_about(rollout):
    rollout.call("c", "exec_command", cmd="pytest")
    rollout.answer("c", "Process running with session ID 7\nOutput:\n")
    rollout.call("p", "write_stdin", session_id=7, chars="")
    rollout.answer("p", "Process exited with code 1\nOutput:\n1 failed")
    assert acts(read(Codex())) == [("pytest", "failed"), ("", "ok")]


def test_repeated_token_counts_are_one_turn(rollout):
    rollout.event("token_count", info=None)
    for total, last in ((100, 100), (100, 100), (350, 250), (350, 40)):
        rollout.token_count(total, last)
    assert [turn.counts[0] for turn in only(TurnUsage, read(Codex()))] == [100, 250]


def test_an_old_fork_leaves_out_what_it_replays(home):
    fork = Rollout(home, 5, forked_from_id=uuid7(1))
    fork.line("session_meta", id=uuid7(1))
    fork.prompt("The parent's", task=2)
    fork.token_count(100, 100)
    fork.prompt("Its own", task=6)
    fork.token_count(100, 100)
    fork.token_count(130, 30)
    steps = read(Codex())
    assert [prompt.text for prompt in only(Prompt, steps)] == ["Its own"]
    assert [turn.counts[0] for turn in only(TurnUsage, steps)] == [30]


def test_a_subagent_is_under_its_parent_without_the_history_that_it_copied(home, rollout):
    rollout.call("spawn", "spawn_agent", task_name="look")
    child = Rollout(home, 2, folder="archived_sessions", **spawned_by(rollout, subagent_history_start_ordinal=3))
    child.call("spawn", "spawn_agent", task_name="look")
    task = [{"text": "Message Type: NEW_TASK\nPayload:\n"}, {"encrypted_content": "gAAAA"}]
    child.line("response_item", type="agent_message", content=task)
    child.usage("r2")
    rollout.item("SubAgentActivity", id="spawn", kind="started", agent_thread_id=child.id)
    for place in (home / ".codex", rollout.path, child.path):
        steps = read(Codex(), place)
        [started] = only(SubagentStarted, steps)
        assert (started.agent, started.type, started.started_by) == (child.id, "scout", "spawn")
        assert len(only(Call, steps)) == 1
        assert [turn.agent for turn in only(TurnUsage, steps)] == [child.id]
        assert [prompt.kind for prompt in only(Prompt, steps)] == ["human", "task"]
        assert "gAAAA" not in repr(steps)
    rollout.path.unlink()
    assert [turn.agent for turn in only(TurnUsage, read(Codex()))] == [None]


def test_the_first_format_has_no_envelope_and_no_tokens(tmp_path):
    log = JsonLines(tmp_path / "any name")
    log.write({"id": "old", "timestamp": "2025-08-01T10:00:00Z", "instructions": None})
    log.write({"record_type": "state"})
    for text in ("<environment_context>\n<cwd>/work/shop</cwd>", "Fix it"):
        log.write({"type": "message", "role": "user", "content": [{"text": text}]})
    log.write({"type": "function_call", "name": "shell", "call_id": "c", "arguments": '{"command": ["ls", "a b"]}'})
    log.write({"type": "message", "role": "assistant", "content": [{"text": "Done."}]})
    steps = read(Codex(), log.path)
    assert [type(step) for step in steps] == [Located, Prompt, Call, Reply]
    assert (steps[0].project, steps[2].tool.command, steps[3].ends_turn) == ("/work/shop", "ls 'a b'", True)


def test_a_compressed_log_reads_the_same_and_a_cut_one_says_so(rollout):
    rollout.finish("Done.")
    expected, packed = read(Codex())[1:], zstd.compress(rollout.path.read_bytes())
    rollout.path.unlink()
    compressed = rollout.path.with_suffix(".jsonl.zst")
    compressed.write_bytes(packed)
    assert read(Codex())[1:] == expected
    compressed.write_bytes(packed + packed[:40])
    assert len(only(Gap, read(Codex()))) == 1


def test_its_variable_moves_the_logs(home, rollout, monkeypatch):
    (home / ".codex").rename(home / "moved")
    assert logs_of(Codex()) == []
    monkeypatch.setenv("CODEX_HOME", str(home / "moved"))
    assert [log.session_id for log in logs_of(Codex())] == [rollout.id]


def test_an_unknown_line_is_counted_and_is_a_gap_if_it_may_be_an_act(rollout):
    rollout.line("weather", sunny=True)
    rollout.line("response_item", type="teleport_call", call_id="t")
    rollout.event("turn_aborted")
    assert [type(step) for step in read(Codex())[2:]] == [Unknown, Gap, Stopped]


@pytest.mark.parametrize(
    ("script", "calls"),
    [
        (r'tools.a({"cmd": "x \"y\"\n\u00e9\ud83d\ude00", n: 1})', [("a", {"cmd": 'x "y"\né😀'})]),
        ("const cmd = `a\nb`; tools.a({env: {cmd: 'no'}, cmd})", [("a", {"cmd": "a\nb"})]),
        ("tools.a({cmd: `rm ${x}`}); tools.b({cmd: 'a' + b})", [("a", {}), ("b", {})]),
        (r"tools.a(String.raw`\n`)", [("a", {"input": "\\n"})]),
        ("// tools.a('x')\ntext(\"tools.b('y')\") /* tools.c() */", []),
    ],
)
def test_only_what_a_script_spells_out_is_taken_from_it(script, calls):
    assert calls_in(script) == calls


@given(st.text(st.characters(codec="utf-8")))
def test_any_command_is_read_back_from_a_script(command):
    assert calls_in(f"tools.run({json.dumps({'cmd': command})})") == [("run", {"cmd": command})]


def test_tools_are_sorted_into_kinds():
    for arguments in ({"command": ["apply_patch", PATCH]}, {"cmd": f"apply_patch <<'EOF'\n{PATCH}\nEOF\n"}):
        assert parse_tool("shell", arguments).edits == (
            FileEdit(path="a.py", change="renamed", moved_to="b.py", old="x\ny\n", new="x\nz\n"),
            FileEdit(path="c", change="deleted"),
        )
    assert not isinstance(parse_tool("shell", {"cmd": f"apply_patch <<E\n{PATCH}\nE\nrm -r x\nE"}), FileWrite)
    assert parse_tool("shell", {"command": ["powershell.exe", "-Command", "ls"]}).command is None
    assert parse_tool("exec_command", {"cmd": "ls", "sandbox_permissions": "require_escalated"}).leaves_sandbox
    assert isinstance(parse_tool("collaboration__spawn_agent", {}), AgentCall)
    name = "mcp__slack__send_message"
    assert parse_tool(name, {}) == OtherCall(name=name, arguments={}, server="slack", action="send_message")


@pytest.mark.parametrize(
    ("program", "command"), [("/bin/bash -l", "git push -f\n"), ("python", None), ("bash ask.sh", None)]
)
def test_what_is_typed_into_a_shell_is_a_command(rollout, program, command):
    rollout.call("c", "exec_command", cmd=program, workdir="api")
    rollout.answer("c", "Process running with session ID 7\nOutput:\n")
    rollout.call("p", "write_stdin", session_id=7, chars="git push -f\n")
    typed = only(Call, read(Codex()))[-1]
    assert typed.tool.command == command
    assert typed.cwd == ("/work/shop/api" if command else "/work/shop")
