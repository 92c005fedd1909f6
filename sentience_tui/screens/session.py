"""The session screen: how each pane leads to the events behind it, and back."""

import time
from functools import partial
from typing import ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Input

from sentience_engine.analysis import trace_filter
from sentience_engine.analysis.report import ChangedFile, Report, Row
from sentience_engine.record.catalog import SessionRef
from sentience_tui.screens.base import BaseScreen, QueryBox
from sentience_tui.widgets.footer import KeyFooter
from sentience_tui.widgets.navigation_history import NavigationHistory
from sentience_tui.widgets.pane import PaneView
from sentience_tui.widgets.session_header import SessionHeader
from sentience_tui.widgets.session_layout import TITLES, SessionLayout
from sentience_tui.widgets.strips import Tabs, TimelineStrip
from sentience_tui.widgets.virtual_list import VirtualList
from sentience_tui.workers.session_loader import Feed, Snapshot

FILTER_HINT = "text  tool:bash  op:write  agent:NAME  file:NAME  is:failed  is:flagged"


class SessionScreen(BaseScreen):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "back", "Back", tooltip="Close the detail, clear the filter, or leave"),
        Binding("d", "diff", "Diff", tooltip="Show this file's net diff"),
        Binding("u", "restore", "Undo", tooltip="Undo the changes from here on, or to this file. It asks first"),
        Binding("slash", "filter", "Filter", tooltip=FILTER_HINT),
        Binding("right_square_bracket", "finding(1)", "Finding", tooltip="Go to the next flagged call"),
        Binding("left_square_bracket", "finding(-1)", "Previous finding", show=False),
        Binding("x", "failures", "Failed", tooltip="Show the calls that failed"),
        Binding("n", "match(1)", "Next match", show=False),
        Binding("N", "match(-1)", "Previous match", show=False),
        *(Binding(str(n), f"pane({name!r})", title, show=False) for n, (name, title) in enumerate(TITLES.items(), 1)),
        Binding("tab", "next_pane(1)", "Next pane", show=False),
        Binding("shift+tab", "next_pane(-1)", "Previous pane", show=False),
        Binding("f", "follow", "Follow", show=False, tooltip="Go to the end, and stay there as events arrive"),
        Binding("z", "zoom", "Zoom", show=False, tooltip="One pane at a time, or all at once"),
        Binding("y", "copy", "Copy", show=False, tooltip="Copy the command, path or event"),
        Binding("a", "accept", "Copy acceptance", show=False, tooltip="Copy the lines that accept this finding"),
        Binding("c", "resume", "Copy resume command", show=False),
        Binding("e", "export", "Export", tooltip="Write this session to a file"),
    ]

    def __init__(self, ref: SessionRef, follow: bool = False, at: str = "") -> None:
        """`at` is the id of a call or prompt to select."""
        super().__init__()
        self.feed = Feed(ref, partial(self.call_later, self._take), self.sentience.pace)
        self.snapshot: Snapshot | None = None
        self.pane = "trace" if follow or at else "summary"
        self.panes = SessionLayout(self.feed)
        self._head = SessionHeader(ref.path)
        self.trace, self.detail = self.panes.trace, self.panes.detail
        self.trace.is_following = follow
        self._tabs = Tabs(TITLES)
        self._filter = QueryBox(FILTER_HINT)
        self._history = NavigationHistory(self.trace)
        self._at = at
        self._is_placed = follow or bool(at)  # how the user came here has chosen where to look
        self._opened = time.monotonic()

    @property
    def is_reading(self) -> bool:
        return self.detail.is_waiting or not (self._head.trouble or (self.snapshot and self.snapshot.progress == 1))

    def compose(self) -> ComposeResult:
        yield from (self._head, self._tabs, self.panes, self._filter, KeyFooter())

    def on_mount(self) -> None:
        self.feed.start()
        self.sentience.lookout.followed.append(self.feed.ref.session_id)
        self.action_pane(self.pane)

    def on_unmount(self) -> None:
        self.feed.stop()
        self.sentience.lookout.followed.remove(self.feed.ref.session_id)

    def on_resize(self) -> None:
        self._arrange()

    def _take(self, news: Snapshot | str) -> None:
        self._head.show(news)
        if isinstance(news, str):
            return
        last = self.snapshot
        self.snapshot = news
        report = news.report
        if last and last.restarts != news.restarts:
            self._history.forget()
        self.trace.show(news)
        if not last or report is not last.report:
            self.panes.draw(report)
            self.sentience.lookout.consider(report)
            if not last or last.progress < 1 or _offers(report) != _offers(last.report):
                self.refresh_bindings()
        if (not last or last.progress < 1) and (news.progress == 1 or not last):
            self._place(news)

    def _place(self, snapshot: Snapshot) -> None:
        """Chooses where to look, when the first rows come and again when all have."""
        report = snapshot.report
        is_whole = snapshot.progress == 1
        if self._at and (row := next((row for row in snapshot.rows if row.id == self._at), None)):
            self._at = ""
            self.trace.select(row)
        if not self._is_placed and self.sentience.pace.last_key < self._opened:
            if is_whole and report.overview.state_at(time.time()) != "ended":
                self.trace.action_bottom()
            self.action_pane(self._first_pane(report) if is_whole else "trace")
        if is_whole:
            self._head.check_capture(report.overview.project)

    def _first_pane(self, report: Report) -> str:
        if not self.panes.is_wide:
            return "summary"
        return "focus" if report.findings or report.caveats else "trace"

    def _arrange(self) -> None:
        trail = [self.pane, *(step.pane for step in reversed(self._history.steps))]
        main = next((name for name in trail if name != "detail"), "trace")
        self._tabs.mark(main, self.panes.bring_up(self.pane, main))

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        if event.widget.id in self.panes.by_name and event.widget.has_focus:
            self.pane = event.widget.id or self.pane
            self._filter.display = False
            self._arrange()
            self.on_virtual_list_moved()

    def on_virtual_list_moved(self) -> None:
        if not (snapshot := self.snapshot):
            return
        trace = self.trace
        row = self._selected()
        if self.pane != "detail":
            is_raw = trace.is_raw and self.pane == "trace"
            self.detail.describe(trace.raw_event(trace.cursor) if is_raw else self._file() or row, snapshot)
        elif isinstance(self.detail.subject, Row):
            self.detail.describe(row := self.detail.subject, snapshot)
        self._head.timeline.mark(snapshot.timeline, row.time if row else None)
        trace.retitle(self._history.title())

    def _file(self) -> ChangedFile | None:
        """The file under the cursor in Files, or the one whose diff is open."""
        if self.pane == "detail" and isinstance(self.detail.subject, ChangedFile):
            return self.detail.subject
        link = self.panes.views["files"].link
        if not (self.pane == "files" and link and self.snapshot):
            return None
        return next((file for file in self.snapshot.report.files if file.path == link[1]), None)

    def _selected(self) -> Row | None:
        """The row under the cursor, or the first one behind it."""
        link = self.panes.views[self.pane].link if self.pane in self.panes.views else None
        if not (link and self.snapshot):
            return self.trace.row
        rows = reversed(self.snapshot.rows) if link[0] == "file" else self.snapshot.rows
        return next(filter(trace_filter.behind(link, self.snapshot.report, self.feed.state.turns)[1], rows), None)

    def on_virtual_list_opened(self, event: VirtualList.Opened) -> None:
        if not self.snapshot:
            return
        if event.source is self.trace and (self.trace.row or self.trace.is_raw):
            self.on_virtual_list_moved()
            self._history.leave(self.pane)
            self.action_pane("detail")
        elif isinstance(event.source, PaneView) and (link := event.source.link):
            label, test = trace_filter.behind(link, self.snapshot.report, self.feed.state.turns)
            row = self._selected()
            self._history.leave(self.pane)
            if link[0] in ("row", "call") and row:
                self.trace.select(row)
            else:
                self._history.narrow(label, test, row)
            self.action_pane("trace")

    def on_timeline_strip_picked(self, event: TimelineStrip.Picked) -> None:
        self.trace.select(event.row)
        self.action_pane("trace")

    def _start_filter(self, query: str) -> None:
        if not (self._history.is_filtered and self.pane == "trace"):
            self._history.leave(self.pane)
        self.action_pane("trace")
        self._history.filter(query)

    def on_input_changed(self, event: Input.Changed) -> None:
        if self._filter.display and event.value != self._history.label:
            self._history.filter(event.value)

    def on_input_submitted(self) -> None:
        self.action_pane("trace")

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        report = self.snapshot.report if self.snapshot else None
        can_return = bool(self._history.steps or self.trace.test or self.pane == "detail" or self._filter.display)
        has_findings, has_failures = _offers(report) if report else (False, False)
        return {
            "back": can_return or self.can_leave,
            "finding": has_findings,
            "failures": has_failures and self.pane != "detail",
            "filter": not self._filter.display,
            "match": bool(self._history.query),
            "resume": bool(report) and self.feed.state.identity.is_coding_agent,
            "diff": self.pane == "files" and bool(report and report.files),
            "restore": bool(report and report.files and report.overview.origin != "reconstructed"),
            "export": bool(self.snapshot and self.snapshot.progress == 1),  # a part would pass for the whole
        }.get(action, True)

    def action_pane(self, name: str) -> None:
        self.pane = name
        self._filter.display = False
        self._arrange()
        self.set_focus(self.panes.by_name[name], scroll_visible=False)
        self.refresh_bindings()

    def action_next_pane(self, step: int) -> None:
        self.action_pane(self.panes.neighbour(self.pane, step))

    def action_back(self) -> None:
        if self._history.steps or self.trace.test or self.pane == "detail":
            self.action_pane(self._history.go_back(self.pane))
        else:
            self.app.pop_screen()

    def action_filter(self) -> None:
        query = self._history.query if self._history.is_filtered else ""
        self._start_filter(query)
        self._filter.value = query
        self._filter.display = True
        self._filter.cursor_position = len(query)
        self.set_focus(self._filter, scroll_visible=False)

    def action_failures(self) -> None:
        self._start_filter("is:failed")

    def action_finding(self, step: int) -> None:
        flagged = self.snapshot.flagged if self.snapshot else {}
        self._jump(lambda row: row.index in flagged, step)

    def action_match(self, step: int) -> None:
        self._jump(self._history.matcher(), step)

    def _jump(self, test: trace_filter.Test, step: int) -> None:
        if not (row := self._history.next_row(test, step)):
            return self.tell("Nothing matches.")
        self.trace.select(row)
        if self.pane == "detail" and self.snapshot:
            return self.detail.describe(row, self.snapshot)
        return self.action_pane("trace")

    def action_follow(self) -> None:
        self.action_pane("trace")
        self.trace.action_bottom()

    def action_zoom(self) -> None:
        self.panes.is_zoomed = not self.panes.is_zoomed
        self._arrange()

    def action_copy(self) -> None:
        if text := self.detail.subject_text:
            self.copy(text)

    def action_accept(self) -> None:
        if lines := self.detail.acceptance:
            self.copy(lines, "Copied. Paste it into `sentience profile edit`.")
        else:
            self.tell("Select a finding first.")

    def action_resume(self) -> None:
        if self.snapshot:
            self.copy_resume_command(self.snapshot.report.overview)

    def action_diff(self) -> None:
        self.on_virtual_list_moved()
        self._history.leave(self.pane)
        self.action_pane("detail")

    def action_restore(self) -> None:
        from sentience_tui.screens.restore import RestoreScreen

        file = self._file()
        row = self.detail.subject if isinstance(self.detail.subject, Row) else None
        if not (self.snapshot and self.snapshot.progress == 1 and (file or row)):
            return self.tell("Select a prompt, a call or a file first.")
        self.app.push_screen(RestoreScreen(self.snapshot.report, self.snapshot.rows, row, file.path if file else ""))
        return None

    def action_export(self) -> None:
        from sentience_tui.screens.export import ExportScreen

        if self.snapshot:
            self.app.push_screen(ExportScreen(self.feed.ref, self.snapshot.report))


def _offers(report: Report) -> tuple[bool, bool]:
    """Whether there are findings, and failures, to go to."""
    failed_tests = any(run.tests == "failed" for work in report.work for run in work.test_runs)
    return bool(report.findings), bool(report.overview.totals.failed_calls) or failed_tests
