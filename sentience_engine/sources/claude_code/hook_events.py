"""One run of Claude Code's hook: it records what the payload reports, and what is new in the transcript."""

from __future__ import annotations

import os

from sentience_engine.archive.exclusions import is_forgotten
from sentience_engine.capture import live_sessions, observer, spool, transaction
from sentience_engine.model import events
from sentience_engine.record.format import file_name
from sentience_engine.sources.claude_code import NAME
from sentience_engine.sources.claude_code import message_patterns as patterns
from sentience_engine.sources.claude_code.locations import subagent_folder
from sentience_engine.sources.claude_code.observation import OBSERVERS, Observation
from sentience_engine.system.json_values import object_of, text_of
from sentience_engine.system.kept_out import is_kept_out
from sentience_engine.system.times import now

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sentience_engine.capture.recorder import Recorder
    from sentience_engine.system.json_values import Json

_BETWEEN_TURNS = ("UserPromptSubmit", "PostToolBatch", "SubagentStop", "Stop", "StopFailure")
_ENDS = ("Stop", "StopFailure", "SessionEnd")
_AFTER_A_CALL = ("PostToolUse", "PostToolUseFailure")
_SHORT_TRANSCRIPT_BYTES = 1 << 20


class HookCall:
    """The payload of one hook event. `record` does all that it calls for."""

    def __init__(self, payload: Json) -> None:
        self.payload = payload
        self.event = text_of(payload, "hook_event_name")
        self.session_id = observer.name(text_of(payload, "session_id"))
        self.agent = observer.name(text_of(payload, "agent_id")) or None
        self.cwd = text_of(payload, "cwd") or os.environ.get("CLAUDE_PROJECT_DIR") or os.getcwd()
        self.needs_upkeep = False  # whether there is work left that takes too long for a hook
        self.observed: list[events.Event] = []

    def record(self) -> None:
        if not self.session_id or is_forgotten(self.session_id):
            return
        if is_kept_out(os.environ.get("CLAUDE_PROJECT_DIR") or self.cwd):
            return
        if self.event == "PreSkillShellCommand" and self._is_own_report():
            return
        if self.event == "SessionStart":
            live_sessions.sweep(_record_last_turns, but=self.session_id)
            if self.payload.get("source") in ("resume", "fork"):
                live_sessions.mark(self.session_id)
        elif self.event == "SessionEnd":
            preview = self._preview()
            if not self._was_only_reopened(preview):
                self._store(preview)
            live_sessions.unmark(self.session_id)
        elif self.event in OBSERVERS and self._store(self._preview()):
            live_sessions.mark(self.session_id)

    def _is_own_report(self) -> bool:
        command = text_of(object_of(self.payload, "tool_input"), "command")
        return patterns.is_own_report(text_of(self.payload, "command_name"), command)

    def _preview(self) -> Recorder:
        """The record as it stands, without its lock. The slow part, understanding a command, needs none."""
        recorder = transaction.recorder_for(self.session_id, NAME)
        self._locate(recorder)
        return recorder

    def _store(self, preview: Recorder) -> bool:
        """Returns whether the session has done something."""
        is_resuming = not preview.state.captured_since and live_sessions.is_marked(self.session_id)
        if is_resuming:
            from sentience_engine.sources.claude_code.resuming import inherit_secrets  # needed once, if at all

            inherit_secrets(preview)
        time = now()
        observed = self.observed = OBSERVERS[self.event](Observation(self, preview))
        for event in observed:
            event.time = time

        def work(recorder: Recorder) -> None:
            recorder.state.secrets.update(preview.state.secrets)
            if is_resuming:
                recorder.state.secret_asked_at = preview.state.secret_asked_at
            self._add(observed, recorder)

        try:
            recorder = transaction.update(self.session_id, NAME, work)
        except OSError:
            if observed:
                spool.spool(observed, preview)
            raise
        left_unread = len(recorder.state.unread_history) > len(preview.state.unread_history)
        self.needs_upkeep = recorder.state.has_events and (left_unread or self.event in _ENDS)
        return recorder.did_something

    def _was_only_reopened(self, recorder: Recorder) -> bool:
        """Whether an old conversation was opened and closed again."""
        state = recorder.state
        is_old = state.has_events or live_sessions.is_marked(self.session_id)
        return is_old and not state.captured_since and not spool.spooled_files(self.session_id)

    def _locate(self, recorder: Recorder) -> None:
        state = recorder.state
        project = os.environ.get("CLAUDE_PROJECT_DIR") or state.project or self.cwd
        state.project, state.log = observer.paths([project, self.path("transcript_path") or state.log])

    def path(self, field: str) -> str:
        return os.path.expanduser(text_of(self.payload, field).replace("\0", ""))

    def _add(self, observed: list[events.Event], recorder: Recorder) -> None:
        self._locate(recorder)
        state = recorder.state
        if observed:
            state.captured_since = state.captured_since or observed[0].time
        if self.event == "PreToolUse" and not state.judge.prompted and _has_a_prompt(state.log):
            state.judge.assume_prompted()
        elif self.event == "PostToolBatch":
            state.hooks_report_batches = True
        elif self.event == "SessionEnd":
            _record_last_turns(recorder)
        if any(map(_changes_something_outside, observed)):
            _catch_up(recorder, [state.log])  # only it names the folders given with --add-dir
        for event in observed:
            recorder.add(event)
        # Where batches are reported, one look at the transcript serves all of a turn's calls.
        is_after_call = self.event in _AFTER_A_CALL and not state.hooks_report_batches
        if state.captured_since and (is_after_call or self.event in _BETWEEN_TURNS):
            subagent_ended = self.event == "SubagentStop" and self.agent is not None
            _catch_up(recorder, [self.own_transcript(state.log)], to_the_end=subagent_ended)

    def own_transcript(self, main: str) -> str:
        """The transcript of the agent or subagent that this event is about."""
        if not self.agent:
            return main
        usual = os.path.join(subagent_folder(main), f"agent-{file_name(self.agent)}.jsonl")
        return self.path("agent_transcript_path") or usual


def _changes_something_outside(event: events.Event) -> bool:
    call = event.ran_as if isinstance(event, events.CallFinished) else event
    return isinstance(call, events.CallStarted) and bool(call.outside)


def _catch_up(recorder: Recorder, files: list[str], to_the_end: bool = False) -> None:
    from sentience_engine.sources.claude_code.reconcile import Reconciler  # most hook calls read no transcript

    Reconciler(recorder, in_hook=True).catch_up(filter(None, files), to_the_end)


def _record_last_turns(recorder: Recorder) -> None:
    """Records the ends of the transcripts of a captured session and of all its subagents."""
    from sentience_engine.sources.claude_code.reconcile import known_files

    if recorder.state.captured_since and recorder.state.source == NAME:
        _catch_up(recorder, known_files(recorder.state), to_the_end=True)


def _has_a_prompt(transcript: str) -> bool:
    """Whether the transcript has a prompt, as it does when capture begins in the middle of a turn."""
    if not os.path.isfile(transcript):
        return False
    if os.path.getsize(transcript) >= _SHORT_TRANSCRIPT_BYTES:
        return True
    from sentience_engine.sources.claude_code.transcript import PromptLine, Transcript

    return any(isinstance(line, PromptLine) for line in Transcript(transcript))
