"""The Conversation pane: it reads and lays out in a thread, and only while it can be seen."""

from collections.abc import Iterable
from functools import partial
from itertools import chain
from typing import ClassVar, cast

from textual.binding import Binding, BindingType
from textual.widgets import Input

from sentience_engine.archive.outline import Entry, outline
from sentience_engine.errors import SentienceError, explained
from sentience_engine.sessions.conversation import NOT_KEPT
from sentience_tui.views.pane import Span, marked, sentence
from sentience_tui.views.text import count
from sentience_tui.widgets.following import Following
from sentience_tui.workers.session_loader import Feed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sentience_tui.screens.base import BaseScreen
    from sentience_tui.views.conversation import Row

TITLE = "Conversation"
LINES_ABOVE = 3  # kept in sight above a place that is jumped to


class FindBox(Input):
    DEFAULT_CSS = "FindBox, FindBox:focus { height: 1; padding: 0 1; background: $primary 15%; }"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter,down", "submit", "Go to the match"),
        Binding("escape", "cancel", "Clear"),
    ]

    def __init__(self, view: "ConversationView") -> None:
        super().__init__(placeholder="Find in this conversation, calls and output too", compact=True)
        self.cursor_blink = False
        self._view = view

    def on_input_changed(self, event: Input.Changed) -> None:
        event.stop()
        self._view.find([event.value] if event.value.strip() else [])

    def on_input_submitted(self, event: Input.Submitted) -> None:
        event.stop()
        self.screen.set_focus(self._view)

    def action_cancel(self) -> None:
        self._view.find([])
        self.screen.set_focus(self._view)

    def on_blur(self) -> None:
        self.display = False


