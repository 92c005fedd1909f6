"""Reads the two ways in which agents write down a change: `*** Begin Patch` scripts, and unified diffs."""

from __future__ import annotations

from sentience_engine.model.tools import FileEdit, FileWrite

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_CHANGES = {"*** Add File": "added", "*** Update File": "modified", "*** Delete File": "deleted"}
_MOVE = "*** Move to:"


def patch_call(name: str, arguments: dict[str, Any], patch: str) -> FileWrite:
    edits = _edits_in(patch)
    paths = dict.fromkeys(edit.path for edit in edits)
    return FileWrite(name=name, arguments=arguments, summary=", ".join(paths), edits=edits)


def hunks_of(diff: str) -> str:
    """A unified diff, without the lines that name its file."""
    if diff.startswith("@@"):
        return diff
    _, mark, rest = diff.partition("\n@@")
    return mark[1:] + rest


def _edits_in(patch: str) -> tuple[FileEdit, ...]:
    files: list[tuple[str, str, list[str]]] = []
    for line in patch.split("\n"):
        heading, _, path = line.strip().partition(": ")
        if heading in _CHANGES:
            files.append((path.strip(), _CHANGES[heading], []))
        elif files:
            files[-1][2].append(line)
    return tuple(_edit(*file) for file in files)


def _edit(path: str, change: str, lines: list[str]) -> FileEdit:
    old = "".join(f"{line[1:]}\n" for line in lines if line.startswith((" ", "-")))
    new = "".join(f"{line[1:]}\n" for line in lines if line.startswith((" ", "+")))
    edit = FileEdit(path=path, change=change, old=old, new=new, whole_file=change == "added")
    if lines and lines[0].startswith(_MOVE):
        return edit.replace(change="renamed", moved_to=lines[0].removeprefix(_MOVE).strip())
    return edit
