"""What the memory's hooks cost with 1,000 experiences, as whole processes: python -m tests.benchmarks.memory"""

import argparse
import json
import os
import random
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from sentience_engine.memory import diagnostics
from sentience_engine.memory.embedded import model_files
from sentience_engine.memory.learning.evolution import revision
from sentience_engine.memory.providers.choice import provider_for
from sentience_engine.memory.records import Summary
from sentience_engine.memory.settings import load_settings
from tests.engine.memory import sessions
from tests.engine.memory.sessions import CALM, CLEARED, ERROR, STUCK, TASK, Session, configure

SCRIPTS = Path(sys.executable).parent
EXPERIENCES = 1000
TOOLS = ("jest", "docker", "postgres", "webpack", "cargo", "terraform", "pytest", "nginx", "gradle", "redis")
FAULTS = ("times out", "runs out of memory", "cannot find a module", "is denied access", "hangs", "loses its cache")
PASSED = {"tool_input": {"command": "make | tail"}, "tool_response": {"stdout": "Done"}}
FIXES = ("Pinned the version of", "Cleared the cache of", "Rewrote the settings of", "Raised the limits of")


def fill():
    chance, provider = random.Random(1), provider_for(load_settings())
    with sessions.memory_store() as store, store.transaction():
        for number in range(EXPERIENCES):
            tool, fault = chance.choice(TOOLS), chance.choice(FAULTS)
            *failed, fix = (
                f"{fix} {tool} · Edited src/part{number}.py · Ran `{tool} check part{number}`"
                for fix in chance.sample(FIXES, 3)
            )
            error = f"RuntimeError: {tool} {fault} in stage{number}"
            problem = f"Make {tool} work in service{number}, as it {fault} on every deploy · {error}"
            summary = Summary(problem=problem, failed_approaches=failed, solution=fix, error_signatures=[error])
            experience = revision(summary, None, "imported", summarised_by="embedded")
            store.experiences.save(experience, provider.vector_model, provider.embed(experience.text))


def busy_session():
    """A megabyte of transcript, with 20 calls after each prompt."""
    session = Session()
    for prompt in (CALM, CALM, TASK):
        session.say(prompt)
        for number in range(9):
            session.call("Read", "a line of the file\n" * 1200, file_path=f"src/part{number}.py")
            session.call("Bash", "some output\n" * 100, command=f"grep -n getUser src/part{number}.py | head")
        session.attempt(CLEARED)
    return session


def milliseconds(command, payload):
    """By the clock, and of CPU time, which a busy machine disturbs less."""

    def clocks():
        return time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    before = clocks()
    subprocess.run(command, input=json.dumps(payload).encode(), stdout=subprocess.DEVNULL, check=True)
    return [(end - start) * 1000 for start, end in zip(before, clocks(), strict=True)]


def measure(runs, llm):
    def hook(name, session, enabled=True, **fields):
        configure(llm=llm, enabled=enabled)
        cost = milliseconds([SCRIPTS / "sentinel", "--hook", name], session.payload(**fields))
        configure(llm=llm)
        return cost

    def capture():
        call = {"tool_name": "Read", "tool_input": {"file_path": "a.py"}, "tool_use_id": "1"}
        payload = Session().payload(hook_event_name="PreToolUse", **call)
        return milliseconds([SCRIPTS / "sentience-claude-code-hook"], payload)

    cases = {
        "Prompt with nothing to look up": lambda: hook("user-prompt-submit", Session(), prompt=CALM),
        "Prompt that reports a fault": lambda: hook("user-prompt-submit", Session(), prompt=ERROR),
        "Bare complaint": lambda: hook("user-prompt-submit", busy_session(), prompt=STUCK),
        "Command that passed": lambda: hook("post-tool-use", Session(), **PASSED),
        "Call that failed": lambda: hook("post-tool-use-failure", Session(), error=ERROR),
        "Stop": lambda: hook("stop", Session()),
        "Disabled hook": lambda: hook("user-prompt-submit", Session(), enabled=False, prompt=STUCK),
        "Capture hook, for a Read": capture,
        "Python alone": lambda: milliseconds([sys.executable, "-c", "pass"], {}),
    }
    # Interleaved, so that a busy moment falls on every case alike.
    rounds = [[case() for case in cases.values()] for _ in range(runs + 1)][1:]
    return dict(zip(cases, zip(*rounds, strict=True), strict=True))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", type=Path, help="the embedded model's folder (default: fetch it)")
    parser.add_argument("--runs", type=int, default=9)
    args = parser.parse_args()
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    with tempfile.TemporaryDirectory() as home:
        os.environ |= {"HOME": home, "SENTIENCE_HOME": f"{home}/.sentience"}
        model = (args.model or Path(home, "model")).absolute()
        model_files.fetch(model)
        llm = {"embedded": {"modelPath": str(model)}}
        configure(llm=llm)
        fill()
        for name, costs in measure(args.runs, llm).items():
            wall, cpu = map(statistics.median, zip(*costs, strict=True))
            print(f"{name:<34}{wall:5.0f} ms {cpu:5.0f} ms of CPU")
        if faults := diagnostics.faults():
            sys.exit(f"The hooks failed, so these times mean nothing: {faults[-1].message}")


if __name__ == "__main__":
    main()
