"""Times whole processes, ours beside a peer's, each with a scratch HOME."""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

SCRIPTS = Path(sys.executable).parent
TOOLS = Path(__file__).parents[1] / "tools"


class Timing(NamedTuple):
    seconds: float
    megabytes: float

    def __str__(self):
        return f"{self.seconds * 1000:,.0f} ms, {self.megabytes:,.0f} MB"


def governor(script):
    """sentience-governor's scripts have our names, so GOVERNOR_BIN says where they are."""
    return shutil.which(script, path=os.environ.get("GOVERNOR_BIN", ""))


@contextmanager
def scratch_home():
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder)


def timed(command, home, input=b""):
    quiet = {"SENTIENCE_NO_FIRST_RUN_PROMPT": "1", "SENTIENCE_NO_SYNC_PROMPT": "1"}
    env = {"HOME": str(home), "PATH": os.environ["PATH"], "LANG": "C.UTF-8", **quiet}
    # A child inherits its parent's peak memory, so a small process in between does the measuring.
    with tempfile.NamedTemporaryFile() as peak:
        started = time.perf_counter()
        measured = [shutil.which("time"), "-f", "%M", "-o", peak.name, *command]
        subprocess.run(
            measured, input=input, env=env, cwd=home, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True
        )
        return Timing(time.perf_counter() - started, int(peak.read()) / 1024)


def median(measure, runs):
    return Timing(*map(statistics.median, zip(*(measure() for _ in range(runs)), strict=True)))


def medians(pairs):
    """Of ours and of the peer's, which is None if it was not run."""
    sides = zip(*pairs, strict=True)
    return [side[0] and Timing(*map(statistics.median, zip(*side, strict=True))) for side in sides]


def make_corpus(kind, folder, sessions, calls, seed):
    options = ["--sessions", sessions, "--calls", calls, "--seed", seed]
    subprocess.run(
        [sys.executable, TOOLS / "make_corpus.py", kind, folder, *map(str, options)], check=True, capture_output=True
    )


def ratio(peer, ours):
    return f"{peer.seconds / ours.seconds:.1f}x" if peer else "-"


def row(*cells):
    print("|", " | ".join(str(cell or "-") for cell in cells), "|", flush=True)


def heading(*cells):
    print()
    row(*cells)
    row(*["---"] * len(cells))
