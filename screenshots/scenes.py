"""Each screen as the steps that reach it, on a fixed clock. The screenshots and the snapshot tests share them."""

import asyncio
import os
import time
from contextlib import contextmanager
from datetime import UTC, datetime
from unittest.mock import patch

from textual.events import Key

from sentience_engine.record import catalog
from sentience_tui.app import SentienceApp
from sentience_tui.demo import story

NOW = datetime(2026, 3, 12, 14, 28, tzinfo=UTC).timestamp()
PATIENCE_SECONDS = 60
ROUNDS = 2
KEY_NAMES = {"/": "slash", "?": "question_mark", "]": "right_square_bracket", "[": "left_square_bracket"}

# The app's first action, and the keys that follow.
SCENES = {
    "session": ("demo", []),
    "summary": ("demo", ["1"]),
    "key-events": ("demo", ["3"]),
    "trace": ("demo", ["4"]),
    "finding": ("demo", ["2", "j", "enter", "enter"]),
    "failure": ("demo", ["x", "enter"]),
    "diff": ("demo", ["5", *"jjj", "d"]),
    "undo": ("demo", ["4", "g", *"j" * 12, "u"]),
    "conversation": ("demo", ["8"]),
    "filter": ("demo", ["/", *"git"]),
    "no-match": ("demo", ["/", *"zzz"]),
    "files": ("demo", ["5"]),
    "cost": ("demo", ["6"]),
    "pulse": ("demo", ["7"]),
    "help": ("demo", ["?"]),
    "export": ("demo", ["e"]),
    "board": ("sessions", []),
    "search": ("sessions", ["/", *"half up"]),
    "usage": ("sessions", ["3"]),
    "watch": ("watch", []),
}


@contextmanager
def fixed_clock():
    with patch.dict(os.environ, TZ="UTC"), patch.object(time, "time", lambda: NOW):
        time.tzset()
        yield
    time.tzset()


def app_at(start):
    """The app in a home where the demo has been played."""
    if start == "demo":
        return SentienceApp(catalog.find(story.SESSION_ID))
    return SentienceApp(None, start=start)


async def drain(pilot):
    """Lets every message land, and the screen be drawn. Pilot's own waits watch the CPU, which a busy machine fools."""
    for _ in range(ROUNDS):
        await pilot.pause(0)


async def until(pilot, holds):
    async with asyncio.timeout(PATIENCE_SECONDS):
        while not holds():
            assert pilot.app.return_code is None, "the app has stopped"
            await asyncio.sleep(0.01)
    await drain(pilot)


async def settle(pilot):
    """Waits until no screen has anything left to read or draw."""

    def is_quiet():
        app = pilot.app
        busy = (getattr(screen, "is_reading", False) for screen in app.screen_stack)
        unread = (node.message_queue_size for node in app.screen.walk_children(with_self=True))
        return not any(busy) and not any(unread) and all(worker.is_finished for worker in app.workers)

    await until(pilot, is_quiet)
    while not is_quiet():
        await until(pilot, is_quiet)


async def play(pilot, keys):
    """Keys go in at once, as from a fast typist: they do not wait for what a thread is reading."""
    await settle(pilot)
    for key in keys:
        pilot.app.post_message(Key(KEY_NAMES.get(key, key), key if len(key) == 1 else None))
    await settle(pilot)
