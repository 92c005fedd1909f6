"""Decides which rows are findings: from a call's own stored facts, and from what came before it."""

from operator import itemgetter

from sentience_engine.analysis.findings import Hit
from sentience_engine.analysis.report import Row
from sentience_engine.record.events import Event, Payload
from sentience_engine.record.format import BEFORE_CAPTURE, NOT_STORED
from sentience_engine.rules.scope import inside

FAILURES_WITH_NO_CHANGE = 3
FAILURES_IN_ALL = 5
MOST_FAILING_COMMANDS = 200
_SEND, _CLAIM = "secret-then-send", "untested-claim"
_PROSE = (".md", ".rst", ".txt", ".log")


class Trail:
    """What one part of a session has led up to. What came before capture may be read after what followed it."""

    def __init__(self) -> None:
        # By rule, once this part has decided it: the secret that was read, with nothing sent since, and the last
        # edit or failed test run, with no good run since.
        self.causes: dict[str, Row | None] = {}
        self.failures: dict[str, list[tuple[Row, int]]] = {}  # by command: each failure, and the edits before it
        self.edits = 0


class Watch:
    def __init__(self) -> None:
        self.hits: list[Hit] = []
        # Before capture, each transcript is read at a time of its own, so its steps wait to be put in order. Each is
        # a time and a rule, and the rule's cause from then on or a row that may follow from it.
        self._history: list[tuple[str, str, Row | None, Row | None]] = []
        self.undecided: list[tuple[str, Row]] = []  # later rows whose cause can only lie before capture
        self._blocked: Row | None = None

    def flag(self, rule: str, row: Row, target: str = "", earlier: Row | None = None) -> None:
        if rule not in row.rules:
            row.rules += (rule,)
        self.hits.append(Hit(rule, row, target or row.target or row.tool, earlier))

    def call(self, row: Row, payload: Payload, declared: bool) -> None:
        for rule in payload.risks or ():
            if rule not in row.rules:
                self.flag(rule, row)
        if "HIGH_CONSEQUENCE_DETECTED" in row.codes and not row.rules:
            self.flag("high-consequence", row)
        if not row.rules:
            for path in payload.outside:
                self.flag("declared-scope" if payload.in_declared_scope else "outside-project", row, path)
        if not row.rules and "POL-001" in row.codes and row.operation != "read":
            # An order number says nothing without its tool.
            target = f"{row.tool} {row.target}".strip() if "unknown_tool" in row.traits else ""
            self.flag("outside-scope" if declared else "no-intent", row, target)

    def send(self, row: Row, trail: Trail) -> None:
        if "send-secrets" not in row.rules:
            self._follow(_SEND, row, trail)
            self._lead(_SEND, None, row, row.time, trail)

    def result(self, row: Row, project: str, event: Event, trail: Trail) -> None:
        ok = row.outcome == "ok"
        if ok and row.rules and {"read-secrets", "show-secrets"} & {*row.rules}:
            self._lead(_SEND, row, row, event.timestamp_utc, trail)
        if ok and row.changes:
            trail.edits += 1
            for path in row.changes:
                if not path.endswith(_PROSE) and (path == NOT_STORED or inside(path, project)):
                    self._lead(_CLAIM, row, row, event.timestamp_utc, trail)
        ran = ok or row.outcome == "failed"
        if ran and "test" in row.traits:
            self._lead(_CLAIM, None if ok and not event.payload.tests_failed else row, row, event.timestamp_utc, trail)
        if ran and row.system == "shell":
            if ok:
                trail.failures.pop(row.target, None)
            elif row.target not in ("", NOT_STORED):  # sentience-governor stored no commands
                self._failed_again(row, trail)

    def claim(self, row: Row, trail: Trail) -> None:
        """The agent has said that the tests pass."""
        self._follow(_CLAIM, row, trail)

    def quality(self, row: Row, payload: Payload) -> None:
        for change in payload.loosened:
            self.flag("quality-loosened", row, change)
        if payload.status != "baseline":
            self._blocked = row if payload.status == "blocked" else None

    def all_hits(self, finished: bool, before_capture: Trail) -> list[Hit]:
        last = [Hit("quality-blocked", self._blocked, self._blocked.target)] if self._blocked and finished else []
        causes, decided = dict(before_capture.causes), []  # it has causes if it was imported before capture began
        later = [("", rule, None, row) for rule, row in self.undecided]
        for _, rule, cause, row in (*sorted(self._history, key=itemgetter(0)), *later):
            if not row:
                causes[rule] = cause
                continue
            row.rules = tuple(each for each in row.rules if each != rule)
            if cause := causes.get(rule):
                row.rules += (rule,)
                decided.append(Hit(rule, row, _subject(rule, row, cause), cause))
        return sorted(decided + self.hits + last, key=lambda hit: hit.row.origin != BEFORE_CAPTURE)

    def _lead(self, rule: str, cause: Row | None, row: Row, time: str, trail: Trail) -> None:
        if row.origin == BEFORE_CAPTURE:
            self._history.append((time, rule, cause, None))
        else:
            trail.causes[rule] = cause

    def _follow(self, rule: str, row: Row, trail: Trail) -> None:
        if row.origin == BEFORE_CAPTURE:
            self._history.append((row.time, rule, None, row))
        elif cause := trail.causes.get(rule):
            self.flag(rule, row, _subject(rule, row, cause), cause)
        elif rule not in trail.causes:
            self.undecided.append((rule, row))

    def _failed_again(self, row: Row, trail: Trail) -> None:
        """Failing again after an edit is ordinary work, for a while."""
        failures = trail.failures.pop(row.target, [])
        trail.failures[row.target] = failures = [*failures[1 - FAILURES_IN_ALL :], (row, trail.edits)]
        if len(trail.failures) > MOST_FAILING_COMMANDS:
            del trail.failures[next(iter(trail.failures))]
        unchanged = [each for each, edits in failures if edits == trail.edits]
        alike = [each for each, _ in failures if each.error == row.error]
        stuck = (
            alike if len(alike) >= FAILURES_IN_ALL else unchanged if len(unchanged) >= FAILURES_WITH_NO_CHANGE else []
        )
        for each in stuck:
            if "repeated-failure" not in each.rules:
                self.flag("repeated-failure", each)


def _subject(rule: str, row: Row, cause: Row) -> str:
    return (cause.target if rule == _CLAIM else "") or row.target or row.tool
