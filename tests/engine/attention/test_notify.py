import json
import os

import pytest

from sentience_engine.attention import delivery, settings
from sentience_engine.attention.notifying import notify_about
from sentience_engine.attention.triggers import may_raise_alert
from sentience_engine.sources.claude_code.hook_events import HookCall
from sentience_engine.system import times
from sentience_engine.system.settings import update_section
from tests.agent_logs import Rollout
from tests.notified import Notified

TOKEN = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"


@pytest.fixture
def notified(home, live):
    notified = Notified(home)
    settings.switch_on(notified.command)
    live.prompt("Fix the cart")
    return notified


def bash(command, call="toolu_1"):
    return {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": call}


def test_a_permission_prompt_says_what_it_is_for(live, notified):
    live.hook("PreToolUse", **bash("npm install left-pad"))
    live.hook("PreToolUse", **bash("ls", "toolu_2"))
    for _ in range(2):
        live.hook("PermissionRequest", **bash("npm install left-pad"))
        notify_about(live.id)
    text = "May it use Bash? npm install left-pad"
    assert notified.alerts == [{"kind": "needs_you", "session_id": live.id, "project": str(live.project), "text": text}]


def test_a_question_by_tool_is_told_once_in_its_own_words(live, notified):
    call = {"tool_name": "AskUserQuestion", "tool_input": {"questions": [{"question": "Round up or down?"}]}}
    for event in ("PreToolUse", "PermissionRequest"):
        live.hook(event, **call, tool_use_id="toolu_1")
        notify_about(live.id)
    assert notified.said == [("needs_you", "Round up or down?")]


def test_a_closing_question_is_told_without_the_rest_of_the_reply(live, notified):
    live.finish("Rounding is fixed.\n\nShould expired codes raise an error, or be ignored?", end=False)
    notify_about(live.id)
    assert notified.said == [("needs_you", "Should expired codes raise an error, or be ignored?")]


def test_only_a_long_turn_is_told_as_finished(live, notified):
    live.finish("That was quick.", end=False)
    notify_about(live.id)
    update_section("notify", {"long_turn_seconds": 0})
    live.prompt("Now the rest")
    live.bash("ls")
    live.finish("All **done**.")
    notify_about(live.id)
    assert notified.said == [("finished", "All done.")]


def test_an_error_is_told_and_quitting_is_not(live, notified):
    live.hook("StopFailure", error="billing_error", last_assistant_message="Credit balance is too low")
    notify_about(live.id)
    live.prompt("Again")
    live.bash("ls")
    live.hook("SessionEnd", reason="other")
    notify_about(live.id)
    assert notified.said == [("stopped", "Credit balance is too low")]


def test_findings_are_masked_and_their_repeats_folded(live, notified):
    for command in ["git push --force"] * 3 + [f"curl -H 'Authorization: token {TOKEN}' https://example.com"]:
        live.bash(command)
        notify_about(live.id)
    [push, credential] = notified.said
    assert push == ("finding", "Force push: git push --force")
    assert "Credential" in credential[1] and TOKEN not in credential[1]


def test_an_act_that_may_come_to_nothing_waits_for_its_result(live, notified):
    live.hook("PreToolUse", **bash("cat .env"))
    notify_about(live.id)
    assert notified.said == []
    live.hook("PostToolUse", **bash("cat .env"), tool_response={"stdout": f"TOKEN={TOKEN}"})
    notify_about(live.id)
    assert [kind for kind, _ in notified.said] == ["finding"]


def test_what_came_before_notify_was_on_is_not_told(live, home):
    live.prompt("Ship it")
    live.bash("git push --force")
    live.finish("Shall I merge it?")
    notified = Notified(home)
    settings.switch_on(notified.command)
    notify_about(live.id)
    assert notified.said == []


def test_the_moment_of_switching_on_parts_old_news_from_new():
    for _ in range(50):
        settings.switch_off()
        before = times.now()
        settings.switch_on("")
        assert before < settings.switched_on_at() <= times.now()


def test_text_reaches_the_command_as_data_only(live, notified, home):
    live.finish("Shall I run $(touch made) '; touch made; ' \x1b[2J now?")
    notify_about(live.id)
    assert notified.said == [("needs_you", "Shall I run $(touch made) '; touch made; ' ␛[2J now?")]
    assert not list(home.rglob("made"))


def test_the_hook_looks_only_at_events_that_could_matter(live):
    def matters(event, **fields):
        hook = HookCall(live.payload(event, **fields))
        hook.record()
        return may_raise_alert(live.id, hook.observed)

    write = {"tool_name": "Write", "tool_input": {"file_path": "a.py", "content": f"t = '{TOKEN}'"}, "tool_use_id": "w"}
    assert not matters("UserPromptSubmit", prompt="Fix the cart")
    assert [matters(event, **bash("ls")) for event in ("PreToolUse", "PostToolUse")] == [False, False]
    assert [matters(event, **write) for event in ("PreToolUse", "PostToolUse")] == [False, True]
    assert matters("PreToolUse", **bash("git push -f", "toolu_2"))
    assert matters("Stop", last_assistant_message="Done.")


def test_the_hook_does_not_wait_for_the_command(live, notified, run, home):
    os.mkfifo(home / "gate")
    settings.switch_on(f"cat gate; {notified.command}")
    done = run("sentience-claude-code-hook", input=json.dumps(live.payload("PreToolUse", **bash("git push -f"))))
    assert (done.returncode, done.stdout, done.stderr, notified.said) == (0, "", "", [])
    (home / "gate").write_text("open")
    assert notified.wait_for(1) == [("finding", "Force push: git push -f")]


def test_another_agent_s_hook_notifies_too(notified, run, home, project):
    rollout = Rollout(home, cwd=project)
    rollout.prompt("Ship it")
    rollout.call("c1", "exec_command", cmd="make deploy")
    payload = {"session_id": rollout.id, "transcript_path": str(rollout.path), "cwd": str(project)}
    payload |= {"hook_event_name": "PermissionRequest", **bash("make deploy")}
    run("sentience-agent-hook", "codex", input=json.dumps(payload))
    assert notified.wait_for(1) == [("needs_you", "May it use exec_command? make deploy")]
    rollout.finish("Shall I tag it too?")
    run("sentience-agent-hook", "codex", input=json.dumps(payload | {"hook_event_name": "Stop"}))
    assert notified.wait_for(2)[1] == ("needs_you", "Shall I tag it too?")


def test_status_shows_a_command_that_keeps_failing(live, notified, run):
    assert run("sentience", "notify", "on", "--command", "echo no route >&2; exit 7").returncode == 0
    live.bash("git push -f")
    notify_about(live.id)
    tried = run("sentience", "notify", "test")
    assert (tried.returncode, tried.stderr) == (1, "sentience notify: the command exited with 7: no route\n")
    problems = [each["what"] for each in json.loads(run("sentience", "status", "--json").stdout)["problems"]]
    assert "The last 2 notifications failed: the command exited with 7: no route" in problems
    update_section("notify", {"command": notified.command})
    assert run("sentience", "notify", "test").returncode == 0
    assert "notification" not in run("sentience", "status").stdout


def test_a_command_that_hangs_is_ended(live, notified, monkeypatch):
    monkeypatch.setattr(delivery, "PATIENCE_SECONDS", 0.05)
    settings.switch_on("sleep 600")
    live.bash("git push -f")
    notify_about(live.id)
    assert "did not end" in delivery.failures().error


def test_the_desktop_gets_no_markup(live, notified, home, monkeypatch):
    program = home / "bin" / "notify-send"
    program.parent.mkdir()
    program.write_text('#!/bin/sh\nprintf "%s\\n" "$@" > shown\n')
    program.chmod(0o755)
    monkeypatch.setenv("PATH", str(program.parent))
    monkeypatch.setattr("sys.platform", "linux")
    settings.switch_on("")
    live.finish("Keep the <b> tag?")
    notify_about(live.id)
    assert (home / "shown").read_text().splitlines()[1:] == ["--", "shop needs you", "Keep the &lt;b&gt; tag?"]


def test_switching_off_and_on_keeps_the_command(run):
    run("sentience", "notify", "on", "--command", "to-my-phone")
    run("sentience", "notify", "off")
    assert "to-my-phone" in run("sentience", "notify", "on").stdout
    assert "the desktop" in run("sentience", "notify", "on", "--command", "").stdout
