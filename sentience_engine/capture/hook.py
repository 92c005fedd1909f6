"""What each of Claude Code's hook events adds to a session's record."""

from __future__ import annotations

import os

from sentience_engine.capture import facts, running, sources, store, wording
from sentience_engine.capture.facts import Fact
from sentience_engine.capture.state import RECORDED
from sentience_engine.capture.transcript import content_text, count_of, object_of, text_of
from sentience_engine.record import format as record
from sentience_engine.rules.claims import claims_tests_pass
from sentience_engine.rules.codes import PROMPTED
from sentience_engine.rules.scope import inside
from sentience_engine.system import paths

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from sentience_engine.capture.recorder import Recorder
    from sentience_engine.sources.jsonl import Json

_BETWEEN_TURNS = ("UserPromptSubmit", "PostToolBatch", "SubagentStop", "Stop", "StopFailure")
_CALL_IDENTITY = ("tool_use_id", "subagent", "asserted_permissions")


class HookCall:
    def __init__(self, payload: Json) -> None:
        self.payload = payload
        self.event = text_of(payload, "hook_event_name")
        self.session_id = facts.name(text_of(payload, "session_id"))
        self.agent = text_of(payload, "agent_id") or None
        self.cwd = text_of(payload, "cwd") or os.environ.get("CLAUDE_PROJECT_DIR") or os.getcwd()

    def record(self) -> None:
        if self.session_id and self.event == "SessionStart":
            running.record_abandoned_tails(but=self.session_id)
            if self.payload.get("source") in ("resume", "fork"):
                running.mark(self.session_id)
        elif self.session_id and self.event in _OBSERVERS:
            # The slow part, understanding a command, needs no lock.
            preview = store.recorder_for(self.session_id)
            self._locate(preview)
            ending = self.event == "SessionEnd"
            did_something = not (ending and self._nothing_happened(preview)) and self._store(preview)
            if ending:
                running.unmark(self.session_id)
            elif did_something:
                running.mark(self.session_id)

    def _store(self, preview: Recorder) -> bool:
        observed = _OBSERVERS[self.event](self, preview)
        try:
            return store.update(self.session_id, lambda recorder: self._add(observed, recorder)).did_something
        except OSError:
            if observed:
                store.spool(self.session_id, observed, preview.policy)
            raise

    def _nothing_happened(self, recorder: Recorder) -> bool:
        """An old conversation was opened and closed again."""
        state = recorder.state
        reopened = state.sequence > 0 or running.is_marked(self.session_id)
        return reopened and not state.captured_since and not os.path.isdir(store.spool_folder(self.session_id))

    def _locate(self, recorder: Recorder) -> None:
        state = recorder.state
        project = os.environ.get("CLAUDE_PROJECT_DIR") or state.project or self.cwd
        state.project, state.transcript = facts.paths([project, self._path("transcript_path") or state.transcript])

    def _path(self, field: str) -> str:
        return os.path.expanduser(text_of(self.payload, field).replace("\0", ""))

    def _add(self, observed: list[Fact], recorder: Recorder) -> None:
        self._locate(recorder)
        state = recorder.state
        if observed:
            state.captured_since = state.captured_since or observed[0].time
        if self.event == "PreToolUse" and not state.judge.get("prompted") and state.transcript:
            state.judge |= _prompted_before(state.transcript)
        elif self.event == "PostToolBatch":
            state.hooks["batches"] = True
        elif self.event == "SessionEnd":
            running.flush(recorder)
        if any("outside" in fact.payload for fact in observed):
            _catch_up(recorder, [state.transcript])  # only it names the folders given with --add-dir
        added = list(filter(None, [*state.folders, self._path("scratchpad_dir")]))
        for fact in observed:
            recorder.add(_less_added_folders(fact, added))
        # Where batches are reported, one look at the transcript serves all of a turn's calls.
        after_call = self.event in ("PostToolUse", "PostToolUseFailure") and not state.hooks.get("batches")
        ending = self.event == "SubagentStop" and self.agent is not None
        if state.captured_since and (after_call or self.event in _BETWEEN_TURNS):
            _catch_up(recorder, [self._own_transcript(state.transcript)], flush=ending)

    def _own_transcript(self, main: str) -> str:
        if not self.agent:
            return main
        usual = os.path.join(paths.subagent_folder(main), f"agent-{record.file_name(self.agent)}.jsonl")
        return self._path("agent_transcript_path") or usual

    def prompt(self, recorder: Recorder) -> list[Fact]:
        from sentience_engine.capture import tree_changes

        typed = text_of(self.payload, "prompt")
        text = "(too long to read)" if self.payload.get("over_limit") else wording.human_prompt(typed or "[image]")
        if text is None:
            return []
        is_command, project = wording.looks_like_command(text), recorder.state.project
        if recorder.policy.store_text:
            tree_changes.begin(self.session_id, project, self.cwd)
        return [facts.prompt(text, project, is_command, text_of(self.payload, "prompt_id"))]

    def call(self, recorder: Recorder, call: Json | None = None) -> list[Fact]:
        call = call or self.payload
        tool, call_id = text_of(call, "tool_name"), text_of(call, "tool_use_id")
        if not tool or (call_id and recorder.state.known(call_id, 0) & RECORDED):
            return []
        if call.get("over_limit"):
            return [facts.unread_call(tool, call_id, self.agent)]
        fact = self._describe(recorder, call)
        fact.payload["input_digest"] = _input_digest(call)
        return [fact]

    def _describe(self, recorder: Recorder, call: Json) -> Fact:
        tool, call_id = text_of(call, "tool_name"), text_of(call, "tool_use_id")
        places = sources.places_at(self.cwd, recorder.state)
        return facts.call(tool, call.get("tool_input"), call_id, self.agent, places, recorder.policy)

    def result(self, recorder: Recorder) -> list[Fact]:
        payload, response = self.payload, object_of(self.payload, "tool_response")
        call_id, error = text_of(payload, "tool_use_id"), text_of(payload, "error")
        if payload.get("is_interrupt") is True or response.get("interrupted") is True:
            outcome = "interrupted"
        else:
            outcome = "ok" if self.event == "PostToolUse" else "failed"
        duration = count_of(payload, "duration_ms") if "duration_ms" in payload else None
        result = facts.result(call_id, outcome, error, duration, response)
        # Another hook, or the user at a permission prompt, can change a call after PreToolUse has seen it.
        announced = recorder.state.known(f"running:{call_id}")
        if announced and object_of(payload, "tool_input") and announced != _input_digest(payload):
            ran = self._describe(recorder, payload).payload
            result.payload |= {key: value for key, value in ran.items() if key not in _CALL_IDENTITY}
        return [*self.call(recorder), result] if call_id else [result]

    def batch(self, recorder: Recorder) -> list[Fact]:
        """A call that was refused, or turned down as invalid, has no result but the one here."""
        calls, observed = self.payload.get("tool_calls"), []
        for call in filter(lambda each: isinstance(each, dict), calls if isinstance(calls, list) else ()):
            response, call_id = content_text(call.get("tool_response")), text_of(call, "tool_use_id")
            outcome = wording.failure_outcome(response)
            if call_id and (outcome == "refused" or wording.never_ran(response)):
                observed += [*self.call(recorder, call), facts.result(call_id, outcome, wording.error_text(response))]
        return observed

    def stop(self, recorder: Recorder) -> list[Fact]:
        from sentience_engine.capture import tree_changes

        claim = claims_tests_pass(text_of(self.payload, "last_assistant_message"))
        project, goes_on = recorder.state.project, bool(self.payload.get("background_tasks"))
        changes = (
            tree_changes.collect(self.session_id, project, self.cwd, goes_on) if recorder.policy.store_text else []
        )
        return [*changes, facts.note(record.STOPPED, claims_tests_pass=claim)]

    def end(self, recorder: Recorder) -> list[Fact]:
        from sentience_engine.capture import tree_changes

        changes = tree_changes.collect_unfinished(self.session_id, recorder.state.project, self.cwd)
        return [*changes, facts.note(record.ENDED, reason=facts.name(text_of(self.payload, "reason")))]


