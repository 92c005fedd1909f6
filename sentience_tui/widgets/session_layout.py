"""A session's panes: what each draws, and which are in sight."""

import time
from functools import partial

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical

from sentience_engine.analysis.report import Report
from sentience_tui.views.cost import cost
from sentience_tui.views.files import files
from sentience_tui.views.focus import focus
from sentience_tui.views.key_events import key_events
from sentience_tui.views.pane import Pane
from sentience_tui.views.summary import summary
from sentience_tui.widgets.conversation import ConversationView
from sentience_tui.widgets.detail import DetailView
from sentience_tui.widgets.pane import PaneView
from sentience_tui.widgets.trace import TraceView
from sentience_tui.widgets.virtual_list import VirtualList
from sentience_tui.workers.session_loader import Feed

TITLES = {
    "summary": "Summary",
    "focus": "Focus",
    "key-events": "Key Events",
    "trace": "Full Trace",
    "files": "Files",
    "cost": "Cost",
    "pulse": "Pulse",
    "conversation": "Conversation",
}
TOGETHER = ("summary", "focus", "key-events", "trace", "detail")
RIGHT = ("focus", "detail")
WIDE, TALL = 120, 30
LONG_SESSION_EVENTS = 10_000  # from here on, a pane's view may keep a key waiting


class SessionLayout(Horizontal):
    """Holds the panes, and shows several or one according to the terminal's size."""

    def __init__(self, feed: Feed) -> None:
        super().__init__()
        self.trace = TraceView(feed, "trace")
        self.detail = DetailView(feed, "detail")
        self.conversation = ConversationView(feed, "conversation")
        own: dict[str, VirtualList] = {"trace": self.trace, "detail": self.detail, "conversation": self.conversation}
        self.views = {name: PaneView(title, name) for name, title in TITLES.items() if name not in own}
        self.by_name: dict[str, VirtualList] = {**self.views, **own}
        self.is_zoomed = False
        self._feed = feed
        self._report: Report | None = None
        self._left = Vertical(*(self.by_name[name] for name in TITLES if name not in RIGHT), id="left")
        self._right = Vertical(*(self.by_name[name] for name in RIGHT), id="right")

    @property
    def is_wide(self) -> bool:
        return self.app.size.width >= WIDE and self.app.size.height >= TALL and not self.is_zoomed

    def compose(self) -> ComposeResult:
        yield from (self._left, self._right)

    def draw(self, report: Report) -> None:
        self._report = report
        if report.overview.events > LONG_SESSION_EVENTS:
            for pane in self.views.values():
                pane.is_slow = True
        self._draw_summary()
        views = {"focus": focus, "key-events": key_events, "cost": cost, "pulse": _pulse}
        for name, view in views.items():
            self.views[name].show(partial(view, report))
        self.views["files"].show(partial(files, report, self._feed.state.trace.calls))
        self.conversation.changed()

    def _draw_summary(self) -> None:
        """On its own it is the first screen, so it must also say what needs attention."""
        if self._report:
            self.views["summary"].show(partial(summary, self._report, time.time(), with_focus=not self.is_wide))

    def bring_up(self, current: str, main: str) -> tuple[str, ...]:
        """Wide: the first four and the detail at once, or `main` beside the detail. Narrow: `current` alone."""
        shown: tuple[str, ...] = (current,)
        if self.is_wide and current != "conversation":
            shown = TOGETHER if main in TOGETHER else (main, "detail")
        if self.is_wide != self.has_class("-together"):
            self.set_class(self.is_wide, "-together")
            self._draw_summary()
        self.set_class(main == "files", "-diffs")
        for name, widget in self.by_name.items():
            widget.display = name in shown
        self._left.display = any(name not in RIGHT for name in shown)
        self._right.display = any(name in RIGHT for name in shown)
        return shown

    def neighbour(self, name: str, step: int) -> str:
        names = list(dict.fromkeys([*TOGETHER, *TITLES] if self.is_wide else TITLES))
        return names[(names.index(name if name in names else "trace") + step) % len(names)]


def _pulse(report: Report) -> Pane:
    from sentience_tui.views.pulse import pulse

    return Pane(list(pulse(report, time.time()).lines)[1:])  # the screen has its own header
