"""The outcome: what came of a session. It leads Summary, the pulse, the board's detail and the exports."""

from collections.abc import Iterator
from typing import NamedTuple

from sentience_engine.analysis.outcome_types import Commit, Outcome, PullRequest, Push, Tests
from sentience_engine.analysis.report import Overview, Report
from sentience_engine.model.events import GOVERNOR
from sentience_tui.views.changes import lasting_files, total_of
from sentience_tui.views.pane import DOT, Line, Link, Pane, Span, label_column, separated
from sentience_tui.views.text import count, fit, listed

REPLY_LENGTH = 220  # three rows of a narrow terminal
RUNS_SHOWN = 3
ACT_LENGTH = 54
LONGEST_TEST_NAME = 50
BRANCHES_SHOWN = 2
PULL_REQUESTS_SHOWN = 3
VERDICT_STYLES = {"passed": "good", "failed": "bad", "unknown": "medium", "pending": "medium"}
_STATES = {
    "working": ("working", "good"),
    "needs_you": ("needs you", "medium"),
    "finished": ("finished", ""),
    "stopped": ("stopped", "bad"),
}


class Fact(NamedTuple):
    """One labelled statement of the outcome."""

    label: str
    spans: tuple[Span, ...]
    link: Link | None = None

    @property
    def text(self) -> str:
        return "".join(text for text, _ in self.spans)

    def line(self) -> Line:
        return Line(label_column(self.label), whole=self.spans, wrap=True, link=self.link)


def outcome(report: Report, now: float) -> Pane:
    return Pane([*_reply(report.overview.outcome), *(fact.line() for fact in facts_of(report, now))])


def listed_outcome(overview: Overview, now: float) -> Pane:
    """The outcome of a session that is listed and not opened, as on the board."""
    files = _listed_files(overview)
    facts = _facts(overview, [(files, "number")] if files else [], now)
    return Pane([*_reply(overview.outcome), *(fact.line() for fact in facts)])


def facts_of(report: Report, now: float) -> list[Fact]:
    facts = list(_facts(report.overview, total_of(lasting_files(report), report.unlisted_files), now))
    if report.quality:
        result = report.quality.target.removeprefix("Quality check: ")
        spans: list[Span] = [(result, "bad" if report.quality.outcome == "failed" else "")]
        if report.edited_since_quality:
            spans.append((", but the code changed after it", "medium"))
        facts.append(Fact("Quality", tuple(spans), ("row", str(report.quality.index))))
    return facts


def state_of(overview: Overview, now: float) -> Span:
    return _STATES[overview.outcome_at(now).state]


def headline(overview: Overview, now: float) -> Span:
    """The one thing to say of the outcome in a list: trouble if there is any, or else how far the work got."""
    outcome = overview.outcome
    state = state_of(overview, now)
    if overview.empty or not (overview.title or overview.totals.tool_calls or overview.totals.turns):
        return "", ""
    if state == _STATES["stopped"]:
        return state
    if outcome.tests.verdict == "failed":
        return "tests failed", "bad"
    if state == _STATES["needs_you"]:
        return state
    if outcome.pull_requests:
        return pull_request_name(outcome.pull_requests[-1]), ""
    if outcome.pushes:
        return "pushed", ""
    if outcome.commits:
        return count(len(standing_commits(outcome)), "commit"), ""
    return _listed_files(overview), "muted"


def _listed_files(overview: Overview) -> str:
    """As in "5 files", without the scratch files that Summary leaves out too."""
    lasting = overview.files_changed - overview.scratch_files
    if overview.uncounted_changes:
        return f"{lasting:,}+ files" if lasting else "some files"
    return count(lasting, "file") if lasting else ""


def last_words(outcome: Outcome, most: int = REPLY_LENGTH) -> str:
    from sentience_engine.analysis.outcome.reply import excerpt  # a list has no use for its many patterns

    return excerpt(outcome.stored_reply, most, with_question=outcome.state == "needs_you")


def standing_commits(outcome: Outcome) -> list[Commit]:
    return [commit for commit in outcome.commits if not commit.replaced]


def pull_request_name(request: PullRequest) -> str:
    return f"PR #{request.number}" if request.number else "PR"


