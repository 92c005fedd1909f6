"""Tries whether a wired hook can start."""

from __future__ import annotations

import json
import os
import shlex
import sys
from contextlib import suppress

from sentience_engine.errors import SentienceError
from sentience_engine.system import paths
from sentience_engine.system.files import write_atomically
from sentience_hooks.install.json_file import Json, read_object
from sentience_hooks.install.wiring import HOOK, wirings


def failure_to_start(program: str, script: bytes) -> str | None:
    """`script` is the start of its text. It is run once for each state of it and of its interpreter."""
    first, _, rest = os.fsdecode(script).partition("\n")
    interpreter = first.removeprefix("#!").strip()
    if interpreter == "/bin/sh" and rest.startswith("'''exec' "):  # how installers write a path with a space
        with suppress(ValueError):
            interpreter = shlex.split(rest.partition("\n")[0])[1]
    files = [program, interpreter if os.path.isfile(interpreter) else interpreter.partition(" ")[0]]
    state = [f"{status.st_ino} {status.st_size} {status.st_ctime_ns}" for status in map(os.stat, files)]
    cache = paths.home("cache", "hooks-that-ran.json")
    ran: Json = {}
    with suppress(SentienceError):
        ran = read_object(cache)
    if ran.get(program) == state or not _is_trusted(program):
        return None

    import subprocess

    try:
        done = subprocess.run([program, "--version"], input="", capture_output=True, errors="replace", timeout=10)
    except subprocess.TimeoutExpired:
        return f"{program} gave no answer in 10 seconds"
    if done.returncode or not done.stdout:
        cause = done.stderr.strip().rpartition("\n")[2][:200]
        return f"{program} exited {done.returncode}: {cause or 'no version printed'}"
    with suppress(OSError):
        write_atomically(cache, json.dumps({**ran, program: state}).encode())
    return None


def _is_trusted(program: str) -> bool:
    """A cloned repository's settings can name any program, and asking for status must not run it."""
    known = [os.path.join(os.path.dirname(beside), HOOK) for beside in (sys.executable, os.path.realpath(sys.argv[0]))]
    known += [str(entry.get("hook")) for entry in wirings().values()]
    return os.path.realpath(program) in map(os.path.realpath, known)
