"""Help for what has the focus, with its keys taken from the bindings."""

from typing import Any, ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.screen import ModalScreen, Screen

from sentience_tui.views.help import Key, help_page
from sentience_tui.widgets.pane import PaneView
from sentience_tui.widgets.virtual_list import VirtualList


class HelpScreen(ModalScreen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape,question_mark,q", "dismiss", "Close")]

    def __init__(self, about: Screen[Any]) -> None:
        super().__init__()
        self._subject = (about.focused and about.focused.id) or ""
        nodes = [*about.query(VirtualList), about, about.app]
        declared = [each for node in nodes for kind in type(node).__mro__ for each in _own_bindings(kind)]
        declared.sort(key=lambda each: each in VirtualList.BINDINGS[1:])  # the keys that only move go last
        keys: dict[str, Key] = {}
        for binding in declared:
            shown = " ".join(about.app.get_key_display(each) for each in Binding.make_bindings([binding]))
            if binding.action.startswith("pane("):  # the tabs name them
                keys["pane"] = Key(f"1 to {shown}", "Go to a pane", "")
            else:
                keys.setdefault(binding.description, Key(shown, binding.description, binding.tooltip))
        self._keys = [*keys.values(), Key("^p", "Palette", "Every action, session and theme")]

    def compose(self) -> ComposeResult:
        self.page = PaneView("Help")
        yield self.page.add_class("dialog")

    def on_mount(self) -> None:
        self.page.border_subtitle = "↑↓ scroll · escape closes"
        self.page.show(lambda: help_page(self._subject, self._keys))


def _own_bindings(kind: type) -> list[Binding]:
    return vars(kind).get("BINDINGS", []) if kind.__module__.startswith("sentience_tui") else []