def _catch_up(recorder: Recorder, files: list[str], flush: bool = False) -> None:
    # Imported here because most hook calls read no transcript.
    from sentience_engine.capture.reconcile import Reconciler

    Reconciler(recorder, bounded=True).catch_up(filter(None, files), flush)


def _input_digest(call: Json) -> str:
    return facts.input_digest(text_of(call, "tool_name"), call.get("tool_input"))


def _less_added_folders(fact: Fact, folders: list[str]) -> Fact:
    outside = [path for path in fact.payload.pop("outside", ()) if not any(inside(path, each) for each in folders)]
    fact.payload |= {"outside": outside} if outside else {}
    return fact


def _prompted_before(transcript: str) -> Json:
    """Capture can begin in the middle of a turn, whose prompt only the transcript has."""
    has_history = os.path.isfile(transcript) and os.path.getsize(transcript) > 0
    if has_history and os.path.getsize(transcript) < 1 << 20:
        from sentience_engine.capture.transcript import Prompt, Transcript

        has_history = any(isinstance(entry, Prompt) for entry in Transcript(transcript))
    return PROMPTED if has_history else {}


_OBSERVERS: dict[str, Callable[[HookCall, Recorder], list[Fact]]] = {
    "UserPromptSubmit": HookCall.prompt,
    "PreToolUse": HookCall.call,
    "PostToolUse": HookCall.result,
    "PostToolUseFailure": HookCall.result,
    "PostToolBatch": HookCall.batch,
    "PermissionRequest": lambda hook, _: [
        facts.note(record.WAITING, tool_id=facts.name(text_of(hook.payload, "tool_name")))
    ],
    "SubagentStart": lambda hook, _: (
        [facts.subagent(hook.agent, text_of(hook.payload, "agent_type"))] if hook.agent else []
    ),
    "SubagentStop": lambda *_: [],
    "Stop": HookCall.stop,
    "StopFailure": HookCall.stop,
    "SessionEnd": HookCall.end,
}
