"""Each screen as the steps that reach it, on a fixed clock. The screenshots and the snapshot tests share them."""

import asyncio
import os
import shutil
import time
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

from textual.events import Key

from screenshots import sessions
from sentience_engine.record.format import record_path
from sentience_engine.sources.claude_code.locations import claude_home
from sentience_engine.system import paths
from sentience_engine.system.files import make_private_folder
from sentience_tui.demo import bundled

PATIENCE_SECONDS = 60
ROUNDS = 2
KEY_NAMES = {"/": "slash", "?": "question_mark", "]": "right_square_bracket", "[": "left_square_bracket"}

# The app's first action, and the keys that follow.
SCENES = {
    "session": ("demo", []),
    "summary": ("demo", ["1"]),
    "key-events": ("demo", ["3"]),
    "trace": ("demo", ["4"]),
    "finding": ("demo", ["enter", "enter"]),
    "failure": ("demo", ["x", "enter"]),
    "diff": ("demo", ["/", *"op:write money", "enter", "enter"]),
    "filter": ("demo", ["/", *"git"]),
    "no-match": ("demo", ["/", *"zzz"]),
    "raw": ("demo", ["4", "j", "r"]),
    "files": ("demo", ["5"]),
    "cost": ("demo", ["6"]),
    "pulse": ("demo", ["7"]),
    "help": ("demo", ["?"]),
    "export": ("demo", ["e"]),
    "board": ("sessions", []),
    "search": ("sessions", ["/", *"file:money.py"]),
    "usage": ("sessions", ["3"]),
    "watch": ("watch", []),
}


@contextmanager
def fixed_clock():
    with patch.dict(os.environ, TZ="UTC"), patch.object(time, "time", lambda: sessions.NOW):
        time.tzset()
        yield
    time.tzset()


def record_history():
    """A week of sessions, in the home folder that the environment names."""
    sessions.history(Path(claude_home("projects")))
    make_private_folder(paths.records_folder())
    shutil.copyfile(bundled.SESSION.path, record_path(bundled.SESSION.session_id))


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
