"""Widgets that draw a view's Pane and nothing else."""

import time
from collections.abc import Callable, Iterable
from functools import partial
from itertools import groupby
from threading import Lock

from textual.geometry import Size
from textual.widget import Widget

from sentience_tui.views.pane import Line, Link, Pane, Span
from sentience_tui.widgets.virtual_list import VirtualList

FIRST_STOPS = (("finding", "0"), ("hit", "0"))  # the cursor starts on the worst finding, or the best hit
SLOW_VIEW_SECONDS = 0.02
_DRAWING_SECONDS = 0.04  # in which the screen draws the last change, undisturbed
_ONE_VIEW_AT_A_TIME = Lock()  # each busy thread takes a share of the time from the keys


class Banner(Widget):
    """A few lines that take no focus, such as a header."""

    ALLOW_SELECT = False
    _pane = Pane([])

    def show(self, pane: Pane) -> None:
        old = self._pane
        self._pane = pane
        if old.lines != pane.lines:
            heights = {self._height_of(each, self.size.width) for each in (old, pane)}
            self.refresh(layout=len(heights) > 1)

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return self._height_of(self._pane, width)

    @staticmethod
    def _height_of(pane: Pane, width: int) -> int:
        return sum(1 for line in pane.lines for _ in _rows_of(line, width))

    def render(self) -> Pane:
        return self._pane


class PaneView(VirtualList):
    """Its cursor stops on lines that lead somewhere. Neighbours with the same link are one stop."""

    def __init__(self, title: str = "", id: str | None = None) -> None:
        super().__init__(id=id)
        self.border_title = title
        self._view: Callable[[], Pane] | None = None
        self.is_slow = False  # its next view would keep a key waiting
        self._preparing: object = None  # stands for the thread whose lines are awaited
        self._lines: list[Line] = []
        self._laid_out: list[tuple[Line, list[Span] | None]] = []
        self._stops: list[range] = []
        self._stop = 0
        self._width = 0

    @property
    def link(self) -> Link | None:
        return self._laid_out[self._stops[self._stop].start][0].link if self._stops else None

    def show(self, view: Callable[[], Pane], from_top: bool = False) -> None:
        """The view is called only when this pane can be seen."""
        self._view = view
        if from_top:
            self._stops = []
            self._stop = 0
            self.scroll_at_once(0)
        if not (self.width and self.is_on_screen):
            return
        if self.is_slow and not from_top:
            self._prepare()
        else:
            self._lay_out(self.width)

    def _prepare(self) -> None:
        """Calls the view in a thread, one at a time. The old lines stay until then."""
        view = self._view
        if not view or self._preparing:
            return
        self._view = None
        job = self._preparing = object()
        # Without a description, a worker takes the repr of its whole report for one.
        self.run_worker(partial(self._prepare_in_turn, job, view), description="view", thread=True)

    def _prepare_in_turn(self, job: object, view: Callable[[], Pane]) -> None:
        with _ONE_VIEW_AT_A_TIME:
            time.sleep(_DRAWING_SECONDS)
            self.call_later(self._take_prepared, job, self._lines_of(view))

    def _take_prepared(self, job: object, lines: list[Line]) -> None:
        if job is self._preparing:  # or a newer view has been drawn meanwhile
            self._preparing = None
            self._lines = lines
            self._arrange()
            self._prepare()

    def _lines_of(self, view: Callable[[], Pane]) -> list[Line]:
        started = time.thread_time()
        lines = list(view().lines)
        self.is_slow = time.thread_time() - started > SLOW_VIEW_SECONDS
        return lines

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        self._lay_out(width - self.styles.scrollbar_size_vertical - 1)
        return self.length

    def on_resize(self) -> None:
        self._lay_out(self.width)

    def on_show(self) -> None:
        self._lay_out(self.width)

    def _lay_out(self, width: int) -> None:
        if width <= 0 or (width == self._width and not self._view):
            return
        self._width = width
        if self._view:
            self._lines = self._lines_of(self._view)
            self._view = None
            self._preparing = None
        self._arrange()

    def _arrange(self) -> None:
        was = self.link
        length = self.length
        self._laid_out = [(line, spans) for line in self._lines for spans in _rows_of(line, self._width)]
        runs = groupby(range(len(self._laid_out)), lambda at: self._laid_out[at][0].link)
        linked = [(link, list(run)) for link, run in runs if link]
        self._stops = [range(run[0], run[-1] + 1) for _, run in linked]
        wanted = (was,) if was else FIRST_STOPS
        same = [at for at, (link, _) in enumerate(linked) if link in wanted]
        self._stop = min(same or range(len(linked)), key=lambda at: abs(at - self._stop), default=0)
        self.set_length(len(self._laid_out))
        if self.length != length and self.styles.is_auto_height:
            self.refresh(layout=True)
        if (self.link is None) != (was is None):
            self.refresh_bindings()
        if self.link != was:
            self.post_message(self.Moved())

    def spans_at(self, position: int) -> Iterable[Span]:
        line, spans = self._laid_out[position]
        return line.layout(self._width)[0] if spans is None else spans

    def is_marked(self, position: int) -> bool:
        return bool(self._stops) and position in self._stops[self._stop]

    def go_to(self, position: int, centre: bool = False) -> None:
        if self._stops:
            distances = [0 if position in stop else abs(stop.start - position) for stop in self._stops]
            self._stop = distances.index(min(distances))
        super().go_to(position, centre)

    def action_move(self, step: int) -> None:
        """To the next stop if it is in sight or just beyond; otherwise the text scrolls."""
        top = int(self.scroll_y)
        at = self._stop + step
        if 0 <= at < len(self._stops) and top - len(self._stops[at]) <= self._stops[at].start <= top + self.size.height:
            self.reveal(self._stops[at][-1])
            self.go_to(self._stops[at].start)
        else:
            self.scroll_at_once(top + step)

    def action_page(self, direction: int) -> None:
        self.cursor = self._stops[self._stop].start if self._stops else int(self.scroll_y)
        super().action_page(direction)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "open" or bool(self._stops)


def _rows_of(line: Line, width: int) -> Iterable[list[Span] | None]:
    """A line that cannot wrap is laid out only when it is drawn."""
    return line.layout(width) if line.wrap or line.whole else (None,)
