"""Asks for a session's new name."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.screen import ModalScreen
from textual.widgets import Input

from sentience_tui.views.text import one_line


class RenameScreen(ModalScreen[str | None]):
    """Its result is None if the user thinks better of it."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "dismiss", "Close")]

    def __init__(self, title: str) -> None:
        super().__init__()
        self._box = Input(one_line(title), "Empty, it gets its own title back", classes="dialog -small")

    def compose(self) -> ComposeResult:
        self._box.border_title = "Rename"
        self._box.border_subtitle = "enter saves · escape closes"
        self._box.cursor_blink = False
        yield self._box

    def on_input_submitted(self, event: Input.Submitted) -> None:
        self.dismiss(event.value)
