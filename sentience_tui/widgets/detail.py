"""The detail pane. It reads the transcript in a thread, and waits for the cursor to rest."""

from functools import partial

from textual.timer import Timer

from sentience_engine.analysis.report import ChangedFile, Report, Row
from sentience_engine.checkpoints.net import FileDiff
from sentience_engine.rules.profile.cache import load_policy
from sentience_engine.rules.profile.policy import accept_snippet
from sentience_engine.sessions.call_details import Details
from sentience_engine.sessions.changes import SessionChanges
from sentience_tui.views.detail import detail, raw_detail
from sentience_tui.views.files import CALLS_IN_DETAIL, file_detail
from sentience_tui.views.pane import Pane, sentence
from sentience_tui.widgets.pane import PaneView
from sentience_tui.workers.session_loader import Feed, Snapshot

Subject = Row | ChangedFile | str | None  # a text is a raw event

REST_SECONDS = 0.06
MOST_DIFFS = 100
_IN_TRANSCRIPT = ("call", "prompt", "command")


class DetailView(PaneView):
    def __init__(self, feed: Feed, id: str) -> None:
        super().__init__("Detail", id)
        self.subject: Subject = None
        self.details = Details()
        self._feed = feed
        self._snapshot: Snapshot | None = None
        self._drawn: Subject = None
        self._timer: Timer | None = None

    @property
    def is_waiting(self) -> bool:
        return self._timer is not None

    @property
    def subject_text(self) -> str:
        if isinstance(self.subject, Row):
            return self.details.text or self.subject.target or self.subject.tool
        if isinstance(self.subject, ChangedFile):
            return self.subject.path
        return self.subject or ""

    @property
    def acceptance(self) -> str:
        """The lines of a profile that accept the subject's findings."""
        hits = self._hits(self.subject, self._snapshot) if isinstance(self.subject, Row) and self._snapshot else {}
        return accept_snippet(hits) if any(hits.values()) else ""

    def describe(self, subject: Subject, snapshot: Snapshot) -> None:
        is_same_report = self._snapshot and self._snapshot.report is snapshot.report
        if subject is not self.subject or not is_same_report:
            self.details = self.details if subject is self.subject else Details()
            self.subject = subject
            self._snapshot = snapshot
            self._soon()

    def _hits(self, row: Row, snapshot: Snapshot) -> dict[str, list[str]]:
        """By rule, what on this row is a finding. The list is empty if the profile accepts it all."""
        if not row.rules:  # as for most rows: each hit marks its own
            return {}
        if not (fired := [hit for hit in snapshot.hits if hit.row is row]):
            return {}
        session = self._feed.state
        policy = load_policy(session.identity.agent_id)
        reported = {finding.rule for finding in snapshot.report.findings if row.index in finding.events}
        hits: dict[str, list[str]] = {}
        for hit in fired:
            if hit.is_accepted(policy, session.identity.project):
                hits.setdefault(hit.rule, [])
            elif hit.rule in reported:
                hits.setdefault(hit.rule, []).append(hit.target)
        return hits

    def on_show(self) -> None:
        self._soon()

    def _soon(self) -> None:
        if self._timer:
            self._timer.stop()
        self._timer = self.set_timer(REST_SECONDS, self._start)

    def _start(self) -> None:
        self._timer = None
        if self._snapshot and self.is_on_screen:
            # Without a description, a worker takes the repr of its whole report for one.
            self.run_worker(partial(self._load, self.subject, self._snapshot), description="detail", thread=True)

    def _load(self, subject: Subject, snapshot: Snapshot) -> None:
        report = snapshot.report
        if isinstance(subject, ChangedFile):
            self.call_later(self._draw, subject, Details(), self._file_pane(subject, report))
            return
        if not isinstance(subject, Row):
            pane = raw_detail(subject) if subject else Pane([sentence("Nothing is selected.", "muted")])
            self.call_later(self._draw, subject, Details(), pane)
            return
        feed = self._feed
        session = self._feed.state
        details = Details()
        view = partial(
            detail, subject, report, turn=session.turns.turn_of(subject.id), hits=self._hits(subject, snapshot)
        )
        if subject.kind in _IN_TRANSCRIPT and (session.identity.is_coding_agent or session.identity.log):
            if not feed.details.was_sought:
                self.call_later(self._draw, subject, details, view(details))  # a long transcript takes a moment
            details = feed.details.details(subject, session.identity)
        diffs = _checkpointed_diffs(subject, report)
        self.call_later(self._draw, subject, details, view(details, diffs=diffs))

    def _file_pane(self, file: ChangedFile, report: Report) -> Pane:
        state = self._feed.state
        changes = SessionChanges(report)
        diffs = changes.shown(changes.diffs(paths=[file.path, file.renamed_from or file.path]))
        rows = [state.trace.calls[call] for call in file.calls[-CALLS_IN_DETAIL:] if call in state.trace.calls]
        calls = [(row, self._feed.details.details(row, state.identity).said_before) for row in rows]
        return file_detail(file, diffs, calls, report.overview.project)

    def _draw(self, subject: Subject, details: Details, pane: Pane) -> None:
        if subject is self.subject:
            self.show(lambda: pane, from_top=_name_of(subject) != _name_of(self._drawn))
            self._drawn = subject
            self.details = details


def _checkpointed_diffs(row: Row, report: Report) -> list[FileDiff]:
    if not (row.kind == "call" and row.changes):
        return []
    changes = SessionChanges(report)
    if changes.without_checkpoint({row.id}):
        return []
    return changes.shown(changes.diffs({row.id}, row.changes[:MOST_DIFFS]))


def _name_of(subject: Subject) -> Row | str | None:
    """A file stays the same subject while its figures change."""
    return subject.path if isinstance(subject, ChangedFile) else subject
