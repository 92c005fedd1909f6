"""The footer, which lists keys. Textual's own would cut off Help and Quit in a narrow terminal."""

from textual import events
from textual.binding import Binding

from sentience_tui.views.pane import Line, Pane
from sentience_tui.views.text import cells
from sentience_tui.widgets.pane import Banner

ALWAYS = ("back", "sessions", "help", "quit")


class KeyFooter(Banner):
    """Shows the keys that work now, as many as fit. A click presses one."""

    DEFAULT_CSS = "KeyFooter { dock: bottom; height: 1; background: $panel; }"

    def on_mount(self) -> None:
        self.screen.bindings_updated_signal.subscribe(self, lambda _: self.on_resize())
        self.app.screen_change_signal.subscribe(self, lambda _: self.on_resize())

    def on_resize(self) -> None:
        if self.screen.is_active:
            labels = (((key, "key"), (name, "")) for key, name in map(self._label, self._shown()))
            self.show(Pane([Line(tuple(span for label in labels for span in label))]))

    def on_click(self, event: events.Click) -> None:
        end = 0
        for binding in self._shown():
            end += self._width(binding)
            if event.x < end:
                self.app.simulate_key(binding.key)
                return

    def _shown(self) -> list[Binding]:
        first_keys: dict[str, Binding] = {}
        for _, binding, enabled, _ in self.screen.active_bindings.values():
            if binding.show and enabled:
                first_keys.setdefault(binding.action, binding)
        shown = list(first_keys.values())
        for binding in reversed(first_keys.values()):
            if sum(map(self._width, shown)) > self.size.width and binding.action not in ALWAYS:
                shown.remove(binding)
        return shown

    def _label(self, binding: Binding) -> tuple[str, str]:
        return f" {self.app.get_key_display(binding)} ", f"{binding.description} "

    def _width(self, binding: Binding) -> int:
        return cells("".join(self._label(binding)))
