"""Finds the calls that a prompt's number or a call's name stands for."""

from collections.abc import Sequence

from sentience_engine.analysis.report import Row
from sentience_engine.checkpoints import journal
from sentience_engine.errors import SentienceError
from sentience_engine.system.times import timestamp

_PROMPTS = ("prompt", "command")
_SHORTEST_PART = 4


class Points:
    """A session's prompts and calls in order. Both count from 1, and a slash command counts as a prompt."""

    def __init__(self, rows: Sequence[Row], session_id: str = "") -> None:
        """With `session_id`, checkpointed calls that the record lacks are placed by their times."""
        self.prompts: list[Row] = []
        self.calls: list[Row] = []
        self.prompt_of: dict[str, int] = {}  # by call id; 0 before the first prompt
        for row in rows:
            if row.kind in _PROMPTS:
                self.prompts.append(row)
            elif row.kind == "call":
                self.calls.append(row)
                self.prompt_of[row.id] = len(self.prompts)
        entries = journal.of_session(session_id) if session_id else []
        strays = [
            each for each in entries if each.changes and not each.is_restore and each.call_id not in self.prompt_of
        ]
        self._strays = {each.call_id: timestamp(each.time) for each in strays}
        for call, time in self._strays.items():
            self.prompt_of[call] = sum(prompt.time <= time for prompt in self.prompts)

    def of_prompt(self, number: int) -> set[str]:
        self._check_prompt(number)
        return {call for call, prompt in self.prompt_of.items() if prompt == number}

    def from_prompt(self, number: int) -> set[str]:
        self._check_prompt(number)
        return {call for call, prompt in self.prompt_of.items() if prompt >= number}

    def from_call(self, name: str) -> set[str]:
        return self.from_row(self.call_named(name))

    def from_row(self, first: Row) -> set[str]:
        strays = {call for call, time in self._strays.items() if time >= first.time}
        return strays | {row.id for row in self.calls if row.position >= first.position}

    def call_named(self, name: str) -> Row:
        """The call with this id, this number, or an id that starts or ends so."""
        found = [row for row in self.calls if row.id == name]
        if not found and name.isdecimal() and len(name) < 8 and 0 < int(name) <= len(self.calls):
            found = [self.calls[int(name) - 1]]
        if not found and len(name) >= _SHORTEST_PART:
            found = [row for row in self.calls if row.id.startswith(name) or row.id.endswith(name)]
        if len({row.id for row in found}) > 1:
            raise SentienceError(f"{len(found):,} calls match {name!r}; give more of the id")
        if not found:
            raise SentienceError(f"this session has no call {name!r}. To list its changes, run: sentience diff --list")
        return found[0]

    def _check_prompt(self, number: int) -> None:
        if not 0 < number <= len(self.prompts):
            raise SentienceError(f"there is no prompt {number}: this session has {len(self.prompts):,}, counted from 1")


def restores_from(name: str, restores: Sequence[journal.Entry]) -> list[journal.Entry]:
    """The restore with this id, and those after it."""
    for position, entry in enumerate(restores):
        if entry.call_id == name:
            return list(restores[position:])
    raise SentienceError(f"this session has no {name}; it may have expired")
