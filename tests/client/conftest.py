"""The real Claude Code client, driven by a scripted model. `.ci/run` installs it, and names it in REAL_CLIENT."""

import json
import os
import shutil
import subprocess
import sys
import uuid
from pathlib import Path

import pytest

from tests.conftest import SCRIPTS
from tests.tools.terminal import Terminal

TOOLS = Path(__file__).parents[1] / "tools"


class ScriptedClaude:
    """Runs scenarios: claude("drift"), or claude({"prompt": ..., "turns": [...]}, "--resume", id)."""

    def __init__(self, home, project, folder):
        self._home, self._project, self._folder = home, project, folder
        self.terminals = []

    def __call__(self, scenario, *client_flags, exit_code=0, **options):
        """Waits for the client, and returns the ledger of true figures."""
        process, ledger = self.start(scenario, *client_flags, **options)
        assert process.wait(timeout=300) == exit_code
        figures = json.loads(ledger.read_text())
        return figures | {"session_id": figures["client"]["session_id"]}

    def start(self, scenario, *client_flags, **options):
        """Returns the process and the ledger's path, without waiting."""
        command, ledger = self._command(scenario, **options)
        process = subprocess.Popen([*command, "--", *client_flags], stdout=subprocess.DEVNULL, start_new_session=True)
        return process, ledger

    def interactive(self, scenario, *client_flags, **options):
        """Returns the client's terminal, ready for the first prompt. It asks before each call that needs permission."""
        if not shutil.which("tmux"):
            pytest.skip("needs tmux")
        command, _ = self._command(scenario, **options)
        terminal = Terminal([*command, "--interactive", "--", *client_flags])
        self.terminals.append(terminal)
        terminal.wait_for("❯")
        return terminal

    def _command(self, scenario, project=None, think=0):
        ledger = self._folder / f"{uuid.uuid4()}.json"
        if isinstance(scenario, str):
            script = TOOLS / "scenarios" / f"{scenario}.json"
        else:
            script = ledger.with_suffix(".scenario")
            script.write_text(json.dumps(scenario))
        command = [sys.executable, TOOLS / "scripted_claude.py", script, "--claude", os.environ["REAL_CLIENT"]]
        command += ["--home", self._home, "--project", project or self._project, "--ledger", ledger]
        command += ["--path", SCRIPTS, "--think", think]
        return list(map(str, command)), ledger


@pytest.fixture
def claude(home, project, tmp_path):
    if not os.environ.get("REAL_CLIENT"):
        pytest.skip("needs the Claude Code client in REAL_CLIENT")
    claude = ScriptedClaude(home, project, tmp_path)
    yield claude
    for terminal in claude.terminals:
        terminal.close()
