"""Translates the lines of one transcript into neutral messages and events."""

from __future__ import annotations

from itertools import chain

from sentience_engine.model import events, messages
from sentience_engine.model.pairing import milliseconds_between
from sentience_engine.sources.claude_code.background import TaskEnd, ends_in_notification, ends_in_response
from sentience_engine.sources.claude_code.call_ids import CallIds, is_unique, stem_of
from sentience_engine.sources.claude_code.results import persons_words, result_of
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
from sentience_engine.system.batches import batches_of
from sentience_engine.system.hashing import digest
from sentience_engine.system.json_values import read_object, text_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from sentience_engine.system.json_values import Json

    Item = messages.Message | events.Event

_ABSURD_COST = 1e9
_LINES_AT_ONCE = 1024


class Conversation:
    """Yields each item with the line that it came from. Turns are complete, and the rest is known, only at the end.

    For a later part of a file, `uses` and `background` carry on from the earlier one: see CallIds and RecentIds.
    """

    def __init__(
        self,
        transcript: Transcript,
        session_id: str,
        uses: dict[str, int] | None = None,
        background: dict[str, str] | None = None,
    ) -> None:
        self.agent = transcript.agent
        self.folders: list[str] = []
        self.transcript = transcript
        self._session_id = session_id
        self._turns = Turns(session_id)
        self._calls: set[str] = set()
        self._call_ids = CallIds(uses or {})
        self._unanswered: set[str] = set()
        self._running_since: dict[str, str] = {}  # by the id that the client gave
        self._background = dict(background or {})  # task id -> call id
        self._ended_tasks: set[str] = set()
        self._takes_attachments = False  # after a compaction, the client attaches files by itself
        self._call_by_instructions: dict[str, str] = {}  # of the calls that started subagents
        self._titles: dict[str, Notice] = {}
        self._since_prompt: set[str] = set()  # the ids of lines

    def __iter__(self) -> Iterator[tuple[Line, Item]]:
        # Whether a reply ends its turn shows only in what follows it, so it waits for the next item.
        waiting: tuple[Line, messages.Reply] | None = None
        for line in chain.from_iterable(batches_of(self.transcript, _LINES_AT_ONCE)):
            for item in self._items(line):
                if isinstance(item, events.CallApproved):  # it can come before its call's line
                    yield line, item
                    continue
                if waiting:
                    _, reply = waiting
                    if _goes_on_with(reply, line, item):
                        reply.ends_turn = False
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
        details = read_object(f"{self.transcript.path.removesuffix('.jsonl')}.meta.json")
        return events.SubagentStarted(
            agent=self.agent,
            type=text_of(details, "agentType"),
            description=text_of(details, "description"),
            started_by=text_of(details, "toolUseId"),
        )

    def _id_of(self, line: Line) -> str:
        """The line's id. One that lacks it gets its own, so as not to pass for a repeat or another session's copy."""
        return line.id or digest(f"{self._session_id}\n{line.time}\n{line.offset}")

    def _items(self, line: Line) -> list[Item]:
        items: list[Item] = []
        if isinstance(line, ReplyLine):
            items = self._reply(line)
        elif isinstance(line, ResultLine):
            items = self._result(line)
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
        self._takes_attachments = True
        return messages.Prompt(
            id=self._id_of(line),
            text=line.text,
            kind=line.kind,
            prompt_id=line.prompt_id,
            branch=line.branch,
            permission_mode=line.permission_mode,
        )

    def _reply(self, line: ReplyLine) -> list[Item]:
        items: list[Item] = []
        if not all(map(is_unique, line.call_ids)):
            line.call_ids = self._own_call_ids(line)
        turn, is_new = self._turns.add(line)
        if is_new:
            items.append(turn)
        if line.text.strip():
            may_end = not turn.calls and line.stop_reason != "tool_use"
            items.append(messages.Reply(id=self._id_of(line), text=line.text, turn_id=turn.id, ends_turn=may_end))
        for at, call_id in enumerate(line.call_ids):
            if call_id not in self._calls:
                items.append(self._call(call_id, line.calls[at], line))
        return items

    def _own_call_ids(self, line: ReplyLine) -> list[str]:
        call_ids = []
        for at, block in enumerate(line.calls):
            stem = stem_of(block["id"], line.agent)
            place = f"{line.id or line.offset}:{at}"
            call_ids.append(self._call_ids.of_call(stem, block.get("input"), place, line.message_id))
        return call_ids

    def _call(self, call_id: str, block: Json, line: Line) -> messages.Call:
        self._calls.add(call_id)
        self._unanswered.add(call_id)
        tool = parse_tool(text_of(block, "name"), block.get("input"))
        if tool.name in SUBAGENT_TOOLS:
            self._call_by_instructions[text_of(tool.arguments, "prompt")] = call_id
        return messages.Call(
            id=call_id, tool=tool, cwd=line.cwd, branch=line.branch, permission_mode=line.permission_mode
        )

    def _result(self, line: ResultLine) -> list[Item]:
        call_id = line.call_id
        if not is_unique(call_id):
            call_id = self._call_ids.of_result(stem_of(call_id, line.agent), f"{line.id or line.offset}:{line.block}")
        self._unanswered.discard(call_id)
        result = result_of(call_id, line.outcome, line.text, line.details)
        if line.call_id in self._running_since:
            result.duration_ms = milliseconds_between(self._running_since.pop(line.call_id), line.time)
        if result.task_id:
            self._background[result.task_id] = call_id
        items: list[Item] = [result]
        if words := persons_words(result, line.details):
            items.append(messages.Remark(id=f"remark on {call_id}", text=words, call_id=call_id))
        return items + self._task_ends(ends_in_response(line.details))

    def _task_ends(self, ends: list[TaskEnd]) -> list[Item]:
        """One result for each background call that ended. An end can come three times, once even before its start."""
        results: list[Item] = []
        for end in ends:
            call_id = end.call_among(self._background)
            if call_id and call_id not in self._unanswered and call_id not in self._ended_tasks:
                self._ended_tasks.add(call_id)
                results.append(end.result(call_id))
        return results

    def _notice(self, notice: Notice) -> list[Item]:
        if notice.kind in TITLE_RANKS:
            self._titles[notice.kind] = notice
        elif notice.kind == "interrupt":
            return [events.Stopped(line_id=self._id_of(notice), interrupted=True, facts={})]
        elif notice.kind == "remark":
            return [messages.Remark(id=self._id_of(notice), text=notice.text)]
        elif notice.kind == "history":  # a compaction's summary, or the output of a `!` command
            return [messages.History(messages=(messages.Remark(id=self._id_of(notice), text=notice.text),))]
        elif notice.kind == "folders":
            self.folders += [folder for folder in notice.data if isinstance(folder, str)]
        elif notice.kind == "task":
            return self._task(notice)
        elif notice.kind == "compaction" and not notice.agent:
            self._takes_attachments = False
            return [events.Compacted(line_id=self._id_of(notice), trigger=notice.text)]
        elif notice.kind == "api-error":
            return self._api_error(notice)
        elif notice.kind == "notification":
            return self._task_ends(ends_in_notification(notice.text))
        elif notice.kind == "running":
            self._running_since[notice.text] = notice.time
            call_id = self._call_ids.current(stem_of(notice.text, notice.agent))
            return [events.CallApproved(call_id=call_id)]
        elif notice.kind == "file" and self._takes_attachments and not notice.agent:
            return [events.FileAttached(line_id=self._id_of(notice), path=notice.text)]
        elif notice.kind == "cost" and 0 < notice.data < _ABSURD_COST:
            line_id = digest(f"{self._session_id}\n{notice.data}")
            return [events.CostReported(line_id=line_id, usd=float(notice.data))]
        return []

    def _api_error(self, notice: Notice) -> list[Item]:
        """The error, and the end of the main agent's reply: the client writes one only when it has given up."""
        failed = events.ApiFailed(line_id=self._id_of(notice), error=notice.text)
        if notice.agent:
            return [failed]
        return [failed, events.Stopped(line_id=f"{failed.line_id}:stop", error=notice.text or "API error", facts={})]

    def _task(self, notice: Notice) -> list[Item]:
        """A subagent's instructions, and its start if its lines are nested in its parent's file."""
        task = messages.Prompt(id=self._id_of(notice), text=notice.text, kind="task")
        if notice.agent == self.agent:
            return [task]
        started_by = self._call_by_instructions.get(notice.text) or notice.data
        return [events.SubagentStarted(agent=notice.agent, started_by=started_by), task]


def _goes_on_with(reply: messages.Reply, line: Line, item: Item) -> bool:
    """Whether the next item belongs to the reply's own turn."""
    return isinstance(line, ReplyLine) and line.agent == reply.agent and not isinstance(item, events.TurnUsage)
