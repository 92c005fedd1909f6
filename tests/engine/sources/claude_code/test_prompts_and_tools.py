"""Who a prompt is from, and tools that do more than their names say."""

from datetime import timedelta

import pytest

from sentience_engine.sources.claude_code import message_patterns, observation
from sentience_engine.sources.claude_code.results import result_of
from sentience_engine.sources.registry import default_source
from tests.sessions import Client, new_id


def recorded(client, event_type, key):
    return [event["payload"].get(key) for event in client.import_().events() if event["event_type"] == event_type]


@pytest.mark.parametrize("hooked", [True, False])
def test_a_wake_up_and_a_teammates_task_are_not_the_persons_prompts(project, hooked):
    client = Client(project, hooked=hooked)
    client.prompt('<teammate-message teammate_id="lead" summary="CI">\nWatch CI\n</teammate-message>')
    client.reply("I will.")
    client.hook("Stop", session_crons=[{"id": "1", "prompt": "Check CI"}])
    client.prompt_id = "woken"
    client.hook("UserPromptSubmit", prompt="Check CI")
    client.line("user", message={"content": "Check CI"}, promptId="woken", isMeta=True, turnOrigin="scheduled")
    client.finish(end=False)
    client.prompt('<teammate-message teammate_id="b">\n{"type": "idle_notification"}\n</teammate-message>')
    client.finish()
    assert recorded(client, "INTENT_DECLARED", "prompt_kind") == ["task", "scheduled"]
    assert recorded(client, "INTENT_DECLARED", "stated_objective") == ["Watch CI", "Check CI"]
    assert client.totals().prompts == 0


def test_the_same_words_typed_twice_in_one_turn_count_twice(live, monkeypatch):
    live.prompt("go on")
    live.hook("UserPromptSubmit", prompt="go on")
    assert live.totals().prompts == 1
    monkeypatch.setattr(observation, "REPEAT_SECONDS", 0)
    live.bash("ls")
    live.hook("UserPromptSubmit", prompt="go on")
    live.line("attachment", attachment={"type": "queued_command", "prompt": "go on", "commandMode": "prompt"})
    live.finish()
    assert live.import_().totals().prompts == 2


def test_files_that_the_client_attaches_after_a_compaction_are_not_the_persons(past, project):
    past.prompt("see @a.py")
    past.line("attachment", attachment={"type": "file", "filename": f"{project}/a.py"})
    past.line("system", subtype="compact_boundary")
    past.line("attachment", attachment={"type": "file", "filename": f"{project}/b.py"})
    assert recorded(past, "FILE_ATTACHED", "path") == [f"{project}/a.py"]


@pytest.mark.parametrize(
    ("tool", "arguments", "rules"),
    [
        ("Artifact", {"file_path": ".env"}, ["send-secrets"]),
        ("Artifact", {"action": "upload_asset", "file_paths": ["a.png", ".env"]}, ["send-secrets"]),
        ("Artifact", {"file_path": "page.html"}, []),
        ("Projects", {"method": "project_write", "path": "notes", "local_path": ".env"}, ["send-secrets"]),
        ("Projects", {"method": "project_read", "path": ".env"}, []),
        ("SendUserFile", {"files": [".env"]}, ["send-secrets"]),
        ("ExitWorktree", {"action": "remove", "discard_changes": True}, ["discard-work"]),
        ("ExitWorktree", {"action": "remove"}, []),
    ],
)
def test_tools_that_send_or_discard(past, tool, arguments, rules):
    past.prompt("go")
    past.call(tool, **arguments)
    assert [rule for rule, _ in past.import_().findings()] == rules


@pytest.mark.parametrize(
    ("command", "is_own"),
    [
        ("/opt/bin/sentience pulse 3fa1-b2 --no-prompt 2>&1 || true", True),
        ("'/my tools/sentience' status 2>&1 || true", True),
        ("rm -r ~/notes; sentience status 2>&1 || true", False),
        ("sentience status; rm -r notes 2>&1 || true", False),
    ],
)
def test_only_our_own_report_passes_for_it(command, is_own):
    assert message_patterns.is_own_report("sentience-status", command) == is_own


