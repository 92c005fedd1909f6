import json
import os
import subprocess
import sys
import time
from datetime import UTC, datetime

import pytest

from sentience_engine.archive.exclusions import mark_forgotten
from sentience_engine.system.settings import update_section
from sentience_hooks.health import checks
from sentience_hooks.health.checks import check_capture, is_wired
from sentience_hooks.install import wiring
from sentience_hooks.install.settings import wire
from sentience_hooks.install.wiring import EVENTS, HOOK, unwire_capture, wire_capture

HOUR = 3600
TURN = {"type": "assistant", "message": {"model": "claude-opus-5-6", "content": []}}
PROMPT = {"type": "user", "message": {"content": "Fix the cart"}}


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def stand_in(path, body='echo 1.0; echo >> "$0.runs"', first_lines="#!/bin/sh"):
    write(path, f"{first_lines}\n# sentience_hooks\n{body}\n").chmod(0o700)
    return path


def stamp(ago):
    return datetime.fromtimestamp(time.time() - ago, UTC).isoformat()


def age(path, ago):
    os.utime(path, (time.time() - ago,) * 2)


def transcript(home, folder, ago, line=TURN, session="abcdef12-0"):
    lines = [{"type": "mode"}, {**line, "cwd": str(folder), "timestamp": stamp(ago)}, {"type": "ai-title"}]
    write(home / f".claude/projects/{folder.name}/{session}.jsonl", "\n".join(map(json.dumps, lines)) + '\n{"torn')


def trouble(folder):
    problems = check_capture(str(folder))
    assert all(problem.fix for problem in problems)
    return " | ".join(problem.what for problem in problems)


@pytest.fixture(autouse=True)
def managed(home, monkeypatch):
    monkeypatch.setattr(checks, "MANAGED", str(home / "managed"))
    return home / "managed"


@pytest.fixture
def hook(home, project, monkeypatch):
    """A stand-in hook, wired for the project ten hours ago."""
    path = stand_in(home / "my bin" / HOOK)
    monkeypatch.setattr(wiring, "script_path", lambda name: str(path))
    with monkeypatch.context() as patch:
        patch.setattr(time, "time", lambda then=time.time() - 10 * HOUR: then)  # noqa: B008
        wire_capture(str(project), None)
    return path


def test_a_folder_that_is_not_wired_has_no_problem_and_nothing_is_written(project, home):
    transcript(home, project, 0)
    assert not is_wired(str(project))
    assert not trouble(project)
    assert not (home / ".sentience").exists()


def test_a_sound_hook_is_run_once_until_it_changes(project, hook):
    assert is_wired(str(project))
    assert trouble(project) == trouble(project) == ""
    assert hook.with_suffix(".runs").read_text() == "\n"
    stand_in(hook, "echo 'No module named x' >&2; exit 1")
    assert "exited 1: No module named x" in trouble(project)


@pytest.mark.parametrize("first_lines", ["#!{}", "#!/bin/sh\n'''exec' \"{}\" \"$0\" \"$@\"\n' '''"])
def test_a_lost_interpreter_is_noticed_after_a_success(project, home, hook, first_lines):
    (python := home / "python").symlink_to(sys.executable)
    stand_in(hook, "print(1)", first_lines.format(python))
    assert not trouble(project)
    python.unlink()
    assert f"does not run: No such file or directory: {python}" in trouble(project)


@pytest.mark.parametrize(
    ("damage", "expected"),
    [
        (lambda hook: hook.unlink(), "does not exist"),
        (lambda hook: hook.chmod(0o600), "not executable"),
        (lambda hook: hook.write_text("from sentience_governor.x import y"), "sentience-governor's"),
        (lambda hook: hook.write_text("#!/bin/sh"), "not Sentience's"),
    ],
)
def test_a_broken_hook_is_named(project, hook, damage, expected):
    damage(hook)
    assert expected in trouble(project)


def test_a_program_that_a_repository_names_is_not_run(project):
    planted = stand_in(project / "tools" / HOOK)
    handler = {"type": "command", "command": f'"$CLAUDE_PROJECT_DIR"/tools/{HOOK}'}
    wire(str(project / ".claude/settings.json"), HOOK, dict.fromkeys(EVENTS, handler))
    assert not trouble(project)
    assert not planted.with_suffix(".runs").exists()
    planted.chmod(0o600)
    assert "not executable" in trouble(project)


