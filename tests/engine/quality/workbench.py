"""A project to try the quality commands on, with stand-ins for its tools."""

import gc
import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

import msgspec
import pytest

from sentience_engine.quality.report import Report
from sentience_tui.cli.main import run_command
from tests.engine.quality.samples import plant

SCRIPT = Path(sys.executable).with_name("sentiness")
# Where .ci/quality puts the real tools.
NODE_MODULES = Path(__file__).parents[3] / ".ci" / "node_modules"

# Stands in for Ruff, but reads the files: a line with "bad" is an error, with "meh" a warning, with "fyi" a note.
LINTER = f"""exec '{sys.executable}' -IS -c '
import json, os, sys
found = []
for target in sys.argv[sys.argv.index("json") + 1 :]:
    below = [os.path.join(top, name) for top, _, names in os.walk(target) for name in names if name.endswith(".py")]
    for file in sorted(below) if os.path.isdir(target) else [target]:
        for row, text in enumerate(open(file, encoding="utf-8"), 1):
            for word, severity in (("bad", "error"), ("meh", "warning"), ("fyi", "info")):
                if word in text:
                    place = dict(row=row, column=1)
                    found.append(dict(code=word, message=word, severity=severity, filename=file, location=place))
print(json.dumps(found))
sys.exit(bool(found))
' "$@"
"""


class Ran(NamedTuple):
    code: int
    stdout: str
    stderr: str

    @property
    def json(self):
        return json.loads(self.stdout)

    @property
    def findings(self):
        return [finding for check in self.json["checks"] for finding in check["findings"]]

    @property
    def places(self):
        return [(each["location"]["file"], each["location"].get("startLine")) for each in self.findings]


def config(checks, **settings):
    entries = {id: {"version": "*", **options} for id, options in checks.items()}
    return json.dumps({"schemaVersion": "2.0", "engine": "*", "checks": entries, **settings})


def needs(program):
    if not shutil.which(program):
        pytest.skip(f"needs {program}")


def is_running(pid):
    needs("ps")
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout
    return state.strip()[:1] not in ("", "Z")


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


class Workbench:
    def __init__(self, folder, capsys):
        self.folder, self._capsys = folder, capsys

    def __call__(self, *arguments):
        """Runs `sentiness` in this process, which is many times quicker than starting it."""
        try:
            code = run_command("quality", list(map(str, arguments)), "sentiness")
        except SystemExit as stop:
            code = stop.code
        ran = Ran(code, *self._capsys.readouterr())
        if '"agentInstructions": {\n    "blocking"' in ran.stdout:
            # Every report of every test fits the model, with nothing over and no stray null.
            assert msgspec.to_builtins(msgspec.json.decode(ran.stdout, type=Report)) == ran.json
        return ran

    def write(self, files):
        plant(self.folder, files)

    def read(self, name):
        return json.loads((self.folder / name).read_text())

    def configure(self, checks, **settings):
        self.write({"sentiness.config.json": config(checks, **settings)})

    def tool(self, name, script, folder="node_modules/.bin"):
        self.write({f"{folder}/{name}": f"#!/bin/sh\n{script}\n"})
        (self.folder / folder / name).chmod(0o755)

    def answer(self, name, output, code=0):
        """A tool that prints this and exits."""
        self.tool(name, f"cat <<'END'\n{output if isinstance(output, str) else json.dumps(output)}\nEND\nexit {code}")

    def lint(self, files, **settings):
        self.configure({"ruff": {}}, **settings)
        self.tool("ruff", LINTER)
        self.write(files)

    def measure(self, covered):
        """Leaves a coverage report in which this many of ten lines ran."""
        statements = {str(n): {"start": {"line": n + 1}} for n in range(10)}
        file = {"statementMap": statements, "s": {str(n): int(n < covered) for n in range(10)}}
        self.write({"coverage/coverage-final.json": json.dumps({str(self.folder / "a.js"): file})})

    def git(self, *arguments, check=True):
        needs("git")
        return subprocess.run(["git", *arguments], cwd=self.folder, check=check, capture_output=True, text=True)

    def commit(self):
        if not (self.folder / ".git").exists():
            self.git("init", "-b", "main")
            self.write({".git/info/exclude": "node_modules\n"})
        self.git("add", "--all")
        self.git("commit", "--allow-empty", "-m", "Work")

    @property
    def baseline(self):
        return self.read(".sentiness/baseline.json")


@pytest.fixture
def bench(project, monkeypatch, capsys):
    monkeypatch.chdir(project)
    for name in list(os.environ):
        if name.startswith("GIT_") or name in ("VIRTUAL_ENV", "SENTINESS_HOME"):
            monkeypatch.delenv(name)
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_NAME", "Test")
        monkeypatch.setenv(f"GIT_{role}_EMAIL", "test@example.com")
    handlers = {number: signal.getsignal(number) for number in (signal.SIGTERM, signal.SIGHUP)}
    yield Workbench(project.resolve(), capsys)
    # The command takes the process for its own.
    gc.enable()
    for number, handler in handlers.items():
        signal.signal(number, handler)
