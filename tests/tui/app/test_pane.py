from threading import Event

from textual.app import App

from sentience_tui.views.pane import Pane, sentence
from sentience_tui.widgets import pane
from sentience_tui.widgets.pane import PaneView

PATIENCE_SECONDS = 30


async def test_a_slow_view_is_prepared_aside_and_the_newest_one_wins(monkeypatch):
    monkeypatch.setattr(pane, "SLOW_VIEW_SECONDS", -1)
    may_finish = Event()
    called = []

    def view_of(text, waits=False):
        def view():
            called.append(text)
            assert not waits or may_finish.wait(PATIENCE_SECONDS)
            return Pane([sentence(text)])

        return view

    async def settled():
        may_finish.set()
        for _ in range(2):
            await pilot.app.workers.wait_for_complete()
            await pilot.pause()
        may_finish.clear()
        return shown.text.strip()

    shown = PaneView()
    async with App().run_test() as pilot:
        await pilot.app.mount(shown)
        await pilot.pause()
        shown.show(view_of("first"))
        shown.show(view_of("second", waits=True))
        shown.show(view_of("skipped"))
        shown.show(view_of("third"))
        await pilot.pause()
        assert shown.text.strip() == "first"
        assert (await settled(), called) == ("third", ["first", "second", "third"])

        shown.show(view_of("overtaken", waits=True))
        shown.show(view_of("another subject"), from_top=True)
        assert await settled() == "another subject"
