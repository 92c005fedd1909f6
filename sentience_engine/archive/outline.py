"""A conversation in reading order: each call joined with its result, and each subagent under the call that began it."""

from collections import defaultdict
from collections.abc import Container, Iterator

import msgspec

from sentience_engine.archive.call_texts import arguments_of, diff_of, edits_of, subject_of
from sentience_engine.archive.format import Item
from sentience_engine.model.events import Compacted, SubagentStarted
from sentience_engine.model.messages import Call, Prompt, Remark, Reply, Result
from sentience_engine.model.tools import AgentCall

DEEPEST = 20


class Entry(msgspec.Struct, kw_only=True, gc=False):
    kind: str  # prompt, remark, task (a prompt from no person), reply, call, subagent (one with no call) or compaction
    id: str
    time: str
    agent: str | None = None
    text: str = ""  # of a call: its subject
    parents: tuple[str, ...] = ()  # the entries that it is nested under, the outermost first
    children: int = 0
    prompt: int = 0  # the number of the person's prompt that it is, or follows
    prompt_id: str = ""  # as a hook names a prompt
    turn_id: str = ""  # of a reply, or the call of a remark: it is a fork's copy if that is one
    ends_turn: bool = False  # of a reply
    report_of: str = ""  # the call whose output says this again: a subagent's closing reply, or a task's fetched output
    # These are a call's.
    tool: str = ""
    arguments: str = ""
    diff: str = ""
    output: str = ""
    outcome: str = ""  # empty until it has a result

    @property
    def role(self) -> str:
        if self.kind in ("prompt", "remark"):
            return "user"
        return "tool" if self.kind == "call" else "agent"

    @property
    def whole_text(self) -> str:
        return "\n".join(filter(None, (self.text, self.arguments, self.diff, self.output)))

    @property
    def is_message(self) -> bool:
        return self.kind not in ("subagent", "compaction")

    def is_named(self, key: str) -> bool:
        """Whether a record or a hit means this entry. A hook's name for a prompt only starts with the client's id."""
        return key == self.id or bool(self.prompt_id and key.startswith(self.prompt_id))

    def as_json(self) -> dict[str, object]:
        is_call = self.kind == "call"
        return {
            "role": self.role,
            "time": self.time or None,
            "text": self.whole_text,
            "call": self.id if is_call else None,
            "prompt": self.prompt or None,
            "subagent": self.agent,
            "tool": self.tool or None,
            "outcome": self.outcome or None,
            "output": self.output if is_call else None,
        }


def outline(items: list[Item], copies: Container[str] = ()) -> list[Entry]:
    """The prompts among `copies`, which a fork took over, have no number, as `diff` and `restore` give them none."""
    results = _results(items)
    tasks = {result.task_id: result.id for result in results.values() if result.task_id}
    by_agent: dict[str | None, list[Entry]] = defaultdict(list)
    first_by_id: dict[str, Entry] = {}
    for item in items:
        if entry := _entry(item, results, tasks):
            first = first_by_id.setdefault(entry.id, entry)
            if first is entry or first.text != entry.text or first.kind != entry.kind:
                by_agent[item.agent].append(entry)
            else:  # a log can hold a line twice, as after a torn write
                first.ends_turn |= entry.ends_turn

    main = by_agent.pop(None, [])
    ordered = _with_subagents(main, by_agent, _starters(items)) if by_agent else main
    prompts = 0
    for entry in ordered:
        prompts += entry.kind == "prompt" and entry.id not in copies
        entry.prompt = prompts
    return ordered


def _with_subagents(
    main: list[Entry], by_agent: dict[str | None, list[Entry]], starters: dict[str | None, str]
) -> list[Entry]:
    under: dict[str, list[Entry]] = defaultdict(list)
    calls = {entry.id for entry in main}
    for agent, entries in by_agent.items():
        starter = starters.get(agent, "")
        if starter not in calls:
            starter = _add_heading(main, agent or "", entries[0])
        under[starter] += entries
        calls.update(entry.id for entry in entries)
    return list(_nested(main, under))


