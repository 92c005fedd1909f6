"""Reads how a call ended: from what the model was shown, or from the item that Codex logs for the act."""

from __future__ import annotations

import re

from sentience_engine.model.messages import Result
from sentience_engine.model.tools import FileEdit, FileWrite, ToolCall
from sentience_engine.sources.codex.tools import parse_tool
from sentience_engine.sources.patches import hunks_of
from sentience_engine.sources.threads import failed_command
from sentience_engine.system.json_values import count_of, first_text, object_in, object_of, objects_in, text_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sentience_engine.system.json_values import Json

_EXIT_CODE = re.compile(r"^(?:Exit code:|Process exited with code) (-?\d{1,10})$", re.MULTILINE)
_RUNNING = re.compile(r"^Process running with session ID (\d+)$", re.MULTILINE)
_REFUSAL = re.compile(r"rejected by user|reject command|[Rr]ejected[:(]|blocked by (policy|PreToolUse)")
_FAILURE = re.compile(r"[\w ]{0,30}\b(failed|error)\b|unsupported (custom tool )?call|unable to ", re.I)
_HEADING_LIMIT = 2000
_CHANGES = {"add": "added", "delete": "deleted"}


def text_in(content: object) -> str:
    """A text, or the texts in a list of blocks."""
    if isinstance(content, dict):
        content = content.get("content")
    if isinstance(content, str):
        return content
    return "\n".join(filter(None, (text_of(block, "text") for block in objects_in(content))))


def running_process(output: str) -> str:
    """The id under which a command that has not ended can be polled."""
    running = _RUNNING.search(output.partition("\nOutput:")[0])
    return running[1] if running else ""


def result_of_output(call_id: str, output: str) -> Result:
    wrapped = object_in(output) if output.startswith('{"output"') else {}
    if "metadata" in wrapped:
        return _exited(call_id, object_of(wrapped, "metadata").get("exit_code"), text_of(wrapped, "output"))
    heading, has_heading, printed = output.partition("\nOutput:")
    printed = printed.removeprefix("\n")
    if has_heading and running_process(output):
        return Result(id=call_id, output=printed, in_background=True)
    exit_code = _EXIT_CODE.search(heading)
    if has_heading and exit_code:
        return _exited(call_id, int(exit_code[1]), printed)
    if output.startswith("aborted"):
        return Result(id=call_id, outcome="interrupted", output=output)
    if output.startswith(("Script completed", "Script running")):
        return Result(id=call_id, output=printed.strip())
    if output.startswith("Script failed"):
        error = printed.rpartition("Script error:\n")[2]
        return Result(id=call_id, outcome="refused" if _REFUSAL.search(error) else "failed", output=error)
    if _REFUSAL.search(output[:_HEADING_LIMIT]):
        return Result(id=call_id, outcome="refused", output=output)
    return Result(id=call_id, outcome="failed" if _FAILURE.match(output) else "ok", output=output)


def command_item(call_id: str, item: Json) -> tuple[ToolCall, Result]:
    result = _exited(call_id, item.get("exit_code"), first_text(item, ("aggregated_output", "stdout", "stderr")))
    if item.get("status") == "declined":
        result.outcome = "refused"
    elif item.get("exit_code") == -1:  # it was still running when Codex ended
        result.outcome = "interrupted"
    duration = object_of(item, "duration")
    result.duration_ms = count_of(duration, "secs") * 1000 + count_of(duration, "nanos") // 10**6
    return parse_tool("exec_command", {"command": item.get("command")}), result


def change_item(call_id: str, item: Json) -> tuple[ToolCall, Result]:
    changes = object_of(item, "changes")
    edits = tuple(_edit(path, object_of(changes, path)) for path in changes)
    tool = FileWrite(name="apply_patch", arguments={}, summary=", ".join(changes), edits=edits)
    output = text_of(item, "stdout") + text_of(item, "stderr")
    if item.get("status") == "declined":
        return tool, Result(id=call_id, outcome="refused", output=output)
    if item.get("status") == "failed" or item.get("success") is False:
        return tool, Result(id=call_id, outcome="failed", output=output)
    return tool, Result(id=call_id, output=output, edits=edits)


def server_item(call_id: str, item: Json) -> tuple[ToolCall, Result]:
    """A call to an MCP server."""
    asked = object_of(item, "invocation") or item
    name = f"mcp__{text_of(asked, 'server')}__{text_of(asked, 'tool')}".replace("-", "_")
    answer = object_of(item, "result")
    error = text_of(object_of(item, "error"), "message") or text_of(answer, "Err")
    answer = object_of(answer, "Ok") or answer
    failed = error or answer.get("isError") or item.get("status") == "failed"
    result = Result(id=call_id, outcome="failed" if failed else "ok", output=error or text_in(answer))
    return parse_tool(name, object_of(asked, "arguments")), result


def _exited(call_id: str, exit_code: object, output: str) -> Result:
    if isinstance(exit_code, int) and exit_code:
        return failed_command(call_id, exit_code, output)
    return Result(id=call_id, output=output)


def _edit(path: str, change: Json) -> FileEdit:
    kind = _CHANGES.get(text_of(change, "type"), "modified")
    if kind == "added":
        return FileEdit(path=path, change=kind, new=text_of(change, "content"), whole_file=True)
    if kind == "deleted":
        return FileEdit(path=path, change=kind, file_before=text_of(change, "content"))
    moved_to = text_of(change, "move_path")
    hunks = hunks_of(text_of(change, "unified_diff"))
    return FileEdit(path=path, change="renamed" if moved_to else kind, moved_to=moved_to, hunks=hunks)
