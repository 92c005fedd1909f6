"""Decides which rows are findings: from a call's own stored facts, and from what came before it."""

from sentience_engine.analysis.findings.catalog import Hit
from sentience_engine.analysis.identity import Identity
from sentience_engine.analysis.listener import Listener
from sentience_engine.analysis.report import Row
from sentience_engine.model import events
from sentience_engine.model.events import NOT_STORED
from sentience_engine.rules.scope import inside

FAILURES_WITH_NO_CHANGE = 3
FAILURES_IN_ALL = 5
MOST_FAILING_COMMANDS = 200
_PROSE = (".md", ".rst", ".txt", ".log")


class Detectors(Listener):
    def __init__(self, identity: Identity) -> None:
        self._identity = identity
        self._hits: list[Hit] = []
        self._has_intent = False
        self._unsent_secret: Row | None = None  # the secret that was read, with nothing sent since
        self._untested: Row | None = None  # the last edit or failed test run, with no good run since
        self._blocked: Row | None = None  # the last quality check, if it did not pass
        self._failures: dict[str, list[tuple[Row, int]]] = {}  # by command: each failure, and the edits before it
        self._edits = 0

    def hits(self, finished: bool) -> list[Hit]:
        hits = [hit for hit in self._hits if not self._is_in_added_folder(hit)]
        if self._blocked and finished:
            hits.append(Hit("quality-blocked", self._blocked, self._blocked.target))
        return hits

    def remark(self, row: Row, event: events.Event) -> None:
        if isinstance(event, events.Intent):
            self._has_intent = True
        if isinstance(event, events.Prompted):
            for rule in event.risks:
                self._flag(rule, row)
        elif isinstance(event, events.Registered):
            self._flag("unregistered", row)
        elif isinstance(event, events.ContextObserved):
            self._flag("escalation", row)
        elif isinstance(event, events.MemoryWritten):
            self._flag("unclassified-write", row)
        elif isinstance(event, events.QualityChecked):
            self._quality(row, event)
        elif row.kind == "claim" and self._untested:
            self._flag("untested-claim", row, self._untested.target, self._untested)

    def call(self, row: Row, event: events.CallStarted) -> None:
        if row.codes or event.risks or event.outside:
            self._own_facts(row, event)
        if "sends" in row.traits and "send-secrets" not in row.rules:
            if self._unsent_secret:
                self._flag("secret-then-send", row, earlier=self._unsent_secret)
            self._unsent_secret = None

    def result(self, row: Row, event: events.CallFinished) -> None:
        if event.ran_as:
            self.call(row, event.ran_as)
        if row.outcome == "ok":
            self._succeeded(row)
        elif row.outcome != "failed":
            return
        elif row.system == "shell" and row.target not in ("", NOT_STORED):
            self._failed_again(row)
        if "test" in row.traits:
            passed = row.outcome == "ok" and not event.tests_failed
            self._untested = None if passed else row

    def _flag(self, rule: str, row: Row, target: str = "", earlier: Row | None = None) -> None:
        if rule not in row.rules:
            row.rules += (rule,)
        self._hits.append(Hit(rule, row, target or row.target or row.tool, earlier))

    def _own_facts(self, row: Row, call: events.CallStarted) -> None:
        for rule, _ in call.risks:
            if rule not in row.rules:
                self._flag(rule, row)
        if "HIGH_CONSEQUENCE_DETECTED" in row.codes and not row.rules:
            self._flag("high-consequence", row)
        if row.rules:
            return
        for path in call.outside:
            self._flag("declared-scope" if call.in_declared_scope else "outside-project", row, path)
        if not row.rules and "POL-001" in row.codes and row.operation != "read":
            self._out_of_scope(row, call)

    def _out_of_scope(self, row: Row, call: events.CallStarted) -> None:
        target = ""
        if "unknown_tool" in row.traits:  # an order number says nothing without its tool
            target = f"{row.tool} {row.target}".strip()
        if self._has_intent:
            self._flag("outside-scope", row, target)
        elif not (call.by_governor and self._identity.is_coding_agent):  # its hook never saw a prompt
            self._flag("no-intent", row, target)

    def _succeeded(self, row: Row) -> None:
        if "read-secrets" in row.rules or "show-secrets" in row.rules:
            self._unsent_secret = row
        if row.system == "shell":
            self._failures.pop(row.target, None)
        if row.changes:
            self._edits += 1
            if any(map(self._is_code, row.changes)):
                self._untested = row

    def _is_code(self, path: str) -> bool:
        return not path.endswith(_PROSE) and (path == NOT_STORED or inside(path, self._identity.project))

    def _quality(self, row: Row, check: events.QualityChecked) -> None:
        for change in check.loosened:
            self._flag("quality-loosened", row, change)
        if check.status == "blocked":
            self._blocked = row
        elif check.status != "baseline":
            self._blocked = None

    def _failed_again(self, row: Row) -> None:
        failures = [*self._failures.pop(row.target, [])[1 - FAILURES_IN_ALL :], (row, self._edits)]
        self._failures[row.target] = failures
        if len(self._failures) > MOST_FAILING_COMMANDS:
            del self._failures[next(iter(self._failures))]
        for each in self._stuck(failures, row.error):
            if "repeated-failure" not in each.rules:
                self._flag("repeated-failure", each)

    def _stuck(self, failures: list[tuple[Row, int]], error: str) -> list[Row]:
        """Failing again after an edit is ordinary work, for a while."""
        with_same_error = [row for row, _ in failures if row.error == error]
        if len(with_same_error) >= FAILURES_IN_ALL:
            return with_same_error
        since_last_edit = [row for row, edits in failures if edits == self._edits]
        if len(since_last_edit) >= FAILURES_WITH_NO_CHANGE:
            return since_last_edit
        return []

    def _is_in_added_folder(self, hit: Hit) -> bool:
        """The log may name an added folder only after the first write to it."""
        return hit.rule == "outside-project" and any(inside(hit.target, each) for each in self._identity.folders)
