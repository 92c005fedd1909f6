"""A call's command, arguments and changes as plain texts, for reading and for search."""

import json
from collections.abc import Iterable

from sentience_engine.model.tools import FileEdit, FileWrite, ShellCall, ToolCall

_as_json = json.JSONEncoder(ensure_ascii=False).encode


def subject_of(tool: ToolCall) -> str:
    """The whole command, or the path, address or few words that stand for the call."""
    if isinstance(tool, ShellCall) and tool.command:
        return tool.command
    return tool.summary


def arguments_of(tool: ToolCall) -> str:
    """What the tool was given besides its subject, an argument a line."""
    subject = subject_of(tool)
    lines = []
    for name, value in tool.arguments.items():
        if value is False or value in (None, "", subject):
            continue
        if type(value) is int:  # the usual kind besides text, and the encoder is slow to start
            value = str(value)
        elif not isinstance(value, str):
            value = _as_json(value)
        lines.append(f"{name}: {value}")
    return "\n".join(lines)


def edits_of(tool: ToolCall, reported: tuple[FileEdit, ...]) -> tuple[FileEdit, ...]:
    """A result's own patch has line numbers and context. An edit that did not happen has only what was asked."""
    if any(edit.hunks for edit in reported):
        return reported
    if isinstance(tool, FileWrite) and tool.edits:
        return tool.edits
    return reported


def diff_of(edits: Iterable[FileEdit]) -> str:
    edits = list(edits)
    names_files = len({edit.path for edit in edits}) > 1
    lines: list[str] = []
    for edit in edits:
        if names_files:
            lines.append(f"@@ {edit.path}")
        elif lines and not edit.hunks:
            lines.append("@@")
        lines += _diff_lines(edit)
    return "\n".join(lines)


def _diff_lines(edit: FileEdit) -> list[str]:
    if edit.hunks:
        return [edit.hunks.removesuffix("\n")]
    old, new = edit.old.splitlines(), edit.new.splitlines()
    same_start = _same_at_start(old, new)
    same_end = _same_at_start(old[same_start:][::-1], new[same_start:][::-1])
    return [
        *[f" {line}" for line in old[:same_start]],
        *[f"-{line}" for line in old[same_start : len(old) - same_end]],
        *[f"+{line}" for line in new[same_start : len(new) - same_end]],
        *[f" {line}" for line in old[len(old) - same_end :]],
    ]


def _same_at_start(old: list[str], new: list[str]) -> int:
    for position, (before, after) in enumerate(zip(old, new, strict=False)):
        if before != after:
            return position
    return min(len(old), len(new))
