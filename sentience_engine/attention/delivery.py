"""Hands an alert to the user's command or to the desktop, and remembers when that fails."""

import html
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from typing import NamedTuple

from sentience_engine.attention.alerts import Alert
from sentience_engine.errors import SentienceError, explained
from sentience_engine.masking.secrets import excerpt
from sentience_engine.system import paths, times
from sentience_engine.system.control_characters import STAND_INS
from sentience_engine.system.json_values import count_of, read_object, text_of
from sentience_engine.system.shared_json import changing

PATIENCE_SECONDS = 20
TEXT_LENGTH = 300
NO_DESKTOP = "no desktop notifier was found. Install notify-send, or run: sentience notify on --command CMD"
_APPLESCRIPT = "on run words_\ndisplay notification (item 2 of words_) with title (item 1 of words_)\nend run"


class Failures(NamedTuple):
    """Since the last delivery that worked."""

    times_in_a_row: int
    error: str


def has_desktop() -> bool:
    return bool(shutil.which("osascript" if sys.platform == "darwin" else "notify-send"))


def deliver(alert: Alert, command: str) -> None:
    """Without a command it goes to the desktop. Raises SentienceError if it was not taken."""
    text = _plain(alert.text)
    try:
        if command:
            fields = {"kind": alert.kind, "session_id": alert.session_id, "project": alert.project, "text": text}
            _run(["/bin/sh", "-c", command], json.dumps(fields) + "\n")
        else:
            _run(_desktop_command(_plain(alert.heading), text), "")
    except (SentienceError, OSError) as error:
        cause = _plain(explained(error))
        with changing(_failures_path()) as failed:
            failed.update(count=count_of(failed, "count") + 1, error=cause, time=times.now())
        raise SentienceError(cause) from None
    clear_failures()


def failures() -> Failures:
    failed = read_object(_failures_path())
    return Failures(count_of(failed, "count"), text_of(failed, "error"))


def clear_failures() -> None:
    with changing(_failures_path()) as failed:
        failed.clear()


def _plain(text: str) -> str:
    """One masked line that cannot drive a terminal."""
    return " ".join(excerpt(text, TEXT_LENGTH).split()).translate(STAND_INS)


def _desktop_command(heading: str, text: str) -> list[str]:
    if not has_desktop():
        raise SentienceError(NO_DESKTOP)
    if sys.platform == "darwin":
        return ["osascript", "-e", _APPLESCRIPT, "--", heading, text]
    body = html.escape(text, quote=False).replace("\\", "\\\\")  # notify-send reads both markup and escapes in it
    return ["notify-send", "--app-name=Sentience", "--", heading, body]


def _run(words: list[str], given: str) -> None:
    """It runs in the home folder, as the project's may hold anything. A pipe would wait for what it leaves running."""
    with tempfile.TemporaryFile() as complaints:
        process = subprocess.Popen(
            words,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=complaints,
            cwd=os.path.expanduser("~"),
            start_new_session=True,
        )
        try:
            process.communicate(given.encode(), PATIENCE_SECONDS)
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()
            raise SentienceError(f"the command did not end within {PATIENCE_SECONDS} seconds") from None
        if process.returncode:
            complaints.seek(0)
            said = complaints.read(4096).decode(errors="replace").strip()
            raise SentienceError(f"the command exited with {process.returncode}: {said or 'it printed no error'}")


def _failures_path() -> str:
    return paths.home("state", "notify", "failures.json")
