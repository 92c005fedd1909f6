"""A program in a terminal, for tests that type into it and read its screen."""

import shlex
import subprocess
import time
import uuid


class Terminal:
    """Runs a command in a tmux server of its own."""

    def __init__(self, command, width=120, height=40):
        self._tmux = ["tmux", "-L", f"sentience-test-{uuid.uuid4().hex}", "-f", "/dev/null"]
        self._run("new-session", "-d", "-x", str(width), "-y", str(height), shlex.join(map(str, command)))

    def screen(self):
        return self._run("capture-pane", "-p", "-J")

    def wait_for(self, text):
        self.wait_until(lambda: text in self.screen())

    def wait_until(self, condition, seconds=60):
        deadline = time.monotonic() + seconds
        while not condition():
            assert time.monotonic() < deadline, f"Gave up waiting. The screen:\n{self.screen()}"
            time.sleep(0.2)

    def press(self, *keys):
        """Keys have tmux's names: Enter, Escape, C-c."""
        self._run("send-keys", *keys)

    def answer(self, question, key):
        """Presses a key at a dialog. A new dialog ignores keys for a moment, lest typing ahead answer it."""
        self.wait_for(question)
        time.sleep(2)
        self.press(key)

    def enter(self, text):
        """Types a line. Enter waits until the line shows, or the program would take both for one paste."""
        shown_before = self.screen().count(text)
        self._run("send-keys", "-l", "--", text)
        self.wait_until(lambda: self.screen().count(text) > shown_before)
        self.press("Enter")

    def is_running(self):
        return subprocess.run([*self._tmux, "has-session"], capture_output=True).returncode == 0

    def close(self):
        subprocess.run([*self._tmux, "kill-server"], capture_output=True)

    def _run(self, *arguments):
        return subprocess.run([*self._tmux, *arguments], check=True, capture_output=True, text=True).stdout
