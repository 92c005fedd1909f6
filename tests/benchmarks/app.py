"""Times the app in a real terminal on a long record, beside toolong: python -m tests.benchmarks.app

TOOLONG is the path of its `tl`, if that is not on PATH.
The record is the demo over and over, so it has far more prompts, subagents and findings than real work does.
Memory and idle time are read from /proc, and so need Linux.
"""

import fcntl
import json
import os
import pty
import re
import select
import shutil
import statistics
import struct
import subprocess
import sys
import termios
import time
from pathlib import Path

from sentience_engine.record import catalog
from sentience_engine.system.times import seconds, timestamp
from sentience_tui.demo import sandbox, story
from tests.benchmarks.measure import SCRIPTS, heading, row, scratch_home

COLUMNS, LINES = 160, 48
EVENTS, RUNS = 500_000, 7
STEPS = 600  # calls with numbered paths, so that the row which a key brings into sight can be told
with sandbox.entered():
    DEMO = Path(catalog.find(story.SESSION_ID).path).read_text().splitlines(keepends=True)
READ = next(line for line in DEMO if '"tool_id":"Read"' in line)


class Terminal:
    def __init__(self, command, home):
        self._fd, child = pty.openpty()
        fcntl.ioctl(child, termios.TIOCSWINSZ, struct.pack("HHHH", LINES, COLUMNS, 0, 0))
        environment = {"HOME": str(home), "TERM": "xterm-256color", "COLORTERM": "truecolor", "LANG": "C.UTF-8"}
        self.started, self.seen = time.perf_counter(), b""
        self.process = subprocess.Popen(command, stdin=child, stdout=child, stderr=child, env=environment)
        os.close(child)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        os.close(self._fd)

    def press(self, keys):
        os.write(self._fd, keys.encode())

    def wait_for(self, text, since=None):
        since, start = since or time.perf_counter(), len(self.seen)
        while text.encode() not in self.seen[start:]:
            if not select.select([self._fd], [], [], 60)[0]:
                sys.exit(f"{text!r} did not appear")
            self.seen += os.read(self._fd, 1 << 16)
        return time.perf_counter() - since

    def rest(self, duration):
        end = time.perf_counter() + duration
        while (left := end - time.perf_counter()) > 0:
            if select.select([self._fd], [], [], left)[0]:
                self.seen += os.read(self._fd, 1 << 16)

    def cpu_seconds(self):
        fields = Path(f"/proc/{self.process.pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    def peak_megabytes(self):
        return int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{self.process.pid}/status").read_text())[1]) / 1000


def read_call(name, at=""):
    event = json.loads(READ)
    event["timestamp_utc"] = at or event["timestamp_utc"]
    event["payload"] |= {"tool_use_id": name, "target": name, "reads": []}
    return json.dumps(event) + "\n"


def write_record(path, events):
    body = "".join(DEMO[1:-1])
    times = {each: seconds(each) for each in re.findall(r'"timestamp_utc":"([^"]+)"', body)}
    pieces = re.split(r'(?<="timestamp_utc":")([^"]+)|(?<=")((?:toolu|msg|req|prompt)_\w{4}|a[0-9a-f]{11}(?="))', body)
    with open(path, "w") as file:
        file.writelines([DEMO[0], *(read_call(f"step-{step:04}") for step in range(STEPS))])
        for turn in range(-(-(events - STEPS) // (len(DEMO) - 2))):
            for text, at, name in zip(pieces[::3], [*pieces[1::3], None], [*pieces[2::3], None], strict=True):
                file.write(text + (timestamp(times[at] + turn * 3600) if at else f"{name}{turn:x}x" if name else ""))


def first_rows(command, home, text):
    with Terminal(command, home) as terminal:
        return terminal.wait_for(text, terminal.started)


def keys_while_loading(terminal):
    """Moves to the last row in sight, then times each row that scrolls in, until the header stops saying Reading."""
    terminal.wait_for("step-0000")
    terminal.press("j" * LINES)
    terminal.wait_for(f"step-{LINES:04}")
    delays = []
    for step in range(LINES + 1, STEPS):
        terminal.rest(0.15)
        since_the_header_before = terminal.seen.split(b"captured")[-2]  # that word ends the header
        if not re.search(rb"Reading \d+%", since_the_header_before):
            break
        terminal.press("j")
        delays.append(terminal.wait_for(f"step-{step:04}"))
    return delays


def new_events(terminal, record):
    terminal.press("f")
    terminal.rest(1)
    delays = []
    for number in range(80):
        terminal.rest(0.2 + number % 7 / 50)
        with open(record, "a") as file:
            file.write(read_call(f"fresh-{number:04}", timestamp(time.time())))
        delays.append(terminal.wait_for(f"fresh-{number:04}"))
    return delays


def milliseconds(duration):
    return f"{duration * 1000:,.0f} ms"


def spread(delays):
    median, high = statistics.median(delays), statistics.quantiles(delays, n=20, method="inclusive")[-1]
    return f"median {milliseconds(median)}, 95th percentile {milliseconds(high)}, worst {milliseconds(max(delays))}"


def main():
    toolong = os.environ.get("TOOLONG") or shutil.which("tl")
    with scratch_home() as home:
        record = home / f"{story.SESSION_ID}.jsonl"
        write_record(record, EVENTS)
        (home / "short.jsonl").write_text("".join(DEMO))
        rates = [SCRIPTS / "sentience", "pulse", home / "short.jsonl"]
        subprocess.run(rates, env={"HOME": str(home)}, capture_output=True, check=True)
        browse = [SCRIPTS / "sentience", "browse", record]
        rivals = [(browse, "step-0000"), *([([toolong, record], "event_id")] if toolong else [])]
        runs = [[first_rows(command, home, text) for command, text in rivals] for _ in range(RUNS)]
        ours, *peer = (statistics.median(each) for each in zip(*runs, strict=True))
        heading(f"The app, {EVENTS:,} events ({record.stat().st_size / 1e6:.0f} MB)", "Sentience", "toolong", "Ratio")
        row("First rows", milliseconds(ours), peer and milliseconds(peer[0]), peer and f"{peer[0] / ours:.1f}x")
        with Terminal(browse, home) as terminal:
            row("A key, while the record loads", spread(keys_while_loading(terminal)), "", "")
            row("All read, with those keys", f"{time.perf_counter() - terminal.started:.1f} s", "", "")
            terminal.rest(2)
            before = terminal.cpu_seconds()
            terminal.rest(10)
            row("Idle", f"{(terminal.cpu_seconds() - before) / 10:.1%} of a core", "", "")
            row("A new event, from its write to the screen", spread(new_events(terminal, record)), "", "")
            row("Peak memory", f"{terminal.peak_megabytes():.0f} MB", "", "")


if __name__ == "__main__":
    main()
