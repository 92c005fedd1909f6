"""A healthy session is wholly captured, however its client reports it."""

import json

import pytest

from sentience_engine.capture import recent_ids
from sentience_engine.sources.claude_code import reconcile
from sentience_engine.sources.claude_code.hook_events import HookCall
from tests.sessions import Client

GOVERNORS_EVENTS = ("PreToolUse", "PostToolUse", "SessionEnd")


def figures(client):
    overview = client.report().overview
    totals = overview.totals
    return overview.origin, overview.gaps, totals.prompts, totals.turns, totals.tool_calls


def shell(call_id, command="make"):
    return {"type": "tool_use", "id": call_id, "name": "Bash", "input": {"command": command}}


def pre(client, call_id, command="make"):
    client.hook("PreToolUse", tool_name="Bash", tool_input={"command": command}, tool_use_id=call_id)


@pytest.mark.parametrize("events", [None, GOVERNORS_EVENTS], ids=["all events", "three events"])
@pytest.mark.parametrize("left_out", [(), ("tool_use_id", "prompt_id")], ids=["ids", "no ids"])
@pytest.mark.parametrize("times", [True, False], ids=["times", "no times"])
@pytest.mark.parametrize("replayed", [False, True], ids=["live", "replayed"])
def test_an_older_or_partly_wired_client(project, events, left_out, times, replayed):
    waiting = []

    class Older(Client):
        def hook(self, event, agent=None, **fields):
            payload = {key: value for key, value in self.payload(event, agent, **fields).items() if key not in left_out}
            if event in (events or [event]):
                waiting.append(HookCall(payload))
            while waiting and not replayed:
                waiting.pop().record()

        def line(self, type, agent=None, **fields):
            return super().line(type, agent, **fields, **({} if times else {"timestamp": None}))

    client = Older(project, hooked=not replayed)
    for text in ("go", "again"):
        client.prompt(text)
        client.bash("ls")
        client.bash("ls")
        client.finish(end=text == "again")
    for call in waiting:
        call.record()
    assert figures(client) == ("captured", 0, 2, 6, 4)
    assert [row.outcome for row in client.rows() if row.kind == "call"] == ["ok"] * 4


def test_a_call_that_hooks_without_ids_missed_is_still_a_gap(live):
    live.prompt("go")
    live.hook("PreToolUse", tool_name="Bash", tool_input={"command": "make"})
    live.reply([shell("seen")])
    live.hooked = False
    live.bash("git push -f")
    live.hooked = True
    live.finish()
    assert figures(live) == ("mixed", 1, 1, 3, 2)


@pytest.mark.parametrize("text", ["go", "something new"])
@pytest.mark.parametrize("long", [False, True])
def test_a_forks_copied_prompts_bear_its_first_prompts_id_and_still_came_before(past, monkeypatch, text, long):
    if long:
        monkeypatch.setattr(reconcile, "UNSEEN_BYTES", 100)
    past.prompt("never answered")
    past.prompt("go")
    past.bash("ls")
    past.finish()
    copied = [json.loads(line) | {"promptId": "new"} for line in past.transcript.read_text().splitlines()]
    past.transcript.unlink()
    past.hooked, past.prompt_id = True, "new"
    past.hook("UserPromptSubmit", prompt=text)
    past.transcript.write_text("".join(json.dumps(line) + "\n" for line in copied))
    past.line("user", promptId="new", message={"content": text})
    past.bash("pwd")
    past.finish()
    assert (b"never answered" in past.record.read_bytes()) == (not long)
    before = past.report().overview.before_capture
    assert (figures(past), before.prompts, before.turns) == (("mixed", 0, 3, 4, 2), 2, 2)


def test_a_prompt_typed_during_a_turn_and_sent_after_it_counts_once(live):
    live.prompt("go")
    live.hook("UserPromptSubmit", prompt="and then this")
    live.finish(end=False)
    live.line("user", promptId="its own", message={"content": "and then this"})
    live.finish()
    assert figures(live) == ("captured", 0, 2, 2, 0)


def test_a_missed_prompt_is_not_taken_for_an_earlier_one_in_the_same_words(live):
    for hooked in (True, False):
        live.hooked = hooked
        live.prompt("go on")
        live.bash("ls")
    live.hooked = True
    live.finish()
    assert figures(live) == ("mixed", 1, 2, 3, 2)


def test_a_prompt_and_its_running_call_outlast_a_long_subagent(live, monkeypatch):
    monkeypatch.setattr(recent_ids, "MOST_IDS", 2)
    live.prompt("go")
    live.reply([{"type": "tool_use", "id": "task", "name": "Agent", "input": {}}])
    live.hook("PreToolUse", tool_name="Agent", tool_use_id="task")
    for _ in range(8):
        live.bash("ls", agent="helper")
    live.hook("PostToolUse", tool_name="Agent", tool_use_id="task")
    live.finish()
    assert figures(live) == ("captured", 0, 1, 10, 9)
    assert [event["event_type"] for event in live.events()].count("SCOPE_ASSERTED") == 9


@pytest.mark.parametrize("resumed", [True, False])
def test_a_call_that_a_killed_client_never_started_is_no_gap(live, monkeypatch, resumed):
    monkeypatch.setattr(reconcile, "RUNNING_SECONDS", -1)
    live.prompt("go")
    live.bash("ls")
    live.reply([shell("never")])
    if resumed:
        live.prompt("go on")
        live.finish()
    assert figures(live) == ("captured", 0, 1 + resumed, 2 + resumed, 2)


def test_lines_without_ids_are_not_taken_for_repeats_or_for_another_sessions(project):
    clients = [Client(project, hooked=False) for _ in range(2)]
    for client in clients:
        for _ in range(2):
            client.line("user", uuid=None, timestamp=None, message={"content": "go on"})
            client.reply("Done.")
        client.import_()
    assert [client.totals().prompts for client in clients] == [2, 2]


def test_escape_interrupts_the_running_command_and_leaves_the_agent_idle(live):
    live.prompt("go")
    live.reply([shell("running", "rm a; sleep 99"), shell("queued")])
    pre(live, "running", "rm a; sleep 99")
    refusal = {"type": "tool_result", "content": "The user doesn't want to proceed.", "is_error": True}
    endings = {"running": ("user-rejected", "stopped_during_run"), "queued": ("cancelled", "stopped_before_run")}
    for call_id, (kind, ended) in endings.items():
        message = {"content": [refusal | {"tool_use_id": call_id}]}
        live.line("user", message=message, toolDenialKind=kind, toolCallEnded=ended)
    live.line("user", message={"content": "[Request interrupted by user for tool use]"})
    report = live.report()
    assert (report.overview.state, report.overview.totals.interrupted_calls) == ("idle", 2)
    assert [file.path for file in report.files] == [f"{live.project}/a"]
    live.prompt("do this instead")
    assert (live.report().overview.state, figures(live)) == ("working", ("captured", 0, 2, 1, 2))
