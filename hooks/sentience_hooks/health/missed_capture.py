"""Signs that capture failed: transcripts that outran their records, and the errors that the hook noted."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from sentience_engine.archive.exclusions import is_forgotten
from sentience_engine.errors import SentienceError
from sentience_engine.record.unwritten import is_unwritten
from sentience_engine.sources.claude_code.locations import claude_home
from sentience_engine.system import paths
from sentience_engine.system.json_values import object_in, text_of
from sentience_engine.system.kept_out import may_be_kept_out
from sentience_engine.system.times import seconds
from sentience_hooks.install.json_file import Json

LAG_SECONDS = 15 * 60  # a long reply adds to the transcript while no hook fires
READ_BYTES = 256 * 1024
SUSPECTS_PER_PROJECT = 5


class MissedSession(NamedTuple):
    active: float
    session_id: str
    project: str
    has_record: bool


def unrecorded_sessions(since: float, wired_since: Callable[[str], float | None]) -> list[MissedSession]:
    """Sessions that did something the hook should have seen and did not, latest first."""
    wired_since = cache(wired_since)
    recorded_at = _record_times()
    missed = []
    for folder in _entries(claude_home("projects")):
        suspects = sorted(_suspects(folder.path, since, recorded_at))
        for _, transcript, session_id, recorded in suspects[-SUSPECTS_PER_PROJECT:]:
            project = _project(transcript)
            if not project or is_forgotten(session_id) or may_be_kept_out(project):
                continue
            if (wired := wired_since(project)) is None:
                continue
            active = next(filter(None, map(_activity, _last_objects(transcript))), 0.0)
            if active > max(since, wired, recorded + LAG_SECONDS):
                missed.append(MissedSession(active, session_id, project, bool(recorded)))
    known = {each.session_id for each in missed}
    missed += [each for each in _empty_records(since) if each.session_id not in known]
    return sorted(missed, reverse=True)


def hook_errors(since: float) -> list[Json]:
    """Oldest first."""
    noted = _last_objects(paths.home("hook-errors.jsonl"))
    return [error for error in noted if _seconds(error, "time") > since][::-1]


def records_over(megabytes: str) -> list[tuple[float, str]]:
    """Their sizes in megabytes and their paths, largest first. None, unless the limit is a number above 0."""
    with suppress(ValueError, OSError):
        if (limit := float(megabytes)) > 0:
            records = (entry for entry in _entries(paths.records_folder()) if entry.name.endswith(".jsonl"))
            sizes = ((record.stat().st_size / 2**20, record.path) for record in records)
            return sorted((each for each in sizes if each[0] >= limit), reverse=True)
    return []


def _empty_records(since: float) -> Iterator[MissedSession]:
    """Sessions for which the hook could make a file and write nothing in it, whether or not a transcript remains."""
    for entry in _entries(paths.records_folder()):
        changed = _changed(entry.path)
        if entry.name.endswith(".jsonl") and changed > since and not _written(entry.path):
            yield MissedSession(changed, entry.name.removesuffix(".jsonl"), "an unknown project", has_record=False)


def _record_times() -> Callable[[str], float]:
    """When a session's record last changed, or 0. A shared file stands only for the sessions that it holds."""
    if not (shared := paths.shared_record()):
        records = paths.records_folder()
        return lambda session_id: _written(f"{records}/{session_id}.jsonl")
    from sentience_engine.record.catalog import sessions_in

    held: set[str] = set()
    with suppress(OSError, SentienceError):
        held = {ref.session_id for ref in sessions_in(shared)}
    return lambda session_id: _changed(shared) if session_id in held else 0.0


def _suspects(
    folder: str, since: float, recorded_at: Callable[[str], float]
) -> Iterator[tuple[float, str, str, float]]:
    """File times rule out nearly every transcript, so that few are opened."""
    for entry in _entries(folder):
        if entry.name.endswith(".jsonl") and not entry.name.startswith("agent-"):
            changed = _changed(entry.path)
            session_id = entry.name.removesuffix(".jsonl")
            if changed > since and changed > (recorded := recorded_at(session_id)) + LAG_SECONDS:
                yield changed, entry.path, session_id, recorded


def _activity(line: Json) -> float:
    """The time of a model's turn or a typed prompt. Slash commands and injected text start with a tag."""
    message = line.get("message")
    if not isinstance(message, dict) or line.get("isMeta"):
        return 0.0
    is_turn = line.get("type") == "assistant" and message.get("model") != "<synthetic>"
    text = message.get("content")
    is_prompt = line.get("type") == "user" and isinstance(text, str) and not text.startswith(("<", "[Request", "(no "))
    return _seconds(line, "timestamp") if is_turn or is_prompt else 0.0


def _project(transcript: str) -> str | None:
    """Where the session started. A first prompt with an image is too long to read, and a later line must do."""
    with suppress(OSError), open(transcript, "rb") as file:
        head = _objects(line for line in file.read(READ_BYTES).split(b"\n") if b'"cwd"' in line)
        for lines in (head, _last_objects(transcript)):
            for line in lines:
                if isinstance(cwd := line.get("cwd"), str) and cwd.isprintable():
                    return cwd
    return None


def _last_objects(path: str) -> Iterator[Json]:
    """The objects near a file's end, last first."""
    with suppress(OSError), open(path, "rb") as file:
        file.seek(max(0, os.fstat(file.fileno()).st_size - READ_BYTES))
        yield from _objects(reversed(file.read().split(b"\n")))


def _objects(lines: Iterable[bytes]) -> Iterator[Json]:
    return filter(None, (object_in(line.decode("utf-8-sig", "replace")) for line in lines))


def _seconds(line: Json, key: str) -> float:
    return seconds(text_of(line, key)) or 0.0


def _written(record: str) -> float:
    """A record that a full disk left without an event counts as none."""
    with suppress(OSError):
        if not is_unwritten(record):
            return _changed(record)
    return 0.0


def _changed(path: str) -> float:
    try:
        return os.stat(path).st_mtime
    except OSError:
        return 0.0


def _entries(folder: str) -> list[os.DirEntry[str]]:
    try:
        return list(os.scandir(folder))
    except OSError:
        return []
