"""Calls that end later, and replies that end in an error."""

import pytest

from tests.sessions import Client, new_id


@pytest.fixture(params=[True, False], ids=["hooks", "transcript"])
def client(request, project):
    client = Client(project, hooked=request.param)
    client.prompt("go")
    return client


def respond(client, tool, response, text="", **arguments):
    call_id = new_id("toolu")
    call = {"tool_name": tool, "tool_input": arguments, "tool_use_id": call_id}
    client.reply([{"type": "tool_use", "id": call_id, "name": tool, "input": arguments}], stop="tool_use")
    client.hook("PreToolUse", **call)
    client.hook("PostToolUse", **call, tool_response=response)
    result = {"type": "tool_result", "tool_use_id": call_id, "content": text}
    client.line("user", message={"content": [result]}, toolUseResult=response)


def notify(client, status, summary):
    text = f"<task-notification>\n<task-id>b1</task-id>\n<status>{status}</status>\n<summary>{summary}</summary>"
    client.line("queue-operation", operation="enqueue", content=text)
    client.prompt(text)


def first_outcome(client):
    """Hooks must do without the transcript."""
    if client.hooked:
        client.transcript.unlink()
    else:
        client.import_()
    assert client.totals().prompts == 1
    assert [event["event_type"] for event in client.events()].count("BACKGROUND_FINISHED") <= 1
    return next(row.outcome for row in client.rows() if row.kind == "call")


@pytest.mark.parametrize(
    ("status", "summary", "outcome"),
    [
        ("completed", "completed (exit code 0)", "ok"),
        ("completed", "completed (exit code 2)", "failed"),
        ("failed", "failed with exit code 1", "failed"),
        ("killed", "was stopped", "interrupted"),
        ("running", "printed a line", "unknown"),
    ],
)
def test_a_notification_ends_the_call(client, status, summary, outcome):
    respond(client, "Bash", {"stdout": "", "backgroundTaskId": "b1"}, command="make")
    client.finish(end=False)
    notify(client, status, summary)
    client.finish()
    assert first_outcome(client) == outcome


@pytest.mark.parametrize(
    ("tool", "response", "outcome"),
    [
        ("TaskOutput", {"task": {"task_id": "b1", "status": "completed", "exitCode": 1, "output": "no"}}, "failed"),
        ("TaskOutput", {"task": {"task_id": "b1", "status": "running"}}, "unknown"),
        ("BashOutput", {"shellId": "b1", "status": "completed", "exitCode": 0, "stdout": "yes"}, "ok"),
        ("TaskStop", {"task_id": "b1", "message": "Successfully stopped task: b1"}, "interrupted"),
    ],
)
def test_a_later_call_learns_of_the_end(client, tool, response, outcome):
    respond(client, "Bash", {"stdout": "", "backgroundTaskId": "b1"}, command="make")
    respond(client, tool, response, task_id="b1")
    client.finish()
    assert first_outcome(client) == outcome


def test_a_task_is_known_from_the_output_alone(past):
    past.prompt("go")
    text = "Command did not complete within its 120s timeout and was moved to the background (ID: b1). Output is in x"
    respond(past, "Bash", None, text, command="make")
    notify(past, "failed", "failed with exit code 1")
    assert first_outcome(past) == "failed"


def test_a_reply_that_ends_in_an_api_error_has_stopped(client):
    client.bash("ls")
    message = {"model": "<synthetic>", "content": [{"type": "text", "text": "Credit balance is too low"}]}
    client.line("assistant", message=message, isApiErrorMessage=True)
    client.hook("StopFailure", error="billing_error", last_assistant_message="Credit balance is too low")
    outcome = client.import_().report().overview.outcome
    assert (outcome.state, outcome.last_reply) == ("stopped", None)
    stops = [event["payload"] for event in client.events() if event["event_type"] == "AGENT_STOPPED"]
    assert [stop["error"] for stop in stops] == ["Credit balance is too low"]
