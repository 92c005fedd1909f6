"""Updates a Claude Code session's record on disk, safely beside other processes that do the same."""

from __future__ import annotations

import json
import os

from sentience_engine.capture.facts import Fact, gap, without_text
from sentience_engine.capture.recorder import Recorder, claude_agent_id
from sentience_engine.capture.state import State
from sentience_engine.record.format import file_name, record_path
from sentience_engine.record.writer import LOCK_PATIENCE_SECONDS, LockedRecord
from sentience_engine.rules.profile.cache import load_policy
from sentience_engine.system import paths
from sentience_engine.system.files import write_atomically

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from sentience_engine.rules.profile.policy import Policy


def recorder_for(session_id: str, path: str | None = None, policy: Policy | None = None) -> Recorder:
    """One that continues the record as it is now. On its own it writes nothing."""
    agent_id = claude_agent_id(session_id)
    return Recorder(State.load(session_id, path or record_path(session_id)), policy or load_policy(agent_id), agent_id)


def update(session_id: str, work: Callable[[Recorder], object], patience: float = LOCK_PATIENCE_SECONDS) -> Recorder:
    """Runs `work` under the record's lock and appends what it added. A session that did nothing gets no record.

    `work` may run twice, each time on a fresh recorder.
    """
    path, policy = record_path(session_id), load_policy(claude_agent_id(session_id))

    def attempt() -> tuple[Recorder, list[str], bool]:
        recorder = recorder_for(session_id, path, policy)
        is_new = not recorder.state.sequence
        spooled = add_spooled(recorder)
        work(recorder)
        return recorder, spooled, is_new and not recorder.did_something

    # Taking the lock makes the file, so first find out whether there should be one.
    draft = None if os.path.exists(path) else attempt()
    if draft and draft[2]:
        return draft[0]
    with LockedRecord(path, patience) as file:
        recorder, spooled, nothing_to_record = draft if draft and not file.size else attempt()
        if not nothing_to_record:
            file.append(recorder.lines)
            _forget(spooled, recorder.state, file.size)
    return recorder


def _forget(spooled: list[str], state: State, size: int) -> None:
    try:
        for path in spooled:
            os.unlink(path)
        state.save(size)
    except OSError:
        pass  # the events are safe, and the next writer rebuilds the rest from them


def spool(session_id: str, waiting: list[Fact], policy: Policy) -> None:
    """Keeps facts for the next writer, when the record cannot take them now."""
    rows = [
        [fact.type, fact.payload if policy.store_text else without_text(fact.payload), fact.time, fact.origin]
        for fact in waiting
    ]
    name = f"{waiting[0].time}-{os.urandom(4).hex()}.json".replace(":", "")
    write_atomically(os.path.join(spool_folder(session_id), name), json.dumps(rows).encode())


def add_spooled(recorder: Recorder) -> list[str]:
    """Returns the files that the facts came from."""
    folder = spool_folder(recorder.state.session_id)
    names = sorted(os.listdir(folder)) if os.path.isdir(folder) else []
    files = [os.path.join(folder, name) for name in names if name.endswith(".json")]
    for path in files:
        try:
            with open(path, "rb") as file:
                for row in json.load(file):
                    recorder.add(Fact(*row))
        except FileNotFoundError:
            continue
        except (ValueError, TypeError, LookupError):
            recorder.add(gap("Events that were waiting to be recorded could not be read."))
    return files


def spool_folder(session_id: str) -> str:
    return os.path.join(paths.spool_folder(), file_name(session_id))
