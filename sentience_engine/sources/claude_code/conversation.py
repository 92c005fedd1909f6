"""Translates the lines of one transcript into neutral messages and events."""

from __future__ import annotations

from sentience_engine.model import events, messages
from sentience_engine.sources.claude_code.results import result_of
from sentience_engine.sources.claude_code.tools import SUBAGENT_TOOLS, parse_tool
from sentience_engine.sources.claude_code.transcript import (
    TITLE_RANKS,
    Line,
    Notice,
    PromptLine,
    ReplyLine,
    ResultLine,
    Transcript,
)
from sentience_engine.sources.claude_code.turns import Turns
from sentience_engine.system.hashing import digest
from sentience_engine.system.json_values import read_object, text_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    Item = messages.Message | events.Event


class Conversation:
    """Yields each item with the line that it came from. Turns are complete, and the rest is known, only at the end."""

    def __init__(self, transcript: Transcript, session_id: str) -> None:
        self.agent = transcript.agent
        self.project = ""
        self.folders: list[str] = []
        self._transcript = transcript
        self._session_id = session_id
        self._turns = Turns(session_id)
        self._calls: set[str] = set()
        self._tasks: dict[str, str] = {}  # a subagent's instructions -> the call that gave them
        self._titles: dict[str, Notice] = {}
        self._since_prompt: set[str] = set()  # the ids of lines

    def __iter__(self) -> Iterator[tuple[Line, Item]]:
        # Whether a reply ends its turn shows only in what follows it, so it waits for the next item.
        waiting: tuple[Line, messages.Reply] | None = None
        for line in self._transcript:
            self.project = self.project or line.cwd
            for item in self._items(line):
                if waiting:
                    waiting[1].ends_turn &= not _goes_on_with(waiting[1], line, item)
                    yield waiting
                    waiting = None
                if isinstance(item, messages.Reply):
                    waiting = line, item
                else:
                    yield line, item
            self._since_prompt.add(line.id)
        if waiting:
            yield waiting

    def title(self) -> events.Titled | None:
        """The best title, as last written. A summary counts only if it reaches this session's last prompt."""
        usable = [each for each in self._titles.values() if not each.data or str(each.data) in self._since_prompt]
        if not usable:
            return None
        best = max(usable, key=lambda notice: TITLE_RANKS[notice.kind])
        return events.Titled(title=best.text, rank=TITLE_RANKS[best.kind])

    def introduction(self) -> events.SubagentStarted:
        """Who the subagent of this transcript is, from the file beside it."""
        details = read_object(f"{self._transcript.path.removesuffix('.jsonl')}.meta.json")
        return events.SubagentStarted(
            agent=self.agent,
            type=text_of(details, "agentType"),
            description=text_of(details, "description"),
            started_by=text_of(details, "toolUseId"),
        )

    def _id_of(self, line: Line) -> str:
        """A line with no id of its own must not pass for a copy of another session's, or for a repeat."""
        return line.id or digest(f"{self._session_id}\n{line.time}\n{line.offset}")

    def _items(self, line: Line) -> list[Item]:
        items: list[Item] = []
        if isinstance(line, ReplyLine):
            items = self._reply(line)
        elif isinstance(line, ResultLine):
            items = [result_of(line.call_id, line.outcome, line.text, line.details)]
        elif isinstance(line, PromptLine):
            items = [self._prompt(line)]
        elif isinstance(line, Notice):
            items = self._notice(line)
        for item in items:
            item.time = line.time
            if isinstance(item, messages.Message):
                item.agent = line.agent
        return items

    def _prompt(self, line: PromptLine) -> messages.Prompt:
        self._since_prompt = set()
        kind = "command" if line.is_command else "human"
        return messages.Prompt(
            id=self._id_of(line), text=line.text, kind=kind, prompt_id=line.prompt_id, branch=line.branch
        )

    def _reply(self, line: ReplyLine) -> list[Item]:
        items: list[Item] = []
        turn, is_new = self._turns.add(line)
        if is_new:
            items.append(turn)
        if line.text.strip():
            may_end = not turn.calls and line.stop_reason != "tool_use"
            items.append(messages.Reply(id=self._id_of(line), text=line.text, turn_id=turn.id, ends_turn=may_end))
        for call_id, name, given in line.calls:
            if call_id in self._calls:
                continue
            self._calls.add(call_id)
            tool = parse_tool(name, given)
            items.append(messages.Call(id=call_id, tool=tool, cwd=line.cwd, branch=line.branch))
            if name in SUBAGENT_TOOLS:
                self._tasks[text_of(tool.arguments, "prompt")] = call_id
        return items

    def _notice(self, notice: Notice) -> list[Item]:
        if notice.kind in TITLE_RANKS:
            self._titles[notice.kind] = notice
        elif notice.kind == "interrupt":
            return [events.Stopped(line_id=self._id_of(notice), interrupted=True, facts={})]
        elif notice.kind == "folders":
            self.folders += [folder for folder in notice.data if isinstance(folder, str)]
        elif notice.kind == "task":
            return self._task(notice)
        elif notice.kind == "compaction" and not notice.agent:
            return [events.Compacted(line_id=self._id_of(notice), trigger=notice.text)]
        elif notice.kind == "api-error":
            return [events.ApiFailed(line_id=self._id_of(notice), error=notice.text)]
        return []

    def _task(self, notice: Notice) -> list[Item]:
        task = messages.Prompt(id=self._id_of(notice), text=notice.text, kind="task")
        if notice.agent == self.agent:
            return [task]
        started_by = self._tasks.get(notice.text) or notice.data
        return [events.SubagentStarted(agent=notice.agent, started_by=started_by), task]


def _goes_on_with(reply: messages.Reply, line: Line, item: Item) -> bool:
    """Whether the next item belongs to the reply's own turn."""
    return isinstance(line, ReplyLine) and line.agent == reply.agent and not isinstance(item, events.TurnUsage)
