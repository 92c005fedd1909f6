"""The quick paths stay light. The order of the layers is import-linter's to check."""

import json
import subprocess
import sys

import pytest


def loaded_by(code, input=""):
    script = f"import sys\nbefore = set(sys.modules)\n{code}\nprint(*set(sys.modules) - before, file=sys.stderr)"
    done = subprocess.run([sys.executable, "-c", script], input=input, capture_output=True, text=True, check=True)
    return {name.partition(".")[0] for name in done.stderr.split()}


@pytest.mark.parametrize("event", ["PreToolUse", "PostToolUse"])
def test_the_hook_imports_nothing_heavy(live, event):
    live.prompt("go")
    payload = live.payload(event, tool_name="Read", tool_input={"file_path": "a.py"}, tool_use_id="a")
    modules = loaded_by("from sentience_hooks.capture import capture_one\ncapture_one()", json.dumps(payload))
    assert live.totals().tool_calls == 1
    assert not modules & {"typing", "dataclasses", "pathlib", "logging", "pydantic", "yaml", "msgspec", "tree_sitter"}


@pytest.mark.parametrize("command", ["open", "pulse", "status", "list"])
def test_classic_commands_start_without_the_app(live, command):
    live.prompt("go")
    modules = loaded_by(f"from sentience_tui.cli.main import main\nassert main([{command!r}]) == 0")
    assert not modules & {"textual", "pydantic", "genai_prices"}