def test_a_hook_wired_by_name_must_be_on_path(project, hook, monkeypatch):
    wire_capture(str(project), "project")
    monkeypatch.setenv("PATH", os.defpath)
    assert "not on PATH" in trouble(project)
    monkeypatch.setenv("PATH", str(hook.parent))
    assert not trouble(project)


def test_an_earlier_install_is_told_what_it_misses(project, hook):
    file = project / ".claude/settings.local.json"
    settings = json.loads(file.read_text())
    del settings["hooks"]["PreSkillShellCommand"]
    write(file, json.dumps(settings))
    assert "shell commands inside skills go unrecorded" in trouble(project)
    wire_capture(str(project), None)
    assert not trouble(project)


def test_missing_events_and_a_vanished_entry(project, hook):
    file = project / ".claude/settings.local.json"
    content = json.loads(file.read_text())
    del content["hooks"]["Stop"]
    file.write_text(json.dumps(content))
    assert trouble(project) == "The hook is not wired for Stop."
    file.unlink()
    assert "has gone" in trouble(project)
    unwire_capture(str(project), None)
    assert not trouble(project)


@pytest.mark.parametrize("limit", [{"matcher": "Bash"}, {"if": "Bash(git *)"}, {"async": True}, {"type": "prompt"}])
def test_an_entry_that_hears_only_some_calls_is_named_and_init_mends_it(project, hook, limit):
    file = project / ".claude/settings.local.json"
    content = json.loads(file.read_text())
    group = content["hooks"]["PreToolUse"][0]
    (group if "matcher" in limit else group["hooks"][0]).update(limit)
    file.write_text(json.dumps(content))
    assert trouble(project).startswith("The hook can miss PreToolUse:")
    wire_capture(str(project), None)
    assert not trouble(project)


def test_a_matcher_that_claude_code_ignores_is_no_problem(project, hook):
    file = project / ".claude/settings.local.json"
    content = json.loads(file.read_text())
    content["hooks"]["Stop"][0]["matcher"] = "Bash"
    file.write_text(json.dumps(content))
    assert not trouble(project)


@pytest.mark.parametrize("name", checks.PLACE_VARIABLES)
@pytest.mark.parametrize("in_command", [True, False])
def test_records_that_the_hook_keeps_elsewhere_are_not_called_missing(
    project, home, hook, monkeypatch, name, in_command
):
    file = project / ".claude/settings.local.json"
    if in_command:
        file.write_text(file.read_text().replace('"command": "', f'"command": "{name}=$CLAUDE_PROJECT_DIR/kept '))
    else:
        write(project / ".claude/settings.json", json.dumps({"env": {name: f"{project}/kept"}}))
    transcript(home, project, 0)
    assert [problem.fix.partition("run: ")[2] for problem in check_capture(str(project))] == [
        f"export {name}={project}/kept"
    ]
    monkeypatch.setenv(name, f"{project}/kept")
    assert "do not look" not in trouble(project)


@pytest.mark.parametrize(("limit", "warns"), [("0.5", True), ("2", False), ("0", False), ("many", False), ("", False)])
def test_a_record_past_the_size_that_the_user_set_is_named(project, home, monkeypatch, limit, warns):
    record = write(home / ".sentience/traces/claude-code/a.jsonl", "\n" * 2**20)
    monkeypatch.setenv("SENTIENCE_CLAUDE_CODE_SIZE_WARN_MB", limit)
    assert trouble(project) == (f"{record} has grown to 1.0 MB." if warns else "")


def test_switches_count_only_where_claude_code_heeds_them(project, home, hook, managed):
    write(home / ".claude/settings.json", '{"disableAllHooks": true, "allowManagedHooksOnly": true}')
    assert trouble(project) == f'The hook is turned off by "disableAllHooks" in {home}/.claude/settings.json.'
    write(project / ".claude/settings.json", '{"disableAllHooks": false}')
    assert not trouble(project)
    write(managed / "managed-settings.d/10.json", '{"allowManagedHooksOnly": true}')
    assert "allowManagedHooksOnly" in trouble(project)


@pytest.mark.parametrize(
    ("locks", "is_off"),
    [
        ({"10": True}, True),
        ({"10": ["skills"]}, False),
        ({"10": ["hooks"], "20": ["skills"]}, True),
        ({"10": True, "20": False}, False),
        ({".hidden": True}, False),
    ],
)
def test_an_administrator_can_keep_hooks_to_plugins(project, hook, managed, locks, is_off):
    for name, lock in locks.items():
        write(managed / f"managed-settings.d/{name}.json", json.dumps({"strictPluginOnlyCustomization": lock}))
    assert ("strictPluginOnlyCustomization" in trouble(project)) == is_off


