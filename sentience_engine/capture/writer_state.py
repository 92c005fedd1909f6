"""What a writer must know to continue a record. It is saved between hook calls, and rebuilt if it is lost."""

from __future__ import annotations

import json
import os

from sentience_engine.capture.cursors import Cursors
from sentience_engine.capture.recent_ids import RecentIds
from sentience_engine.masking.known import KnownSecrets
from sentience_engine.model import events
from sentience_engine.record.encode import ChainEnd
from sentience_engine.record.format import file_name
from sentience_engine.rules.codes import JudgeMemory
from sentience_engine.system import paths
from sentience_engine.system.files import open_private
from sentience_engine.system.hashing import digest, digest_before

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from sentience_engine.system.json_values import Json

REBUILD_BYTES = 1 << 20
RECALL_BYTES = 16 << 20
UNREAD = "unread:"  # starts the id of a gap that stands for what a hook had no time to read
_CALLS_AND_TURNS = (events.ContextObserved, events.CallStarted)


class WriterState:
    """Its attributes are saved as JSON under their own names. A saved state with other names is rebuilt."""

    def __init__(self, session_id: str, path: str) -> None:
        self.session_id = session_id
        self.path = path
        self.size = 0  # how much of the record this covers
        self.end_digest = digest(b"")  # of the last bytes of that part
        self.has_events = False
        self.source = ""
        self.project = ""
        self.log = ""
        self.recorded_location = ["", ""]  # the project and the log as the record has them
        self.folders: list[str] = []
        self.log_version = ""  # of the log when all of it was last recorded
        self.captured_since: str | None = None
        self.latest_time = ""
        self.unread_history: list[str] = []  # the ids of the UNREAD gaps that are not yet filled
        self.title_rank = 0
        self.title_digest = ""
        self.last_notice = ["", ""]  # a digest and a time, to drop a hook that is delivered twice
        self.secret_asked_at: str | None = None  # if the agent's last reply asked for one
        self.hooks_report_prompts = False
        self.hooks_report_batches = False
        self.chain = ChainEnd()
        self.judge = JudgeMemory()
        self.recent = RecentIds()
        self.secrets = KnownSecrets(salt=paths.home())  # one salt, so that a fork can take over its parent's
        self.cursors = Cursors(f"{state_path(session_id)}.cursors")

    @property
    def has_unread_history(self) -> bool:
        return bool(self.unread_history)

    @classmethod
    def saved(cls, session_id: str, path: str) -> WriterState:
        """The state as last saved, or an empty one."""
        state = cls(session_id, path)
        state._restore()
        return state

    @classmethod
    def load(cls, session_id: str, path: str) -> WriterState:
        """The state as last saved, brought up to the record's end. It reads a bounded amount, and writes nothing."""
        state = cls.saved(session_id, path)
        if os.path.exists(path) and os.path.getsize(path) > state.size:
            state._catch_up_within_bounds()
        return state

    def save(self, size: int, dumps: Callable[[Json], bytes]) -> None:
        """Overwrites in place, as a rename would wait for the disk. The first line exposes a torn write."""
        self.size = size
        self.end_digest = digest_before(self.path, size)
        self.recent.trim()
        self.cursors.move_old_aside(self.log)
        content = dumps(self._as_json()) + b"\n"
        with open(open_private(state_path(self.session_id), os.O_WRONLY), "wb") as file:
            file.write(b"%s\n%s" % (digest(content).encode(), content))
            file.truncate()

    def is_at_record_end(self) -> bool:
        """Whether the record is as it was when this state was saved."""
        return os.path.getsize(self.path) == self.size and digest_before(self.path, self.size) == self.end_digest

    def note(self, event: events.Event) -> None:
        """Updates the state with an event that has just been recorded."""
        self.has_events = True
        if event.time > self.latest_time:
            self.latest_time = event.time
        if event.origin == events.CAPTURED and not self.captured_since:
            self.captured_since = event.time
        if not isinstance(event, _CALLS_AND_TURNS):
            self._note_about_session(event)
        self.recent.note(event)
        self.judge.remember(event)

    def _note_about_session(self, event: events.Event) -> None:
        if isinstance(event, events.Located):
            self._note_location(event)
        elif isinstance(event, events.Titled):
            self.title_rank = event.rank
            self.title_digest = digest(event.title)
        elif isinstance(event, events.Prompted) and not event.line_id:
            self.hooks_report_prompts = True
        elif isinstance(event, events.Stopped) and not event.is_late:
            self.secret_asked_at = event.time if event.wants_secret else None
        elif isinstance(event, events.Gap) and event.id.startswith(UNREAD):
            self.unread_history.append(event.id)
        elif isinstance(event, events.GapFilled) and event.id in self.unread_history:
            self.unread_history.remove(event.id)

    def catch_up(self, start: int) -> None:
        """Takes in what other writers have added to the record from an offset on."""
        from sentience_engine.record.continuation import chained_events  # slow to load, and rarely needed

        for event in chained_events(self.path, self.session_id, start, self.chain):
            self.note(event)

    def recall_ids(self, everything: bool) -> None:
        """Brings back dropped ids from the record: all of them, or as many as a hook has time for."""
        if self.recent.is_complete:
            return
        from sentience_engine.record.continuation import events_from

        start = 0 if everything else max(0, os.path.getsize(self.path) - RECALL_BYTES)
        recalled = RecentIds()
        for event in events_from(self.path, self.session_id, start):
            recalled.note(event)
        recalled.add_missing(self.recent)
        recalled.is_complete = start == 0
        self.recent = recalled

    def _note_location(self, event: events.Located) -> None:
        self.recorded_location = [event.project, event.log]
        self.project = self.project or event.project
        self.log = self.log or event.log
        self.folders = list(event.folders) or self.folders
        if event.source not in ("", events.GOVERNOR):
            self.source = event.source

    def _catch_up_within_bounds(self) -> None:
        limit = RECALL_BYTES if paths.shared_record() else REBUILD_BYTES
        start = max(self.size, os.path.getsize(self.path) - limit)
        skips_some = start > self.size
        if skips_some and not self.has_events:
            self._note_first_event()
        self.catch_up(start)
        if skips_some and self.has_events:
            self.recent.is_complete = False
            self.judge.assume_prompted()

    def _note_first_event(self) -> None:
        from sentience_engine.record.continuation import chained_events

        if paths.shared_record():
            return  # it could be anywhere in there, and a hook has no time to look
        first = next(chained_events(self.path, self.session_id, 0, self.chain), None)
        if first:
            self.note(first)

    def _as_json(self) -> Json:
        return vars(self) | {
            "chain": vars(self.chain),
            "judge": vars(self.judge),
            "recent": vars(self.recent),
            "secrets": self.secrets.saved(),
            "cursors": [self.cursors.recent, self.cursors.overflow_size],
        }

    def _restore(self) -> None:
        """Takes over the saved state if it is whole, has today's fields, and still fits the record."""
        try:
            with open(state_path(self.session_id), "rb") as file:
                check = file.readline().strip()
                content = file.readline()
            if check.decode() != digest(content):
                return
            saved = json.loads(content)
            if saved.keys() != vars(self).keys() or saved["end_digest"] != digest_before(self.path, saved["size"]):
                return
        except (OSError, ValueError):
            return
        vars(self.chain).update(saved.pop("chain"))
        vars(self.judge).update(saved.pop("judge"))
        vars(self.recent).update(saved.pop("recent"))
        self.secrets = KnownSecrets(saved.pop("secrets"), paths.home())
        self.cursors.recent, self.cursors.overflow_size = saved.pop("cursors")
        vars(self).update(saved, path=self.path)


def secrets_met_by_hooks(session_id: str, path: str) -> KnownSecrets:
    """The secrets of a session that hooks have watched. An import learns all of them before it records anything."""
    state = WriterState.saved(session_id, path)
    if not state.captured_since:
        return KnownSecrets()
    return state.secrets


def state_path(session_id: str) -> str:
    return paths.home("state", f"{file_name(session_id)}.state")
