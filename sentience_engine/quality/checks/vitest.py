"""Vitest: JavaScript tests that fail."""

from __future__ import annotations

from sentience_engine.quality.checks.interface import Check, Result, Scope, Tool
from sentience_engine.quality.checks.jest import run_tests
from sentience_engine.quality.checks.test_runs import PASS_RATE


def run(scope: Scope) -> Result:
    # The JSON leaves out errors that were thrown outside any test. The second reporter prints them.
    report = f"--outputFile.json={scope.work_folder / 'report.json'}"
    return run_tests(scope, "--run", "--reporter=json", "--reporter=dot", report)


CHECK = Check(
    "test-quality",
    "slow",
    run,
    Tool("vitest", "npm", loads_project=True),
    directions=PASS_RATE,
    config_files=[f"vitest.config.{ending}" for ending in ("ts", "js", "mts", "mjs", "cts", "cjs")],
)
