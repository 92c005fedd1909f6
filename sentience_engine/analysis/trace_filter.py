"""Arranges a trace for reading: subagents under the calls that started them, folded, and filtered by a query."""

import os
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping

from sentience_engine.analysis.report import Report, Row, Subagent
from sentience_engine.analysis.turn_details import TurnDetails

Test = Callable[[Row], bool]
PROMPTS = ("prompt", "command")
STATES = ("failed", "flagged", "refused", "interrupted", "ok", "change", "prompt", "test", "milestone")
_TERM = re.compile(r'(!?)(?:(tool|op|agent|file|is):)?(?:"([^"]*)"?|(\S*))', re.IGNORECASE)


def nested(rows: list[Row], subagents: Iterable[Subagent]) -> list[Row]:
    """Each subagent's rows together: after the call that started it or, if that is not known, where they begin."""
    starters = {each.id: each.started_by for each in subagents}
    if not starters:
        return rows
    own: dict[str, list[Row]] = {}
    for row in rows:
        if row.agent:
            own.setdefault(row.agent, []).append(row)
    started: dict[str, list[str]] = {}
    for agent, call in starters.items():
        if call:
            started.setdefault(call, []).append(agent)
    arranged: list[Row] = []
    waiting = [iter(rows)]
    while waiting:
        for row in waiting[-1]:
            if row.agent and len(waiting) == 1:
                agents = [row.agent] if row.agent in own else []
            else:
                arranged.append(row)
                agents = started.get(row.id, [])
            if agents:
                waiting.append(iter([each for agent in agents for each in own.pop(agent, ())]))
                break
        else:
            waiting.pop()
    return arranged


def folded(rows: list[Row], heads: Collection[int]) -> tuple[list[Row], dict[int, int]]:
    """The rows that show when those at the indexes `heads` are folded, and how many each hides."""
    shown, hidden, head = [], dict.fromkeys(heads, 0), None
    for row in rows:
        if head and holds(head, row):
            hidden[head.index] += 1
        else:
            shown.append(row)
            head = row if row.index in hidden else None
    return shown, hidden


def holds(head: Row, row: Row) -> bool:
    """Whether a row that follows `head` in a nested trace belongs under it."""
    if head.kind in PROMPTS:
        return row.kind not in PROMPTS
    return bool(row.agent) and not head.agent


def matcher(query: str, report: Report, flagged: Mapping[int, str]) -> Test:
    """Every term must hold. A term is text, "quoted text" or field:value; a leading ! turns it round."""
    tests = list(_tests(query.lower(), report, flagged))
    return tests[0] if len(tests) == 1 else lambda row: all(test(row) for test in tests)


def plain_words(query: str) -> list[str]:
    return [
        quoted or bare
        for negated, field, quoted, bare in _TERM.findall(query)
        if not (negated or field) and (quoted or bare)
    ]


def _tests(query: str, report: Report, flagged: Mapping[int, str]) -> Iterator[Test]:
    for negated, field, quoted, bare in _TERM.findall(query):
        if value := quoted or bare:
            test = _test(field, value, report, flagged)
            yield _opposite(test) if negated else test


def _opposite(test: Test) -> Test:
    return lambda row: not test(row)


def _test(field: str, value: str, report: Report, flagged: Mapping[int, str]) -> Test:
    if field == "tool":
        return lambda row: value in row.tool.lower()
    if field == "op":
        return lambda row: row.operation.startswith(value)
    if field == "agent":
        named = (each for each in report.subagents if value in f"{each.id} {each.type} {each.description}".lower())
        agents = {None} if value == "main" else {each.id for each in named}
        return lambda row: row.agent in agents
    if field == "file":
        return lambda row: value in "\n".join(row.changes + row.reads).lower()
    if field == "is":
        states = {state for state in STATES if state.startswith(value)}
        return lambda row: (
            ("failed" if row.tests == "failed" else row.outcome) in states
            or ("failed" in states and row.kind == "api-error")
            or ("test" in states and bool(row.tests))
            or ("milestone" in states and row.milestone)
            or ("flagged" in states and row.index in flagged)
            or ("change" in states and bool(row.changes))
            or ("prompt" in states and row.kind in PROMPTS)
        )
    return lambda row: value in f"{row.tool}\n{row.target or row.system}\n{row.error}".lower()


def behind(link: tuple[str, str], report: Report, turns: TurnDetails) -> tuple[str, Test]:
    """A name for what a line of a view refers to, and a test for its rows."""
    kind, key = link
    if kind == "finding":
        finding = report.findings[int(key)]
        events = set(finding.events)
        return finding.title, lambda row: row.index in events
    if kind == "file":
        return os.path.basename(key), lambda row: key in row.changes
    if kind == "subagent":
        agent = next((each for each in report.subagents if each.id == key), Subagent(key))
        return agent.description or key, lambda row: row.agent == key or row.id == (agent.started_by or None)
    if kind == "call":
        return "", lambda row: row.id == key
    if kind == "model":
        calls = turns.calls_of(key)
        return key, lambda row: row.id in calls
    index = int(key)
    return "", lambda row: row.index == index
