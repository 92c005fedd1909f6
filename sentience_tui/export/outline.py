"""What a report says and in which order, masked. Markdown and HTML only lay it out."""

import time
from collections.abc import Collection
from typing import NamedTuple

from sentience_engine.analysis.cause_types import Cause
from sentience_engine.analysis.report import Finding, Report, Share
from sentience_engine.analysis.titles import gist
from sentience_engine.archive import outline as archived
from sentience_engine.export.masking import masked
from sentience_engine.history.filters import project_name
from sentience_engine.history.sessions import copies_of
from sentience_engine.model.events import GOVERNOR
from sentience_engine.record.catalog import SessionRef
from sentience_engine.sessions.changes import add_line_counts
from sentience_engine.sessions.conversation import conversation_of
from sentience_engine.system.times import seconds
from sentience_tui.export.diffs import Diffs, diffs_of
from sentience_tui.views import focus
from sentience_tui.views.account import Entry, account, shortened, with_days
from sentience_tui.views.causes import cause_label, counted_causes
from sentience_tui.views.changes import lasting_files, number_of, path_of, what_changed
from sentience_tui.views.files import why_no_files
from sentience_tui.views.outcome import facts_of, last_words, standing_commits, state_of
from sentience_tui.views.summary import activity, cost, parts_left_out
from sentience_tui.views.text import count, duration, local, money, short_path
from sentience_tui.views.trace import origin_remark

MOST_FILES = 50
MOST_COMMITS = 30
MOST_ACTS = 10
MOST_EVENTS = 100
MOST_SHARES = 5
REPLY_LENGTH = 600
LONGEST_COMMAND = 120
NO_CONVERSATION = "The conversation is not kept."
FOOTNOTE = "Made by Sentience. Secrets are masked as far as they are recognised."


class Folded(NamedTuple):
    """A text that may be too long for a line."""

    line: str
    whole: str = ""  # if the line leaves something out


class Step(NamedTuple):
    """An entry of Key Events."""

    row: int
    day: str
    time: str
    is_prompt: bool
    severity: str
    label: str
    text: Folded
    is_code: bool
    remarks: list[tuple[str, str]]  # each with the name of its style


class IndexRow(NamedTuple):
    """A session, in the list that opens a document of several."""

    session_id: str
    title: str
    project: str
    started: str
    state: str
    findings: str
    cost: str


