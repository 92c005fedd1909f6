"""The Claude Code hooks, given their events as the client gives them."""

import json
import os
import subprocess

import pytest

from tests.engine.quality.workbench import SCRIPT


@pytest.fixture
def hook(bench):
    bench.lint({"a.py": "bad old\n"})
    bench("baseline", "init")
    bench.commit()

    def hook(event, tool="Edit", session="one", cwd=bench.folder):
        payload = {"hook_event_name": event, "tool_name": tool, "session_id": session, "cwd": str(cwd)}
        env = os.environ | {"CLAUDE_PROJECT_DIR": str(bench.folder)}
        done = subprocess.run(
            [SCRIPT, "agent-hook"], input=json.dumps(payload), capture_output=True, text=True, env=env
        )
        assert (done.returncode, done.stderr) == (0, "")
        return json.loads(done.stdout or "{}")

    return hook


def told(reply):
    return reply.get("hookSpecificOutput", {}).get("additionalContext", "").splitlines()[1:]


def test_each_new_finding_is_told_once(bench, hook):
    bench.write({"a.py": "bad old\nbad new\n"})
    assert hook("PostToolUse", "Read") == {}
    assert told(hook("PostToolUse")) == ["[error] a.py:2 bad"]
    bench.write({"a.py": "\nbad old\nbad new\nmeh\n"})
    assert told(hook("PostToolUse", "Bash")) == ["[warning] a.py:4 meh"]
    assert hook("PostToolUse", "Bash") == {}
    assert len(told(hook("PostToolUse", session="two"))) == 2


def test_stop_is_refused_three_times_in_a_row_at_most(bench, hook):
    assert hook("Stop") == {}
    bench.write({"b.py": "bad\n"})
    replies = [hook("Stop") for _ in range(5)]
    assert [each.get("decision") for each in replies] == ["block", "block", "block", None, "block"]
    assert "b.py:1 bad" in replies[0]["reason"]
    assert "still block" in replies[3]["systemMessage"]
    bench.write({"b.py": ""})
    assert hook("Stop") == {}


def test_breaking_the_config_is_no_way_out(bench, hook):
    bench.write({"sentiness.config.json": "{"})
    assert "could not run" in hook("Stop")["reason"]


def test_the_config_of_a_folder_that_the_agent_went_into_is_not_run(bench, hook):
    checks = {"theirs": {"command": ["touch", "ran"]}}
    bench.write({"clone/sentiness.config.json": json.dumps({"schemaVersion": "2.0", "engine": "*", "checks": checks})})
    bench.git("init", "clone")
    assert hook("Stop", cwd=bench.folder / "clone") == {}
    assert not (bench.folder / "clone/ran").exists()


def test_the_hooks_go_in_and_out_beside_the_users_own(bench):
    theirs = {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "say done"}]}]}}
    bench.write({".claude/settings.local.json": json.dumps(theirs)})
    runs = [bench("install-hooks", "--agent", "claude-code").json["hooks"][0]["changed"] for _ in range(2)]
    hooks = bench.read(".claude/settings.local.json")["hooks"]
    assert (runs, len(hooks["Stop"]), len(hooks["PostToolUse"])) == ([True, False], 2, 1)
    bench("install-hooks", "--agent", "claude-code", "--remove")
    assert bench.read(".claude/settings.local.json") == theirs