def _results(items: list[Item]) -> dict[str, Result]:
    """By call. One in the background has two, and ends as the last says, with the output of both."""
    results: dict[str, Result] = {}
    for item in items:
        if not isinstance(item, Result):
            continue
        earlier = results.get(item.id)
        if earlier:
            outputs = dict.fromkeys(filter(None, (earlier.output, item.output)))
            item = item.replace(output="\n".join(outputs), edits=item.edits or earlier.edits, task_id=earlier.task_id)
        results[item.id] = item
    return results


def _entry(item: Item, results: dict[str, Result], tasks: dict[str, str]) -> Entry | None:
    if isinstance(item, Prompt):
        kind = "task" if item.kind in ("task", "scheduled") or item.agent else "prompt"
        return Entry(kind=kind, id=item.id, time=item.time, agent=item.agent, text=item.text, prompt_id=item.prompt_id)
    if isinstance(item, Reply) and item.text.strip():
        reply = Entry(kind="reply", id=item.id, time=item.time, agent=item.agent, text=item.text, turn_id=item.turn_id)
        reply.ends_turn = item.ends_turn
        return reply
    if isinstance(item, Remark):
        return Entry(kind="remark", id=item.id, time=item.time, agent=item.agent, text=item.text, turn_id=item.call_id)
    if isinstance(item, Compacted):
        text = "The context was compacted."
        return Entry(kind="compaction", id=f"compaction {item.time}", time=item.time, agent=item.agent, text=text)
    if not isinstance(item, Call):
        return None
    result = results.get(item.id) or Result(id=item.id, outcome="")
    edits = edits_of(item.tool, result.edits)
    return Entry(
        kind="call",
        id=item.id,
        time=item.time,
        agent=item.agent,
        text=subject_of(item.tool),
        tool=item.tool.name,
        arguments=arguments_of(item.tool),
        diff=diff_of(edits) if edits else "",
        output=result.output,
        outcome=result.outcome,
        report_of=_task_asked_about(item, tasks) if tasks else "",
    )


def _task_asked_about(call: Call, tasks: dict[str, str]) -> str:
    """The id of the call in the background that this one names by its task id, if any."""
    if not isinstance(call.tool, AgentCall):
        return ""
    named = (value for value in call.tool.arguments.values() if isinstance(value, str))
    return next(filter(None, map(tasks.get, named)), "")


def _starters(items: list[Item]) -> dict[str | None, str]:
    """The call that began each subagent. If no result has said so yet, the call that was given its task."""
    starters: dict[str | None, str] = {}
    given: dict[str, str] = {}
    for item in items:
        if isinstance(item, Call):
            given |= {text: item.id for text in item.tool.arguments.values() if isinstance(text, str)}
        elif isinstance(item, Result) and item.started_subagent:
            starters.setdefault(item.started_subagent, item.id)
        elif isinstance(item, SubagentStarted) and item.started_by:
            starters.setdefault(item.agent, item.started_by)
    for item in items:
        if isinstance(item, Prompt) and item.agent and item.text in given:
            starters.setdefault(item.agent, given[item.text])
    return starters


def _add_heading(main: list[Entry], agent: str, first: Entry) -> str:
    """Gives a subagent with no known call a place of its own, by its time. Returns that entry's id."""
    heading = Entry(kind="subagent", id=f"subagent {agent}", time=first.time, text=first.text.partition("\n")[0])
    position = len(main)
    while position and main[position - 1].time > first.time:
        position -= 1
    main.insert(position, heading)
    return heading.id


def _nested(entries: list[Entry], under: dict[str, list[Entry]]) -> Iterator[Entry]:
    pending = entries[::-1]
    while pending:
        entry = pending.pop()
        # A task that the call's own arguments hold would be said twice.
        children = [each for each in under.pop(entry.id, ()) if each.kind != "task" or each.text not in entry.arguments]
        entry.children = len(children)
        yield entry
        for child in reversed(children):
            child.parents = (*entry.parents, entry.id)[:DEEPEST]
            if child.ends_turn:
                child.report_of = entry.id
            pending.append(child)
