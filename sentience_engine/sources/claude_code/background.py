"""Follows the calls that go on in the background, which Claude Code knows by a task id of their own."""

from __future__ import annotations

import re

from sentience_engine.model.messages import Result
from sentience_engine.model.value import Value
from sentience_engine.sources.claude_code.call_ids import is_unique
from sentience_engine.sources.claude_code.message_patterns import between
from sentience_engine.system.json_values import first_text, object_of, text_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sentience_engine.system.json_values import Json

NOTIFICATIONS = ("<task-notification>", "<bash-notification>", "<agent-notification>")
_OUTCOMES = {"completed": "ok", "failed": "failed", "killed": "interrupted", "stopped": "interrupted"}
_MOVED = r"Command (?:running in|was manually|did not complete)[^\n]{0,80}?background[^\n]{0,30}?ID: (\w+)"


class TaskEnd(Value):
    """How a task in the background ended."""

    task_id: str
    outcome: str
    output: str = ""
    call_id: str = ""  # as the client gave it, if it did

    def call_among(self, tasks: dict[str, str]) -> str:
        """The id of the call that started the task; empty if that is not known."""
        if self.task_id in tasks:
            return tasks[self.task_id]
        return self.call_id if is_unique(self.call_id) else ""

    def result(self, call_id: str) -> Result:
        return Result(id=call_id, outcome=self.outcome, output=self.output, ends_background=True)


def task_started(output: str, response: Json) -> str:
    """The id of the task that a call left running, if any. A subagent's transcript may have only the output."""
    if response.get("status") == "async_launched":
        return first_text(response, ("agentId", "taskId"))
    if "timeoutMs" in response:  # a monitor
        return text_of(response, "taskId")
    if not response and output.startswith("Command ") and (moved := re.match(_MOVED, output)):
        return moved[1]
    return text_of(response, "backgroundTaskId")


def ends_in_notification(text: str) -> list[TaskEnd]:
    """The ends that a notification reports. After its summary comes the task's own text, which may hold any tag."""
    if not text.startswith(NOTIFICATIONS):
        return []
    head, _, own_text = text.partition("</summary>")
    summary = between("summary", head)
    outcome = _OUTCOMES.get(between("status", head))
    if not outcome:
        return []
    if outcome == "ok" and re.search(r"\(exit code [1-9]\d*\)$", summary):
        outcome = "failed"
    task_ids = re.findall(r"<(?:task|shell|agent)-id>([^<]+)<", head)
    call_id = between("tool-use-id", head)
    report = own_text.partition("<result>")[2].rpartition("</result>")[0].strip()  # a subagent's
    output = f"{summary}\n{report}" if report else summary
    return [TaskEnd(task_id=each, outcome=outcome, output=output, call_id=call_id) for each in task_ids]


def ends_in_response(response: Json) -> list[TaskEnd]:
    """The end that a call learned of by asking for a task's output, or that it brought about."""
    task = object_of(response, "task") or response
    task_id = first_text(task, ("task_id", "shellId", "shell_id"))
    if not task_id:
        return []
    if text_of(task, "message").startswith("Successfully "):
        return [TaskEnd(task_id=task_id, outcome="interrupted", output="It was stopped by the agent.")]
    outcome = _OUTCOMES.get(text_of(task, "status"))
    if not outcome:
        return []
    output = first_text(task, ("output", "stdout", "stderr"))
    if task.get("exitCode") and outcome != "interrupted":
        return [TaskEnd(task_id=task_id, outcome="failed", output=f"Exit code {task['exitCode']}\n{output}")]
    return [TaskEnd(task_id=task_id, outcome=outcome, output=output)]
