"""Whether a session is working, waiting, idle or gone."""

import json
import time
from datetime import UTC, datetime, timedelta

import pytest

from tests.sessions import Client, new_id


def state(client):
    return client.report().overview.state


def ask(client, command, agent=None):
    call = {"tool_name": "Bash", "tool_input": {"command": command}}
    call_id = new_id("toolu")
    block = {"type": "tool_use", "id": call_id, "name": "Bash", "input": call["tool_input"]}
    client.reply([block], agent=agent, stop="tool_use")
    client.hook("PreToolUse", agent, **call, tool_use_id=call_id)
    client.hook("PermissionRequest", agent, **call)
    return call_id


@pytest.mark.parametrize(("asking", "busy"), [(None, "a"), ("a", None), ("a", "b")])
def test_an_agent_waits_until_its_own_call_runs(live, asking, busy):
    live.prompt("go")
    call_id = ask(live, "make", asking)
    live.bash("ls", agent=busy)
    assert state(live) == "waiting"
    live.line("call-started", asking, toolUseId=call_id)
    assert state(live) == "working"


def test_the_clients_status_shows_an_approval_that_the_transcript_does_not(live, home):
    def show(status, seconds_ahead):
        fields = {"sessionId": live.id, "status": status, "statusUpdatedAt": int((time.time() + seconds_ahead) * 1000)}
        (home / ".claude/sessions").mkdir(exist_ok=True)
        (home / ".claude/sessions/7.json").write_text(json.dumps(fields))
        return state(live)

    live.prompt("go")
    ask(live, "sleep 60")
    assert [show("busy", -60), show("waiting", 1), show("busy", 2)] == ["waiting", "waiting", "working"]


def test_a_subagent_works_on_after_the_reply(live):
    live.prompt("go")
    live.bash("ls", agent="a")
    live.hook("Stop", background_tasks=[{"id": "a"}, {"id": "server"}])
    assert state(live) == "working"
    live.hook("SubagentStop", "a", agent_type="Explore")
    assert state(live) == "idle"


@pytest.mark.parametrize(("minutes", "states"), [(1, ["working", "waiting", "idle"]), (90, ["ended"] * 3)])
def test_a_log_alone_tells_the_state_while_it_is_fresh(project, minutes, states):
    client = Client(project, hooked=False, clock=datetime.now(UTC) - timedelta(minutes=minutes))
    client.prompt("go")
    client.bash("ls")
    seen = [state(client.import_())]
    client.reply([{"type": "tool_use", "id": "ask", "name": "AskUserQuestion", "input": {}}], stop="tool_use")
    seen.append(state(client))
    client.line("user", message={"content": [{"type": "tool_result", "tool_use_id": "ask"}]})
    client.finish()
    assert [*seen, state(client)] == states
