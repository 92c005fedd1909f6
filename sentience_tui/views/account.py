"""The account of the work, entry by entry. Key Events and the exports each lay it out."""

import posixpath
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from sentience_engine.analysis.outcome_types import Outcome
from sentience_engine.analysis.report import Report, Row, Work
from sentience_engine.analysis.titles import gist, is_housekeeping
from sentience_engine.sessions.scratch_files import scratch_among
from sentience_tui.views.changes import number_of
from sentience_tui.views.outcome import VERDICT_STYLES, pull_request_name, standing_commits
from sentience_tui.views.pane import Span
from sentience_tui.views.text import count, listed, local
from sentience_tui.views.trace import findings_by_row, label_of, subject_of

NAMES_SHOWN = 4
_PERSONS_ANSWERS = {"refused": "Refused", "interrupted": "Stopped"}


@dataclass
class Entry:
    row: Row  # where it happened
    kind: str  # prompt, folded (prompts that changed nothing), event, or detail (which may be left out)
    label: Span
    text: str
    is_code: bool = False
    figures: list[Span] = field(default_factory=list)
    cost: float | None = None
    severity: str = ""
    finding: str = ""  # the title of the worst finding that the row is part of
    repeats: int = 1


def account(report: Report) -> list[Entry]:
    """A prompt that changed something is followed by what happened under it. The others are folded."""
    teller = _Teller(report)
    entries: list[Entry] = []
    quiet: list[Work] = []
    has_opening = False
    for work in report.work:
        told = teller.events(work)
        asks_for_work = bool(work.prompt) and not _is_housekeeping(work)
        if told or (asks_for_work and not has_opening) or teller.is_flagged(work.prompt):
            entries += [*teller.folded(quiet), *teller.prompt(work), *told]
            quiet = []
            has_opening |= asks_for_work
        else:
            quiet.append(work)
    return entries + teller.folded(quiet)


def shortened(entries: list[Entry], most: int) -> tuple[list[Entry], int]:
    """The opening, the findings and the latest entries, and how many that leaves out."""
    ranked = sorted(range(len(entries)), key=lambda at: (at == 0, bool(entries[at].finding), at), reverse=True)
    return [entries[at] for at in sorted(ranked[:most])], len(ranked[most:])


def with_days(entries: list[Entry]) -> Iterator[tuple[str, Entry]]:
    """If there are several days, the first entry of each comes with its date."""
    days = [local(entry.row.time, "%a %d %b %Y") for entry in entries]
    has_several = len(set(days) - {""}) > 1
    for entry, day, day_before in zip(entries, days, ["", *days], strict=False):
        yield day if has_several and day != day_before else "", entry


