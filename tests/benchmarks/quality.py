"""What `sentiness check` adds to the time of its tools: python -m tests.benchmarks.quality

The tool is a stand-in for Ruff that prints a prepared answer, so that its own time is small and steady.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

SCRIPT = Path(sys.executable).with_name("sentiness")
ROUNDS = 9
SIZES = (0, 100, 10_000, 50_000)
MOST_ADDED_MS = 250
PER_FILE = 100
REPOSITORY_FILES = 2000
KINDS = ("new", "baselined")


def measure(cases):
    """Wall times in ms. The cases take turns, so that a busy spell falls on them all; the first round warms up."""
    times = {name: [] for name in cases}
    for _ in range(ROUNDS + 1):
        for name, (command, folder) in cases.items():
            started = time.perf_counter()
            run(command, folder)
            times[name].append((time.perf_counter() - started) * 1000)
    return {name: each[1:] for name, each in times.items()}


def run(command, folder):
    done = subprocess.run(command, cwd=folder, env={"HOME": str(folder), "PATH": os.defpath}, stdout=subprocess.DEVNULL)
    if done.returncode not in (0, 1):
        sys.exit(f"{command} exited with {done.returncode}")


def make_project(folder, tools):
    (folder / ".venv/bin").mkdir(parents=True)
    for name, script in tools.items():
        (folder / ".venv/bin" / name).write_text(f"#!/bin/sh\n{script}\n")
        (folder / ".venv/bin" / name).chmod(0o755)
    config = {"schemaVersion": "2.0", "engine": "*", "checks": {name: {"version": "*"} for name in tools}}
    (folder / "sentiness.config.json").write_text(json.dumps(config))


def plant(folder, findings):
    make_project(folder, {"ruff": "cat answer.json"})
    for number in range(findings // PER_FILE + 1):
        (folder / f"m{number}.py").write_text("".join(f"import module_{line}\n" for line in range(PER_FILE)))
    answer = [
        {
            "code": "F401",
            "message": f"`module_{n % PER_FILE}` imported but unused",
            "filename": str(folder / f"m{n // PER_FILE}.py"),
            "location": {"row": n % PER_FILE + 1, "column": 8},
            "end_location": {"row": n % PER_FILE + 1, "column": 16},
            "fix": {"message": "Remove unused import"},
        }
        for n in range(findings)
    ]
    (folder / "answer.json").write_text(json.dumps(answer, indent=2))


def beside_pre_commit(scratch):
    """What each adds to one tool in a repository with one staged file. It needs pre-commit on PATH."""
    pre_commit = shutil.which("pre-commit")
    if not pre_commit:
        return {}
    cases = {}
    for state in ("all staged", "other changes too"):
        folder = Path(scratch, state)
        make_project(folder, {"ruff": "echo []"})
        hook = {"id": "ruff", "name": "ruff", "entry": ".venv/bin/ruff", "language": "system", "require_serial": True}
        files = {f"p{n % 50}_{n}.py": f"x = {n}\n" for n in range(REPOSITORY_FILES)}
        files[".pre-commit-config.yaml"] = json.dumps({"repos": [{"repo": "local", "hooks": [hook]}]})
        files[".gitignore"] = ".venv\n.cache\n.sentiness\n"
        for name, text in files.items():
            (folder / name).write_text(text)
        git = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.com"]
        for arguments in (["init", "-q"], ["add", "--all"], ["commit", "-qm", "First"]):
            run([*git, *arguments], folder)
        (folder / "p0_0.py").write_text("x = 'staged'\n")
        run([*git, "add", "p0_0.py"], folder)
        cases[state, "check"] = ([SCRIPT, "check", "--staged", "--format=text"], folder)
        cases[state, "pre-commit"] = ([pre_commit, "run"], folder)
    (folder / "p1_1.py").write_text("x = 'not staged'\n")
    cases["every file", "check"] = ([SCRIPT, "check", "--format=text"], folder)
    cases["every file", "pre-commit"] = ([pre_commit, "run", "--all-files"], folder)
    best = {name: min(times) for name, times in measure(cases | {"tool": ([".venv/bin/ruff"], folder)}).items()}
    print(f"Added in a repository of {REPOSITORY_FILES:,} files, with text output")
    states = dict.fromkeys(state for state, _ in cases)
    for state in states:
        print(f"{state:>18}:", *(f"{who} {best[state, who] - best['tool']:.0f} ms " for who in ("check", "pre-commit")))
    return {"no more than pre-commit": all(best[state, "check"] <= best[state, "pre-commit"] for state in states)}


def main():
    with tempfile.TemporaryDirectory() as scratch:
        check = [SCRIPT, "check"]
        cases = {"python": ([sys.executable, "-c", "pass"], scratch), "parallel": (check, Path(scratch, "parallel"))}
        make_project(Path(scratch, "parallel"), {"ruff": "sleep 1; echo []", "mypy": "sleep 1"})
        plant(edited := Path(scratch, "edited"), 100)
        cases["edited", 100] = (["/bin/sh", "-c", 'echo >> sentiness.config.json; exec "$0" check', SCRIPT], edited)
        for size in SIZES:
            new, known = (Path(scratch, f"{kind}{size}") for kind in KINDS)
            plant(new, size)
            plant(known, size)
            run([SCRIPT, "baseline", "init"], known)
            cases |= {("tool", size): ([new / ".venv/bin/ruff"], new)}
            cases |= {("new", size): (check, new), ("baselined", size): (check, known)}
        times = measure(cases)
        compared = beside_pre_commit(scratch)

    def added(kind, size, pick=min):
        return pick(times[kind, size]) - pick(times["tool", size])

    print(f"Added to the tool's time, in ms: the best of {ROUNDS} runs (and the median)")
    print(f"{'findings':>9}{'all new':>16}{'all baselined':>16}")
    for size in SIZES:
        print(
            f"{size:>9,}", *(f"{added(kind, size):.0f} ({added(kind, size, median):.0f})".rjust(15) for kind in KINDS)
        )
    print(f"With 100, just after the config changed: {added('edited', 100):.0f} ({added('edited', 100, median):.0f})")
    both = min(times["parallel"])
    print(f"Two tools of 1,000 ms each: {both:.0f} ms. Bare Python: {min(times['python']):.0f} ms")
    # Linear work would grow 5 times, and quadratic 25.
    growth = max((added(kind, 50_000) - added(kind, 0)) / (added(kind, 10_000) - added(kind, 0)) for kind in KINDS)
    print(f"From 10,000 to 50,000 findings, their cost grows {growth:.1f} times")
    targets = {
        f"at most {MOST_ADDED_MS} ms added": max(added(kind, 100) for kind in (*KINDS, "edited")) <= MOST_ADDED_MS,
        "linear": growth < 10,
        "parallel": both < 2000,
        **compared,
    }
    print(", ".join(f"{name}: {'met' if met else 'MISSED'}" for name, met in targets.items()))
    return 0 if all(targets.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
