"""What a report says and in which order, masked. Markdown and HTML only lay it out."""

from typing import NamedTuple

from sentience_engine.analysis.report import Finding, Report, Row, Share
from sentience_engine.export.masking import masked
from sentience_engine.history.filters import project_name
from sentience_engine.model.events import CAPTURED
from sentience_engine.system.times import seconds
from sentience_tui.views.focus import focus
from sentience_tui.views.summary import activity, busiest_files, cost, how_changed, other_parts
from sentience_tui.views.text import count, duration, local, short_path
from sentience_tui.views.trace import flagged_rows

MOST_FILES = 50
MOST_EVENTS = 60
MOST_SHARES = 5
FOOTNOTE = "Made by Sentience. Costs are estimates at list prices. Secrets are masked as far as they are recognised."
_SAID = ("prompt", "command", "declaration")
_LABELS = {"declaration": "Declared", "api-error": "API error", "changes": "Files"}


class Step(NamedTuple):
    row: int
    time: str
    severity: str
    label: str
    text: str
    is_prose: bool
    outcome: str
    remark: str


class Outline:
    def __init__(self, report: Report) -> None:
        self._report = report = masked(report)
        overview, totals = report.overview, report.counted
        self.session_id = overview.session_id
        self.title = overview.title or "No prompt recorded"
        self.project = project_name(overview.project)
        took = (seconds(overview.last_active) or 0) - (seconds(overview.started) or 0)
        state = "ended" if overview.state == "ended" else "not ended when exported"
        self.about = [*filter(None, [local(overview.started, "%Y-%m-%d %H:%M %Z")]), duration(took), state]
        self.about.append(overview.origin)
        self.activity = activity(totals, overview.subagents)
        self.totals, self.finding_counts, self.findings = totals, overview.finding_counts, report.findings
        self.cost = cost(totals) if totals.tokens.total else "no tokens recorded"
        self.caveats = report.caveats
        self.other_parts = [f"{line.left[0][0].strip()}: {line.body[0]}" for line in other_parts(overview)]

    @property
    def verdict(self) -> list[str]:
        """What Focus says apart from findings and caveats: what was checked, and what the profile accepts."""
        said = [line.body[0] for line in focus(self._report).lines if line.link is None]
        return [text for text in said if text not in self.caveats]

    @property
    def token_classes(self) -> list[tuple[str, int]]:
        tokens = self.totals.tokens
        output = "Output (at least)" if self.totals.turns_with_partial_output else "Output"
        classes = [("Input", tokens.prompt), (output, tokens.completion)]
        return [*classes, ("Cache read", tokens.cached_read), ("Cache write", tokens.cached_write)]

    def heading(self, finding: Finding) -> str:
        times = f" ×{finding.count:,}" if finding.count > 1 else ""
        return finding.title + times + (", before capture" if finding.before_capture else "")

    def targets(self, finding: Finding) -> tuple[list[str], str]:
        """Its commands or paths, and what the list leaves out."""
        return list(map(self.path, finding.targets)), _more(finding.target_count - len(finding.targets), "other")

    def path(self, path: str) -> str:
        return short_path(path, self._report.overview.project)

    def files(self) -> tuple[list[tuple[str, str]], str]:
        """Each path with how it changed, and what the list leaves out."""
        busiest = busiest_files(self._report)
        shown = [(self.path(file.path), how_changed(file)) for file in busiest[:MOST_FILES]]
        if not busiest:
            unknown = self._report.overview.source == "governor"
            return [], "This record does not say which files changed." if unknown else "No changes were seen."
        return shown, _more(len(busiest) - len(shown), "more file")

    def shares(self) -> list[tuple[str, list[Share], str]]:
        spend = self._report.spend
        prompts = spend.by_prompt if len(spend.by_prompt) > 1 else []
        groups = {"model": spend.by_model, "subagent": spend.by_subagent, "prompt": prompts}
        return [
            (f"By {noun}", shares[:MOST_SHARES], _more(len(shares) - MOST_SHARES, f"cheaper {noun}"))
            for noun, shares in groups.items()
            if shares
        ]

    def steps(self) -> tuple[list[Step], str]:
        """The key events that matter most, in order, and what the list leaves out."""
        rows, flagged = self._report.key_events, flagged_rows(self._report)
        ranked = sorted(
            range(len(rows)), key=lambda at: (rows[at].index in flagged, rows[at].kind in _SAID, at), reverse=True
        )
        shown = [self._step(rows[at], flagged.get(rows[at].index, "")) for at in sorted(ranked[:MOST_EVENTS])]
        left_out = _more(self._report.earlier_key_events + len(rows) - len(shown), "more key event")
        return shown, left_out if shown else "No prompts, edits, failures or findings."

    def _step(self, row: Row, severity: str) -> Step:
        label = row.tool if row.kind == "call" else _LABELS.get(row.kind, row.kind.capitalize())
        text = self.path(row.target) or row.system
        if row.kind == "changes":
            text += ": " + ", ".join(map(self.path, row.changes[:10])) + (", …" if row.changes[10:] else "")
        own_origin = row.origin not in (CAPTURED, self._report.overview.origin)
        remarks = ["subagent"] * bool(row.agent) + [row.origin.replace("_", " ")] * own_origin
        outcome = {"unknown": "outcome not known"}.get(row.outcome, row.outcome)
        time = local(row.time, "%H:%M:%S")
        return Step(row.index, time, severity, label, text, row.kind != "call", outcome, ", ".join(remarks))


def _more(number: int, noun: str) -> str:
    return f"Not shown: {count(number, noun)}." if number > 0 else ""