class _Teller:
    """Makes the entries of one report."""

    def __init__(self, report: Report) -> None:
        self._report = report
        self._costs = {share.key: share.cost_usd for share in report.spend.by_prompt}
        self._findings = findings_by_row(report)
        self._scratch = scratch_among((file.path for file in report.files), report.overview)
        self._kinds = {file.path: file.kind for file in report.files}
        self._commits = Counter(each.call for each in standing_commits(report.overview.outcome))
        self._milestones: dict[str, list[tuple[str, str]]] = {}
        for call, label, text in _milestones(report.overview.outcome):
            self._milestones.setdefault(call, []).append((label, text))

    def is_flagged(self, row: Row | None) -> bool:
        return row is not None and row.index in self._findings

    def prompt(self, work: Work) -> list[Entry]:
        if not work.prompt:
            return []
        entry = Entry(work.prompt, "prompt", label_of(work.prompt), gist(work.prompt.target), cost=self._cost([work]))
        if files := self._files(work):
            entry.figures.append((number_of([self._kinds.get(path, "file") for path in files]), ""))
        if commits := sum(self._commits[row.id] for row in work.events if row.milestone):
            entry.figures.append((count(commits, "commit"), ""))
        if work.test_runs:
            verdict = work.test_runs[-1].tests
            entry.figures.append((f"tests {verdict}", VERDICT_STYLES[verdict]))
        if work.calls and not entry.figures:
            entry.figures.append((count(work.calls, "call"), "muted"))
        return [self._flagged(entry)]

    def folded(self, quiet: list[Work]) -> list[Entry]:
        """One entry for prompts in a row that changed nothing. Housekeeping alone gets none."""
        prompts = [work.prompt for work in quiet if work.prompt and not _is_housekeeping(work)]
        if not prompts:
            return []
        text = gist(prompts[0].target)
        figures = [(f"{len(prompts):,} prompts, no change" if prompts[1:] else "no change", "muted")]
        return [Entry(prompts[0], "folded", ("Asked", "muted"), text, figures=figures, cost=self._cost(quiet))]

    def events(self, work: Work) -> list[Entry]:
        entries = [*self._details(work), *(entry for row in work.events for entry in self._event(row))]
        entries = [entry for entry in entries if not _is_minor(entry)]
        entries.sort(key=lambda entry: entry.row.position)
        if work.earlier_events and entries:
            text = f"{count(work.earlier_events, 'earlier event')} of this prompt, in Full Trace"
            entries.insert(0, Entry(entries[0].row, "event", ("…", "muted"), text))
        return _without_repeats(entries)

    def _details(self, work: Work) -> Iterator[Entry]:
        if files := self._files(work):
            names = list(dict.fromkeys(map(posixpath.basename, files)))
            yield Entry(work.changes[files[0]], "detail", ("Changed", "muted"), listed(names, NAMES_SHOWN))
        if work.test_runs:
            last = work.test_runs[-1]
            verdict = (last.tests, VERDICT_STYLES[last.tests])
            if last.tests == "passed" and any(run.tests == "failed" for run in work.test_runs):
                verdict = ("failed, then passed", "good")
            yield Entry(last, "detail", ("Tests", "muted"), last.target, is_code=True, figures=[verdict])

    def _event(self, row: Row) -> list[Entry]:
        milestones = self._milestones.get(row.id, []) if row.kind == "call" else []
        entries = [Entry(row, "event", (label, "heading"), text) for label, text in milestones]
        if not entries:
            entries = [self._plain(row)]
        self._flagged(entries[-1])
        return entries

    def _plain(self, row: Row) -> Entry:
        is_call = row.kind == "call"
        entry = Entry(row, "event", label_of(row), subject_of(row, self._report.overview.project), is_call)
        if row.outcome in _PERSONS_ANSWERS:
            entry.text = f"{entry.label[0]} {entry.text}"
            entry.label = (_PERSONS_ANSWERS[row.outcome], "medium")
        elif row.tests == "failed":
            entry.figures.append(("tests failed", "bad"))
        elif row.outcome == "failed":
            entry.figures.append(("failed", "bad"))
        return entry

    def _flagged(self, entry: Entry) -> Entry:
        if finding := self._findings.get(entry.row.index):
            entry.severity = finding.severity
            entry.finding = finding.title
        return entry

    def _files(self, work: Work) -> list[str]:
        return [path for path in work.changes if path not in self._scratch]

    def _cost(self, works: list[Work]) -> float | None:
        costs = [self._costs.get(str(work.prompt.index)) for work in works if work.prompt]
        return sum(filter(None, costs)) or None


def _milestones(outcome: Outcome) -> Iterator[tuple[str, str, str]]:
    """Each with the id of its call, a label and a text."""
    for commit in outcome.commits:
        text = f"{(commit.hash or '')[:7]} {commit.subject}".strip() or "its hash was not shown"
        yield commit.call, "Commit", text + (" (amended later)" if commit.replaced else "")
    for push in outcome.pushes:
        yield push.call, "Push", (push.branch or "a branch") + (", forced" if push.forced else "")
    for request in outcome.pull_requests:
        yield request.call, pull_request_name(request), f"{request.action} {request.url or ''}".strip()
    for act in outcome.acts:
        yield act.call, "Outside", act.text


def _is_minor(entry: Entry) -> bool:
    """A call that is here only for a low finding, which Focus has."""
    row = entry.row
    return entry.severity == "low" and row.kind == "call" and not row.milestone and row.outcome not in _PERSONS_ANSWERS


def _is_housekeeping(work: Work) -> bool:
    return work.prompt is not None and is_housekeeping(work.prompt.target)


def _without_repeats(entries: list[Entry]) -> list[Entry]:
    """Of one prompt's entries that look alike, the last stands for all."""
    kept: dict[tuple[object, ...], Entry] = {}
    for entry in entries:
        look = _look(entry)
        if look in kept:
            entry.repeats += kept.pop(look).repeats
        kept[look] = entry
    return list(kept.values())


def _look(entry: Entry) -> tuple[object, ...]:
    return entry.label, entry.text, tuple(entry.figures), entry.finding, entry.row.origin
