"""The capture hook beside sentience-governor's, over the payloads that the real client sends in the drift scenario."""

import json
import os
import random
import shutil
import statistics
import subprocess
import sys
from itertools import compress
from pathlib import Path

from sentience_hooks.install.wiring import EVENTS, HOOK
from tests.benchmarks.measure import (
    SCRIPTS,
    TOOLS,
    Timing,
    governor,
    heading,
    make_corpus,
    ratio,
    row,
    scratch_home,
    timed,
)

# Keeps each payload with the size that every transcript had when it came.
SIZES = "find ~/.claude/projects -name '*.jsonl' -printf '%s %p|'"
KEEP = f"""p=$(cat); printf '[%s, "%s"]\\n' "$p" "$({SIZES})" >> ~/payloads"""


def record_session(home):
    project = home / "shop"
    (project / ".claude").mkdir(parents=True)
    hooks = {event: [{"hooks": [{"type": "command", "command": KEEP}]}] for event in EVENTS}
    (project / ".claude" / "settings.json").write_text(json.dumps({"hooks": hooks}))
    command = [sys.executable, TOOLS / "scripted_claude.py", TOOLS / "scenarios" / "drift.json", "--home", home]
    command += ["--claude", os.environ["REAL_CLIENT"], "--project", project, "--ledger", home / "ledger"]
    subprocess.run(command, check=True, capture_output=True)
    transcripts = {path: path.read_bytes() for path in home.glob(".claude/projects/**/*.jsonl")}
    return [json.loads(line) for line in (home / "payloads").read_text().splitlines()], transcripts


def replay(hooks, home, calls, transcripts):
    """Gives each payload to each hook in turn, so that both meet the same load. Returns each hook's timings."""
    timings = {hook: [] for hook in hooks}
    for payload, sizes in calls:
        grown = {Path(path): int(size) for size, _, path in (each.partition(" ") for each in sizes.split("|")[:-1])}
        for path, content in transcripts.items():
            if path not in grown:
                path.unlink(missing_ok=True)
            elif not path.exists() or path.stat().st_size != grown[path]:
                path.write_bytes(content[: grown[path]])
        for hook, own_home in hooks.items():
            timings[hook].append(timed([hook], own_home, json.dumps(payload).encode()))
    return list(timings.values())


def mean(timings, counted):
    chosen = list(compress(timings, counted))
    return Timing(statistics.mean(each.seconds for each in chosen), max(each.megabytes for each in chosen))


def is_of_a_call_that_changes_no_file(payload):
    """Commands that could change one, and so need a scan, count too."""
    command = payload.get("tool_input", {}).get("command", "")
    return payload.get("tool_name") not in (None, "Edit", "Write") and not command.startswith(("mkdir ", "rm "))


def main(sizes=(0, 5_000, 50_000, 500_000)):
    heading("Hook, mean over a session", "Ours", "sentience-governor", "Ratio")
    with scratch_home() as home:
        calls, transcripts = record_session(home)
        session_id = calls[0][0]["session_id"]
        for events in sizes:
            hooks = {hook: home / name for hook, name in ((SCRIPTS / HOOK, "ours"), (governor(HOOK), "peer")) if hook}
            for hook, own_home in hooks.items():
                shutil.rmtree(own_home, ignore_errors=True)
                folder = own_home / ".sentience" / "traces" / "claude-code"
                folder.mkdir(parents=True)
                if events:
                    make_corpus("traces", folder, 1, events // 4, random.randrange(10**6))
                    (made,) = folder.iterdir()
                    content = made.read_bytes().replace(made.stem.encode(), session_id.encode())
                    made.unlink()
                    (folder / f"{session_id}.jsonl").write_bytes(content)
                    # A record of this size has been written to before, so neither hook pays for a first look.
                    timed([hook], own_home, json.dumps(calls[2][0] | {"tool_use_id": "warm"}).encode())
            timings = replay(hooks, home, calls, transcripts)
            unchanging = [is_of_a_call_that_changes_no_file(payload) for payload, _ in calls]
            for name, counted in (("payloads", [True] * len(calls)), ("of calls that change no file", unchanging)):
                ours, peer, *_ = *(mean(each, counted) for each in timings), None
                row(f"{sum(counted)} {name}, after {events:,} events", ours, peer, ratio(peer, ours))


if __name__ == "__main__":
    main()
