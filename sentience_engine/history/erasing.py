"""Takes sessions, or a text, out of every store for good.

Each step is atomic and can be repeated, and a session's record goes last. So after a kill, the same command finishes.
"""

import json
import os
import re
import shutil
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from glob import escape, glob
from typing import NamedTuple

from sentience_engine.archive.exclusions import mark_forgotten
from sentience_engine.archive.removal import redact_conversations, remove_conversation
from sentience_engine.archive.store import ARCHIVE, load_header
from sentience_engine.capture import live_sessions, spool
from sentience_engine.capture.writer_state import state_path
from sentience_engine.errors import SentienceError, explained
from sentience_engine.history.filters import listed, path_pattern
from sentience_engine.history.index.database import Database, using_index
from sentience_engine.history.index.sync import current_sessions
from sentience_engine.masking.redactions import check_length, redact_always
from sentience_engine.masking.secrets import REDACTED
from sentience_engine.masking.stored_texts import with_texts_masked
from sentience_engine.record import catalog
from sentience_engine.record.catalog import SessionRef
from sentience_engine.record.format import record_path
from sentience_engine.record.rewriting import redact_record, redacted_json, remove_session
from sentience_engine.system import paths
from sentience_engine.system.files import write_atomically

_SHARING = """SELECT DISTINCT one.session_id, other.session_id FROM claims AS mine JOIN claims AS theirs USING (id)
JOIN sessions AS one ON one.id = mine.session JOIN sessions AS other ON other.id = theirs.session"""


class Companion(NamedTuple):
    """A store that lies outside the core."""

    forget_session: Callable[[str], object]
    redact_text: Callable[[str], int]


class Stored(NamedTuple):
    ref: SessionRef
    project: str | None
    title: str | None
    last_active: str
    sharing: set[str]  # the sessions that hold some of the same turns, as a fork and its parent do


class Redacted(NamedTuple):
    records: int
    conversations: int
    other_places: int
    problems: list[str]


def stored_sessions() -> list[Stored]:
    """Every session that is listed, and any whose conversation has outlived a record that was deleted by hand."""

    def look_up(database: Database) -> list[Stored]:
        sessions = current_sessions(database, [])
        sharing = defaultdict(set)
        for one, other in database.execute(_SHARING):
            sharing[one].add(other)
        return [
            Stored(each.ref, each.project, each.title, each.last_active or each.started, sharing[each.session_id])
            for each in sessions
        ]

    stored = using_index(look_up)
    listed_files = {ARCHIVE.path(each.ref.session_id) for each in stored}
    for path in set(ARCHIVE.files()) - listed_files:
        with suppress(SentienceError):
            if header := load_header(path):
                ref = SessionRef(header.session_id, record_path(header.session_id))
                stored.append(Stored(ref, header.project, None, header.last_time, set()))
    return stored


def is_in_project(folder: str | None, project: str) -> bool:
    """As --project does elsewhere, but part of a name will not do, as what it selects is deleted."""
    return bool(folder) and path_pattern(project).casefold() in listed((folder or "",)).casefold()


def forget(refs: list[SessionRef], companions: list[Companion]) -> None:
    _clear_caches()
    for ref in refs:
        session_id = ref.session_id
        mark_forgotten(session_id)
        remove_conversation(session_id)
        for companion in companions:
            companion.forget_session(session_id)
        shutil.rmtree(spool.spool_folder(session_id), ignore_errors=True)
        _remove_matching(f"{escape(paths.home('reports'))}/*-{escape(session_id[:12])}-*.md")
        _rewrite(paths.home("hook-errors.jsonl"), partial(_without_lines, session_id))
        _remove_matching(f"{escape(ref.path)}.*.tmp")
        _remove_matching(f"{escape(state_path(session_id))}*")
        live_sessions.unmark(session_id)
        if os.path.exists(ref.path):
            remove_session(ref.path, session_id)
    _clear_caches()


