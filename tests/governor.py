"""sentience-governor's records, written by hand or by the program itself, and the rule for comparing results."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from sentience_engine.system import paths
from tests.sessions import Client

PROSE = {"detail", "description", "notes", "notes_short", "sync_prompt", "warnings"}
COUNTS = {"by_rule", "by_tool", "by_operation", "unpaired_by_rule", "baseline_filtered", "advisory_flag_summary"}
UNCLASSIFIED = (["CONTEXT_UNCLASSIFIED"], ["POL-003"])


class Trace:
    """A session as its hook records it."""

    def __init__(self, session_id="aaaa-1111", day=1):
        self.id, self.day, self.events = session_id, day, []
        self.add("AGENT_REGISTERED", agent_id="claude-code-a", vendor_id="claude-code")
        self.add("INTENT_DECLARED", ["INTENT_MISSING"], stated_objective=None, intent_source="none")

    def add(self, event_type, flags=(), violations=(), **payload):
        number = len(self.events) + 1
        event = {"event_id": f"{self.id}/{number}", "event_type": event_type, "session_id": self.id}
        event |= {"event_sequence_number": number}
        event |= {"previous_event_id": self.events[-1]["event_id"] if self.events else None}
        event |= {"timestamp_utc": f"2026-03-{self.day:02}T09:00:{number % 60:02}.000Z", "payload": payload}
        self.events.append(event | {"advisory_flags": list(flags), "policy_violations": list(violations)})
        return self

    def call(self, tool, call_id=None, operation="READ", flags=(), violations=("POL-001",), snapshots=2):
        ids = {"tool_use_id": call_id} if call_id else {}
        self.add("SCOPE_ASSERTED", flags, violations, tool_id=tool, operation_type=operation, target_system="fs", **ids)
        for _ in range(snapshots):
            self.add("CONTEXT_SNAPSHOT", *UNCLASSIFIED, **ids)
        return self

    def clean_call(self, tool, call_id=None, **options):
        return self.call(tool, call_id, violations=(), snapshots=0, **options)

    def turn(self, turn_id, tokens, *call_ids, **payload):
        payload = {"provenance": ["claude_code_transcript"], "tool_use_ids": list(call_ids)} | payload
        return self.add("CONTEXT_SNAPSHOT", llm_turn_id=turn_id, llm_prompt_tokens=tokens, **payload)

    def lines(self):
        return [json.dumps(event).encode() + b"\n" for event in self.events]

    def save(self, extra=b""):
        path = Path(paths.records_folder(), f"{self.id}.jsonl")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(b"".join(self.lines()) + extra)
        return path


def assert_same(actual, expected, at="result"):
    """Extra keys are allowed, except in a map of counts. Prose is not compared."""
    if isinstance(expected, dict):
        if at.rpartition(".")[2] in COUNTS:
            assert actual.keys() == expected.keys(), at
        for key in expected.keys() - PROSE:
            assert_same(actual[key], expected[key], f"{at}.{key}")
    elif isinstance(expected, list):
        assert len(actual) == len(expected), at
        for position, pair in enumerate(zip(actual, expected, strict=True)):
            assert_same(*pair, f"{at}[{position}]")
    else:
        assert (actual, type(actual)) == (expected, type(expected)), at


def governor(script, *arguments, input="", cwd=None):
    """Runs the real program, from the folder named in GOVERNOR_BIN."""
    if not (folder := os.environ.get("GOVERNOR_BIN")):
        pytest.skip("needs sentience-governor's scripts in GOVERNOR_BIN")
    env = os.environ | {"SENTIENCE_NO_FIRST_RUN_PROMPT": "1", "SENTIENCE_NO_SYNC_PROMPT": "1"}
    env["PATH"] = f"{folder}{os.pathsep}{env['PATH']}"
    command = [os.path.join(folder, script), *map(str, arguments)]
    options = {"input": input, "cwd": cwd or env["HOME"], "env": env, "timeout": 120}
    return subprocess.run(command, **options, capture_output=True, text=True, check=True).stdout


class GovernedClient(Client):
    """Its hook is sentience-governor's, until `governed` is turned off."""

    governed = True

    def hook(self, event, agent=None, **fields):
        if not self.governed:
            super().hook(event, agent, **fields)
        elif event in ("PreToolUse", "PostToolUse", "SessionEnd"):
            governor("sentience-claude-code-hook", input=json.dumps(self.payload(event, agent, **fields)))