class ConversationView(Following):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter,space", "open", "Open", tooltip="Open or close this call or subagent"),
        Binding("minus", "open_all", "Open all", show=False, tooltip="Open every call, or close them all"),
        Binding("right_square_bracket", "prompt(1)", "Prompt", tooltip="Go to the next prompt"),
        Binding("left_square_bracket", "prompt(-1)", "Previous prompt", show=False),
        Binding("slash", "find", "Find"),
        Binding("n", "match(1)", "Next match", show=False),
        Binding("N", "match(-1)", "Previous match", show=False),
        Binding("y", "copy", "Copy", tooltip="Copy this prompt, reply or command; of an open call, all of it"),
    ]

    def __init__(self, feed: Feed, id: str) -> None:
        super().__init__(id=id)
        self.entries: list[Entry] = []
        self.rows: list[Row] = []
        self.is_reading = False
        self._feed = feed
        self._project = ""
        self._notice = "Reading…"
        self._is_stale = False
        self._has_session = False  # until its record is read, nobody knows where its log is
        self._laid_out: tuple[int, frozenset[str]] | None = None
        self._opened: set[str] = set()
        self._opened_to_show: set[str] = set()  # for the match under the cursor, until the next
        self._words: list[str] = []
        self._goal: tuple[str, int] | None = None  # an entry to go to once it is laid out, and which way to look in it
        self._box: FindBox | None = None
        self.retitle(TITLE)

    @property
    def entry(self) -> Entry | None:
        """The one under the cursor or, between two, the next."""
        return next((row.entry for row in self.rows[self.cursor : self.cursor + 3] if row.entry), None)

    def changed(self) -> None:
        """The session has gone on."""
        self._is_stale = self._has_session = True
        self._catch_up()

    def show_hit(self, entry_id: str, words: list[str]) -> None:
        self._words, self._goal = words, (entry_id, 1)
        self._catch_up()

    def on_show(self) -> None:
        self._catch_up()

    def on_resize(self) -> None:
        self._catch_up()

    def _catch_up(self) -> None:
        if self.is_reading or not (self._has_session and self.display and self.is_mounted and self.width):
            return
        if self._goal and not self._is_stale:
            self._goal = (self._open_to_show(self._goal[0]), self._goal[1])
        wanted = (self.width, frozenset(self._opened | self._opened_to_show))
        if self._is_stale or wanted != self._laid_out:
            self.is_reading = True
            self.run_worker(partial(self._lay_out, self._is_stale, *wanted), thread=True)
            self._is_stale = False
        elif self._goal:
            self._reach(*self._goal)

    def _lay_out(self, read_again: bool, width: int, opened: frozenset[str]) -> None:
        from sentience_tui.views.conversation import conversation_rows

        entries, notice = self.entries, self._notice
        if read_again:
            try:
                conversation = self._feed.details.conversation(self._feed.state.identity)
                if conversation is None:
                    raise SentienceError(NOT_KEPT)
                entries, self._project = outline(conversation.items, self._feed.copies), conversation.header.project
                notice = "Nothing has been said yet."
            except (SentienceError, OSError) as error:
                entries, notice = [], explained(error)
        rows = list(conversation_rows(entries, self._project, width, opened.__contains__))
        self.call_later(self._take, entries, rows, notice, (width, opened))

    def _take(self, entries: list[Entry], rows: "list[Row]", notice: str, laid_out: tuple[int, frozenset[str]]) -> None:
        entry, line_on_screen = self.entry, self.cursor - int(self.scroll_y)
        into_entry = self.cursor - self._rows_of(entry.id).start if entry else 0
        has_grown = bool(self.entries) and len(entries) > len(self.entries)
        self.entries, self.rows, self._notice, self._laid_out = entries, rows, notice, laid_out
        place = self._rows_of(entry.id) if entry else range(0)
        if entry and not place and entry.parents:
            place, into_entry = self._rows_of(entry.parents[0]), 0
        cursor = min(place.start + into_entry, place.stop - 1) if place else 0
        self.grow_to(len(rows) or len(self._notice_rows()), cursor, counts=has_grown)
        if not self.is_following:
            self.scroll_at_once(self.cursor - line_on_screen)
        self.is_reading = False
        self.on_virtual_list_moved()
        self._catch_up()

    def _rows_of(self, entry_id: str) -> range:
        positions = [at for at, row in enumerate(self.rows) if row.entry and row.entry.id == entry_id]
        return range(positions[0], positions[-1] + 1) if positions else range(0)

    def _notice_rows(self) -> list[list[Span]]:
        return sentence(self._notice[:1].upper() + self._notice[1:], "muted").layout(self.width)

    def spans_at(self, position: int) -> Iterable[Span]:
        if not self.rows:
            return next(iter(self._notice_rows()[position:]), [])
        return marked(self.rows[position].spans, self._words)

    def on_virtual_list_moved(self) -> None:
        parts = [TITLE]
        if (entry := self.entry) and entry.prompt:
            parts.append(f"prompt {entry.prompt} of {self.entries[-1].prompt}")
        if self._words:
            parts.append(f"{' '.join(self._words)[:40]} · in {count(sum(map(self._has_words, self.entries)), 'place')}")
        self.retitle(" · ".join([*parts, *(self.status if self.unseen else ())]))

    def _jump(self, position: int) -> None:
        self.go_to(position)
        self.scroll_at_once(position - LINES_ABOVE)

    def action_open(self) -> None:
        if not (entry := self.entry):
            return
        if entry.kind in ("call", "subagent"):
            self._opened = (self._opened | self._opened_to_show) ^ {entry.id}
            self._set_opened(self._opened)
        elif entry.parents:
            self._set_opened((self._opened | self._opened_to_show) - {entry.parents[-1]})

    def action_open_all(self) -> None:
        self._set_opened(set() if self._opened else {entry.id for entry in self.entries})

    def _set_opened(self, opened: set[str]) -> None:
        self.stop_following()
        self._opened, self._opened_to_show = opened, set()
        self._catch_up()

    def action_prompt(self, step: int) -> None:
        starts: dict[str, int] = {}
        for position, row in enumerate(self.rows):
            if row.entry and row.entry.kind == "prompt":
                starts.setdefault(row.entry.id, position)
        onward = [start for start in starts.values() if (start - self.cursor) * step > 0]
        if onward:
            self._jump(min(onward, key=lambda start: abs(start - self.cursor)))

    def action_copy(self) -> None:
        if entry := self.entry:
            is_open = entry.id in self._opened | self._opened_to_show
            cast("BaseScreen", self.screen).copy(entry.whole_text if is_open else entry.text)

    def action_find(self) -> None:
        if not self._box:
            self._box = FindBox(self)
            self.screen.mount(self._box, before=-1)
        self._box.display = True
        self.screen.set_focus(self._box)

    def find(self, words: list[str]) -> None:
        self._words = words
        self.refresh()
        self.on_virtual_list_moved()
        if words:
            self._go_to_next_entry(1, skipping=0)

    def action_match(self, step: int) -> None:
        if not (self._words and (entry := self.entry)):
            return
        onward = [at for at in self._matching_rows(entry.id) if (at - self.cursor) * step > 0]
        if onward:
            self._jump(onward[0] if step > 0 else onward[-1])
        else:
            self._go_to_next_entry(step, skipping=1)

    def _go_to_next_entry(self, step: int, skipping: int) -> None:
        """To the next that has the words, going round the end."""
        current = self.entry
        here = next((at for at, entry in enumerate(self.entries) if entry is current), 0)
        for distance in range(skipping, len(self.entries) + skipping):
            entry = self.entries[(here + step * distance) % len(self.entries)]
            if self._has_words(entry):
                self._goal = (entry.id, step)
                self._catch_up()
                return

    def _has_words(self, entry: Entry) -> bool:
        text = entry.whole_text.casefold()
        return any(word.casefold() in text for word in self._words)

    def _open_to_show(self, key: str) -> str:
        """Returns the id of the entry that the key names or, failing that, of the first with the words."""
        named = [entry for entry in self.entries if entry.is_named(key)]
        entry = next(chain(filter(self._has_words, named), named, filter(self._has_words, self.entries)), None)
        if not entry:
            return key
        self.stop_following()
        self._opened_to_show = {*entry.parents, entry.id} if entry.role == "tool" else set(entry.parents)
        return entry.id

    def _matching_rows(self, entry_id: str) -> list[int]:
        """The rows that hold the most of the words."""
        found = {}
        for position in self._rows_of(entry_id):
            text = "".join(text for text, _ in self.rows[position].spans).casefold()
            found[position] = sum(word.casefold() in text for word in self._words)
        most = max(found.values(), default=0)
        return [position for position, words in found.items() if words == most > 0]

    def _reach(self, entry_id: str, step: int) -> None:
        self._goal = None
        if rows := self._matching_rows(entry_id) or self._rows_of(entry_id)[:1]:
            self._jump(rows[0] if step > 0 else rows[-1])
