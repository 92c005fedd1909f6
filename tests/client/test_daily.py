"""The status line and notifications, through the real client in a terminal."""

import json
import subprocess

import pytest

from tests.notified import Notified

QUESTION = "Should expired codes raise an error, or be ignored?"


def bash(command):
    return [{"tool": "Bash", "input": {"command": command}}]


def test_the_status_line_shows_and_each_alert_reaches_the_command(claude, run, home, project):
    subprocess.run(["git", "init", "-q", project], check=True)
    (home / ".claude").mkdir()
    (home / ".claude/settings.json").write_text(json.dumps({"statusLine": {"type": "command", "command": "echo mine"}}))
    notified = Notified(home)
    assert run("sentience", "init", "claude-code", project, "--statusline").returncode == 0
    assert run("sentience", "notify", "on", "--command", notified.command).returncode == 0
    turns = [bash("touch made"), bash("git push --force"), f"Rounding is fixed. {QUESTION}"]
    terminal = claude.interactive({"prompt": "Fix the rounding", "turns": turns}, "--allowedTools", "Bash(git push:*)")

    terminal.enter("Fix the rounding")
    assert notified.wait_for(1) == [("needs_you", "May it use Bash? touch made")]
    terminal.answer("Do you want to proceed?", "Enter")
    (push_kind, push), question = notified.wait_for(3)[1:]
    assert (push_kind, push.startswith("Force push"), question) == ("finding", True, ("needs_you", QUESTION))

    terminal.wait_for("▲1 Force push (it failed)")
    *_, theirs, ours = [line.strip() for line in terminal.screen().splitlines() if "mine" in line or "▲1" in line]
    assert theirs.startswith("mine") and " · $0." in ours and " · context " in ours
    assert len(notified.alerts) == 3
    assert not (home / ".sentience/hook-errors.jsonl").exists()


@pytest.mark.parametrize("flags", [[], ["--no-session-persistence"]])
def test_an_unattended_run_that_ends_on_an_error_is_told(claude, run, home, project, flags):
    notified = Notified(home)
    assert run("sentience", "init", "claude-code", project).returncode == 0
    assert run("sentience", "notify", "on", "--command", notified.command).returncode == 0
    claude({"prompt": "Fix the rounding", "turns": [{"status": 529, "message": "Overloaded"}]}, *flags, exit_code=1)
    [(kind, text)] = notified.wait_for(1)
    assert kind == "stopped" and "Overloaded" in text


def test_words_typed_with_an_approval_are_the_prompt_of_what_follows(claude, run, project):
    def state():
        return json.loads(run("sentience", "open", "--json").stdout)["outcome"]["state"]

    assert run("sentience", "init", "claude-code", project).returncode == 0
    terminal = claude.interactive({"prompt": "Make it", "turns": [bash("touch one"), bash("touch two"), "It is made."]})
    terminal.enter("Make it")
    terminal.answer("Do you want to proceed?", "Tab")
    terminal.enter("and add a test")
    terminal.wait_for("touch two")
    terminal.wait_until(lambda: "and add a test" in run("sentience", "open").stdout and state() == "needs_you")
    terminal.answer("Do you want to proceed?", "Enter")
    terminal.wait_for("It is made.")
    terminal.wait_until(lambda: state() == "finished")
    assert "b/two" in run("sentience", "diff", "--prompt", 2).stdout
    messages = json.loads(run("sentience", "read", "--json").stdout)
    assert [each["text"] for each in messages if each["role"] == "user"] == ["Make it", "and add a test"]
