from pathlib import Path
from threading import Event

import pytest
from rich.theme import Theme
from textual.app import App

from sentience_engine.errors import SentienceError
from sentience_engine.memory.providers.embedded import Embedded
from sentience_engine.memory.settings import load_settings
from sentience_tui.screens.memory import MemoryScreen
from sentience_tui.views.styles import ANSI_STYLES
from tests.engine.memory.sessions import (
    INJECTED,
    ISOLATED,
    SOLVED,
    STUCK,
    Session,
    drafts,
    experiences,
    learn,
    remember,
)
from tests.sessions import Client
from tests.tui.app.driving import demo, using


class Host(App):
    opened = None

    def on_mount(self):
        self.console.push_theme(Theme(ANSI_STYLES))
        self.push_screen(MemoryScreen())

    def action_open_session(self, session_id):
        self.opened = session_id


@pytest.fixture(autouse=True)
def in_project(project, monkeypatch):
    monkeypatch.chdir(project)


async def press(pilot, *keys):
    """Returns what is then on the screen."""
    for key in (None, *keys):
        await pilot.press(*filter(None, [key]))
        await pilot.app.workers.wait_for_complete()
        await pilot.pause()
    return " ".join(" ".join(strip.text for strip in pilot.app.screen._compositor.render_strips()).split())


async def test_an_unused_memory_says_how_to_turn_it_on():
    async with Host().run_test() as pilot:
        assert "sentience memory init" in await press(pilot, "c", "x", "o", "j", "slash")
        await press(pilot, "escape")
        assert not isinstance(pilot.app.screen, MemoryScreen)


async def test_a_damaged_memory_does_not_look_empty():
    learn()
    Path(load_settings().database).write_bytes(b"damaged" * 100)
    async with Host().run_test() as pilot:
        shown = await press(pilot)
        assert "is damaged" in shown
        assert "0 drafts" not in shown


@pytest.mark.parametrize("size", [(80, 24), (120, 40)])
async def test_a_draft_is_read_confirmed_and_leads_to_its_session(size):
    session = Session()
    session.struggle()
    async with Host().run_test(size=size) as pilot:
        assert "Did not work" in await press(pilot)
        assert "0 drafts to review · 1 experience" in await press(pilot, "c")
        await press(pilot, "o")
        assert pilot.app.opened == session.id
    assert experiences()[0].solution.startswith(ISOLATED)


async def test_rejecting_and_revising_take_two_presses():
    learn()
    Session().mend()
    Session().struggle(fix=INJECTED)
    async with Host().run_test(size=(160, 60)) as pilot:
        await press(pilot, "x", "j", "x", "k", "j")
        assert len(drafts()) == 2
        await press(pilot, "x", "x")
        assert "It may revise" in await press(pilot, "k", "e")
        assert len(drafts()) == 1
        await press(pilot, "e")
    assert (drafts(), [each.revision for each in experiences()]) == ([], [2])


async def test_a_confirmation_that_fails_after_the_screen_is_left_is_still_told(monkeypatch):
    has_left = Event()

    def embed(*_):
        has_left.wait(30)
        raise SentienceError("no answer")

    monkeypatch.setattr(Embedded, "embed", embed)
    Session().struggle()
    async with using(start="memory") as user:
        screen = user.screen
        await user.pilot.press("c", "escape")
        await user.waits_until(lambda: screen.parent is None)
        has_left.set()
        await user.waits_until(lambda: user.told)
        assert user.told == ["The draft was kept: no answer"]


async def test_escape_leads_back_from_a_drafts_session(project):
    session, client = Session(), Client(project)
    session.id = client.id
    client.prompt("The job")
    session.struggle()
    async with demo() as user:
        await user.press("M")
        await user.press("o")
        assert user.screen.feed.ref.session_id == client.id
        await user.press("escape")
        assert "1 draft to review" in user.sees


async def test_the_filter_narrows_the_list_and_text_stays_text():
    remember("rm [/tmp] \x1b[2J")
    remember("Slow builds")
    async with Host().run_test() as pilot:
        shown = await press(pilot, "slash", "t", "m", "p")
        assert "rm [/tmp] ␛[2J" in shown
        assert "Slow builds" not in shown
        assert "Nothing matches “tmpz”" in await press(pilot, "z")
        assert "Slow builds" in await press(pilot, "escape")


async def test_a_long_transcript_is_drawn_on_enter():
    session = Session()
    session.say("Build it")
    for _ in range(47):
        session.call("Bash", command="make everything")
    session.attempt(ISOLATED)
    session.say(STUCK)
    session.say(SOLVED)
    async with Host().run_test(size=(120, 40)) as pilot:
        assert "Enter shows its 50 steps" in await press(pilot)
        assert "Bash make everything" in await press(pilot, "enter")