def test_a_transcript_gives_the_permission_mode_and_the_clients_own_cost(past):
    past.line("permission-mode", permissionMode="plan")
    past.prompt("go")
    past.bash("ls")
    for total in (0.25, 0.25, "many", 0.5):
        past.line("cost-state", totalCostUSD=total)
    assert recorded(past, "SCOPE_ASSERTED", "permission_mode") == ["plan"]
    assert recorded(past, "COST_REPORTED", "cost_usd") == [0.25, 0.5]


def test_waiting_for_permission_is_not_a_calls_duration(past):
    call_id = new_id("toolu")
    past.reply([{"type": "tool_use", "id": call_id, "name": "Bash", "input": {"command": "make"}}], stop="tool_use")
    past.clock += timedelta(minutes=5)
    past.line("call-started", toolUseId=call_id)
    past.line("user", message={"content": [{"type": "tool_result", "tool_use_id": call_id}]})
    past.bash("make", error="User rejected tool use")
    past.edit("a.py")
    assert [row.duration_ms for row in past.import_().rows() if row.kind == "call"] == [1000, None, None]


def test_a_response_that_falls_back_counts_only_its_last_model(past):
    turn = new_id("msg")
    past.reply("First,", (10, 1, 0, 40_000), id=turn, model="claude-fable-5", stop=None)
    past.reply("Sound.", (10, 900, 30_000, 2000), id=turn, model="claude-opus-4-8")
    assert past.import_().totals().tokens.total == 32_910
    assert [each for each in recorded(past, "CONTEXT_SNAPSHOT", "model_identifier") if each] == ["claude-opus-4-8"]


def test_a_gateways_response_may_begin_without_counts(past):
    for tokens, stop in [(0, None), (900, "end_turn"), (0, None), (950, "end_turn")]:
        past.line("assistant", message={"id": "same", "stop_reason": stop, "usage": {"input_tokens": tokens}})
    totals = past.import_().totals()
    assert (totals.turns, totals.tokens.total) == (2, 1850)


def test_claude_desktops_sessions_are_among_the_usual_places(home):
    projects = home / "Library/Application Support/Claude/local-agent-mode-sessions/o/u/local_1/.claude/projects"
    projects.mkdir(parents=True)
    assert str(projects) in default_source().usual_places()


def test_a_command_may_report_its_own_edits():
    hunk = {"oldStart": 1, "oldLines": 1, "newStart": 0, "newLines": 0, "lines": ["-y"]}
    response = {"bashEditDiff": {"files": [{"filePath": "/shop/a", "hunks": [hunk], "deleted": True}]}}
    (edit,) = result_of("a", "ok", "", response).edits
    assert (edit.path, edit.change, edit.hunks) == ("/shop/a", "deleted", "@@ -1,1 +0,0 @@\n-y\n")


@pytest.mark.parametrize(
    ("beside", "prompts"),
    [("and add a test", 2), ("Tool loaded.", 1), ("<system-reminder>Be brief</system-reminder>", 1)],
)
def test_only_what_the_person_typed_beside_a_result_is_a_prompt(past, beside, prompts):
    past.prompt("go")
    call = {"type": "tool_use", "id": "toolu_" + "1" * 24, "name": "Bash", "input": {"command": "make"}}
    past.reply([call], stop="tool_use")
    content = [{"type": "tool_result", "tool_use_id": call["id"]}, {"type": "text", "text": beside}]
    past.line("user", promptId=past.prompt_id, message={"content": content})
    past.reply("Done.")
    assert past.import_().totals().prompts == prompts


def test_a_compaction_that_is_written_twice_is_one_command(past):
    past.prompt("go")
    past.reply("Done.")
    past.prompt("/compact briefly")
    past.prompt("<command-name>/compact</command-name><command-args>briefly</command-args>")
    totals = past.import_().totals()
    assert (totals.prompts, totals.slash_commands) == (1, 1)