class Outline:
    """One session's report."""

    def __init__(self, report: Report) -> None:
        self._unmasked = add_line_counts(report)
        self._report = report = masked(report)
        overview = report.overview
        now = time.time()
        self.session_id = overview.session_id
        self.title = overview.title or "No prompt recorded"
        self.project = project_name(overview.project)
        self.project_path = overview.project or ""
        self.branch = overview.outcome.branch
        self.started = local(overview.started, "%Y-%m-%d %H:%M %Z")
        self.took = duration((seconds(overview.last_active) or 0) - (seconds(overview.started) or 0))
        self.state, self.state_style = state_of(overview, now)
        self.origin = overview.origin
        self.reply = last_words(overview.outcome, REPLY_LENGTH)
        self.facts = facts_of(report, now)
        self.tests = overview.outcome.tests
        self.totals = report.counted
        self.activity = activity(self.totals, overview.subagents)
        self.cost = cost(self.totals) if self.totals.tokens.total else "no tokens recorded"
        self.other_parts = [f"{label}: {text}" for label, text in parts_left_out(overview).items()]
        self.findings = report.findings
        self.finding_counts = {severity: number for severity, number in overview.finding_counts.items() if number}
        self.is_clean = focus.is_clean(report)
        self.caveats = report.caveats

    @property
    def about(self) -> list[str]:
        return list(filter(None, [self.started, self.took, self.origin]))

    @property
    def verdict(self) -> list[str]:
        """What Focus says apart from findings and caveats: what was checked, and what the profile accepts."""
        said = [] if self.findings else [focus.nothing_found(self._report)]
        if self._report.accepted:
            said.append(focus.accepted(self._report))
        return said

    @property
    def token_classes(self) -> list[tuple[str, int]]:
        tokens = self.totals.tokens
        output = "Output (at least)" if self.totals.turns_with_partial_output else "Output"
        classes = [("Input", tokens.prompt), (output, tokens.completion)]
        return [*classes, ("Cache read", tokens.cached_read), ("Cache write", tokens.cached_write)]

    @property
    def findings_found(self) -> str:
        """As in "1 high, 2 low"."""
        return ", ".join(f"{number:,} {severity}" for severity, number in self.finding_counts.items())

    def index_row(self) -> IndexRow:
        totals = self._report.overview.totals
        price = money(totals.cost_usd, totals.unpriced_tokens) if totals.tokens.total else ""
        return IndexRow(self.session_id, self.title, self.project, self.started, self.state, self.findings_found, price)

    def heading(self, finding: Finding) -> str:
        return focus.heading(finding) + (", before capture" if finding.before_capture else "")

    def prompt_of(self, finding: Finding) -> str:
        return gist(finding.prompt or "")

    def targets(self, finding: Finding) -> tuple[list[Folded], str]:
        """Its commands or paths, and what the list leaves out."""
        shown = [folded(self._path(target)) for target in finding.targets]
        return shown, _not_shown(finding.target_count - len(shown), "other")

    def commits(self) -> tuple[list[tuple[str, str]], str]:
        """The latest commits' hashes and subjects, and what the list leaves out."""
        commits = standing_commits(self._report.overview.outcome)
        shown = [((commit.hash or "")[:7], commit.subject) for commit in commits[-MOST_COMMITS:]]
        return [each for each in shown if any(each)], _not_shown(len(commits) - len(shown), "earlier commit")

    def acts(self) -> tuple[list[str], str]:
        """The latest of its other acts on the outside world, and what the list leaves out."""
        acts = list(dict.fromkeys(act.text for act in self._report.overview.outcome.acts))
        return [folded(act).line for act in acts[-MOST_ACTS:]], _not_shown(len(acts) - MOST_ACTS, "earlier act")

    def files(self, most: int = MOST_FILES, besides: Collection[str] = ()) -> tuple[list[tuple[str, str]], str]:
        """Each path with how it changed, and what the list leaves out."""
        files = lasting_files(self._report)
        if not files and self._report.overview.source == GOVERNOR:
            return [], "This record does not say which files changed."
        if not files and self._report.overview.paths_not_stored:
            return [], why_no_files(self._report.overview)
        if not files:
            return [], "No changed file was seen."
        files = [file for file in files if self._path(file.path) not in besides]
        shown = sorted((path_of(file, self._report.overview.project), what_changed(file)) for file in files[:most])
        others = files[len(shown) :]
        if all(file.kind == "file" for file in others):
            return shown, _not_shown(len(others), "more file")
        return shown, f"Not shown: {number_of([file.kind for file in others])}."

    def diffs(self) -> Diffs:
        return diffs_of(self._unmasked)

    def conversation(self) -> list[archived.Entry]:
        """The prompts, replies and calls, which the archive masks. It is empty if they are not kept."""
        overview = self._unmasked.overview
        kept = conversation_of(overview.session_id, overview.source, overview.transcript or "")
        if not kept:
            return []
        copies = copies_of(SessionRef(overview.session_id, overview.path)) if overview.copied_turns else ()
        return archived.outline(kept.items, copies)

    def shares(self) -> list[tuple[str, list[Share], str]]:
        spend = self._report.spend
        prompts = spend.by_prompt if len(spend.by_prompt) > 1 else []
        causes = [
            Share(cause.kind, self._cause_label(cause), cause.turns or 0, cause.tokens, cause.cost_usd)
            for cause in sorted(counted_causes(spend), key=lambda cause: -(cause.cost_usd or 0))
        ]
        groups = {"cause": causes, "model": spend.by_model, "subagent": spend.by_subagent, "prompt": prompts}
        return [
            (f"By {noun}", shares[:MOST_SHARES], _not_shown(len(shares) - MOST_SHARES, f"cheaper {noun}"))
            for noun, shares in groups.items()
            if shares
        ]

    def steps(self) -> tuple[list[Step], str]:
        """The key events, and what the list leaves out."""
        entries, left_out = shortened(account(self._report), MOST_EVENTS)
        if not entries:
            return [], "No prompts, changes or findings."
        return [self._step(*each) for each in with_days(entries)], _not_shown(left_out, "more key event")

    def _step(self, day: str, entry: Entry) -> Step:
        is_prompt = entry.kind in ("prompt", "folded")
        text = folded(entry.text)
        if is_prompt:
            text = Folded(entry.text, "" if entry.text == entry.row.target else entry.row.target)
        remarks = [(entry.finding, entry.severity)] if entry.finding else []
        remarks += entry.figures
        if entry.repeats > 1:
            remarks.append((f"{entry.repeats:,} times", ""))
        if entry.cost:
            remarks.append((money(entry.cost), ""))
        remarks += [(origin.strip(), "") for origin, _ in origin_remark(entry.row, self._report.overview)]
        return Step(
            row=entry.row.index,
            day=day,
            time=local(entry.row.time, "%H:%M"),
            is_prompt=is_prompt,
            severity=entry.severity,
            label=entry.label[0] or "Note",
            text=text,
            is_code=entry.is_code,
            remarks=remarks,
        )

    def _cause_label(self, cause: Cause) -> str:
        label = folded(cause_label(cause, self.project_path)).line
        return f"{label} (estimated)" if cause.estimated else label

    def _path(self, path: str) -> str:
        return short_path(path, self._report.overview.project)


def folded(text: str) -> Folded:
    text = text.strip()
    line = text.partition("\n")[0][:LONGEST_COMMAND]
    return Folded(text) if line == text else Folded(f"{line.rstrip()} …", text)


def _not_shown(number: int, noun: str) -> str:
    return f"Not shown: {count(number, noun)}." if number > 0 else ""
