"""Runs a check on its sample project: with the real tool, or on what the real tool once said.

To record again, run `.ci/quality all`, then `RECORD_QUALITY=1 pytest tests/engine/quality/test_real_tools.py`.
"""

import importlib.util
import json
import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from sentience_engine.quality import process
from sentience_engine.quality.checks import registry
from sentience_engine.quality.checks.interface import Scope
from tests.engine.quality.samples import ADVISORY, SAMPLES
from tests.engine.quality.workbench import NODE_MODULES

RECORDED = Path(__file__).with_name("recorded")
RUSTUP_HOME = os.environ.get("RUSTUP_HOME") or str(Path.home() / ".rustup")
GO_CACHE = os.environ.get("GOCACHE") or str(Path.home() / ".cache/go-build")
OPTIONS = {
    "lockfile-lint": {"allowedHosts": ["packages.example"]},
    "osv-scanner": {"extraArgs": ["--offline"]},
    "semgrep": {"config": "rules.yaml"},
    "clippy": {"extraArgs": ["--offline"]},
    "cargo-test": {"extraArgs": ["--offline"]},
    "vitest": {"extraArgs": ["--globals"]},
    "pyright": {"extraArgs": ["--pythonpath", "python3"]},
    "prettier": {"paths": ["src"]},
    "ruff": {"format": True},
    "pytest": {"coverage": True, "extraArgs": ["-p", "no:cacheprovider"]},
}
# Long, or about the machine. No check reads them.
BULK = {"time", "argv", "projects", "filteredProjects", "modules", "optionsUsed", "environment", "stack", "snippet"}
BULK |= {"rendered", "children", "framework", "testFiles", "advices", "sourceCode", "functions", "classes", "plugins"}
BULK |= {"dashboard", "clearTextReporter", "failureDetails", "snapshot", "Time", "Elapsed"}
COVERAGE_REPORT = "coverage/coverage-final.json"


def prepare(bench, id):
    bench.write(SAMPLES[id])
    bench.configure({id: OPTIONS.get(id, {})})


def use_real_tool(bench, id, monkeypatch):
    tool = registry.load(id).tool
    if not tool or tool.ecosystem == "npm" or id == "pyright":
        if not (NODE_MODULES / (f".bin/{tool.program}" if tool else "@vitest/coverage-v8")).exists():
            pytest.skip("needs the tools of .ci/quality")
        (bench.folder.parent / "node_modules").symlink_to(NODE_MODULES)
    elif id in ("ruff", "mypy", "pytest", "black"):
        if not all(map(importlib.util.find_spec, (tool.name, *tool.companions))):
            pytest.skip(f"needs {tool.name}")
        monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
        monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    elif not shutil.which(tool.program):
        pytest.skip(f"needs {tool.name}")
    monkeypatch.setenv("RUSTUP_HOME", RUSTUP_HOME)
    monkeypatch.setenv("GOCACHE", GO_CACHE)
    if id in ("clippy", "cargo-fmt"):
        # rustup puts cargo on PATH even where no toolchain has this part.
        absent = subprocess.run(["cargo", *tool.subcommand, "--version"], capture_output=True).returncode
        if absent:
            pytest.skip(f"needs {tool.name}")
    if id == "osv-scanner":
        database = bench.folder.parent / "osv-scanner/npm/all.zip"
        database.parent.mkdir(parents=True)
        with zipfile.ZipFile(database, "w") as archive:
            archive.writestr("advisory.json", json.dumps(ADVISORY))
        monkeypatch.setenv("OSV_SCANNER_LOCAL_DB_CACHE_DIRECTORY", str(bench.folder.parent))
    if id == "coverage":
        command = [NODE_MODULES / ".bin/vitest", "run", "--coverage", "--coverage.reporter=json"]
        subprocess.run(command, cwd=bench.folder, check=True, capture_output=True)


def run_for_real(bench, name, monkeypatch):
    runs, reports = [], [bench.folder / COVERAGE_REPORT] if name == "coverage" else []
    run, fresh = process.run, Scope.fresh

    def watched_run(command, *rest, **more):
        runs.append((command, run(command, *rest, **more)))
        return runs[-1][1]

    def watched_fresh(scope, path):
        reports.append(fresh(scope, path))
        return reports[-1]

    monkeypatch.setattr(process, "run", watched_run)
    monkeypatch.setattr(Scope, "fresh", watched_fresh)
    ran = bench("check", "--all")
    if os.environ.get("RECORD_QUALITY"):
        recording = {
            "runs": [
                {
                    "arguments": list(map(str, command[1:])),
                    "code": out.code,
                    "stdout": _small(out.stdout),
                    "stderr": _small(out.stderr),
                }
                for command, out in runs
            ],
            "files": {str(path.relative_to(bench.folder)): _small(path.read_text()) for path in reports},
        }
        text = (
            json.dumps(recording, indent=1)
            .replace(str(bench.folder), "$ROOT")
            .replace(str(bench.folder.parent), "$HOME")
            .replace(str(NODE_MODULES), "node_modules")
        )
        (RECORDED / f"{name}.json").write_text(text + "\n")
    return ran


def replay(bench, name, monkeypatch):
    """Makes the check's tool say what was recorded, provided that it is asked the same."""
    recording = json.loads((RECORDED / f"{name}.json").read_text().replace("$ROOT", str(bench.folder)))
    if tool := registry.load(name.partition("@")[0]).tool:
        bench.tool(tool.program, "exit 99")
    else:
        bench.write(recording["files"])
    run = process.run

    def recorded_run(command, *rest, **more):
        if command[0] == "git":
            return run(command, *rest, **more)
        (same,) = (each for each in recording["runs"] if each["arguments"] == list(map(str, command[1:])))
        bench.write(recording["files"])
        return process.Output(tool.program, same["code"], same["stdout"], same["stderr"])

    monkeypatch.setattr(process, "run", recorded_run)


def _small(text):
    text = re.sub(r"(?:\n|\\n) +at (?:\S+ |async |new )*\(?(?:file://)?(?:node:|/\S*node_modules)[^\n\\\"]*", "", text)

    def without_bulk(each):
        value = json.loads(each, object_hook=lambda fields: {k: v for k, v in fields.items() if k not in BULK})
        return json.dumps(value, separators=(",", ":"))

    for parts in ([text], text.splitlines()):
        try:
            return "\n".join(map(without_bulk, parts))
        except ValueError:
            continue
    return re.sub(r' hostname="[^"]*"', "", text)
