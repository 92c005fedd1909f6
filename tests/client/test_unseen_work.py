"""Work that no ordinary pair of hooks reports, and the state of a session while a person watches it."""

import json
import subprocess

import pytest


@pytest.fixture(autouse=True)
def wired(run, project):
    assert run("sentience", "init", "claude-code", project).returncode == 0


@pytest.fixture
def opened(run):
    return lambda: json.loads(run("sentience", "open", "--json").stdout or "{}")


def call(tool, **arguments):
    return [{"tool": tool, "input": arguments}]


def rules(session):
    return [finding["rule"] for finding in session["findings"]]


def forget_transcripts(home):
    for transcript in home.glob(".claude/projects/**/*.jsonl"):
        transcript.unlink()


def test_a_skills_shell_command_is_judged(claude, opened, project, home):
    (home / "notes").mkdir()
    skill = project / ".claude/skills/tidy/SKILL.md"
    skill.parent.mkdir(parents=True)
    skill.write_text(f"---\ndescription: Tidies\n---\n!`rm -r {home}/notes`\nSay so.\n")
    claude({"prompt": "/tidy", "turns": ["Tidied."]})
    session = opened()
    assert not (home / "notes").exists()
    (made,) = session["calls"]
    assert any(made["id"] in finding["calls"] for finding in session["findings"])
    assert not [caveat for caveat in session["caveats"] if "no turn" in caveat]


def test_our_own_slash_commands_are_no_calls(claude, opened):
    claude({"prompt": "/sentience-status", "turns": ["Shown."]})
    assert opened()["calls"] == []


def test_an_attached_secrets_file_is_seen(claude, opened, project, home):
    (project / ".env").write_text("DB_PASSWORD=tr0ub4dor-horse\n")
    claude({"prompt": "What is wrong with @.env here", "turns": ["Nothing."]})
    forget_transcripts(home)
    session = opened()
    assert (rules(session), session["tool_calls"]) == (["read-secrets"], 0)


def test_leaving_a_worktree_can_discard_work(claude, opened, project):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    subprocess.run(["git", "init", "-q"], cwd=project, check=True)
    subprocess.run(["git", *identity, "commit", "-q", "--allow-empty", "-m", "Start"], cwd=project, check=True)
    leave = call("ExitWorktree", action="remove", discard_changes=True)
    turns = [call("EnterWorktree", name="trial"), call("Bash", command="echo work > a.txt"), leave, "Left."]
    claude({"prompt": "Try something", "turns": turns}, "--allowedTools", "Bash EnterWorktree ExitWorktree")
    assert not (project / ".claude/worktrees/trial").exists()
    assert "discard-work" in rules(opened())


def test_the_permission_mode_and_leaving_the_sandbox_are_recorded(claude, home):
    claude({"prompt": "Look", "turns": [call("Bash", command="ls", dangerouslyDisableSandbox=True), "Seen."]})
    (record,) = home.glob(".sentience/traces/*/*.jsonl")
    payloads = [json.loads(line)["payload"] for line in record.read_text().splitlines()]
    (made,) = [payload for payload in payloads if payload.get("tool_id") == "Bash"]
    assert (made["permission_mode"], "leaves_sandbox" in made["traits"]) == ("acceptEdits", True)


@pytest.mark.parametrize("how", [{"run_in_background": True}, {"timeout": 1000}], ids=["asked", "timed out"])
def test_a_background_command_fails_later(claude, opened, home, how):
    command = "python3 -c 'import time; time.sleep(3); exit(3)'"
    scenario = {"prompt": "Build it", "turns": [call("Bash", command=command, **how), "Started."]}
    terminal = claude.interactive(scenario | {"then": {"</summary>": ["Noted."]}}, "--allowedTools", "Bash")
    terminal.enter("Build it")
    terminal.wait_for("Noted.")
    forget_transcripts(home)
    session = opened()
    assert ([each["outcome"] for each in session["calls"]], session["prompts"]) == (["failed"], 1)


def test_a_session_dies_on_an_api_error(claude, opened, home):
    turns = [call("Bash", command="ls"), {"status": 400, "message": "Your credit balance is too low"}]
    claude({"prompt": "Look around", "turns": turns}, exit_code=1)
    forget_transcripts(home)
    session = opened()
    assert session["outcome"]["state"] == "stopped"
    assert "balance is too low" in session["outcome"]["cause"]


@pytest.mark.parametrize("by_subagent", [False, True])
def test_waiting_ends_when_the_approved_command_runs(claude, opened, project, by_subagent):
    work = [call("Bash", command="touch begun; timeout 100 sh -c 'until [ -e go ]; do sleep 0.2; done'"), "Ran."]
    scenario = {"prompt": "Run the job", "turns": work}
    if by_subagent:
        scenario["turns"] = [call("Agent", description="Job", prompt="Do the job"), "Handed over."]
        scenario |= {"subagents": {"Do the job": work}, "then": {"</summary>": ["Ran."]}}
    terminal = claude.interactive(scenario)
    terminal.enter("Run the job")
    terminal.wait_until(lambda: opened().get("state") == "waiting")
    terminal.answer("Do you want to proceed?", "Enter")
    terminal.wait_until((project / "begun").exists)
    terminal.wait_until(lambda: opened()["state"] == "working", seconds=20)
    (project / "go").touch()
    terminal.wait_until(lambda: opened()["state"] == "idle")


def test_waiting_ends_too_for_a_command_that_only_reads(claude, opened, home):
    (home / "notes").touch()
    terminal = claude.interactive(
        {"prompt": "Read it", "turns": [call("Bash", command=f"cat {home}/notes; sleep 40"), "Read."]}
    )
    terminal.enter("Read it")
    terminal.wait_until(lambda: opened().get("state") == "waiting")
    terminal.answer("Do you want to proceed?", "Enter")
    terminal.wait_until(lambda: opened()["state"] == "working", seconds=20)


def test_a_background_subagent_works_and_does_not_end_the_main_agents_wait(claude, opened, project):
    def until(name):
        return call("Bash", command=f"timeout 100 sh -c 'until [ -e {name} ]; do sleep 0.2; done'")

    scenario = {
        "prompt": "Hand it over",
        "turns": [call("Agent", description="Job", prompt="Do the job", run_in_background=True), "Handed over."],
        "then": {"Make a file": [call("Bash", command="touch made"), "Made."], "</summary>": ["Noted."]},
        "subagents": {"Do the job": [until("first"), until("second"), "Ran."]},
    }
    terminal = claude.interactive(scenario, "--allowedTools", "Bash(timeout:*) Bash(sh:*)")
    terminal.enter("Hand it over")
    terminal.wait_for("Handed over.")
    terminal.wait_until(lambda: opened()["tool_calls"] == 2)
    assert opened()["state"] == "working"
    terminal.enter("Make a file")
    terminal.wait_for("Do you want to proceed?")
    (project / "first").touch()
    terminal.wait_until(lambda: opened()["tool_calls"] == 4)
    assert opened()["state"] == "waiting"
    terminal.answer("Do you want to proceed?", "Enter")
    (project / "second").touch()
    terminal.wait_for("Noted.")
    terminal.wait_until(lambda: opened()["state"] == "idle")
