"""Tells a thread's own lines from the history that it copied when it was forked or spawned."""

from __future__ import annotations

from sentience_engine.sources.codex.rollout_file import RolloutLines
from sentience_engine.system.json_values import count_of, object_of, text_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sentience_engine.system.json_values import Json


class CopiedHistory:
    """Newer releases give the ordinal at which a thread's own lines start.

    Older ones replay the parent's lines, header first, under new times. Threads and tasks have UUIDv7 ids, which sort
    by time, so that replay ends with the first task that is younger than the thread.
    """

    def __init__(self, path: str, header: Json) -> None:
        self._path = path
        self._thread_id = text_of(header, "id")
        self._first_ordinal = count_of(header, "subagent_history_start_ordinal")
        self._may_replay = not self._first_ordinal and "history_base" not in header
        self._in_replay = False
        if header.get("forked_from_id"):
            self._start_replay()

    def holds(self, line: Json) -> bool:
        """Whether this line is a copy. Lines must be given in order."""
        if line.get("type") == "session_meta":
            thread_id = text_of(object_of(line, "payload"), "id")
            if thread_id < self._thread_id:
                self._start_replay()
            self._thread_id = max(thread_id, self._thread_id)
        elif self._in_replay and _task_id(line) > self._thread_id:
            self._in_replay = False
        return self._in_replay or ("ordinal" in line and count_of(line, "ordinal") < self._first_ordinal)

    def _start_replay(self) -> None:
        """Without tasks' ids its end cannot be found, and everything is kept."""
        self._may_replay = self._may_replay and any(_task_id(line) for _, line in RolloutLines(self._path))
        self._in_replay = self._may_replay


def _task_id(line: Json) -> str:
    payload = object_of(line, "payload")
    task_id = text_of(payload, "turn_id")
    is_uuid7 = len(task_id) == 36 and task_id[14] == "7"
    return task_id if payload.get("type") == "task_started" and is_uuid7 else ""
