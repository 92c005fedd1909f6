"""Brings a record up to date with its transcripts: for hooks, for `import`, and in memory for readers."""

from __future__ import annotations

import json
import os
import stat
import time

from sentience_engine.capture import facts, sources
from sentience_engine.capture.facts import Fact
from sentience_engine.capture.origins import Origins
from sentience_engine.capture.state import RECORDED, mark_at
from sentience_engine.capture.stretch import CallStep, FactStep, Step, Stretch, TurnStep
from sentience_engine.capture.transcript import Reply, Transcript, subagent_of, text_of
from sentience_engine.record import format as record
from sentience_engine.rules.claims import claims_tests_pass
from sentience_engine.rules.codes import PROMPTED
from sentience_engine.system.times import seconds, timestamp

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from sentience_engine.capture.recorder import Recorder
    from sentience_engine.capture.state import State
    from sentience_engine.rules.scope import Places
    from sentience_engine.sources.jsonl import Json, Loads

# A hook reads at most this much that it has no cursor for, and this much past a cursor.
UNSEEN_BYTES = 1 << 20
UNREAD_BYTES = 32 << 20
RUNNING_SECONDS = 600
STEPS_AT_ONCE = 1000
_MISSED = "Hooks missed some calls. They were filled in from the transcript."
# A cursor: where to read on, and the bytes before it; how much was passed over; whether hooks were watching there;
# the file's size and time when it was read, and whether all of it was recorded then.
_FROM_THE_START: Json = {
    "offset": 0,
    "mark": record.digest(b""),
    "skipped": 0,
    "observed": None,
    "stamp": None,
    "flushed": False,
}


