"""Brings a record up to date with its transcripts: a bounded part for a hook, and everything for anyone else."""

from __future__ import annotations

import json
import os
import stat
import time
from itertools import accumulate

from sentience_engine.capture import observer
from sentience_engine.capture.recent_ids import MOST_IDS, stem_and_number
from sentience_engine.capture.writer_state import UNREAD
from sentience_engine.model import events
from sentience_engine.model.value import Value
from sentience_engine.sources.claude_code.call_ids import is_unique
from sentience_engine.sources.claude_code.conversation import Conversation
from sentience_engine.sources.claude_code.hook_matching import HookMatching
from sentience_engine.sources.claude_code.locations import subagent_files, subagent_of
from sentience_engine.sources.claude_code.own_files import ClaudeFiles
from sentience_engine.sources.claude_code.transcript import ReplyLine, Transcript
from sentience_engine.sources.claude_code.transcript_steps import Step, TranscriptSteps
from sentience_engine.system.hashing import digest, digest_before
from sentience_engine.system.times import seconds, timestamp

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from sentience_engine.capture.recorder import Recorder
    from sentience_engine.capture.writer_state import WriterState
    from sentience_engine.sources.claude_code.conversation import Item
    from sentience_engine.sources.jsonl import Loads

UNSEEN_BYTES = 1 << 20  # the most that a hook reads of files that it has no cursor for
UNREAD_BYTES = 32 << 20  # and the most that it reads past a cursor
RUNNING_SECONDS = 600
_MISSED = "Hooks missed some calls. They were filled in from the transcript."
_UNREAD = "An earlier part of this conversation was never recorded, and its transcript can no longer be read."


class Cursor(Value):
    """How far a transcript has been recorded."""

    offset: int = 0
    digest: str = digest(b"")  # of the bytes before the offset
    skipped: int = 0  # how much of the file's start a hook had no time for
    was_watched: bool | None = None  # whether hooks were watching at the offset
    stamp: list[int] | None = None  # the file's size and time when it was read
    is_whole: bool = False  # whether all of it was recorded then
    uses: dict[str, int] | None = None  # how many calls before the offset were given each id that may come again


