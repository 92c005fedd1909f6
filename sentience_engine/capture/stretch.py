"""A stretch of one transcript, as the steps that a record could hold. It keeps no file contents and no outputs."""

from __future__ import annotations

from sentience_engine.capture import facts, wording
from sentience_engine.capture.state import ANSWERED, RECORDED
from sentience_engine.capture.transcript import Entry, Notice, Prompt, Reply, Result, Transcript, text_of
from sentience_engine.capture.turns import Turn, Turns
from sentience_engine.masking.secrets import excerpt
from sentience_engine.record import format as record
from sentience_engine.system.times import seconds

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sentience_engine.capture.facts import Fact
    from sentience_engine.capture.state import State

TITLE_RANKS = {"summary": 1, "ai-title": 2, "custom-title": 3}
_WRITING_TOOLS = ("Write", "Edit", "MultiEdit", "NotebookEdit")
_CONTENTS = ("content", "old_string", "new_string", "edits", "new_source")


class Step:
    """`hooked` says whether a hook saw it, and is None where its absence from the record proves nothing."""

    __slots__ = ("hooked", "offset", "origin", "time")

    def __init__(self, at: Entry | Step) -> None:
        self.offset: int = at.offset
        self.time: str = at.time
        self.hooked: bool | None = None
        self.origin = record.RECONSTRUCTED


class FactStep(Step):
    __slots__ = ("fact",)

    def __init__(self, at: Entry | Step, fact: Fact) -> None:
        super().__init__(at)
        self.fact = fact


class PromptStep(FactStep):
    __slots__ = ("is_command", "queued")

    def __init__(self, prompt: Prompt, fact: Fact) -> None:
        super().__init__(prompt, fact)
        self.is_command, self.queued = prompt.is_command, prompt.queued


class TurnStep(Step):
    __slots__ = ("turn",)

    def __init__(self, first: Reply, turn: Turn) -> None:
        super().__init__(first)
        self.turn = turn


class CallStep(Step):
    """Describing a call is slow, so that waits until the record is known to lack it."""

    __slots__ = ("agent", "cwd", "id", "input", "ran", "tool")

    def __init__(self, reply: Reply, call_id: str, tool: str, tool_input: object) -> None:
        super().__init__(reply)
        if tool in _WRITING_TOOLS and isinstance(tool_input, dict):
            tool_input = {key: value for key, value in tool_input.items() if key not in _CONTENTS}
        self.id, self.tool, self.input, self.agent, self.cwd = call_id, tool, tool_input, reply.agent, reply.cwd
        self.ran: bool | None = None  # whether it got as far as the hooks; None while it has no result


class Stretch:
    def __init__(self, transcript: Transcript, state: State) -> None:
        self.steps: list[Step] = []
        self.calls: dict[str, CallStep] = {}
        self.folders: list[str] = []
        self._state = state
        self._turns = Turns(state.session_id)
        self._titles: dict[str, Notice] = {}
        self._tasks: dict[str, str] = {}  # a subagent's instructions -> the call that gave them
        self._since_prompt: set[str] = set()
        self._interrupt: Notice | None = None  # if no prompt or turn has followed it
        for entry in transcript:
            state.project = state.project or facts.paths([entry.cwd])[0]
            if isinstance(entry, Reply):
                self._reply(entry)
            elif isinstance(entry, Result):
                self._result(entry)
            elif isinstance(entry, Prompt):
                self._prompt(entry)
            elif isinstance(entry, Notice):
                self._notice(entry, own_file=transcript.agent is not None)
            self._since_prompt.add(entry.line_id)
        # No hook tells of an interrupt, and without this the agent would seem to be at work still.
        if self._interrupt and state.captured_since:
            self._note(self._interrupt, record.STOPPED)

    def title(self) -> Fact | None:
        """The best title, as last written. A summary counts only if it reaches this session's last prompt."""
        usable = [each for each in self._titles.values() if not each.data or str(each.data) in self._since_prompt]
        best = max(usable, key=lambda notice: TITLE_RANKS[notice.kind], default=None)
        return facts.note(record.TITLED, title=excerpt(best.text, 200), rank=TITLE_RANKS[best.kind]) if best else None

    def _prompt(self, prompt: Prompt) -> None:
        line_id = self._line_id(prompt)
        fact = facts.prompt(prompt.text, self._state.project, prompt.is_command, prompt.prompt_id, line_id)
        self.steps.append(PromptStep(prompt, fact))
        self._since_prompt, self._interrupt = set(), None

    def _reply(self, reply: Reply) -> None:
        if started := self._turns.add(reply):
            self.steps.append(TurnStep(reply, started))
            self._interrupt = None
        for call_id, tool, tool_input in reply.calls:
            if call_id not in self.calls:
                self.calls[call_id] = CallStep(reply, call_id, tool, tool_input)
                self.steps.append(self.calls[call_id])
                if tool in ("Task", "Agent") and isinstance(tool_input, dict):
                    self._tasks[text_of(tool_input, "prompt")] = call_id

    def _result(self, result: Result) -> None:
        error = "" if result.outcome == "ok" else result.text
        if call := self.calls.get(result.call_id):
            call.ran = result.outcome in ("ok", "failed") and not (error and wording.never_ran(error))
        if self._state.known(result.call_id, 0) & (RECORDED | ANSWERED) != RECORDED | ANSWERED:
            began, ended = seconds(call.time) if call else None, seconds(result.time)
            duration = round(max(0, ended - began) * 1000) if began and ended else None
            error = error and wording.error_text(error)
            fact = facts.result(result.call_id, result.outcome, error, duration, result.details, result.time)
            self.steps.append(FactStep(result, fact))

    def _notice(self, notice: Notice, own_file: bool) -> None:
        if notice.kind in TITLE_RANKS:
            self._titles[notice.kind] = notice
        elif notice.kind == "interrupt":
            self._interrupt = notice
        elif notice.kind == "folders":
            self.folders += [folder for folder in notice.data if isinstance(folder, str)]
        elif notice.kind == "task" and notice.agent and not own_file:
            self.steps.append(FactStep(notice, facts.subagent(notice.agent, call_id=self._tasks.get(notice.text, ""))))
        elif notice.kind == "compaction" and not notice.agent:
            self._note(notice, record.COMPACTED, trigger=facts.name(notice.text))
        elif notice.kind == "api-error":
            self._note(notice, record.API_FAILED, error=excerpt(notice.text, facts.ERROR_LIMIT))

    def _note(self, notice: Notice, event_type: str, **fields: object) -> None:
        self.steps.append(FactStep(notice, facts.note(event_type, line_id=self._line_id(notice), **fields)))

    def _line_id(self, entry: Prompt | Notice) -> str:
        """A line with no id of its own must not pass for a copy of another session's, or for a repeat."""
        if entry.line_id:
            return facts.name(entry.line_id)
        return record.digest(f"{self._state.session_id}\n{entry.time}\n{entry.offset}")
