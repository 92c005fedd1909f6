"""What the memory's commands share: their two kinds of output, asking, and the editor."""

from __future__ import annotations

import argparse
import os
import subprocess
import sys
import tempfile
import termios
import tty
from pathlib import Path

from msgspec.structs import replace
from rich.console import RenderableType

from sentience_engine.errors import SentienceError
from sentience_engine.memory.records import Summary
from sentience_engine.memory.signatures import error_signatures
from sentience_tui.cli.editor import editor
from sentience_tui.cli.output import show, show_json


def report(args: argparse.Namespace, data: object, view: RenderableType) -> None:
    if args.json:
        show_json(data)
    else:
        show(view)


def is_interactive() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def ask(question: str) -> str:
    try:
        return input(question).strip().lower()
    except EOFError:
        return ""


def ask_for_key(question: str, keys: str) -> str:
    """Waits for one of the keys, with no Enter. Escape, and the end of the input, give the last of them."""
    terminal = sys.stdin.fileno()
    before = termios.tcgetattr(terminal)
    try:
        tty.setcbreak(terminal)  # it drops what was typed ahead, which was not meant for this question
        print(question, end=" ", flush=True)
        key = "?"
        while key not in set(keys):
            typed = os.read(terminal, 16)
            key = keys[-1] if typed in (b"", b"\x04", b"\x1b") else typed.decode(errors="replace").lower()
    finally:
        termios.tcsetattr(terminal, termios.TCSADRAIN, before)
    print(key)
    return key


def edited(summary: Summary) -> Summary:
    """The summary as the user leaves it in their editor."""
    from sentience_engine.memory.notes import parse_note, write_note  # the Markdown parser is slow to load

    with tempfile.TemporaryDirectory() as folder:
        path, original = Path(folder, "summary.md"), write_note(summary)
        path.write_text(original, encoding="utf-8")
        if code := subprocess.call([*editor(), path]):
            raise SentienceError(f"the editor exited with {code}")
        text = path.read_text(encoding="utf-8-sig", errors="replace")
    return summary if text == original else with_errors(parse_note(text), summary)


def with_errors(new: Summary, old: Summary) -> Summary:
    """An edited summary is recalled by the errors that it had, and by any that its problem has gained."""
    gained = [each for each in error_signatures(new.problem) if each not in error_signatures(old.problem)]
    return replace(new, error_signatures=old.error_signatures + gained)
