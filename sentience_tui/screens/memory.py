"""The Memory screen: review drafts and browse experiences."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any, ClassVar

from rich.console import Group, RenderableType
from rich.text import Text
from textual import on, work
from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container, VerticalScroll
from textual.screen import Screen
from textual.widgets import Input, OptionList, Static
from textual.widgets.option_list import Option

from sentience_engine.errors import SentienceError
from sentience_engine.memory.records import Draft, Toll
from sentience_tui.views import memory as views
from sentience_tui.views.text import block, count, line
from sentience_tui.widgets.footer import KeyFooter
from sentience_tui.workers import memory_data
from sentience_tui.workers.memory_data import Contents, Item

LISTED = 200
"""Rows are slow to build in their thousands; the filter reaches the rest."""


class MemoryScreen(Screen[None]):
    DEFAULT_CSS = """
    MemoryScreen {
        #title { height: 1; padding: 0 1; background: $panel; }
        #off { padding: 0 1; color: $text-warning; }
        #empty { height: 1fr; padding: 0 4; content-align: center middle; text-align: center; }
        #filter { padding: 0 1; }
        #items, #items:focus { height: 2fr; max-height: 100%; padding: 0 1; border: none; background: $surface; }
        #items { text-wrap: nowrap; text-overflow: ellipsis; }
        #reader { height: 3fr; padding: 0 1; border-top: solid $panel; }
        #reader:focus { border-top: solid $accent; }
        &.-wide {
            #body { layout: horizontal; }
            #items { width: 2fr; height: 1fr; }
            #reader { width: 3fr; height: 1fr; border-top: none; border-left: solid $panel; }
            #reader:focus { border-left: solid $accent; }
        }
    }
    """
    OPENED_BY = "memory"
    AUTO_FOCUS = "#items"
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (120, "-wide")]  # noqa: RUF012
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "back", "Back"),
        Binding("c", "confirm", "Confirm", tooltip="Turn this draft into an experience"),
        Binding("e", "evolve", "Revise", tooltip="Make this draft the next revision of the recalled experience"),
        Binding("x", "reject", "Reject", tooltip="Delete this draft"),
        Binding("o", "open_source", "Session", tooltip="Open the session that this came from"),
        Binding("slash", "filter", "Filter"),
        Binding("r", "reload", "Reload", show=False),
        Binding("j", "move('cursor_down', 'scroll_down')", "Down", show=False),
        Binding("k", "move('cursor_up', 'scroll_up')", "Up", show=False),
        Binding("g", "move('first', 'scroll_home')", "Top", show=False),
        Binding("G", "move('last', 'scroll_end')", "Bottom", show=False),
    ]

    def __init__(self) -> None:
        super().__init__()
        self._contents = Contents([], [], {})
        self._listed: dict[str | None, Item] = {}
        self._items = OptionList(id="items")
        self._asked: str | None = None
        self._is_busy = False

    @property
    def _selected(self) -> Item | None:
        option = self._items.highlighted_option
        return self._listed.get(option.id) if option else None

    def compose(self) -> ComposeResult:
        yield Static("Memory", id="title")
        yield Static(id="off")
        yield Input(placeholder="Filter", id="filter", compact=True)
        yield Static(id="empty")
        with Container(id="body"):
            yield self._items
            with VerticalScroll(id="reader"):
                yield Static(id="detail")
        yield KeyFooter()

    def on_mount(self) -> None:
        self.query("#filter, #empty, #off").set(display=False)
        self.action_reload()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        item = self._selected
        if action in ("confirm", "reject", "evolve"):
            return isinstance(item, Draft) and not self._is_busy and (action != "evolve" or bool(item.recalled))
        if action == "reload":
            return not self._is_busy
        if action == "open_source":
            return bool(item and item.session_id)
        return action != "filter" or bool(self._contents.drafts or self._contents.experiences)

    def action_reload(self) -> None:
        self._start(None)

    def action_confirm(self, evolve: str | None = None) -> None:
        if self._selected:
            self._start(partial(memory_data.confirm, self._selected.id, evolve))

    def action_evolve(self) -> None:
        draft = self._selected
        if isinstance(draft, Draft) and self._is_asked_twice(f"Press e again to revise {draft.recalled[0]} with it."):
            self.action_confirm(draft.recalled[0])

    def action_reject(self) -> None:
        if self._selected and self._is_asked_twice("Press x again to delete this draft."):
            self._start(partial(memory_data.reject, self._selected.id))

    def _is_asked_twice(self, question: str) -> bool:
        if self._asked == question:
            return True
        self._asked = question
        self.notify(question, severity="warning")
        return False

    async def action_open_source(self) -> None:
        if self._selected:
            await self.app.run_action(f"open_session({self._selected.session_id!r})")

    def action_filter(self) -> None:
        self.query("#filter").set(display=True).focus()

    async def action_move(self, in_list: str, in_reader: str) -> None:
        if self.focused:
            await self.focused.run_action(in_list if isinstance(self.focused, OptionList) else in_reader)

    def action_back(self) -> None:
        box = self.query_one(Input)
        if self.focused is not self.query_one("#reader"):
            if not box.display:
                self.app.pop_screen()
                return
            box.value, box.display = "", False
            self._fill()
        self._focus_list()

    @on(Input.Submitted)
    def _focus_list(self) -> None:
        self._items.focus()

    @on(OptionList.OptionSelected)
    def _focus_reader(self) -> None:
        if self._selected:
            self.query_one("#detail", Static).update(memory_data.detail(self._selected, is_whole=True))
        self.query_one("#reader").focus()

    def _loaded(self, found: Contents) -> None:
        self._contents = found
        self._is_busy = False
        counts = f"{count(len(found.drafts), 'draft')} to review · {count(len(found.experiences), 'experience')}"
        self.query_one("#title", Static).update(Text.assemble(("Memory", "bold"), "" if found.error else f"  {counts}"))
        self.query_one("#off", Static).update(Text(found.off))
        self.query_one("#off").display = bool(found.off and (found.drafts or found.experiences))
        self._fill()
        if not self.focused:
            self._focus_list()

    @on(Input.Changed)
    def _fill(self) -> None:
        wanted, items = self.query_one(Input).value, self._items
        position, options = items.highlighted or 0, list[Option]()
        self._listed = {}
        for heading, group in (("Drafts", self._contents.drafts), ("Experiences", self._contents.experiences)):
            found = [item for item in group if views.has_words(item, wanted)]
            cut = f" (the first {LISTED} of {len(found):,}; / filters)" if len(found) > LISTED else ""
            options += [Option(heading + cut, disabled=True)] if found else []
            for item in found[:LISTED]:
                self._listed[key := f"{heading}-{item.id}"] = item
                options.append(Option(_row(item, self._contents.tolls.get(item.id)), key))
        items.set_options(options)
        self.query_one("#body").display, self.query_one("#empty").display = bool(options), not options
        if options:
            position = min(position, len(options) - 1)
            items.highlighted = position + options[position].disabled
        else:
            self.query_one("#empty", Static).update(self._why_empty(wanted))
            self._show_selected()

    def _why_empty(self, wanted: str) -> RenderableType:
        if wanted:
            return block(f"Nothing matches “{wanted}”. Escape clears the filter.")
        return block(self._contents.error or f"{views.ABOUT}\n\n{self._contents.off or views.NO_EXPERIENCES}")

    @on(OptionList.OptionHighlighted)
    def _show_selected(self) -> None:
        self._asked = None
        self.refresh_bindings()
        if item := self._selected:
            self.query_one("#detail", Static).update(memory_data.detail(item))
            self.query_one("#reader").scroll_home(animate=False)

    def _start(self, change: Callable[[], str] | None) -> None:
        self._is_busy = True
        self._asked = None
        self.refresh_bindings()
        self._load(change, self.app)

    @work(thread=True)
    def _load(self, change: Callable[[], str] | None, app: App[Any]) -> None:
        """A language model may take minutes over the change, and a screen that has been left has no app to tell."""
        try:
            if change:
                app.notify(change(), markup=False)
        except (SentienceError, OSError) as error:
            app.notify(block(f"The draft was kept: {error}").plain, severity="error", markup=False)
        self.call_later(self._loaded, memory_data.read())


def _row(item: Item, toll: Toll | None) -> RenderableType:
    heading = views.draft_row(item, toll) if isinstance(item, Draft) else views.experience_row(item)
    return Group(heading, line(f"  {item.problem[:300]}"))
