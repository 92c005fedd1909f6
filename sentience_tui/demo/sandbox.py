"""A scratch home that holds the demo, so that nothing done there reaches the user's files or history."""

import os
import time
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from tempfile import TemporaryDirectory
from unittest.mock import patch

from sentience_tui import themes
from sentience_tui.demo import story, week

# Only what the terminal and the clipboard need. Any other variable might name a folder of the user's.
KEPT_VARIABLES = (
    *("PATH", "TZ", "LANG", "LC_", "TERM", "COLORTERM", "NO_COLOR", "COLUMNS", "LINES", "TMUX"),
    *("DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "XDG_RUNTIME_DIR", "WSL_"),
)


@contextmanager
def entered() -> Iterator[None]:
    """For the whole process: no thread may be at work on the user's history meanwhile."""
    theme = themes.remembered_theme()
    kept = {name: value for name, value in os.environ.items() if name.startswith(KEPT_VARIABLES)}
    with TemporaryDirectory(prefix="sentience-demo-", ignore_cleanup_errors=True) as scratch:
        kept |= {"HOME": os.path.realpath(scratch), "USER": "dev"}
        with patch.dict(os.environ, kept, clear=True):
            themes.remember_theme(theme)
            now = time.time()
            week.play(now)
            with chdir(story.play(now)):
                yield
