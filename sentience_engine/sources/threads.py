"""Collects what one agent or subagent did, and joins those threads into a session."""

from __future__ import annotations

import heapq
from collections import Counter

from sentience_engine.model.events import ApiFailed, Gap, Stopped, SubagentStarted, Unknown
from sentience_engine.model.messages import Call, History, Message, Result
from sentience_engine.model.tools import FileWrite, OtherCall, ShellCall, ToolCall
from sentience_engine.system.json_values import count_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from sentience_engine.model.events import Event
    from sentience_engine.system.json_values import Json


class Thread:
    """The messages and events of the main agent, or of one subagent, in order."""

    def __init__(self, thread_id: str, is_subagent: bool) -> None:
        self.id = thread_id
        self.agent = thread_id if is_subagent else None
        self.role = ""  # of a subagent
        self.description = ""
        self.time = ""  # of the line that is being read
        self.steps: list[Message | Event] = []
        self._unknown: Counter[str] = Counter()

    def add(self, step: Message | Event) -> None:
        if self.agent and isinstance(step, Stopped):
            return  # the session goes on
        step.time = step.time or self.time
        step.agent = self.agent
        self.steps.append(step)
        if isinstance(step, Call) and _is_unknown(step.tool):
            self.add_unknown(f"the tool {step.tool.name}")

    def add_failure(self, line_id: str, error: str) -> None:
        """An error from the model's API that ended the work."""
        self.add(ApiFailed(line_id=line_id, error=error))
        self.add(Stopped(line_id=line_id, error=error))

    def add_gap(self, key: str, reason: str) -> None:
        self.add(Gap(id=f"{self.id}:{key}", reason=reason))

    def add_damage(self, offsets: list[int]) -> None:
        for offset in offsets:
            self.add_gap(f"damaged:{offset}", f"a damaged line in the log, at byte {offset}")

    def check_counts(self, key: str, tokens: Json, *names: str) -> None:
        """A count of tokens that is there but is no number reads as 0, so it is a gap."""
        if any(count_of(tokens, name, otherwise=-1) < 0 for name in names):
            self.add_gap(f"tokens:{key}", "a count of tokens in the log is not a number")

    def add_unknown(self, kind: str, may_be_an_act: bool = False) -> None:
        """Counts a line of a kind that this release does not know. One that may hide an act is a gap."""
        self._unknown[kind] += 1
        key = f"unknown:{kind}:{self._unknown[kind]}"
        if may_be_an_act:
            self.add_gap(key, f"a line in the log is of an unknown kind: {kind}")
        else:
            self.add(Unknown(type=kind, line_id=f"{self.id}:{key}"))


def _is_unknown(tool: ToolCall) -> bool:
    """A tool that names no server may be a new one of the agent's own, with effects that its name does not tell."""
    return isinstance(tool, OtherCall) and tool.server == tool.name


def joined(threads: list[Thread]) -> Iterator[Message | Event]:
    """The steps of all threads by time. Each subagent is announced before its first."""
    results = (step for thread in threads for step in thread.steps if isinstance(step, Result))
    started_by = {result.started_subagent: result.id for result in results}
    for thread in threads:
        if thread.agent and thread.steps:
            start = SubagentStarted(
                time=thread.steps[0].time,
                agent=thread.agent,
                type=thread.role,
                description=thread.description,
                started_by=started_by.get(thread.agent, ""),
            )
            thread.steps.insert(0, start)
    return heapq.merge(*(thread.steps for thread in threads), key=lambda step: step.time)


def as_history(steps: Iterable[Message | Event]) -> Iterator[History]:
    """The messages among the steps that came before a fork, if there are any."""
    said = tuple(step for step in steps if isinstance(step, Message))
    if said:
        yield History(messages=said)


def failed_command(call_id: str, exit_code: int | str, output: str) -> Result:
    return Result(id=call_id, outcome="failed", output=f"Exit code {exit_code}\n{output}")


def text_of_act(tool: ToolCall) -> str:
    """What all reports of one call have in common. Its paths may be absolute in one, and in another order."""
    if isinstance(tool, FileWrite):
        return "/".join(sorted({edit.path.replace("\\", "/").rpartition("/")[2] for edit in tool.edits}))
    if isinstance(tool, OtherCall):
        return tool.action
    return tool.summary if isinstance(tool, ShellCall) else tool.name
