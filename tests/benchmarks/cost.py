"""The first `usage` and the status line, beside ccusage's native program (from CCUSAGE or PATH)."""

import json
import os
import random
import shutil
from functools import partial

from tests.benchmarks.history import CALLS, fresh_home
from tests.benchmarks.measure import SCRIPTS, heading, make_corpus, medians, ratio, row, scratch_home, timed

ROUNDS = 5


def status_input(home):
    """As Claude Code gives it, for a session of the usual size."""
    transcripts = sorted(home.glob(".claude/projects/*/*.jsonl"), key=lambda path: path.stat().st_size)
    transcript = transcripts[len(transcripts) // 2]
    model = {"id": "claude-sonnet-4-5", "display_name": "Sonnet 4.5"}
    session = {"session_id": transcript.stem, "transcript_path": str(transcript), "cwd": str(home), "model": model}
    return json.dumps(session | {"workspace": {"current_dir": str(home), "project_dir": str(home)}}).encode()


def compare(label, fill, peer):
    def in_turn(home, ours, theirs, input=b""):
        mine = timed([SCRIPTS / "sentience", ours], home, input)
        return mine, peer and timed([peer, *theirs.split()], home, input)

    usage, status = [], []
    with scratch_home() as projects:
        fill(projects)
        for _ in range(ROUNDS):
            with fresh_home(projects, None) as home:
                usage.append(in_turn(home, "usage", "claude daily --offline"))
                status.append(in_turn(home, "statusline", "statusline --offline --no-cache", status_input(home)))
    for name, pairs in (("`usage`, nothing imported", usage), ("`statusline`", status)):
        mine, other = medians(pairs)
        row(label, name, mine, other, ratio(other, mine))


def main():
    peer = shutil.which(os.environ.get("CCUSAGE") or "ccusage")
    heading("Sessions", "Command", "Sentience", "ccusage", "Ratio")
    compare("200", partial(make_corpus, "transcripts", sessions=200, calls=CALLS, seed=random.randrange(10**6)), peer)
    if real := os.environ.get("REAL_TRANSCRIPTS"):
        compare("Real ones", partial(shutil.copytree, real, dirs_exist_ok=True), peer)


if __name__ == "__main__":
    main()
