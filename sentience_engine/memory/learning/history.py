"""Learns from sessions: those that the hooks noted, and those from before the memory was set up."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from sentience_engine.archive.exclusions import is_forgotten
from sentience_engine.archive.store import ARCHIVE, load_header
from sentience_engine.errors import SentienceError, explained
from sentience_engine.memory import diagnostics
from sentience_engine.memory.learning.drafting import take_in
from sentience_engine.memory.learning.lessons import Lesson, lessons_of
from sentience_engine.memory.learning.reading import hooked_log, read_session
from sentience_engine.memory.privacy import may_remember
from sentience_engine.memory.projects import project_of
from sentience_engine.memory.store.database import Store
from sentience_engine.model.events import Located
from sentience_engine.model.log import Log
from sentience_engine.pricing.prices import Prices
from sentience_engine.sources.registry import DEFAULT, discover, source_of
from sentience_engine.system.hashing import file_stamp
from sentience_engine.system.parallel import in_parallel


class PastSession(NamedTuple):
    id: str
    source: str
    log: Log | None
    """None if only the archive has it."""

    @property
    def size(self) -> int:
        return sum(os.path.getsize(path) for path in self.log.files if os.path.isfile(path)) if self.log else 0


class _Read(NamedTuple):
    lessons: list[Lesson]
    problem: str = ""


def learn_from_backlog(store: Store, files: list[str]) -> None:
    """A session leaves the backlog once its lessons are stored, unless it has gone on in the meantime."""
    prices = Prices()
    for file in files:
        stamp = file_stamp(file)
        try:
            noted = json.loads(Path(file).read_bytes())
            session_id, path = noted["session_id"], noted.get("transcript_path") or ""
            lessons = _lessons(PastSession(session_id, DEFAULT, hooked_log(session_id, path)), prices)
        except Exception as error:  # one session must not keep the memory from opening
            if os.path.exists(file):
                diagnostics.record_fault("transcript", "learning", error)
        else:
            take_in(store, lessons)
        if file_stamp(file) == stamp:
            Path(file).unlink(missing_ok=True)


def past_sessions(folder: str | None) -> Iterator[PastSession]:
    """Every agent's sessions on this machine, or those of the project that holds `folder`."""
    project = folder and project_of(folder)

    def is_wanted(session_folder: str) -> bool:
        return bool(session_folder) and project_of(session_folder) == project

    logs = discover().logs
    for log in logs:
        if not is_forgotten(log.session_id) and (not project or is_wanted(_folder_of(log))):
            yield PastSession(log.session_id, log.source, log)
    with_log = {ARCHIVE.path(log.session_id) for log in logs}
    for path in (path for path in ARCHIVE.files() if path not in with_log):
        with suppress(SentienceError):  # `sentience verify` reports a damaged file
            header = load_header(path)
            if header and (not project or is_wanted(header.project)):
                yield PastSession(header.session_id, header.source, None)


def learn_from_past(store: Store, sessions: list[PastSession]) -> list[str]:
    """Returns what could not be read."""
    jobs = [(session.size, session) for session in sessions]
    with closing(in_parallel(partial(_read, Prices()), jobs)) as results:
        read = list(results)
    lessons = [lesson for each in read for lesson in each.lessons]
    take_in(store, sorted(lessons, key=lambda lesson: (lesson.sighting.time, lesson.sighting.id)))
    return [each.problem for each in read if each.problem]


def _read(prices: Prices, past: PastSession) -> _Read:
    try:
        return _Read(_lessons(past, prices))
    except (SentienceError, OSError) as error:
        return _Read([], f"session {past.id} was not read: {explained(error)}")


def _lessons(past: PastSession, prices: Prices) -> list[Lesson]:
    if not may_remember(past.id, None, past.source):
        return []
    session = read_session(past.id, past.log, prices)
    return lessons_of(session) if may_remember(past.id, session.folder, past.source) else []


def _folder_of(log: Log) -> str:
    with suppress(SentienceError, OSError):
        for item in source_of(log).read(log):
            return item.project if isinstance(item, Located) else ""
    return ""