class Reconciler:
    """Records what is new in transcripts. `in_hook` bounds the work, and leaves the rest to a later reconciler."""

    def __init__(self, recorder: Recorder, in_hook: bool, loads: Loads = json.loads) -> None:
        self.problems: list[str] = []  # about files that were unreadable or damaged
        self.left_some = False  # whether a later reconciler may find more in the same files
        self.read_whole: list[tuple[Conversation, Iterable[Item]]] = []  # the files that were read from their start
        self._recorder = recorder
        self._state = recorder.state
        self._observer = observer.Observer(recorder.state, recorder.policy, [ClaudeFiles()])
        self._in_hook = in_hook
        self._loads = loads
        self._allowance = UNSEEN_BYTES
        self._remarks: list[events.Event] = []  # about whole files, so they follow the steps
        self._titles: list[events.Titled] = []

    def catch_up(self, files: Iterable[str], to_the_end: bool) -> None:
        """Records what is settled in the files, the main transcript first. `to_the_end` takes their last turns too."""
        steps = self._timeline(files, to_the_end)
        is_captured = self._state.captured_since is not None
        time = next((step.time for step in steps if step.time), "")
        in_gap = False
        for step in steps:
            time = step.event.time = step.time or time
            step.event.origin = step.origin
            if is_captured and not in_gap and self._was_missed(step):
                self._recorder.add(observer.gap(_MISSED, step.event.call_id).replace(time=time))
                in_gap = True
            self._recorder.take(step.event)
            in_gap &= not step.hooked
        # A session that moved may have left an older main file behind, with an older title.
        best_title = sorted(self._titles, key=lambda title: title.rank)[-1:]
        origin = events.CAPTURED if is_captured else events.RECONSTRUCTED
        for event in (*self._remarks, *best_title):
            self._recorder.add(event.replace(time=time, origin=origin))

    def _was_missed(self, step: Step) -> bool:
        """Whether this is a call that hooks should have reported, and did not."""
        is_call = isinstance(step.event, events.CallStarted)
        return is_call and step.origin == events.RECONSTRUCTED and not self._state.recent.has(step.event)

    def _timeline(self, files: Iterable[str], to_the_end: bool) -> list[Step]:
        """The files' steps, merged by time. Each file keeps its own order, whatever its clock did."""
        of_files = [self._steps_or_problem(path, to_the_end) for path in dict.fromkeys(files)]
        if len(of_files) == 1:
            return of_files[0]
        timeline: list[tuple[str, Step]] = []
        for steps in of_files:
            reached = accumulate([step.time for step in steps], max)
            timeline += zip(reached, steps, strict=True)
        timeline.sort(key=lambda each: each[0])
        return [step for _, step in timeline]

    def _steps_or_problem(self, path: str, to_the_end: bool) -> list[Step]:
        try:
            return self._steps(path, to_the_end)
        except FileNotFoundError:
            if not subagent_of(path) and not self._state.cursors.get(path):
                self._state.cursors.set(path, {"offset": 0})  # whatever it comes to hold is new, however large
        except OSError as error:
            self._problem(f"{path} could not be read: {error.strerror}.", path)
        return []

    def _steps(self, path: str, to_the_end: bool) -> list[Step]:
        """Returns the steps to record, and moves the file's cursor past those that are settled."""
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):
            raise OSError(0, "it is not a file")
        cursor = self._starting_point(path, status, to_the_end)
        if not cursor:
            return []
        transcript = Transcript(path, cursor.offset, self._loads)
        conversation = Conversation(transcript, self._state.session_id, cursor.uses, self._state.recent.tasks)
        read = self._read(conversation)
        if not cursor.offset:
            self._note_read_whole(path, conversation, read)
        matching = HookMatching(read, self._state, cursor.was_watched, self._is_fresh(status))
        settled = matching.settled()
        moved = cursor.replace(stamp=_stamp(status), is_whole=to_the_end and not matching.held_back)
        if settled:
            moved.offset = matching.steps[settled].offset
            moved.uses = _uses_before(moved.offset, read, cursor.uses or {})
            moved.was_watched = matching.steps[settled - 1].origin == events.CAPTURED
        moved.digest = digest_before(path, moved.offset)
        self._state.cursors.set(path, vars(moved))
        self.left_some |= not moved.is_whole
        for offset in transcript.objects.damaged:
            began_in_mid_line = offset == cursor.skipped > 0
            if (to_the_end or offset < moved.offset) and not began_in_mid_line:
                self._problem(f"{path} has a damaged line at byte {offset}.", f"{path}@{offset}")
        self._add_folders(conversation.folders)
        steps = matching.new_steps(len(matching.steps) if to_the_end else settled)
        if transcript.agent and steps and not cursor.offset:
            introduction = Step(steps[0], self._observer.event(conversation.introduction()))
            introduction.origin = steps[0].origin
            steps.insert(0, introduction)
        if not transcript.agent and (title := conversation.title()):
            self._titles.append(self._observer.event(title))
        return steps

    def _read(self, conversation: Conversation) -> TranscriptSteps:
        """The conversation's steps. The state recalls older ids if it needs them to tell which are recorded."""
        state = self._state
        if not self._in_hook:
            state.recall_ids(everything=True)
        read = TranscriptSteps(conversation, self._recorder, self._observer)
        has_unknown_call = any(step.ran and not state.recent.call(call_id) for call_id, step in read.calls.items())
        if has_unknown_call and not state.recent.unnamed_calls:
            state.recall_ids(everything=False)
        return read

    def _note_read_whole(self, path: str, conversation: Conversation, read: TranscriptSteps) -> None:
        self.read_whole.append((conversation, read.items))
        name = digest(os.path.basename(path))
        self._remarks += [events.GapFilled(id=each) for each in self._state.unread_history if name in each]

    def _leave_unread(self, path: str, size: int) -> None:
        """Notes a gap for a file that a hook has no time for. A later reconciler fills it."""
        gap_id = f"{UNREAD}{digest(os.path.basename(path))}:{size}"
        self._remarks.append(observer.gap(_UNREAD, gap_id))

    def _is_fresh(self, status: os.stat_result) -> bool:
        changed_in_capture = timestamp(status.st_mtime + 1) >= (self._state.captured_since or "")
        return changed_in_capture and time.time() - status.st_mtime < RUNNING_SECONDS

    def _add_folders(self, listed: list[str]) -> None:
        state = self._state
        new = [folder for folder in observer.paths(dict.fromkeys(listed)) if folder not in state.folders]
        if new:
            state.folders = [*state.folders, *new]
            self._remarks.append(self._recorder.location().replace(folders=tuple(state.folders)))

    def _starting_point(self, path: str, status: os.stat_result, to_the_end: bool) -> Cursor | None:
        """Where to read a file from; None if there is nothing to read in it now."""
        saved = self._state.cursors.get(path)
        cursor = Cursor(**saved) if saved else None
        if not self._in_hook and (self._has_unread_part(path) or (cursor and cursor.skipped)):
            return Cursor()
        if cursor and cursor.stamp == _stamp(status) and (cursor.is_whole or not to_the_end):
            return None
        if cursor and cursor.digest != digest_before(path, cursor.offset):
            cursor = None
        if self._in_hook:
            return self._within_bounds(cursor, path, status.st_size)
        return cursor or Cursor()

    def _has_unread_part(self, path: str) -> bool:
        return any(digest(os.path.basename(path)) in each for each in self._state.unread_history)

    def _within_bounds(self, cursor: Cursor | None, path: str, size: int) -> Cursor | None:
        """Where a hook may read from, given how little time it has."""
        if cursor:
            is_long_fork = not cursor.stamp and size > UNSEEN_BYTES and self._begins_with_history(path)
            if size - cursor.offset <= UNREAD_BYTES and not is_long_fork:
                return cursor
        elif size <= self._allowance:
            self._allowance -= size
            return Cursor()
        elif subagent_of(path) and size <= UNSEEN_BYTES:
            self._leave_unread(path, size)
            return None
        # Far from the end: take the last part if the record may lack some of it, and nothing if capture has just begun.
        start = size
        if self._state.recent.turns or subagent_of(path):
            start = max(0, size - UNSEEN_BYTES // 4)
        self._state.judge.assume_prompted()
        self._leave_unread(path, size)
        return Cursor(offset=start, skipped=start)

    def _begins_with_history(self, path: str) -> bool:
        """Whether the file's first reply is from well before capture, as in a fork's copy of a conversation."""
        began = seconds(next((line.time for line in Transcript(path) if isinstance(line, ReplyLine)), None))
        since = seconds(self._state.captured_since)
        return began is not None and since is not None and began < since - RUNNING_SECONDS

    def _problem(self, message: str, key: str) -> None:
        self.problems.append(message)
        self._remarks.append(observer.gap(message, digest(os.path.basename(key))))


def known_files(state: WriterState) -> list[str]:
    """Every transcript of the session that we know of or can find, the main one first."""
    files = []
    if state.log:
        files = [state.log, *subagent_files(state.log)]
    return [*files, *filter(subagent_of, state.cursors.all())]


def _uses_before(offset: int, read: TranscriptSteps, earlier: dict[str, int]) -> dict[str, int]:
    uses = dict(earlier)
    for call_id, step in read.calls.items():
        if step.offset < offset and not is_unique(call_id):
            stem, number = stem_and_number(call_id)
            uses[stem] = max(uses.pop(stem, 0), number)
    return dict(list(uses.items())[-MOST_IDS:])


def _stamp(status: os.stat_result) -> list[int]:
    return [status.st_size, status.st_mtime_ns]
