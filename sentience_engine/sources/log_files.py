"""Finds the files that may be logs, and looks at how each begins."""

from __future__ import annotations

import os

from sentience_engine.sources.jsonl import Lines
from sentience_engine.system.json_values import read_object

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from sentience_engine.sources.interface import Discovery
    from sentience_engine.system.json_values import Json

HEAD_BYTES = 4096
_NO_LOGS_IN = (".git", "node_modules")


def files_in(place: str, found: Discovery) -> Iterator[str]:
    """The place itself if it is a file, or every file below it. Pipes and devices are left out."""
    if os.path.isfile(place):
        yield place
        return
    try:
        entries = sorted(os.scandir(place), key=lambda entry: entry.name)
    except (FileNotFoundError, NotADirectoryError):
        return
    except OSError as error:
        found.problems.append(f"cannot read {place}: {error.strerror}")
        return
    for entry in entries:
        if entry.is_dir(follow_symlinks=False) and entry.name not in _NO_LOGS_IN:
            yield from files_in(entry.path, found)
        elif entry.is_file():
            yield entry.path


def head_of(path: str, found: Discovery) -> bytes:
    """A file's first bytes, less a byte order mark and blank space. A file that cannot be read is a problem."""
    try:
        with open(path, "rb", buffering=0) as file:
            return file.read(HEAD_BYTES).removeprefix(b"\xef\xbb\xbf").lstrip()
    except FileNotFoundError:
        return b""
    except OSError as error:
        problem = f"cannot read {path}: {error.strerror}"
        if problem not in found.problems:
            found.problems.append(problem)
        return b""


def is_one_document(path: str) -> bool:
    """Whether a file is one indented JSON object, and not a line for each."""
    with open(path, "rb") as file:
        return file.read(256).removeprefix(b"\xef\xbb\xbf").lstrip().partition(b"\n")[0].strip() == b"{"


def first_object(path: str) -> Json:
    """A file's first JSON object, parsed. It is for the rare file whose first bytes do not say enough."""
    if is_one_document(path):
        return read_object(path)
    return next((line for _, line in Lines(path)), {})


def families(parents: dict[str, str]) -> dict[str, list[str]]:
    """Each main session's id, then its subagents'. `parents` maps every session to the one that started it.

    A subagent whose parent is missing is a main session.
    """
    found: dict[str, list[str]] = {}
    for session_id in sorted(parents):
        main = _topmost(session_id, parents)
        family = found.setdefault(main, [main])
        if session_id != main:
            family.append(session_id)
    return found


def _topmost(session_id: str, parents: dict[str, str]) -> str:
    ancestor = session_id
    seen = {session_id}
    while parents[ancestor] in parents:
        ancestor = parents[ancestor]
        if ancestor in seen:
            return session_id
        seen.add(ancestor)
    return ancestor
