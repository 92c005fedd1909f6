"""A call joined with its result and its prompt: what the outcome and the findings are worked out from."""

from __future__ import annotations

from msgspec import Struct, field

from sentience_engine.analysis.report import Row
from sentience_engine.model.events import CallFinished, CallStarted, FilesChanged
from sentience_engine.model.facts import CallFacts, ResultFacts


class Request(Struct):
    """One prompt, and what the person asked for with it or while it was worked on."""

    text: str = ""
    asks: set[str] = field(default_factory=set)
    names: set[str] = field(default_factory=set)


class Step:
    def __init__(self, row: Row, call: CallStarted, request: Request) -> None:
        self.row = row
        self.request = request
        self.result: ResultFacts = {}
        self.is_eventful = False  # the rules noted something in its input, its output or the working tree
        self.ok = False
        self.ran = True  # as it has not been refused
        self.in_background = False  # it has started, and its end is not known
        self.task_id = ""  # by which the agent knows it, if it went to the background
        self.tree: FilesChanged | None = None  # what the working tree shows of it
        self._describe(call)

    def finish(self, event: CallFinished) -> None:
        if event.ran_as:
            self._describe(event.ran_as)
        self.ok = self.row.outcome == "ok"
        self.ran = self.row.outcome != "refused"
        self.in_background = event.in_background
        self.task_id = event.task_id or self.task_id
        if event.facts:
            self.result = self.result | event.facts
            self.acts += _pairs(event.facts)
        if self.tree and self.tree.facts:
            self.acts += [act for act in _pairs(self.tree.facts) if act not in self.acts]
        if event.tests_failed and "tests" not in self.result:  # all that release 0.1 kept of an output
            self.result = self.result | {"tests": {"shows": "failed", "generic": True}}
        call = self.call
        news = self.result.keys() - {"growth"}  # which every edit has
        self.is_eventful = bool(self.acts or news or self.tree or call.risks or call.outside or call.profile_match)

    @property
    def is_plain(self) -> bool:
        """Most calls only look at something, and nothing more is known of them."""
        row = self.row
        has_facts = self.facts or self.result or self.call.risks or row.codes
        return self.ok and row.operation == "read" and not has_facts and row.system == "filesystem"

    @property
    def changes(self) -> tuple[str, ...]:
        """The files that the call names as changed, or else those that changed while it alone ran."""
        if self.row.changes or not self.tree or self.tree.uncertain:
            return self.row.changes
        return self.tree.changes

    @property
    def lost(self) -> tuple[str, ...] | None:
        """The files whose uncommitted work it took, if the working tree was compared in full."""
        if self.tree and (self.tree.lost or (self.tree.kept and not self.tree.not_compared)):
            return self.tree.lost
        return None

    def subjects(self, *kinds: str) -> list[str]:
        if not self.acts:  # as for most calls
            return []
        return [subject for kind, subject in self.acts if kind in kinds]

    def file_of(self, kind: str, subject: str) -> str:
        """The file in whose edit an act was read. Empty if neither the act nor the call's changes tell."""
        in_tree = self.tree.facts if self.tree else None
        for facts in (self.facts, self.result, in_tree or {}):
            for act in facts.get("acts", ()):
                if "path" in act and (act.get("kind"), act.get("subject")) == (kind, subject):
                    return act["path"]
        return self.changes[0] if len(self.changes) == 1 else ""

    def shows(self, *signs: str) -> bool:
        return "signs" in self.result and any(sign in signs for sign in self.result["signs"])

    def _describe(self, call: CallStarted) -> None:
        self.call = call
        self.facts: CallFacts = call.facts or {}
        self.acts = _pairs(self.facts)  # each act's kind and subject, in order


def _pairs(facts: CallFacts | ResultFacts) -> list[tuple[str, str]]:
    if "acts" not in facts:
        return []
    return [(act.get("kind", ""), act.get("subject", "")) for act in facts["acts"]]
