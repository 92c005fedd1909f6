"""Makes a neutral result of what Claude Code reports of a call's end, in a hook or in a transcript."""

from __future__ import annotations

from sentience_engine.model.messages import Result
from sentience_engine.model.tools import FileEdit
from sentience_engine.sources.claude_code import message_patterns as patterns
from sentience_engine.sources.claude_code.background import task_started
from sentience_engine.system.json_values import count_of, first_text, object_of, objects_in, text_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sentience_engine.system.json_values import Json

_PREVIEW_LENGTH = 2_300  # of an output that the client saved to a file, with its note of where


def result_of(call_id: str, outcome: str, output: str, response: Json) -> Result:
    """`response` is the tool's own account: an edit's patch, or a subagent's id."""
    result = Result(id=call_id, outcome=outcome, output=output, started_subagent=text_of(response, "agentId"))
    if outcome != "ok":
        result.output = patterns.error_text(output)
    elif "structuredPatch" in response and text_of(response, "filePath"):
        result.edits = (_edit(response),)
    elif "bashEditDiff" in response:
        result.edits = tuple(map(_shell_edit, objects_in(object_of(response, "bashEditDiff").get("files"))))
    if "persistedOutputPath" in response:
        result.shown_length = min(len(output), _PREVIEW_LENGTH)
    if outcome == "ok" and (task_id := task_started(output, response)):
        result.in_background = True
        result.task_id = task_id
    return result


def persons_words(result: Result, response: Json) -> str:
    """What the person typed or chose to end a call: their reason for refusing it, or their answers."""
    if result.outcome == "refused":
        return patterns.reason_for_refusing(result.output)
    if "questions" not in response:
        return ""
    lines: list[str] = []
    for question, answer in object_of(response, "answers").items():
        notes = text_of(object_of(object_of(response, "annotations"), question), "notes")
        lines += filter(None, [question, f"→ {answer}", notes])
    return "\n".join(lines)


def output_of(response: object) -> str:
    """What a hook's `tool_response` shows of the text that the model was given."""
    if isinstance(response, str):
        return response
    if not isinstance(response, dict):
        return "\n".join(text_of(block, "text") for block in objects_in(response))
    if "stdout" in response:
        return "\n".join(filter(None, [text_of(response, "stdout"), text_of(response, "stderr")]))
    if "file" in response:
        return text_of(object_of(response, "file"), "content")
    if "task" in response:
        return text_of(object_of(response, "task"), "output")
    if "structuredPatch" in response:
        return ""
    if "answers" in response:
        return "\n".join(f"{question}\n→ {answer}" for question, answer in object_of(response, "answers").items())
    return output_of(response.get("content")) or first_text(response, ("plan", "result", "output", "message"))


def _edit(response: Json) -> FileEdit:
    edit = FileEdit(
        path=text_of(response, "filePath"),
        old=text_of(response, "oldString"),
        new=text_of(response, "newString") or text_of(response, "content"),
        whole_file="content" in response,
        every_match=response.get("replaceAll") is True,
        hunks="".join(map(_hunk, objects_in(response["structuredPatch"]))),
    )
    if response.get("type") == "create":
        edit.change = "added"
    elif isinstance(response.get("originalFile"), str):  # the transcript leaves out a long one
        edit.file_before = response["originalFile"]
    return edit


def _shell_edit(file: Json) -> FileEdit:
    edit = FileEdit(path=text_of(file, "filePath"), hunks="".join(map(_hunk, objects_in(file.get("hunks")))))
    if file.get("created") is True:
        edit.change = "added"
    elif file.get("deleted") is True:
        edit.change = "deleted"
    return edit


def _hunk(hunk: Json) -> str:
    old = f"{count_of(hunk, 'oldStart')},{count_of(hunk, 'oldLines')}"
    new = f"{count_of(hunk, 'newStart')},{count_of(hunk, 'newLines')}"
    lines = hunk.get("lines")
    if not isinstance(lines, list):
        return ""
    return "\n".join([f"@@ -{old} +{new} @@", *map(str, lines), ""])