class Reconciler:
    """`bounded` is for hooks: it skips what would take long. `thorough` goes back for whatever a hook skipped."""

    def __init__(self, recorder: Recorder, bounded: bool, thorough: bool = False, loads: Loads = json.loads) -> None:
        self._recorder, self._state = recorder, recorder.state
        self._bounded, self._thorough, self._loads = bounded, thorough, loads
        self._allowance = UNSEEN_BYTES
        self._places: dict[str, Places] = {}
        self._remarks: list[Fact] = []  # about whole files, so they follow the steps
        self._titles: list[Fact] = []
        self.problems: list[str] = []  # files that were unreadable or damaged

    def catch_up(self, files: Iterable[str], flush: bool) -> None:
        """Records what is settled in `files`, the main transcript first. With `flush`, their last turns too."""
        steps = self._timeline(files, flush)
        captured = self._state.captured_since is not None
        time = next((step.time for step in steps if step.time), "")
        in_gap = False
        for step, its_facts in self._with_facts(steps):
            time = step.time or time
            for fact in its_facts:
                fact.time, fact.origin = time or fact.time, step.origin
                if captured and isinstance(step, CallStep) and step.origin == record.RECONSTRUCTED and not in_gap:
                    self._recorder.add(Fact(record.GAP, facts.gap(_MISSED, step.id).payload, fact.time))
                    in_gap = True
                self._recorder.add(fact)
            in_gap &= not step.hooked
        # A session that moved may have left an older main file behind, with an older title.
        for fact in (*self._remarks, *sorted(self._titles, key=lambda title: title.payload["rank"])[-1:]):
            fact.time, fact.origin = time or fact.time, record.CAPTURED if captured else record.RECONSTRUCTED
            self._recorder.add(fact)

    def _timeline(self, files: Iterable[str], flush: bool) -> list[Step]:
        """The files' steps, merged by time. Each file keeps its own order, whatever its clock did."""
        timeline: list[tuple[str, Step]] = []
        for path in dict.fromkeys(files):
            try:
                reached = ""
                timeline += [(reached := max(reached, step.time), step) for step in self._read(path, flush)]
            except FileNotFoundError:
                if not subagent_of(path):  # whatever it comes to hold is new, however large
                    self._state.cursors.setdefault(path, _FROM_THE_START)
            except OSError as error:
                self._problem(f"{path} could not be read: {error.strerror}.", path)
        timeline.sort(key=lambda each: each[0])
        return [step for _, step in timeline]

    def _with_facts(self, steps: list[Step]) -> Iterator[tuple[Step, list[Fact]]]:
        """Empties `steps`, to make room for their lines. Like steps are taken together, which the CPU does faster."""
        while some := steps[:STEPS_AT_ONCE]:
            del steps[:STEPS_AT_ONCE]
            found = {step: self._facts(step) for step in sorted(some, key=_likeness)}
            yield from ((step, found[step]) for step in some)

    def _facts(self, step: Step) -> list[Fact]:
        if isinstance(step, FactStep):
            return [step.fact]
        if isinstance(step, TurnStep):
            turn, unseen_by_stop = step.turn, not step.turn.agent and step.origin != record.CAPTURED
            if unseen_by_stop and turn.closing_text and claims_tests_pass(turn.closing_text):
                claim = facts.note(record.STOPPED, claims_tests_pass=True, line_id=facts.name(turn.id))
                return [turn.fact(step.time), claim]
            return [turn.fact(step.time)]
        if not isinstance(step, CallStep) or self._state.known(step.id, 0) & RECORDED:
            return []
        cwd = step.cwd or self._state.project
        places = self._places.get(cwd) or self._places.setdefault(cwd, sources.places_at(cwd, self._state))
        return [facts.call(step.tool, step.input, step.id, step.agent, places, self._recorder.policy, step.time)]

    def _read(self, path: str, flush: bool) -> list[Step]:
        """Returns the steps to record, and moves the file's cursor past those that are settled."""
        state, status = self._state, os.stat(path)
        if not stat.S_ISREG(status.st_mode):
            raise OSError(0, "it is not a file")
        stamp, cursor = [status.st_size, status.st_mtime_ns], state.cursor(path)
        if cursor and self._thorough and cursor["skipped"]:
            cursor = None
        if cursor and cursor["stamp"] == stamp and (cursor["flushed"] or not flush):
            return []
        if not (cursor := self._usable(cursor, path, status.st_size)):
            return []
        transcript = Transcript(path, cursor["offset"], self._loads)
        stretch = self._stretch(transcript, from_the_start=not cursor["offset"])
        fresh = timestamp(status.st_mtime + 1) >= (state.captured_since or "")
        origins = Origins(stretch, state, cursor["observed"], fresh and time.time() - status.st_mtime < RUNNING_SECONDS)
        settled = origins.settled()
        resume_at = origins.steps[settled].offset if settled else cursor["offset"]
        state.cursors[path] = cursor | {
            "offset": resume_at,
            "mark": mark_at(path, resume_at),
            "observed": origins.steps[settled - 1].origin == record.CAPTURED if settled else cursor["observed"],
            "stamp": stamp,
            "flushed": flush and not origins.held_back,
        }
        for offset in transcript.lines.damaged:
            # A cursor that a hook set by size alone starts inside a line.
            if (flush or offset < resume_at) and not offset == cursor["skipped"] > 0:
                self._problem(f"{path} has a damaged line at byte {offset}.", f"{path}@{offset}")
        self._add_folders(stretch.folders)
        steps = origins.news(len(origins.steps) if flush else settled)
        if not transcript.agent:
            self._titles += filter(None, [stretch.title()])
        elif steps and not cursor["offset"]:
            steps.insert(0, _introduction(path, transcript.agent, steps[0]))
        return steps

    def _stretch(self, transcript: Transcript, from_the_start: bool) -> Stretch:
        """Makes sure too that the state knows of the ids in it."""
        state = self._state
        if not self._bounded and (self._thorough or from_the_start):
            state.recall(everything=True, loads=self._loads)
        stretch = Stretch(transcript, state)
        unknown = (call.ran and not state.known(call.id) for call in stretch.calls.values())
        if state.forgot and not state.hooks.get("unnamed_calls") and any(unknown):
            state.recall(everything=not self._bounded, loads=self._loads)
        return stretch

    def _add_folders(self, listed: list[str]) -> None:
        state = self._state
        if folders := [folder for folder in facts.paths(dict.fromkeys(listed)) if folder not in state.folders]:
            state.folders, self._places = [*state.folders, *folders], {}
            self._remarks.append(Fact(record.LOCATED, self._recorder.location() | {"folders": state.folders}))

    def _usable(self, cursor: Json | None, path: str, size: int) -> Json | None:
        """Where to read from. None leaves the file to a later, less hurried reader."""
        if cursor and cursor["mark"] == mark_at(path, cursor["offset"]):
            is_fork = not cursor["stamp"] and size > UNSEEN_BYTES and self._begins_with_history(path)
            if not self._bounded or (size - cursor["offset"] <= UNREAD_BYTES and not is_fork):
                return cursor
        elif not self._bounded or size <= self._allowance:
            self._allowance -= size
            return _FROM_THE_START
        elif subagent_of(path) and size <= UNSEEN_BYTES:
            return None
        # Far from the end: take the last part if the record may lack some of it, and nothing if capture has just begun.
        has_turns = any(key.startswith("turn:") for key in self._state.seen)
        start = max(0, size - UNSEEN_BYTES // 4) if has_turns or subagent_of(path) else size
        self._state.judge |= PROMPTED
        return _FROM_THE_START | {"offset": start, "skipped": start}

    def _begins_with_history(self, path: str) -> bool:
        """A fork's file appears after its first prompt, with a whole conversation in it."""
        first_turn = next((entry for entry in Transcript(path) if isinstance(entry, Reply)), None)
        began, since = seconds(first_turn.time if first_turn else None), seconds(self._state.captured_since)
        return began is not None and since is not None and began < since - RUNNING_SECONDS

    def _problem(self, message: str, key: str) -> None:
        self.problems.append(message)
        self._remarks.append(facts.gap(message, record.digest(os.path.basename(key))))


def session_files(state: State) -> list[str]:
    """Every transcript of the session that we know of or can find, the main one first."""
    main = [state.transcript, *sources.subagent_files(state.transcript)] if state.transcript else []
    return [*main, *filter(subagent_of, state.all_cursors())]


def _likeness(step: Step) -> str:
    return step.tool if isinstance(step, CallStep) else type(step).__name__


def _introduction(path: str, agent: str, first: Step) -> Step:
    details = sources.subagent_details(path)
    fact = facts.subagent(agent, *(text_of(details, key) for key in ("agentType", "description", "toolUseId")))
    step = FactStep(first, fact)
    step.origin = first.origin
    return step
