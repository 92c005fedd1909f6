"""The hook of Codex and Gemini CLI, and `init` and `status` for them."""

import json
import subprocess

import pytest

from tests.agent_logs import Chat, OpenCodeDatabase, Rollout

THEIRS = {"hooks": [{"type": "command", "command": "their-hook"}]}
SETTINGS = {"codex": ".codex/hooks.json", "gemini": ".gemini/settings.json"}
# As Codex 0.177.4 wrote it, on approving the handler beside it.
APPROVED = {"type": "command", "command": "true a", "timeout": 30}
APPROVAL = "sha256:8f8d8056f59437db89ecf4439e093de25f8a943196850b6e46b7404bc94ff78a"


def json_of(run, *arguments):
    return json.loads(run("sentience", *arguments, "--json").stdout)


@pytest.fixture
def hook(run, project):
    def hook(agent, log, event, **fields):
        payload = {"hook_event_name": event, "session_id": log.id, "transcript_path": str(log.path)}
        done = run("sentience-agent-hook", agent, input=json.dumps(payload | {"cwd": str(project)} | fields))
        assert (done.returncode, done.stdout, done.stderr) == (0, "", "")

    return hook


@pytest.mark.parametrize("agent", SETTINGS)
def test_init_keeps_other_settings_and_remove_puts_them_back(run, home, agent):
    path = home / SETTINGS[agent]
    path.parent.mkdir()
    before = json.dumps({"theme": "dark", "hooks": {"enabled": True, "SessionEnd": [THEIRS]}}, indent=4) + "\n"
    path.write_text(before)
    assert "Wired" in run("sentience", "init", agent).stdout
    theirs, ours = json.loads(path.read_text())["hooks"]["SessionEnd"]
    assert theirs == THEIRS
    assert ours["hooks"][0]["command"].endswith(f"sentience-agent-hook {agent}")
    assert "Already wired" in run("sentience", "init", agent).stdout
    assert run("sentience", "init", agent, "--remove").returncode == 0
    assert path.read_text() == before


def test_approval_is_asked_for_and_never_written(run, home):
    assert "Hooks need review" in run("sentience", "init", "codex").stdout
    assert [path.name for path in (home / ".codex").iterdir()] == ["hooks.json"]
    status = json_of(run, "status")
    assert status["agents"] == [{"name": "codex", "sessions": 0, "hooks": "not_approved"}]
    assert "approve" in status["problems"][0]["what"]


def test_an_approval_holds_for_that_very_handler_in_that_place(home):
    from sentience_engine.sources.codex.hooks import CodexHooks

    (home / ".codex").mkdir()
    state = f'[hooks.state."{home}/.codex/hooks.json:pre_tool_use:0:0"]\ntrusted_hash = "{APPROVAL}"\n'
    (home / ".codex" / "config.toml").write_text(state)
    assert CodexHooks().is_approved("PreToolUse", (0, 0), APPROVED)
    assert not CodexHooks().is_approved("PreToolUse", (1, 0), APPROVED)
    assert not CodexHooks().is_approved("PreToolUse", (0, 0), APPROVED | {"command": "true  a"})


def test_status_says_when_hooks_are_switched_off(run, home):
    run("sentience", "init", "gemini")
    assert json_of(run, "status")["agents"][0]["hooks"] == "wired"
    path = home / SETTINGS["gemini"]
    path.write_text(json.dumps(json.loads(path.read_text()) | {"hooksConfig": {"enabled": False}}))
    assert "hooksConfig.enabled" in json_of(run, "status")["problems"][0]["what"]


def test_a_call_that_hook_and_log_both_saw_counts_once_and_waiting_shows(run, home, project, hook):
    rollout = Rollout(home, cwd=project)
    hook("codex", rollout, "UserPromptSubmit")
    rollout.prompt("Ship it")
    rollout.script("s", "await tools.exec_command({cmd: 'make'})")
    call = {"tool_name": "Bash", "tool_input": {"command": "make"}, "tool_use_id": "exec-1"}
    hook("codex", rollout, "PreToolUse", **call)
    hook("codex", rollout, "PermissionRequest", **call)
    report = json_of(run, "open", rollout.id)
    assert (report["state"], report["origin"], report["project"]) == ("waiting", "captured", str(project))
    rollout.ran("exec-1", "make")
    hook("codex", rollout, "PostToolUse", **call)
    rollout.finish("Done.")
    hook("codex", rollout, "SessionEnd")
    report = json_of(run, "open", rollout.id)
    assert (report["state"], report["prompts"], [call["id"] for call in report["calls"]]) == ("ended", 1, ["s"])
    assert not (home / ".sentience" / "hook-errors.jsonl").exists()


def test_a_session_that_was_only_opened_leaves_nothing(home, project, hook):
    hook("gemini", Chat(home, project=project), "SessionEnd")
    assert not list(home.glob(".sentience/traces/**/*.jsonl"))


