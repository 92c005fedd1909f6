"""The commands that read one session, beside sentience-governor's, on its records and on ours."""

import json
import os
import random
import shutil
import sys
from unittest.mock import patch

from sentience_engine.capture.observer import Observer
from sentience_engine.capture.recorder import Recorder
from sentience_engine.capture.writer_state import WriterState
from sentience_engine.model import messages
from sentience_engine.model.events import TurnUsage
from sentience_engine.record import format as record
from sentience_engine.rules.profile.policy import Policy
from sentience_engine.sources.claude_code.tools import parse_tool
from sentience_engine.system.times import timestamp
from tests.benchmarks.measure import SCRIPTS, governor, heading, make_corpus, median, ratio, row, scratch_home, timed

COMPARED = ("pulse --no-prompt", "status", "open --summary")
OTHERS = ("pulse --json", "open", "open --json", "analyze undeclared-intent", "verify", "export", "export --format csv")
WITHOUT_A_SESSION = ("explain", "demo closed-loop", "profile view", "init claude-code", "memory status")
SIZES = (5_000, 50_000, 500_000)
PROJECT = "/home/dev/shop"


def own_events(rng, calls, observer):
    for number in range(calls):
        call_id, path = f"toolu_{rng.getrandbits(96):024x}", f"{PROJECT}/src/part_{rng.randrange(600)}.py"
        if number % 25 == 0:
            yield observer.prompt(
                messages.Prompt(id="", text=f"Fix the bug in {path} and add a test", prompt_id=call_id)
            )
        command = rng.choice(["pytest -q {}", "git diff -- {}", "grep -n total {} | head"]).format(path)
        name = rng.choice(["Bash", "Bash", "Read", "Read", "Edit"])
        tool = parse_tool(name, {"command": command} if name == "Bash" else {"file_path": path})
        yield observer.call(messages.Call(id=call_id, tool=tool))
        result = messages.Result(id=call_id, duration_ms=rng.randrange(900))
        if rng.random() < 0.03:
            result = result.replace(outcome="failed", output="Exit code 1")
        yield observer.result(result, tool)
        counts = tuple(map(rng.randrange, (50, 900, 150_000, 3000)))
        yield TurnUsage(
            id=f"msg_{call_id}",
            calls=(call_id,),
            counts=counts,
            model="claude-sonnet-4-5",
            provider="anthropic",
            from_log=True,
        )


def make_record(home, kind, events):
    folder, seed = home / ".sentience" / "traces" / "claude-code", random.randrange(10**6)
    if kind == "its":
        make_corpus("traces", folder, 1, events // 4, seed)
        return next(folder.iterdir())
    folder.mkdir(parents=True)
    path = folder / f"{record.new_event_id()}.jsonl"
    recorder = Recorder(WriterState(path.stem, str(path)), Policy(), "claude-code")
    recorder.state.project, recorder.state.source = PROJECT, "claude-code"
    observer = Observer(recorder.state, recorder.policy, [])
    for number, event in enumerate(own_events(random.Random(seed), events // 3, observer)):
        event.time = timestamp(1_790_000_000 + 2 * number)
        recorder.add(event)
    path.write_bytes(b"".join(recorder.seal()))
    with patch.dict(os.environ, SENTIENCE_HOME=str(home / ".sentience")):
        recorder.state.save(path.stat().st_size, recorder.encoder.dumps)  # as a hook or an import leaves it
    return path


def compare(home, path, words, runs):
    """The peer, then ours: the first time, again, and again after one more call was recorded."""
    ours, peer = [SCRIPTS / "sentience", *words.split()], words in COMPARED and governor("sentience")

    def first():
        shutil.rmtree(home / ".sentience" / "cache" / "states", ignore_errors=True)
        return timed(ours, home)

    def grown():
        call = {"tool_name": "Read", "tool_use_id": record.new_event_id(), "tool_input": {"file_path": "a.py"}}
        payload = {"session_id": path.stem, "hook_event_name": "PreToolUse", "cwd": PROJECT, **call}
        timed([SCRIPTS / "sentience-claude-code-hook"], home, json.dumps(payload).encode())
        return timed(ours, home)

    if not peer:
        return None, median(first, runs), None, None
    theirs = median(lambda: timed([peer, *words.split()], home), runs)
    timings = median(first, max(runs, 3)), median(lambda: timed(ours, home), 7), median(grown, 5)
    return theirs, *(f"{each} ({ratio(theirs, each)})" for each in timings)


def main(sizes):
    heading("Command", "Record", "sentience-governor", "First time", "Again", "Again, grown")
    for events in sizes:
        for kind in ("its", "ours"):
            with scratch_home() as home:
                path, runs = make_record(home, kind, events), 1 if events > 100_000 else 3
                timed([SCRIPTS / "sentience", "status"], home)  # the rates are looked up once per install
                commands = COMPARED + OTHERS * (kind == "ours")
                for words in commands[: 1 if events > 100_000 else None]:
                    row(f"`{words}`", f"{kind}, {events:,}", *compare(home, path, words, runs))
    heading("Command", "Time")
    with scratch_home() as home:
        for words in WITHOUT_A_SESSION:
            row(f"`{words}`", median(lambda words=words: timed([SCRIPTS / "sentience", *words.split()], home), 5))


if __name__ == "__main__":
    main(list(map(int, sys.argv[1:])) or SIZES)