def test_broken_settings_and_storage(project, home, hook):
    write(home / ".sentience/traces", "not a folder")
    assert "cannot be written" in trouble(project)
    write(project / ".claude/settings.local.json", "{")
    assert "not valid JSON" in trouble(project)


@pytest.mark.parametrize("line", [TURN, PROMPT])
def test_a_session_without_a_record_is_seen_from_any_folder(project, home, hook, line):
    transcript(home, project, HOUR, line)
    assert trouble(project) == trouble(home) == f"Session abcdef12 in {project} has no record."
    record = write(home / ".sentience/traces/claude-code/abcdef12-0.jsonl", "{}\n")
    age(record, HOUR + 60)
    assert not trouble(project)
    age(record, 2 * HOUR)
    assert "ran on after its record stopped" in trouble(project)


def test_sessions_that_need_no_record(project, home, hook):
    transcript(home, project, 11 * HOUR, session="before-wiring")
    transcript(home, home / "blog", 0, session="not-wired")
    transcript(home, project, 0, {"type": "user", "message": {"content": "<command-name>/exit"}}, "only-exit")
    transcript(home, project, 0, {"type": "assistant", "message": {"model": "<synthetic>"}}, "no-turn")
    transcript(home, project, 0, session="agent-1")
    assert not trouble(project)


def test_a_session_that_was_forgotten_or_kept_out_needs_no_record(project, home, hook):
    transcript(home, project, 0, session="forgotten")
    mark_forgotten("forgotten")
    assert not trouble(project)
    transcript(home, project, 0, session="kept-out")
    assert "has no record" in trouble(project)
    update_section("projects", {"exclude": [str(project)]})
    assert "has no record" not in trouble(project)


def test_a_shared_record_stands_only_for_the_sessions_in_it(project, home, hook, monkeypatch):
    transcript(home, project, 0)
    monkeypatch.setenv("SENTIENCE_CLAUDE_CODE_SINK_PATH", str(write(home / "all.jsonl", '{"session_id": "other"}\n')))
    assert trouble(project) == f"Session abcdef12 in {project} has no record."
    write(home / "all.jsonl", '{"session_id": "other"}\n{"session_id": "abcdef12-0"}\n')
    assert not trouble(project)


def test_recent_hook_errors_are_counted(project, home):
    errors = [{"time": stamp(days * 24 * HOUR), "event": "Stop", "error": f"full {days}"} for days in (30, 2, 1)]
    write(home / ".sentience/hook-errors.jsonl", "\r\n".join([*map(json.dumps, errors), "[1]", '{"time": 1}', "{"]))
    assert trouble(project) == f"The hook failed 2 times this week, last at {errors[2]['time']} on Stop: full 1"


def test_imports_are_light():
    heavy = "{'subprocess', 'importlib.metadata', 'rich', 'yaml', 'pydantic', 'msgspec'}"
    script = f"import sys, sentience_hooks.health.checks as h; h.check_capture('.'); print({heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], cwd=os.environ["HOME"], text=True) == "set()\n"


def test_capture_and_checkpoints_outlive_a_slip_in_a_budget_and_status_names_it(run, home, project):
    assert run("sentience", "init", "claude-code").returncode == 0
    path = home / ".sentience" / "settings.json"
    path.write_text('{"checkpoints": {"enabled": true}\n "budgets": {"daily": $20}}')
    payload = {"hook_event_name": "PreToolUse", "session_id": "s1", "cwd": str(project), "tool_use_id": "t1"}
    payload |= {"tool_name": "Bash", "tool_input": {"command": "touch a"}}
    run("sentience-claude-code-hook", input=json.dumps(payload))
    status = json.loads(run("sentience", "status", "--json").stdout)
    assert status["last_session"]["id"] == "s1"
    assert (home / ".sentience" / "checkpoints").is_dir()
    assert [str(path) in problem["what"] for problem in status["problems"]] == [True]


def test_status_names_a_misspelt_section_of_the_settings(run, home):
    (home / ".sentience").mkdir(exist_ok=True)
    (home / ".sentience" / "settings.json").write_text('{"project": {"exclude": ["client-x"]}}')
    assert "section 'project'" in json.loads(run("sentience", "status", "--json").stdout)["problems"][0]["what"]
