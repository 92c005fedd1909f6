"""What clients of early 2.1 wrote in other ways."""

import pytest

from sentience_engine.model import events, messages
from sentience_engine.sources.registry import default_source
from tests.sessions import Client


@pytest.mark.parametrize("has_own_file", [False, True])
def test_a_subagent_in_progress_lines_counts_once(past, has_own_file):
    past.prompt("go")
    task = past.line("user", "a1", message={"content": "Tidy"})
    push = {"type": "tool_use", "id": "toolu_" + "1" * 24, "name": "Bash", "input": {"command": "git push -f"}}
    turn = past.reply([push], agent="a1")
    result = past.line("user", "a1", message={"content": [{"type": "tool_result", "tool_use_id": push["id"]}]})
    if not has_own_file:
        past.file("a1").unlink()
    for line in (task, turn, turn, result):
        data = {"type": "agent_progress", "agentId": "a1", "prompt": "Tidy", "message": line}
        past.line("progress", data=data, parentToolUseID="toolu_parent", parentUuid="x")
    totals = past.import_().totals()
    assert (totals.prompts, totals.subagent_turns, totals.tool_calls, totals.tokens.total) == (1, 1, 1, 4330)
    assert "force-push" in dict(past.findings())
    source = default_source()
    kinds = [type(item) for item in source.read(source.log_at(past.id, str(past.transcript)))]
    assert [kinds.count(kind) for kind in (events.TurnUsage, messages.Call, messages.Result)] == [1, 1, 1]


@pytest.mark.parametrize(
    ("operation", "attached", "prompts"),
    [("remove", False, 2), ("remove", True, 2), ("popAll", False, 1), ("dequeue", False, 1)],
)
def test_a_prompt_that_was_only_queued(past, operation, attached, prompts):
    past.prompt("go")
    past.line("queue-operation", operation="enqueue", content="and this")
    past.bash("ls")
    past.line("queue-operation", operation=operation)
    if attached:
        past.line("attachment", attachment={"type": "queued_command", "prompt": "and this", "commandMode": "prompt"})
    past.reply("Done.")
    assert past.import_().totals().prompts == prompts


def test_a_queued_prompt_goes_ahead_of_a_notice_that_still_waits(past):
    past.prompt("go")
    for content in ("<task-notification>b1</task-notification>", "and this"):
        past.line("queue-operation", operation="enqueue", content=content)
    past.line("queue-operation", operation="remove")
    past.reply("Done.")
    assert past.import_().totals().prompts == 2


def test_the_project_is_known_although_the_first_line_names_no_folder(project):
    client = Client(project, hooked=False)
    client.line("call-started", toolUseId="toolu_early", cwd=None)
    client.prompt("Run the app")
    source = default_source()
    located, *_ = source.read(source.log_at(client.id, str(client.transcript)))
    assert located.project == str(project)
