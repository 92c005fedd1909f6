"""One run of a hook that sources/hooks.py describes."""

from __future__ import annotations

import os
import time
from functools import cached_property

from sentience_engine.archive.exclusions import is_forgotten
from sentience_engine.capture import observer, spool, transaction
from sentience_engine.capture.recent_ids import ANSWERED
from sentience_engine.capture.tree_changes import TreeChanges
from sentience_engine.checkpoints import layout
from sentience_engine.model import events
from sentience_engine.model.log import Log
from sentience_engine.model.messages import Call, Message, Result
from sentience_engine.model.tools import FileWrite, OtherCall, ShellCall, ToolCall
from sentience_engine.sources import hooks
from sentience_engine.sources.threads import text_of_act
from sentience_engine.system.hashing import digest, file_stamp
from sentience_engine.system.json_values import text_of
from sentience_engine.system.kept_out import is_kept_out
from sentience_engine.system.times import now, seconds, timestamp

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sentience_engine.capture.recorder import Recorder
    from sentience_engine.sources.interface import Source
    from sentience_engine.system.json_values import Json

_QUICK_BYTES = 1 << 20  # a log up to this size is read while the agent waits
_LAST_LINES_SECONDS = 1.0  # an agent logs the end of a call or a reply only after its hook returns
_LOCK_PATIENCE_SECONDS = 30


class HookRun:
    def __init__(self, source: Source, agent_hooks: hooks.Hooks, payload: Json) -> None:
        self.session_id = observer.name(text_of(payload, "session_id"))
        self.moment = agent_hooks.moments.get(text_of(payload, "hook_event_name"), "")
        self.ends_work = self.moment in (hooks.STOP, hooks.END)
        self._source = source
        self._hooks = agent_hooks
        self._payload = payload
        self._cwd = text_of(payload, "cwd") or os.getcwd()
        self._log_path = text_of(payload, "transcript_path").replace("\0", "")
        self._subagent = text_of(payload, "agent_id") or None
        self._observed: list[events.Event] = []

    def run(self) -> bool:
        """Does what the agent must wait for. Returns whether `catch_up` should follow, in another process."""
        if not self.session_id or not self.moment or is_forgotten(self.session_id) or is_kept_out(self._cwd):
            return False
        preview = transaction.recorder_for(self.session_id, self._source.name)
        state = preview.state
        state.project = state.project or observer.paths([self._cwd])[0]
        if not state.captured_since and not spool.spooled_files(self.session_id):
            if self.moment == hooks.END:
                return False  # it was only opened and closed
            self._note_start(preview)
        began = now()
        self._observed = self._observe(preview)
        for event in self._observed:
            event.time = self._time_before_result(event.call_id, began) if event.call_id else now()
        if self._observed and not self._subagent and self._is_quick_to_read():
            path = self._log_path
            self._record(Log(source=self._source.name, session_id=self.session_id, path=path, files=(path,)), 1)
        return self.moment not in (hooks.PROMPT, hooks.BEFORE_CALL) or bool(self._observed)

    def catch_up(self) -> None:
        """Records what the log has gained, however long that takes."""
        if not self._observed or self.moment == hooks.STOP:
            time.sleep(_LAST_LINES_SECONDS)
        self._record(self._source.find(self.session_id, self._log_path), _LOCK_PATIENCE_SECONDS)

    def _is_quick_to_read(self) -> bool:
        size, _ = file_stamp(self._log_path) or (0, 0)
        return 0 < size < _QUICK_BYTES and not self._hooks.needs_other_logs(self._log_path)

    def _note_start(self, preview: Recorder) -> None:
        """From this event's time on the session counts as captured. It waits until there is something to record."""
        spool.spool([preview.location().replace(time=now())], preview)

    def _observe(self, preview: Recorder) -> list[events.Event]:
        tree = self._tree(preview, self._cwd)
        match self.moment:
            case hooks.PROMPT:
                return [*tree.at_prompt()]
            case hooks.WAITING:
                return [events.PermissionRequested(tool=observer.name(text_of(self._payload, "tool_name")))]
            case hooks.STOP:
                return [*tree.at_stop(work_goes_on=False)]
            case hooks.END:
                ended = events.Ended(reason=observer.name(text_of(self._payload, "reason")))
                return [*tree.at_stop(work_goes_on=False), ended]
        tool = self._hooks.tool_of(self._payload)
        if not isinstance(tool, ShellCall | FileWrite | OtherCall):
            return []
        call = self._call_of(tool)
        if self.moment == hooks.AFTER_CALL:
            goes_on = tool.arguments.get("is_background") is True
            return [*tree.after_call(events.CallFinished(call_id=observer.name(call.id), in_background=goes_on))]
        watcher = observer.Observer(preview.state, preview.policy, [self._source.own_files])
        started = watcher.call(call)
        if watcher.effects:
            self._tree(preview, call.cwd).before_call(started, tool, watcher.effects)
        return []

    def _tree(self, preview: Recorder, cwd: str) -> TreeChanges:
        return TreeChanges(self.session_id, preview.state.project, cwd, preview.policy.store_text)

    @cached_property
    def _latest_steps(self) -> list[Message | events.Event]:
        try:
            return list(self._hooks.latest_steps(self._payload))
        except (OSError, ValueError):
            return []

    def _time_before_result(self, call_id: str, began: str) -> str:
        """What a call changed belongs just before its result, which the agent may have logged already."""
        results = [step for step in self._latest_steps if isinstance(step, Result) and not step.in_background]
        ended = min([began, *(result.time for result in results if result.id == call_id and result.time)])
        return timestamp((seconds(ended) or 0) - 0.001)

    def _call_of(self, tool: ToolCall) -> Call:
        """The call as the log has it, as a payload has another id or none. It is logged before its hook runs."""
        steps = self._latest_steps
        alike = [step for step in steps if isinstance(step, Call) and text_of_act(step.tool) == text_of_act(tool)]
        watched = [call for call in alike if os.path.exists(layout.open_call(self.session_id, call.id))]
        ended = {step.id for step in steps if isinstance(step, Result)}
        if self.moment == hooks.AFTER_CALL:
            candidates = watched[::-1]
        else:
            candidates = [call for call in alike if call.id not in ended and call not in watched]
        cwd = self._cwd
        call_id = text_of(self._payload, "tool_use_id") or f"hook-{digest(repr(tool.arguments))}"
        if candidates:
            call_id = candidates[0].id
            cwd = os.path.normpath(os.path.join(cwd, candidates[0].cwd))
        return Call(id=call_id, tool=tool, cwd=cwd, agent=self._subagent)

    def _record(self, log: Log | None, patience: float) -> None:
        """The log goes first, as what the hook saw is about the calls in it."""

        def work(recorder: Recorder) -> None:
            if log and recorder.state.log_version != self._source.version(log):
                recorder.state.log = log.path
                self._source.catch_up(log, recorder)
            for event in self._observed:
                is_answered = event.call_id and recorder.state.recent.call(event.call_id) & ANSWERED
                recorder.add(event.replace(is_late=True) if is_answered else event)

        try:
            transaction.update(self.session_id, self._source.name, work, patience)
        except OSError:
            if self._observed:
                spool.spool(self._observed, transaction.recorder_for(self.session_id, self._source.name))
        self._observed = []
