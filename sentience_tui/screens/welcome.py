"""The first start: how to record, a demo, and the history that the agents already have."""

from collections import Counter
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from sentience_engine.errors import SentienceError, explained
from sentience_engine.history import sessions
from sentience_engine.record import catalog
from sentience_hooks.health.agents import other_agents
from sentience_hooks.health.checks import check_capture, is_wired
from sentience_tui.folder import project_folder
from sentience_tui.screens.base import BaseScreen
from sentience_tui.views.pane import Pane, warning
from sentience_tui.views.welcome import welcome
from sentience_tui.widgets.footer import KeyFooter
from sentience_tui.widgets.pane import Banner


class WelcomeScreen(BaseScreen):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("d", "app.demo", "Demo", tooltip="Try the app on made-up sessions"),
        Binding("i", "import", "Import", tooltip="Bring in past sessions from your agents' logs"),
    ]

    def __init__(self, waiting: bool) -> None:
        super().__init__()
        self._waiting = waiting
        self._has_imported = False
        self._text = Banner(id="welcome")

    def compose(self) -> ComposeResult:
        yield from (self._text, KeyFooter())

    def action_import(self) -> None:
        self._has_imported = True
        self.sentience.action_import()

    def on_screen_resume(self) -> None:
        self.records_changed()

    def records_changed(self) -> None:
        self.run_worker(self._look, thread=True)

    def _look(self) -> None:
        from sentience_engine.sources.registry import discover, title_of

        try:
            if catalog.all_sessions():
                self.call_later(self._leave, sessions.choose(None))
                return
            folder = project_folder()
            problems = check_capture(folder) + [each for agent in other_agents() for each in agent.problems]
            view = welcome(is_wired(folder), problems, Counter(title_of(log.source) for log in discover().logs))
        except (SentienceError, OSError) as error:
            view = Pane([warning(explained(error))])
        self.call_later(self._text.show, view)

    def _leave(self, ref: catalog.SessionRef) -> None:
        if not self.is_active:
            return
        self.app.pop_screen()
        if self._has_imported:
            self.sentience.action_digest()
        else:
            self.sentience.open(ref, follow=self._waiting)
