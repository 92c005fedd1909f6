"""The sources that there are, and the search for their logs."""

import os
from collections.abc import Sequence
from functools import cache
from importlib import import_module

from sentience_engine.archive.exclusions import forgotten_among
from sentience_engine.errors import SentienceError
from sentience_engine.model.log import Log
from sentience_engine.sources.interface import Discovery, Source

# Each is loaded when it is first needed. A file goes to the first that takes it, and the last takes any .jsonl file.
SOURCES = {
    "codex": "sentience_engine.sources.codex.source:Codex",
    "gemini": "sentience_engine.sources.gemini.source:Gemini",
    "opencode": "sentience_engine.sources.opencode.source:OpenCode",
    "claude-code": "sentience_engine.sources.claude_code.source:ClaudeCode",
}
DEFAULT = "claude-code"  # library agents may use its names for their tools


def source_named(name: str) -> Source | None:
    """None for the library, for sentience-governor, and for an agent that only a later release knows."""
    return _load(SOURCES[name]) if name in SOURCES else None


def all_sources() -> list[Source]:
    return [_load(place) for place in SOURCES.values()]


def title_of(name: str) -> str:
    """A source's name as people write it."""
    source = source_named(name)
    return source.title if source else name


def source_of(log: Log) -> Source:
    return _load(SOURCES[log.source])


def default_source() -> Source:
    return _load(SOURCES[DEFAULT])


def calling_session() -> str:
    """The id of the session whose agent started this process, if one did."""
    variables = filter(None, (source.session_variable for source in all_sources()))
    return next(filter(None, map(os.environ.get, variables)), "")


def discover(places: Sequence[str] = ()) -> Discovery:
    """Finds the logs in the files and folders given, or else wherever each agent keeps them."""
    given = [os.path.abspath(os.path.expanduser(place)) for place in places]
    for place in given:
        if not os.path.exists(place):
            raise SentienceError(f"no such file or folder: {place!r}")
    found = Discovery()
    for source in all_sources():
        looked = given or source.usual_places()
        for place in filter(os.path.exists, looked):
            source.discover(place, found)
        if source.name == DEFAULT or any(map(os.path.exists, looked)):  # an agent that is not there is not named
            found.places += [place for place in looked if place not in found.places]
    if given:
        _check_given(given, found)
    forgotten = forgotten_among([log.session_id for log in found.logs])
    found.logs = _one_for_each_session([log for log in found.logs if log.session_id not in forgotten])
    return found


def _check_given(given: list[str], found: Discovery) -> None:
    """A file that was named must be a log. In a folder, those that only look like one are left out and said."""
    foreign = {log.path for log in found.logs if source_of(log).is_foreign(log)}
    found.logs = [log for log in found.logs if log.path not in foreign]
    taken = {path for log in found.logs for path in log.files}
    for place in given:
        is_accounted_for = os.path.isdir(place) or place in taken or any(place in each for each in found.problems)
        if not is_accounted_for and not _is_a_copy(place):
            raise SentienceError(f"{place!r} is not a transcript of any agent that Sentience knows")
    unknown = sorted(path for path in foreign if not _is_a_copy(path))
    if unknown:
        found.problems.append(f"Files that no known agent wrote, left out: {len(unknown):,}, such as {unknown[0]}")


def _is_a_copy(path: str) -> bool:
    """Whether a file that is in no log is a session's all the same: a fuller copy of it was found."""
    found = Discovery()
    for source in all_sources():
        source.discover(path, found)
    return not all(source_of(log).is_foreign(log) for log in found.logs)


def _one_for_each_session(logs: list[Log]) -> list[Log]:
    """A session that moved, or was backed up, has files in several places. The one last written is its main file."""
    merged: dict[str, Log] = {}
    for log in logs:
        if log.session_id in merged:
            older, newer = sorted([merged[log.session_id], log], key=_last_written)
            distinct = {os.path.realpath(path): path for path in older.files + newer.files}
            log = newer.replace(files=tuple(distinct.values()))
        merged[log.session_id] = log
    return [merged[session_id] for session_id in sorted(merged)]


def _last_written(log: Log) -> tuple[float, str]:
    return os.path.getmtime(log.path) if os.path.isfile(log.path) else 0, log.path


@cache
def _load(place: str) -> Source:
    module, _, name = place.partition(":")
    source: Source = getattr(import_module(module), name)()
    return source
