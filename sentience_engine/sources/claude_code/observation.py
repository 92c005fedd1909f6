"""What each of Claude Code's hook events adds to a session's record."""

from __future__ import annotations

from sentience_engine.capture import observer
from sentience_engine.capture.recent_ids import RECORDED
from sentience_engine.capture.recorder import REPEAT_SECONDS
from sentience_engine.capture.tree_changes import TreeChanges
from sentience_engine.masking.secrets import excerpt
from sentience_engine.model import events, messages
from sentience_engine.model.tools import ShellCall
from sentience_engine.sources.claude_code import background
from sentience_engine.sources.claude_code import message_patterns as patterns
from sentience_engine.sources.claude_code.hook_call_ids import HookCallIds
from sentience_engine.sources.claude_code.own_files import ClaudeFiles
from sentience_engine.sources.claude_code.results import output_of, result_of
from sentience_engine.sources.claude_code.tools import parse_tool
from sentience_engine.system.git import current_branch
from sentience_engine.system.hashing import digest as digest_of
from sentience_engine.system.json_values import count_of, first_text, object_of, objects_in, text_of
from sentience_engine.system.times import now, seconds

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from sentience_engine.capture.recorder import Recorder
    from sentience_engine.model.tools import ToolCall
    from sentience_engine.sources.claude_code.hook_events import HookCall
    from sentience_engine.system.json_values import Json

_MOST_WAKE_UPS = 50
_WAKE_UP_LENGTH = 500


