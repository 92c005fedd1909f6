"""import, usage, search and list, beside agentsview (from AGENTSVIEW or PATH): python -m tests.benchmarks.history"""

import os
import random
import shlex
import shutil
import subprocess
import sys
from contextlib import contextmanager
from functools import partial

from tests.benchmarks.measure import SCRIPTS, heading, make_corpus, medians, ratio, row, scratch_home, timed

CALLS = 150
SEARCHED = "--include-one-shot --include-automated"
# Ours, then the peer's. Its searches give 50 hits too.
QUERIES = {
    "usage": "usage daily --all --offline --no-sync",
    "usage --json": "usage daily --all --offline --no-sync --json",
    "search absent": f"session search absent {SEARCHED}",
    "search test --limit 50 --json": f"session search test {SEARCHED} --json",
    "search fix the failing test": f"session search 'fix the failing test' {SEARCHED}",
    "search undefined is not a function": f"session search 'undefined is not a function' {SEARCHED}",
    "list": f"session list --limit 20 {SEARCHED}",
}


@contextmanager
def fresh_home(projects, peer):
    """With the transcripts and nothing else. The peer's first command starts a daemon."""
    with scratch_home() as home:
        (home / ".claude").mkdir()
        shutil.copytree(projects, home / ".claude" / "projects", copy_function=os.link)
        try:
            yield home
        finally:
            if peer:
                timed([peer, "daemon", "stop"], home)


def compare(label, fill, peer, rounds):
    def in_turn(home, ours, theirs):
        """So that a busy spell slows both."""
        return timed([SCRIPTS / "sentience", *ours.split()], home), peer and timed([peer, *shlex.split(theirs)], home)

    timings = {}
    with scratch_home() as projects:
        fill(projects)
        for _ in range(rounds):
            with fresh_home(projects, peer) as home:
                steps = [("`import`", "import", "sync")]
                steps += [(f"`{ours}`, the first time", ours, QUERIES[ours]) for ours in ("usage", "search absent")]
                steps += [(f"`{ours}`", ours, theirs) for ours, theirs in QUERIES.items()] * 3
                for name, ours, theirs in [*steps, ("`import`, nothing new", "import", "sync")]:
                    timings.setdefault(name, []).append(in_turn(home, ours, theirs))
    for name, pairs in timings.items():
        mine, other = medians(pairs)
        row(label, name, mine, other and f"{other.seconds * 1000:,.0f} ms", ratio(other, mine))


def table(sizes, peer):
    heading("Sessions", "Command", "Sentience", "agentsview", "Faster by")
    for sessions in sizes:
        compare(
            f"{sessions:,}",
            partial(make_corpus, "transcripts", sessions=sessions, calls=CALLS, seed=random.randrange(10**6)),
            peer,
            3 if sessions <= 200 else 1,
        )
    if real := os.environ.get("REAL_TRANSCRIPTS"):  # a folder laid out like ~/.claude/projects
        compare("Real ones", partial(shutil.copytree, real, dirs_exist_ok=True), peer, 7)


def main(sizes=(20, 200, 2000)):
    peer = shutil.which(os.environ.get("AGENTSVIEW") or "agentsview")
    if not peer:
        table(sizes, None)
        return
    # The peer gets a network with nothing but loopback, which its daemon needs.
    script = f"from tests.benchmarks.history import table; table({tuple(sizes)}, {os.path.abspath(peer)!r})"
    isolated = ["unshare", "--net", "--map-root-user", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
    subprocess.run([*isolated, sys.executable, "-c", script], check=True)


if __name__ == "__main__":
    main([int(each) for each in sys.argv[1:]] or (20, 200, 2000))