def check_redactable(text: str) -> None:
    check_length(text)
    if text in REDACTED:
        raise SentienceError(f"{text!r} is part of {REDACTED}, which would take its place")


def redact(text: str, companions: list[Companion]) -> Redacted:
    """The text is also masked in whatever is stored from now on, as the agent's logs still have it."""
    check_redactable(text)
    spellings = sorted(_spellings(text), key=len, reverse=True)  # a tool's output may be JSON that holds it
    for spelling in spellings:
        redact_always(spelling)
    change = partial(with_texts_masked, spellings)
    problems: list[str] = []
    _clear_caches()
    _remove_matching(f"{escape(paths.records_folder())}/*.jsonl.*.tmp")
    records = 0
    for path in catalog.record_files():
        try:
            records += bool(redact_record(path, change))
        except (SentienceError, OSError) as error:
            problems.append(explained(error))
    conversations = len(redact_conversations(change, problems))
    others = sum(companion.redact_text(spelling) for companion in companions for spelling in spellings)
    others += _redact_small_files(text, change)
    _clear_caches()
    problems += [f"{path} still holds the text." for path in _files_holding(text, paths.home())]
    return Redacted(records, conversations, others, problems)


def clear_index() -> None:
    _remove_matching(f"{escape(paths.home('cache'))}/index-*")


def _redact_small_files(text: str, change: Callable[[str], str]) -> int:
    """The writers' state is rebuilt, so it is deleted. Returns how many other files were changed."""
    for path in _files_holding(text, paths.home("state")):
        os.unlink(path)
    spooled = list(_files_holding(text, paths.spool_folder()))
    for path in spooled:
        with suppress(ValueError):  # a damaged one is named at the end
            _rewrite(path, lambda rows: json.dumps(redacted_json(json.loads(rows), change)))
    spellings = re.compile("|".join(map(re.escape, _spellings(text))))
    plain = [*_files_holding(text, paths.home("reports")), *_files_holding(text, paths.home("hook-errors.jsonl"))]
    for path in plain:
        _rewrite(path, lambda content: spellings.sub(REDACTED, content))
    return len(spooled) + len(plain)


def _clear_caches() -> None:
    """Deletes the index and all cached sessions, with their free pages. No other cache holds their text."""
    for path in glob(f"{escape(paths.home('cache'))}/*"):
        if os.path.isdir(path):
            shutil.rmtree(path, ignore_errors=True)
    clear_index()


def _files_holding(text: str, place: str) -> Iterator[str]:
    """The files in which the text stands uncompressed."""
    from mmap import ACCESS_READ, mmap

    spellings = [each.encode(errors="replace") for each in _spellings(text)]
    inside = [os.path.join(folder, name) for folder, _, names in os.walk(place) for name in names]
    for path in filter(os.path.isfile, inside or [place]):
        with suppress(FileNotFoundError, ValueError), open(path, "rb") as file:  # an empty file cannot be mapped
            with mmap(file.fileno(), 0, access=ACCESS_READ) as content:
                holds_it = any(content.find(each) >= 0 for each in spellings)
            if holds_it:
                yield path


def _spellings(text: str) -> set[str]:
    """As it stands, in JSON, and in JSON inside JSON."""
    escaped = json.dumps(text, ensure_ascii=False)[1:-1]
    return {text, json.dumps(text)[1:-1], escaped, json.dumps(escaped, ensure_ascii=False)[1:-1]}


def _without_lines(holding: str, content: str) -> str:
    return "".join(line for line in content.splitlines(keepends=True) if holding not in line)


def _rewrite(path: str, change: Callable[[str], str]) -> None:
    with suppress(FileNotFoundError), open(path, encoding="utf-8", errors="replace") as file:
        content = file.read()
        if (changed := change(content)) != content:
            write_atomically(path, changed.encode())


def _remove_matching(pattern: str) -> None:
    for path in glob(pattern):
        with suppress(FileNotFoundError):
            os.unlink(path)
