"""Beside sentience-governor: its reference traces, and the program itself."""

import json
import shutil

import pytest

from sentience_hooks.install.settings import OUTLAST_CLIENT
from sentience_hooks.install.wiring import EVENTS
from tests.conftest import SCRIPTS, SHARED
from tests.governor import GovernedClient, assert_same, governor

COMMANDS = {
    "pulse": ["pulse"],
    "undeclared_intent": ["analyze", "undeclared-intent"],
    "policy_violations": ["analyze", "policy-violations"],
}


@pytest.mark.parametrize("name", sorted(path.stem for path in SHARED.glob("governor-traces/*.jsonl")))
def test_a_reference_trace_gives_its_expected_results(sentience, shared, home, name):
    records = home / ".sentience/traces/claude-code"
    records.mkdir(parents=True)
    path = shutil.copy(shared / "governor-traces" / f"{name}.jsonl", records)
    expected = json.loads((shared / "governor-traces" / f"{name}.expected.json").read_text())
    for key, command in COMMANDS.items():
        assert_same(sentience(*command, path, "--json").json, expected[key])
        assert sentience(*command, path).code == 0
    assert_same(sentience("status", path, "--json").json["last_session"], expected["status_last_session"])
    assert_same(sentience("status", "--json").json["last_session"], expected["status_last_session"])
    for session, alone in expected.get("by_session", {}).items():
        assert_same(sentience("pulse", session, "--json").json, alone["pulse"])
        assert_same(sentience("status", session, "--json").json["last_session"], alone["status_last_session"])
    assert f"Events {expected['status_last_session']['events']} " in sentience("events", path).words
    assert sentience("verify", path).code == (3 if name == "damaged-lines" else 0)


def work(client):
    client.prompt("Fix the cart")
    client.call("Read", file_path="cart.py", tokens=(1, 20, 300, 4000))
    client.edit("cart.py", tokens=(2, 30, 400, 5000))
    client.bash("pytest", error="Exit code 1", tokens=(3, 40, 500, 6000))


def test_a_fresh_trace_of_its_own_gives_its_results(sentience, project):
    def compare_reports():
        for command in COMMANDS.values():
            theirs = json.loads(governor("sentience", *command, "--json"))
            assert_same(sentience(*command, "--json").json, theirs)

    client = GovernedClient(project)
    work(client)
    compare_reports()
    running = json.loads(governor("sentience", "status", "--json"))
    assert_same(sentience("status", "--json").json, running)
    client.finish()
    compare_reports()
    # Its own counts jump when token records arrive; ours stay what they were.
    ended = {key: running["last_session"][key] for key in ("policy_violations", "advisory_flags", "baseline_filtered")}
    assert_same(sentience("status", "--json").json["last_session"], ended)


def test_it_reads_our_record_and_gets_the_same_tokens(sentience, live):
    work(live)
    live.bash("ls", agent="a1")
    live.finish()
    theirs = json.loads(governor("sentience", "pulse", live.record, "--json"))["undeclared_intent"]
    ours = sentience("pulse", "--json").json["undeclared_intent"]
    assert theirs["total_tokens"] == ours["total_tokens"] == 24_956
    assert theirs["token_breakdown"] == ours["token_breakdown"]


def test_its_project_is_taken_over_with_its_records(sentience, project):
    governor("sentience", "init", "claude-code", cwd=project)
    old, continued = GovernedClient(project), GovernedClient(project)
    old.bash("ls")
    old.finish()
    continued.edit("a.py", tokens=(100, 0, 0, 0))
    continued.hook("SessionEnd")
    continued.edit("b.py", tokens=(20, 0, 0, 0))
    written = continued.record.read_bytes()

    assert sentience("init", "claude-code", project).code == 0
    commands = {event: [] for event in EVENTS}
    for file in project.glob(".claude/settings*.json"):
        for event, entries in json.loads(file.read_text()).get("hooks", {}).items():
            commands[event] += [
                hook["command"].removeprefix(OUTLAST_CLIENT) for entry in entries for hook in entry["hooks"]
            ]
    assert commands == {event: [str(SCRIPTS / "sentience-claude-code-hook")] for event in EVENTS}

    continued.governed = False
    continued.prompt("Go on")
    continued.edit("c.py", tokens=(3, 0, 0, 0))
    continued.finish()
    assert continued.record.read_bytes().startswith(written)
    intent = sentience("pulse", continued.id, "--json").json["undeclared_intent"]
    assert (intent["total_tokens"], intent["total_turn_count"], intent["tool_calls"]["total"]) == (4453, 4, 3)
    listed = {each["session_id"]: each["tokens"]["total"] for each in sentience("list", "--json").json}
    assert listed == {old.id: 8660, continued.id: 4453}
    assert [sentience("open", session).code for session in listed] == [0, 0]
    assert sentience("verify", "--all").code == 0
