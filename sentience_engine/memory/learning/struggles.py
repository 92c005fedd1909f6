"""Finds a person's struggles in a session: a complaint that is repeated or borne out, and the words that end it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from sentience_engine.memory import complaints
from sentience_engine.memory.learning.runs import Item, Run
from sentience_engine.memory.records import Outcome
from sentience_engine.memory.signatures import error_signatures
from sentience_engine.memory.topics import is_bare
from sentience_engine.model.messages import Prompt

TURNS_BEFORE = 3
"""How far before a complaint its first report may lie."""
QUIET_TURNS = 3
"""After this many other prompts, "it works" is about something else."""


@dataclass
class Turn:
    """A person's prompt, and what the main agent did about it."""

    prompt: Prompt
    items: list[Item] = field(default_factory=list)
    label: str = "normal"

    @property
    def runs(self) -> list[Run]:
        return [item for item in self.items if isinstance(item, Run)]

    @property
    def standing_failure(self) -> Run | None:
        """The last failed command, unless it passed afterwards."""
        standing = None
        for run in self.runs:
            if run.has_failed and not run.job.only_looks:
                standing = run
            elif standing and run.has_passed and run.job.repeats(standing.job):
                standing = None
        return standing


@dataclass
class Struggle:
    turns: list[Turn]
    """From the first report to the prompt that ended it."""
    outcome: Outcome


def turns_of(items: Sequence[Item]) -> list[Turn]:
    turns: list[Turn] = []
    for item in (item for item in items if item.agent is None):
        if isinstance(item, Prompt) and item.kind == "human":
            turns.append(Turn(item))
        elif turns:
            turns[-1].items.append(item)
    return turns


def find_struggles(items: Sequence[Item]) -> Iterator[Struggle]:
    """A struggle that nobody ends in words is left out: what came of it is not known."""
    turns = turns_of(items)
    earliest, start, last_complaint = 0, None, 0
    for at, turn in enumerate(turns):
        text = turn.prompt.text
        if start is not None and at - last_complaint > QUIET_TURNS:
            start = None
        if start is not None and (complaints.says_solved(text) or complaints.says_given_up(text)):
            is_solved = complaints.says_solved(text)
            turn.label = "resolution" if is_solved else "abandonment"
            yield Struggle(turns[start : at + 1], "resolved" if is_solved else "abandoned")
            earliest, start = at + 1, None
            continue
        recent = range(max(at - TURNS_BEFORE, earliest), at)
        if not _complains_again(text, [turns[index] for index in recent]):
            continue
        if start is None:
            start = next((index for index in recent if _shows_fault(turns[index])), None)
        turn.label, last_complaint = "frustrated", at


def what_it_is_about(complaint: str, items: Sequence[Item]) -> str:
    """What a bare complaint leaves unsaid: the latest error, and the task."""
    turns = [turn for turn in turns_of(items) if turn.items or turn.prompt.text != complaint][-TURNS_BEFORE:]
    while any(complaints.says_solved(turn.prompt.text) for turn in turns):
        turns.pop(0)
    failure = turns[-1].standing_failure if turns else None
    errors = list(failure.errors.values()) if failure else []
    tasks = [turn.prompt.text[:300] for turn in reversed(turns) if not is_bare(turn.prompt.text)]
    return "\n".join([*errors[:1], *tasks[:2], "It fails."])


def _complains_again(text: str, recent: Sequence[Turn]) -> bool:
    if complaints.says_it_persists(text):
        return True
    pasted = set(error_signatures(text))
    return any(pasted.intersection(error_signatures(turn.prompt.text)) for turn in recent if pasted)


def _shows_fault(turn: Turn) -> bool:
    return turn.label == "frustrated" or complaints.names_fault(turn.prompt.text) or bool(turn.standing_failure)
