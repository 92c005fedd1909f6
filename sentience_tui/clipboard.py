"""Copies through the system's own programs. Textual only sends OSC 52, which tmux and many terminals ignore."""

import os
import subprocess
from contextlib import suppress

from sentience_engine.system.control_characters import STAND_INS

PATIENCE_SECONDS = 2
# Each with the variable that shows it has somewhere to copy to.
PROGRAMS = [
    ("TMUX", "tmux load-buffer -w -"),
    ("WAYLAND_DISPLAY", "wl-copy"),
    ("DISPLAY", "xclip -selection clipboard"),
    ("DISPLAY", "xsel --clipboard --input"),
    ("", "pbcopy"),
]
_PASTEABLE = {**STAND_INS, 0x09: "\t", 0x0A: "\n"}


def pasteable(text: str) -> str:
    """With control characters made visible. Pasted raw, an escape could end a bracketed paste and run what follows."""
    return text.replace("\r\n", "\n").translate(_PASTEABLE)


def copy(text: str) -> None:
    """To every clipboard in reach: from here, there is no telling which one the user pastes from."""
    for variable, command in PROGRAMS:
        if not variable or os.environ.get(variable):
            with suppress(OSError, subprocess.TimeoutExpired):
                subprocess.run(
                    command.split(),
                    input=pasteable(text).encode(),
                    stdout=subprocess.DEVNULL,
                    stderr=subprocess.DEVNULL,
                    timeout=PATIENCE_SECONDS,
                    start_new_session=True,  # some stay behind to serve the text, and must outlive the terminal
                )