class Observation:
    """The events that one hook's payload reports."""

    def __init__(self, hook: HookCall, recorder: Recorder) -> None:
        self._hook = hook
        self._payload = hook.payload
        self._state = recorder.state
        self._tree = TreeChanges(hook.session_id, recorder.state.project, hook.cwd, recorder.policy.store_text)
        scratchpad = hook.path("scratchpad_dir")
        if scratchpad:
            self._state.folders = [*self._state.folders, scratchpad]
        self._observer = observer.Observer(recorder.state, recorder.policy, [ClaudeFiles()])
        self._ids = HookCallIds(recorder.state, hook.agent, hook.own_transcript(recorder.state.log))

    def prompt(self) -> list[events.Event]:
        written = text_of(self._payload, "prompt")
        if written.startswith(background.NOTIFICATIONS):
            return self._task_ends(background.ends_in_notification(written))
        text = patterns.teammate_task(written) or patterns.human_prompt(written or "[image]")
        if self._payload.get("over_limit"):
            text = "(too long to read)"
        if text is None:
            return []
        prompt = messages.Prompt(
            id="",
            text=text,
            kind=self._kind_of_prompt(written, text),
            prompt_id=text_of(self._payload, "prompt_id"),
            branch=current_branch(self._hook.cwd),
            permission_mode=text_of(self._payload, "permission_mode"),
        )
        return [*self._tree.at_prompt(), self._counted(self._observer.prompt(prompt))]

    def call(self) -> list[events.Event]:
        tool = _tool_of(self._payload)
        digest = observer.input_digest(tool)
        call_id = self._ids.of_start(text_of(self._payload, "tool_use_id"), digest)
        observed = self._call_unless_recorded(call_id, tool, digest)
        if observed and self._observer.effects:
            self._tree.before_call(observed[0], tool, self._observer.effects)
        return [*observed]

    def skill_command(self) -> list[events.Event]:
        """A skill's inline command. No turn made it, nothing reports its end, and the transcript does not have it."""
        observed = self.call()
        for call in observed:
            if isinstance(call, events.CallStarted):
                call.traits = (*call.traits, "from_skill")
        return observed

    def result(self) -> list[events.Event]:
        payload = self._payload
        tool = _tool_of(payload)
        digest = observer.input_digest(tool)
        call_id = self._ids.of_end(text_of(payload, "tool_use_id"), digest)
        response = object_of(payload, "tool_response")
        result = result_of(call_id, self._outcome(response), self._output(response), response)
        if "duration_ms" in payload:
            result.duration_ms = count_of(payload, "duration_ms")
        missed_start = self._call_unless_recorded(call_id, tool, digest) if call_id else []
        finished = self._observer.result(result, tool)
        finished.task_id = observer.name(result.task_id)
        # Another hook, or the user at a permission prompt, can change a call after PreToolUse has seen it.
        announced = self._state.recent.running_inputs.get(call_id)
        if announced and tool.arguments and announced != digest:
            finished.ran_as = self._describe(call_id, tool)
        task_ends = self._task_ends(background.ends_in_response(response))
        return [*missed_start, *self._tree.after_call(finished), finished, *task_ends]

    def batch(self) -> list[events.Event]:
        """The results of a turn's calls that were refused or turned down as invalid, which no other hook reports."""
        from sentience_engine.sources.claude_code.transcript import content_text

        observed: list[events.Event] = []
        for call in objects_in(self._payload.get("tool_calls")):
            response = content_text(call.get("tool_response"))
            outcome = patterns.failure_outcome(response)
            if outcome != "refused" and not patterns.never_ran(response):
                continue
            tool = _tool_of(call)
            digest = observer.input_digest(tool)
            if call_id := self._ids.of_unanswered(text_of(call, "tool_use_id"), digest):
                observed += self._call_unless_recorded(call_id, tool, digest)
                finished = self._observer.result(result_of(call_id, outcome, response, {}), tool)
                observed += [*self._tree.after_call(finished), finished]
        return observed

    def permission_request(self) -> list[events.Event]:
        """A wait for permission. The payload has no call id, so it goes to the latest running call that fits."""
        tool = _tool_of(self._payload)
        request = events.PermissionRequested(tool=observer.name(tool.name), agent=self._hook.agent)
        digest = observer.input_digest(tool)
        for call_id, announced in self._state.recent.running_inputs.items():
            if announced == digest:
                request.call_id = call_id
        return [request]

    def subagent_start(self) -> list[events.Event]:
        if not self._hook.agent:
            return []
        agent_type = observer.name(text_of(self._payload, "agent_type"))
        return [events.SubagentStarted(agent=self._hook.agent, type=agent_type)]

    def subagent_stop(self) -> list[events.Event]:
        """A subagent's end. The client's own agents, which have no type and never start, are left out."""
        if not self._hook.agent or not text_of(self._payload, "agent_type"):
            return []
        return [events.SubagentStopped(agent=self._hook.agent)]

    def stop(self) -> list[events.Event]:
        reply = messages.Reply(id="", text=text_of(self._payload, "last_assistant_message"))
        stopped = self._observer.closing_reply(reply)
        stopped.work_goes_on = bool(self._payload.get("background_tasks"))
        scheduled = objects_in(self._payload.get("session_crons"))[:_MOST_WAKE_UPS]
        stopped.wake_ups = tuple(_wake_up_digest(text_of(each, "prompt")) for each in scheduled)
        return [*self._tree.at_stop(stopped.work_goes_on), stopped]

    def failure(self) -> list[events.Event]:
        """A stop on an API error. The payload's last message is then the error's text, and not the model's."""
        if self._hook.agent:
            return []
        error = first_text(self._payload, ("last_assistant_message", "error_details", "error")) or "API error"
        stopped = self._observer.event(events.Stopped(error=error, facts={}))
        stopped.wake_ups = tuple(self._state.recent.wake_ups)
        return [*self._tree.at_stop(work_goes_on=False), stopped]

    def end(self) -> list[events.Event]:
        ended = events.Ended(reason=observer.name(text_of(self._payload, "reason")))
        return [*self._tree.at_stop(work_goes_on=False), ended]

    def _kind_of_prompt(self, written: str, text: str) -> str:
        if patterns.teammate_task(written):
            return "task"
        wake_ups = self._state.recent.wake_ups
        if "wakeup" in text_of(self._payload, "source") or (wake_ups and _wake_up_digest(written) in wake_ups):
            return "scheduled"
        return "command" if patterns.looks_like_command(text) else "human"

    def _counted(self, prompt: events.Prompted) -> events.Prompted:
        """Numbers the same words typed again in one turn, which share an id. A hook delivered twice comes at once."""
        earlier = self._state.recent.prompt_keys
        while prompt.key and prompt.key in earlier:
            if (seconds(now()) or 0) - (seconds(earlier[prompt.key]) or 0) < REPEAT_SECONDS:
                break
            prompt.repeat += 1
        return prompt

    def _task_ends(self, ends: list[background.TaskEnd]) -> list[events.Event]:
        observed: list[events.Event] = []
        for end in ends:
            call_id = end.call_among(self._state.recent.tasks)
            if call_id and not self._state.recent.is_running(call_id):  # if it is, the transcript will tell
                observed.append(self._observer.result(end.result(call_id), None))
        return observed

    def _outcome(self, response: Json) -> str:
        if self._payload.get("is_interrupt") is True or response.get("interrupted") is True:
            return "interrupted"
        return "ok" if self._hook.event == "PostToolUse" else "failed"

    def _output(self, response: Json) -> str:
        if self._hook.event != "PostToolUse" or response.get("interrupted") is True:
            return text_of(self._payload, "error")
        return output_of(self._payload.get("tool_response"))

    def _call_unless_recorded(self, call_id: str, tool: ToolCall, digest: str) -> list[events.CallStarted]:
        if not tool.name or (call_id and self._state.recent.call(call_id) & RECORDED):
            return []
        if self._payload.get("over_limit"):
            return [self._unread_call(call_id, observer.name(tool.name))]
        return [self._describe(call_id, tool).replace(input_digest=digest)]

    def _describe(self, call_id: str, tool: ToolCall) -> events.CallStarted:
        call = messages.Call(id=call_id, tool=tool, cwd=self._hook.cwd, agent=self._hook.agent)
        call.permission_mode = text_of(self._payload, "permission_mode")
        if isinstance(tool, ShellCall):
            call.branch = current_branch(self._hook.cwd)
        return self._observer.call(call)

    def _unread_call(self, call_id: str, tool: str) -> events.CallStarted:
        """A call whose input was past our limits, and which might have done anything."""
        return events.CallStarted(
            call_id=observer.name(call_id),
            agent=self._hook.agent,
            tool=tool,
            system=tool,
            operation="execute",
            traits=("not_understood",),
        )


def _tool_of(call: Json) -> ToolCall:
    return parse_tool(text_of(call, "tool_name"), call.get("tool_input"))


def _wake_up_digest(prompt: str) -> str:
    """A digest of a prompt's start, which is all that Stop may give of a long one."""
    return digest_of(excerpt(prompt.strip()[:_WAKE_UP_LENGTH], _WAKE_UP_LENGTH))


OBSERVERS: dict[str, Callable[[Observation], list[events.Event]]] = {
    "UserPromptSubmit": Observation.prompt,
    "PreToolUse": Observation.call,
    "PreSkillShellCommand": Observation.skill_command,
    "PostToolUse": Observation.result,
    "PostToolUseFailure": Observation.result,
    "PostToolBatch": Observation.batch,
    "PermissionRequest": Observation.permission_request,
    "SubagentStart": Observation.subagent_start,
    "SubagentStop": Observation.subagent_stop,
    "Stop": Observation.stop,
    "StopFailure": Observation.failure,
    "SessionEnd": Observation.end,
}
