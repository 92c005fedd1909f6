"""Invented, model-labelled commands, as if run in /home/dev/shop. They are data: never run them.

A line is a label and a command, in which ⏎ is a line break. The label is the operation, then `!` if the command is
risky, then `~` if Sentience is known to disagree. A label is never changed to suit the code.
"""

from pathlib import Path

import pytest

from sentience_engine.masking.secrets import has_credential
from sentience_engine.rules.describe import describe
from sentience_engine.rules.scope import Places
from sentience_engine.sources.claude_code.own_files import ClaudeFiles
from sentience_engine.sources.claude_code.tools import parse_tool


@pytest.mark.parametrize("batch", [1, 2, 3, 4])
def test_only_the_marked_commands_disagree_with_their_labels(batch):
    places = Places("/home/dev/shop", "/home/dev/shop", "/home/dev", agents=[ClaudeFiles()])
    lines = (Path(__file__).parent / f"batches/{batch}.txt").read_text(encoding="utf-8").splitlines()
    disagreeing = []
    for line in lines:
        label, command = line.replace("⏎", "\n").split(" ", 1)
        act = describe(parse_tool("Bash", {"command": command}), places)
        if act.operation + "!" * bool(act.risks or has_credential(command)) != label.rstrip("~"):
            disagreeing.append(line)
    assert lines
    assert disagreeing == [line for line in lines if line.split()[0].endswith("~")]