@pytest.mark.parametrize(("agent", "text"), [("codex", "[1"), ("nobody", "{}"), ("gemini", "")])
def test_the_hook_is_silent_whatever_it_is_given(run, agent, text):
    done = run("sentience-agent-hook", agent, input=text)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


def test_agent_narrows_list_search_and_usage(run, home, past):
    past.prompt("Fix the cart")
    rollout, chat, database = Rollout(home), Chat(home), OpenCodeDatabase(home)
    rollout.prompt("Fix the cart")
    rollout.usage("r1")
    chat.message("user", "Fix the cart")
    chat.respond("Done.")
    database.session("ses_a")
    database.prompt("ses_a", "Fix the cart")
    assert len(json_of(run, "list")) == 4
    assert [each["session_id"] for each in json_of(run, "list", "--agent", "OpenCode")] == ["ses_a"]
    found = run("sentience", "search", "cart", "--agent", "gemini", "--json").stdout
    assert chat.id in found and rollout.id not in found
    assert json_of(run, "usage", "--agent", "codex")["total"]["tokens"]["total"] == 1050
    rows = json_of(run, "usage", "--by", "agent")["rows"]
    assert {row["key"]: row["label"] for row in rows} == {"codex": "Codex", "gemini": "Gemini CLI"}


def test_import_names_a_file_that_no_agent_wrote_and_takes_a_copy_once(run, home, tmp_path):
    rollout = Rollout(home)
    rollout.prompt("Fix the cart")
    for name in ("one.jsonl", "two.jsonl"):
        (tmp_path / name).write_bytes(rollout.path.read_bytes())
    (tmp_path / "prices.jsonl").write_text('{"apple": 3}\n')
    assert "not a transcript" in run("sentience", "import", tmp_path / "prices.jsonl").stderr
    imported = json_of(run, "import", tmp_path)
    assert (imported["found"], imported["new"]) == (1, 1)
    assert [problem for problem in imported["problems"] if "prices.jsonl" not in problem] == []


def test_init_turns_checkpoints_on_unless_declined(run, home):
    for flags, enabled in (([], True), (["--no-checkpoints"], False)):
        assert run("sentience", "init", "gemini", *flags).returncode == 0
        assert json.loads((home / ".sentience" / "settings.json").read_text())["checkpoints"]["enabled"] is enabled


def test_status_sums_up_a_session_that_has_only_a_log(run, home):
    rollout = Rollout(home)
    assert json_of(run, "status")["last_session"] is None
    rollout.prompt("Fix the cart")
    assert json_of(run, "status")["last_session"]["id"] == rollout.id


@pytest.mark.parametrize("is_logged_first", [True, False])
def test_lost_work_is_a_finding_whether_the_log_or_the_hook_reports_the_end_first(
    run, home, project, hook, is_logged_first
):
    subprocess.run(["git", "init", "-q", project], check=True)
    (project / "NOTES.txt").write_text("Only here.\n")
    run("sentience", "init", "codex")
    rollout = Rollout(home, cwd=project)
    hook("codex", rollout, "UserPromptSubmit")
    rollout.prompt("Ship it")
    rollout.script("s", "await tools.exec_command({cmd: 'rm NOTES.txt'})")
    call = {"tool_name": "Bash", "tool_input": {"command": "rm NOTES.txt"}, "tool_use_id": "exec-1"}
    hook("codex", rollout, "PreToolUse", **call)
    (project / "NOTES.txt").unlink()
    ends = [lambda: hook("codex", rollout, "PostToolUse", **call), lambda: rollout.ran("exec-1", "rm NOTES.txt")]
    for end in reversed(ends) if is_logged_first else ends:
        end()
    findings = json_of(run, "open", rollout.id)["findings"]
    assert [(finding["rule"], finding["calls"]) for finding in findings] == [("lost-work", ["s"])]


COMMENTED = """\
// Mine
{
  "proxy": "http://localhost//a", /* not { this } */
  "hooks": {
    // Before each call
    "BeforeTool": [
      {"hooks": [{"type": "command", "command": "their-hook"}]} // theirs
    ]
  },
  "theme": "dark" // the last
}
"""
ONLY_A_COMMENT = "{\n  // Nothing yet\n}\n"


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("text", [COMMENTED, ONLY_A_COMMENT, '{\n  "theme": "dark" // the last\n}\n'])
def test_comments_in_geminis_settings_are_kept(run, home, text, newline):
    path = home / SETTINGS["gemini"]
    path.parent.mkdir()
    path.write_text(text, newline=newline)
    before = path.read_bytes()
    assert run("sentience", "init", "gemini").returncode == 0
    assert [agent["hooks"] for agent in json_of(run, "status")["agents"]] == ["wired"]
    assert run("sentience", "init", "gemini", "--remove").returncode == 0
    assert path.read_bytes() == before


def test_comments_are_an_error_for_an_agent_that_allows_none(run, home):
    path = home / SETTINGS["codex"]
    path.parent.mkdir()
    path.write_text(COMMENTED)
    done = run("sentience", "init", "codex")
    assert (done.returncode, "not valid JSON" in done.stderr, path.read_text()) == (1, True, COMMENTED)
