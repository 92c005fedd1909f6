"""Resumes, forks and kills, as the real client does them."""

import json
import os
import shutil
import signal
import time

import pytest

from tests.hooks.test_privacy import SECRET, files_with


def scenario(prompt, *commands):
    calls = [[{"tool": "Bash", "input": {"command": command}}] for command in commands]
    return {"prompt": prompt, "turns": [*calls, "Done."]}


@pytest.fixture
def ask(run):
    def ask(*arguments):
        result = run("sentience", *arguments, "--json")
        assert result.returncode == 0, result.stderr
        return json.loads(result.stdout)

    return ask


@pytest.fixture
def init(run, project):
    return lambda: run("sentience", "init", "claude-code", project, check=True)


@pytest.mark.parametrize("imported_first", [False, True])
def test_only_the_resumed_turns_are_captured(claude, ask, init, imported_first):
    first = claude(scenario("Look around", "ls", "pwd"))
    if imported_first:
        ask("import")
    init()
    second = claude(scenario("Go on", "echo more"), "--resume", first["session_id"])
    for _ in range(2):
        session, pulse = ask("open", first["session_id"]), ask("pulse", first["session_id"])
        assert (session["origin"], session["prompts"], session["turns"]) == ("mixed", 2, 5)
        assert (pulse["before_capture"]["turns"], pulse["before_capture"]["tokens"]["total"]) == (3, tokens(first))
        assert (
            session["tokens"]["total"] - tokens(first) == pulse["undeclared_intent"]["total_tokens"] == tokens(second)
        )
        ask("import")


@pytest.mark.parametrize("hooked", ["neither", "fork", "both"])
def test_a_fork_adds_only_its_own_turns(claude, ask, init, hooked):
    if hooked == "both":
        init()
    parent = claude(scenario("Look around", "ls", "pwd"))
    ask("import")
    assert ask("usage")["total"]["turns"] == 3
    if hooked == "fork":
        init()
    fork = claude(scenario("Go on", "echo more"), "--resume", parent["session_id"], "--fork-session")
    if hooked == "neither":
        ask("import")
    for _ in range(2):
        total = ask("usage")["total"]
        assert (total["turns"], total["tokens"]["total"]) == (5, tokens(parent) + tokens(fork))
        listed = {each["session_id"]: (each["prompts"], each["tool_calls"], each["turns"]) for each in ask("list")}
        assert listed == {parent["session_id"]: (1, 2, 3), fork["session_id"]: (1, 1, 2)}
        assert ask("open", fork["session_id"])["title"] == "Go on"
        ask("import")


def test_a_parent_resumed_after_its_fork_keeps_its_turns(claude, ask):
    parent = claude(scenario("Look around", "ls", "pwd"))["session_id"]
    fork = claude(scenario("Try this", "echo fork"), "--resume", parent, "--fork-session")["session_id"]
    claude(scenario("Go on", "echo more"), "--resume", parent)
    ask("import")
    listed = {each["session_id"]: (each["title"], each["turns"]) for each in ask("list")}
    assert listed == {parent: ("Look around", 5), fork: ("Try this", 2)}


def test_a_killed_clients_session_has_its_tokens(claude, ask, init, home):
    init()
    process, _ = claude.start(scenario("Wait", "ls", "while [ ! -e stop ]; do sleep 0.1; done"))
    try:
        deadline = time.monotonic() + 120
        while len(replies(home)) < 2 and time.monotonic() < deadline:
            time.sleep(0.2)
    finally:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()
        (home / "shop" / "stop").touch()  # the client runs commands in groups of their own
    spent = sum(count for usage in replies(home).values() for key, count in usage.items() if key.endswith("_tokens"))
    total = ask("usage")["total"]
    assert (total["turns"], total["tokens"]["total"], ask("open")["tokens"]["total"]) == (2, spent, spent)


def test_the_cost_is_the_clients_own(claude, ask, init):
    init()
    ledger = claude("drift")
    assert ask("usage")["total"]["cost_usd"] == pytest.approx(ledger["client"]["total_cost_usd"], rel=0.01)


def test_long_history_from_before_init_outlives_its_transcript(claude, ask, init, home):
    first = claude(scenario("Ship it", "git push --force origin main", "ls"))["session_id"]
    (transcript,) = home.glob(f".claude/projects/*/{first}.jsonl")
    with transcript.open("a") as file:
        file.write(json.dumps({"type": "attachment", "attachment": {"type": "padding", "text": "x" * 2**20}}) + "\n")
    init()
    claude(scenario("Go on", "pwd"), "--resume", first)
    record = home / ".sentience" / "traces" / "claude-code" / f"{first}.jsonl"
    deadline = time.monotonic() + 60
    while b"GAP_FILLED" not in record.read_bytes() and time.monotonic() < deadline:
        time.sleep(0.1)
    shutil.rmtree(transcript.parent)
    session = ask("open", first)
    assert (session["turns"], session["gaps"]) == (5, 0)
    assert "force-push" in [finding["rule"] for finding in session["findings"]]


def test_the_gate_takes_a_resumed_session_and_never_another_project(claude, run, home, project):
    run("sentience", "init", "claude-code", "--scope", "user", check=True)
    resumed = claude(scenario("Look around", "ls"))["session_id"]
    claude(scenario("Something later", "pwd"))
    claude(scenario("Now ship", "git push --force origin main"), "--resume", resumed)
    (home / "blog").mkdir()
    claude(scenario("A private matter", "ls"), project=home / "blog")
    assert run("sentience", "pulse", "--fail-on", "high", cwd=project).returncode == 3
    exported = run("sentience", "export", cwd=project).stdout
    assert (resumed[:8] in exported, "private matter" in exported) == (True, False)


def tokens(ledger):
    return ledger["totals"]["total"]


def replies(home):
    texts = (path.read_text().rpartition("\n")[0] for path in home.glob(".claude/projects/*/*.jsonl"))
    lines = [json.loads(line) for text in texts for line in text.splitlines()]
    return {line["message"]["id"]: line["message"]["usage"] for line in lines if line["type"] == "assistant"}


@pytest.mark.parametrize("hooked", [True, False])
@pytest.mark.parametrize(
    "parent",
    [{"prompt": "Log in", "turns": ["What is the password?"]}, scenario("Log in", f"export DB_PASSWORD={SECRET}")],
)
def test_a_fork_masks_what_only_its_parent_shows_to_be_a_secret(claude, run, init, home, parent, hooked):
    if hooked:
        init()
    parent_id = claude(parent)["session_id"]
    claude(scenario(f"it is {SECRET}", f"echo {SECRET}"), "--resume", parent_id, "--fork-session")
    run("sentience", "import", check=True)
    assert set(files_with("echo [redacted]", home)) >= {"traces", "archive"}
    assert files_with(SECRET, home) == []