def _reply(outcome: Outcome) -> list[Line]:
    words = last_words(outcome)
    return [Line(((" ", ""),), whole=((f"“{words}”", ""),))] if words else []


def _facts(overview: Overview, files: list[Span], now: float) -> Iterator[Fact]:
    outcome = overview.outcome_at(now)
    if outcome.cause and outcome.state == "stopped":
        yield Fact("Stopped", ((outcome.cause, "bad"),))
    elif outcome.cause:
        yield Fact("Needs you", ((outcome.cause, "medium"),))
    if overview.source == GOVERNOR:
        yield Fact("Changed", (("not known: this record holds no commands, paths or output", "muted"),))
        return
    deliveries = separated((text, "") for text in _deliveries(outcome))
    changed = (*files, DOT, *deliveries) if files and deliveries else (*files, *deliveries)
    nothing = "not known: no text was stored" if overview.paths_not_stored else "no change was seen"
    yield Fact("Changed", changed or ((nothing, "muted"),))
    yield Fact("Tests", _tests(outcome), ("call", outcome.tests.call) if outcome.tests.call else None)
    if outcome.acts:
        acts = [fit(" ".join(act.text.split()), ACT_LENGTH).rstrip() for act in reversed(outcome.acts)]
        yield Fact("Also", ((listed(acts, 1), ""),), ("call", outcome.acts[-1].call))
    if outcome.dependencies:
        names = [each.name for each in outcome.dependencies]
        yield Fact("Added", ((f"{listed(names, 4)} as {'dependencies' if names[1:] else 'a dependency'}", ""),))


def _deliveries(outcome: Outcome) -> Iterator[str]:
    commits = standing_commits(outcome)
    if commits:
        yield count(len(commits), "commit")
    if outcome.pushes:
        yield from _pushes("pushed", [push for push in outcome.pushes if not push.forced])
        yield from _pushes("force-pushed", [push for push in outcome.pushes if push.forced])
    elif commits:
        yield "no push seen"
    actions: dict[str, list[str]] = {}
    for request in outcome.pull_requests:
        done = actions.setdefault(pull_request_name(request), [])
        if request.action not in done:
            done.append(request.action)
    if len(actions) <= PULL_REQUESTS_SHOWN:
        yield from (f"{name} {', '.join(done)}" for name, done in actions.items())
        return
    every = [action for done in actions.values() for action in done]
    yield from (f"{count(every.count(action), 'PR')} {action}" for action in dict.fromkeys(every))


def _pushes(verb: str, pushes: list[Push]) -> Iterator[str]:
    branches = list(dict.fromkeys(push.branch for push in pushes if push.branch))
    if len(branches) > BRANCHES_SHOWN:
        yield f"{verb} {len(branches):,} branches"
    elif pushes:
        yield f"{verb} {listed(branches)}".strip()


def _end_of(name: str) -> str:
    return name if len(name) <= LONGEST_TEST_NAME else f"…{name[1 - LONGEST_TEST_NAME :]}"


def _tests(outcome: Outcome) -> tuple[Span, ...]:
    tests = outcome.tests
    spans = _runs(tests)
    remarks: list[Span] = []
    if tests.verdict == "failed" and tests.failing:
        remarks.append((listed([_end_of(name) for name in tests.failing], 2), ""))
    if tests.count:
        remarks.append(("code edited since", "medium") if tests.edited_since else ("no code edited since", ""))
    if outcome.ci:
        remarks.append((f"CI {outcome.ci}", VERDICT_STYLES.get(outcome.ci, "")))
    for remark in remarks:
        spans += [DOT, remark]
    return tuple(spans)


def _runs(tests: Tests) -> list[Span]:
    """The verdicts in order, if they are few. Only the last is in colour, as it alone still holds."""
    if not tests.count:
        return [("none run, though code was edited", "medium") if tests.edited_since else ("none run", "muted")]
    *earlier, last = tests.runs
    spans: list[Span] = [(f"{verdict}, ", "muted") for verdict in earlier]
    if tests.count > RUNS_SHOWN:
        spans = [(f"{tests.count:,} runs, the last ", "muted")]
    spans.append((last, VERDICT_STYLES[last]))
    if tests.summary:
        spans.append((f" ({tests.summary})", ""))
    return spans
