"""Starts the app as a user would, and reads what is on its screen."""

import os
import time
from contextlib import asynccontextmanager

from screenshots.scenes import play, settle, until
from sentience_engine.record import catalog
from sentience_engine.record.format import record_path
from sentience_tui.app import SentienceApp
from sentience_tui.demo import story

NARROW, WIDE = (80, 24), (120, 40)


class User:
    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app

    @property
    def screen(self):
        return self.app.screen

    @property
    def sees(self):
        return "\n".join(strip.text for strip in self.screen._compositor.render_strips())

    @property
    def told(self):
        return [f"{each.title} {each.message}".strip() for each in self.app._notifications]

    async def press(self, *keys):
        await play(self.pilot, keys)

    async def waits_for(self, text):
        await until(self.pilot, lambda: text in self.sees)

    async def waits_until(self, holds):
        await until(self.pilot, holds)


@asynccontextmanager
async def using(target=None, size=NARROW, **options):
    app = SentienceApp(catalog.find(str(target)) if target else None, **options)
    async with app.run_test(size=size) as pilot:
        await settle(pilot)
        yield User(pilot)


def demo(**options):
    """The app on the demo's main session, which is played in the test's home if it is not there yet."""
    if not os.path.exists(record_path(story.SESSION_ID)):
        story.play(time.time())
    return using(story.SESSION_ID, **options)
