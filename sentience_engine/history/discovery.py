"""Finds Claude Code's transcripts, in every layout, and groups them by session."""

import os
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import msgspec

from sentience_engine.capture import sources
from sentience_engine.capture.transcript import subagent_of, text_of
from sentience_engine.errors import SentienceError
from sentience_engine.sources.jsonl import Lines

_OTHER_FOLDERS = ("tool-results", "memory")
_OTHER_FILES = ("journal.jsonl", "history.jsonl")
_LINES_TO_NAME_PARENT = 100


class Found(NamedTuple):
    session_id: str
    mains: list[str]  # where its main file is or was; several if it has moved. The last written comes last
    files: list[str]  # those of them that exist, then its subagents' files


class Discovery(NamedTuple):
    places: list[str]  # where it looked
    sessions: list[Found]
    problems: list[str]


def discover(places: list[str] | None = None) -> Discovery:
    """Looks in the files and folders given, or else wherever Claude Code keeps its projects."""
    given = [os.path.abspath(os.path.expanduser(place)) for place in places or ()]
    for place in given:
        if not os.path.exists(place):
            raise SentienceError(f"no such file or folder: {place!r}")
        if not os.path.isdir(place) and not _is_transcript(place):
            raise SentienceError(f"{place!r} is not a transcript: those are named SESSION.jsonl or agent-ID.jsonl")
    finder = _Finder()
    looked = given or sources.project_roots()
    for place in filter(os.path.exists, looked):
        for path in finder.walk(place) if os.path.isdir(place) else [place]:
            finder.add(path)
    return Discovery(looked, finder.sessions(), finder.problems)


class _Finder:
    def __init__(self) -> None:
        self.problems: list[str] = []
        self._mains: dict[str, dict[str, str]] = {}  # by session, then by real path
        self._walked: set[str] = set()
        self._flat: dict[str, dict[str, str | None]] = {}  # by folder: each flat subagent file's main file

    def walk(self, top: str) -> Iterator[str]:
        for folder, folders, names in os.walk(top, onerror=self._unreadable, followlinks=True):
            if (real := os.path.realpath(folder)) in self._walked:
                folders.clear()
                continue
            self._walked.add(real)
            folders[:] = sorted(name for name in folders if name not in _OTHER_FOLDERS)
            agents_only = "subagents" in folder[len(os.path.dirname(top)) :].split(os.sep)
            for name in sorted(filter(_is_transcript, names)):
                if subagent_of(name) or not agents_only:
                    yield os.path.join(folder, name)

    def add(self, path: str) -> None:
        """Any one file brings in its whole session."""
        main: str | None = path
        if not os.path.isfile(path):
            self.problems.append(f"{path} could not be read: it is not a file.")
            return
        if subagent_of(path):
            session_folder, nested, _ = path.rpartition(f"{os.sep}subagents{os.sep}")
            main = f"{session_folder}.jsonl" if nested else self._flat_agents(os.path.dirname(path)).get(path)
        if main:
            session_id = os.path.basename(main).removesuffix(".jsonl")
            self._mains.setdefault(session_id, {}).setdefault(os.path.realpath(main), main)

    def sessions(self) -> list[Found]:
        flat: dict[str | None, list[str]] = {}
        for folder in {os.path.dirname(main) for mains in self._mains.values() for main in mains.values()}:
            for path, main in self._flat_agents(folder).items():
                flat.setdefault(main, []).append(path)
        found = []
        for session_id, places in sorted(self._mains.items()):
            mains = sorted(places.values(), key=lambda main: (os.path.isfile(main) and os.path.getmtime(main), main))
            agents = [path for main in mains for path in (*sources.subagent_files(main), *flat.get(main, ()))]
            found.append(Found(session_id, mains, list(filter(os.path.isfile, [*mains, *agents]))))
        return found

    def _flat_agents(self, folder: str) -> dict[str, str | None]:
        if folder not in self._flat:
            names = sorted(filter(subagent_of, next(os.walk(folder), ("", [], []))[2]))
            files = filter(os.path.isfile, (os.path.join(folder, name) for name in names))
            self._flat[folder] = {path: self._main_beside(path) for path in files}
        return self._flat[folder]

    def _main_beside(self, path: str) -> str | None:
        try:
            for _, line in islice(Lines(path, loads=msgspec.json.decode), _LINES_TO_NAME_PARENT):
                if (parent := text_of(line, "sessionId")) and parent.isprintable() and os.sep not in parent:
                    return os.path.join(os.path.dirname(path), f"{parent}.jsonl")
            if os.path.getsize(path):
                self.problems.append(f"{path} does not say which session it belongs to.")
        except OSError as error:
            self._unreadable(error)
        return None

    def _unreadable(self, error: OSError) -> None:
        self.problems.append(f"{error.filename} could not be read: {error.strerror}.")


def _is_transcript(path: str) -> bool:
    name = os.path.basename(path)
    return name.endswith(".jsonl") and name not in _OTHER_FILES and not name.startswith(".")
