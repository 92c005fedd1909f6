import hashlib
import json
import os
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest
import yaml

from sentience_hooks.install import wiring
from sentience_hooks.install.commands import script_path
from sentience_hooks.install.mcp_config import SERVER
from sentience_hooks.install.settings import OUTLAST_CLIENT
from sentience_hooks.install.skills import install_skills
from sentience_hooks.install.wiring import EVENTS, HOOK
from sentience_tui.cli.main import main

LOCAL, TEAM = ".claude/settings.local.json", ".claude/settings.json"
SKILLS = {f"sentience-{name}" for name in ("help", "pulse", "status", "profile", "violations", "intent")}
ONCE_EACH = dict.fromkeys(EVENTS, 1)


@pytest.fixture
def init(project, monkeypatch):
    monkeypatch.chdir(project)
    monkeypatch.setenv("PATH", os.defpath)
    monkeypatch.setattr("sentience_tui.cli.init.check_setup", lambda folder: [])
    return lambda *arguments: main(["init", "claude-code", *map(str, arguments)])


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content, indent=2))


def handlers(*files):
    return [
        (event, handler)
        for file in files
        if file.exists()
        for event, groups in json.loads(file.read_text()).get("hooks", {}).items()
        for group in groups
        for handler in group["hooks"]
    ]


def commands(*files):
    return {handler["command"].removeprefix(OUTLAST_CLIENT) for _, handler in handlers(*files)}


def per_event(*files):
    return Counter(event for event, _ in handlers(*files))


def tree(folder):
    return {path: path.is_file() and (path.read_bytes(), path.stat().st_mtime_ns) for path in folder.rglob("*")}


def skills(folder):
    return {path.parent.name for path in folder.glob(".claude/skills/*/SKILL.md")}


def governor_hooks(file, command=f"/old/bin/{HOOK}"):
    entry = [{"matcher": "", "hooks": [{"type": "command", "command": command}]}]
    write(file, {"model": "opus", "hooks": dict.fromkeys(("PreToolUse", "PostToolUse", "SessionEnd"), entry)})


def governor_skills(folder):
    digest = "sha256:" + hashlib.sha256(b"old").hexdigest()
    names = [*SKILLS, "sentience-review"]
    for name in names:
        write(folder / ".claude/skills" / name / "SKILL.md", "old")
    write(folder / ".claude/skills/.sentience-skills.json", {name: {"installed_hash": digest} for name in names})


def test_the_installed_command_sets_up_a_project_whose_hook_runs(run, project, home):
    done = run("sentience", "init", "claude-code", project)
    assert (done.returncode, done.stderr) == (0, "")
    assert per_event(project / LOCAL) == ONCE_EACH
    assert all(handler["timeout"] > 1.5 for _, handler in handlers(project / LOCAL))
    assert commands(project / LOCAL) == {script_path(HOOK)}
    assert skills(home) == SKILLS
    assert not (project / ".mcp.json").exists()


@pytest.mark.parametrize("flags", [[], ["--scope", "project", "--project"], ["--scope", "user"]])
def test_a_second_run_changes_nothing_and_remove_leaves_nothing(init, project, home, flags):
    assert init("--mcp", *flags, project) == 0
    after = tree(home)
    assert init("--mcp", *flags) == 0
    assert tree(home) == after
    assert init("--remove", *flags) == 0
    assert set(tree(home)) == {project, home / ".sentience", home / ".sentience" / "settings.json"}


def test_a_path_with_a_space_is_quoted_for_the_shell(init, project, home, monkeypatch):
    hook = home / "Jo's tools" / HOOK
    write(hook, "#!/bin/sh\necho ran")
    hook.chmod(0o700)
    monkeypatch.setattr(wiring, "script_path", lambda name: str(hook))
    init(), init()
    assert per_event(project / LOCAL) == ONCE_EACH
    assert subprocess.check_output(*commands(project / LOCAL), shell=True) == b"ran\n"


def test_only_the_hook_for_an_api_error_outlasts_the_client(init, project, home, monkeypatch):
    hook = home / HOOK
    write(hook, "#!/bin/sh\nkill -TERM $$\necho ran")
    hook.chmod(0o700)
    monkeypatch.setattr(wiring, "script_path", lambda name: str(hook))
    init()
    wired = handlers(project / LOCAL)
    runs = {event: subprocess.run(handler["command"], shell=True, capture_output=True) for event, handler in wired}
    assert [event for event, done in runs.items() if done.stdout] == ["StopFailure"]


@pytest.mark.parametrize("scope", ["local", "project", "user"])
def test_files_to_commit_hold_no_path_of_this_machine(init, project, scope):
    init("--scope", scope, "--project", "--mcp")
    assert commands(project / TEAM) == ({HOOK} if scope == "project" else set())
    assert skills(project) == SKILLS
    shared = [file[0] for path, file in tree(project).items() if file and path != project / LOCAL]
    assert not any(os.path.dirname(sys.executable).encode() in content for content in shared)


@pytest.mark.parametrize("flags", [["--project"], ["--scope", "project", "--mcp"]])
def test_what_is_named_without_a_path_must_be_on_path(init, capsys, monkeypatch, flags):
    if "--mcp" in flags:
        pytest.importorskip("mcp")
    init(*flags)
    assert "PATH does not lead to this installation's sentience" in capsys.readouterr().err
    monkeypatch.setenv("PATH", os.path.dirname(script_path(HOOK)))
    init(*flags)
    assert "PATH" not in capsys.readouterr().err


def test_user_scope_follows_the_config_folder(init, home, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home / "work"))
    init("--scope", "user", "--mcp")
    assert per_event(home / "work/settings.json") == ONCE_EACH
    assert SERVER in (home / "work/.claude.json").read_text()
    assert (home / "work/skills/sentience-pulse/SKILL.md").exists()
    assert not (home / ".claude").exists()


@pytest.mark.parametrize("flags", [[], ["--scope", "project"], ["--scope", "user"]])
@pytest.mark.parametrize("files", [[LOCAL], [TEAM], [LOCAL, TEAM]])
def test_a_governor_project_ends_with_one_hook_per_event(init, project, home, files, flags):
    for file in files:
        governor_hooks(project / file)
    init(*flags)
    everywhere = (project / LOCAL, project / TEAM, home / TEAM)
    assert per_event(*everywhere) == ONCE_EACH
    assert commands(*everywhere) <= {HOOK, script_path(HOOK)}
    assert all(json.loads((project / file).read_text())["model"] == "opus" for file in files)


def test_variables_before_the_hook_are_kept_but_not_spread(init, project, home):
    governor_hooks(project / TEAM, f"SENTIENCE_HOME='/a b' /old/bin/{HOOK}")
    init()
    assert commands(project / LOCAL, project / TEAM) == {f"SENTIENCE_HOME='/a b' {script_path(HOOK)}"}
    init("--scope", "user")
    assert commands(home / TEAM) == {script_path(HOOK)}


def test_a_teams_entry_is_used_if_it_works_and_is_left_if_not(init, project, monkeypatch):
    init("--scope", "project")
    committed = (project / TEAM).read_bytes()
    init()
    assert per_event(project / LOCAL) == ONCE_EACH
    monkeypatch.setenv("PATH", os.path.dirname(script_path(HOOK)))
    init()
    assert not (project / LOCAL).exists()
    assert (project / TEAM).read_bytes() == committed


def test_wider_wiring_is_kept_with_the_same_command(init, project, home):
    (project / ".git").mkdir()
    (project / "web").mkdir()
    governor_hooks(home / TEAM)
    init("web")
    assert per_event(home / TEAM) == per_event(project / LOCAL) == ONCE_EACH
    assert commands(home / TEAM, project / LOCAL) == {script_path(HOOK)}
    init("web", "--scope", "project")
    assert per_event(project / LOCAL) == ONCE_EACH
    init("--remove")
    assert per_event(home / TEAM, project / LOCAL) == ONCE_EACH
    assert skills(home) == SKILLS


@pytest.mark.parametrize("flags", [[], ["--remove"]])
@pytest.mark.parametrize(("broken", "sound"), [(LOCAL, TEAM), (TEAM, LOCAL)])
def test_broken_settings_stop_everything(init, project, home, capsys, broken, sound, flags):
    write(project / broken, '{"model": ')
    governor_hooks(project / sound)
    before = tree(home)
    assert init(*flags) == 1
    assert f"{project / broken} is not valid JSON" in capsys.readouterr().err
    assert tree(home) == before


def test_a_missing_folder_is_refused(init, project, capsys):
    assert init("typo") == 1
    assert "is not a folder" in capsys.readouterr().err
    assert not tree(project)


def test_skills_stay_while_another_project_uses_them(init, home):
    (other := home / "blog").mkdir()
    init(), init(other)
    init("--remove")
    assert skills(home) == SKILLS
    init("--remove", other)
    assert not skills(home)


def test_no_skills(init, home):
    init("--no-skills")
    assert not (home / ".claude").exists()


def test_an_edited_skill_survives_everything_but_force(init, home):
    init()
    pulse = home / ".claude/skills/sentience-pulse/SKILL.md"
    bundled = pulse.read_text()
    pulse.write_text("mine")
    init(), init("--remove"), init()
    assert pulse.read_text() == "mine"
    init("--force")
    assert pulse.read_text() == bundled


@pytest.mark.parametrize("damage", ["{", "[]", '{"sentience-pulse": 1}'])
def test_a_damaged_manifest_is_rebuilt_and_loses_no_edit(init, home, damage):
    init()
    root = home / ".claude/skills"
    write(root / "sentience-help/SKILL.md", "mine")
    write(root / ".sentience-skills.json", damage)
    init()
    assert (root / "sentience-help/SKILL.md").read_text() == "mine"
    assert json.loads((root / ".sentience-skills.json").read_text()).keys() == SKILLS - {"sentience-help"}


def test_the_governors_skills_are_replaced_in_both_places(init, project, home):
    governor_skills(home), governor_skills(project)
    write(project / ".claude/skills/sentience-review/SKILL.md", "mine")
    init()
    assert (skills(home), skills(project)) == (SKILLS, SKILLS | {"sentience-review"})
    assert "old" not in {path.read_text() for path in home.rglob("SKILL.md")}


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("pulse", "pulse abc --no-prompt"),
        ("status", "status abc"),
        ("profile", "profile view"),
        ("violations", "analyze policy-violations abc --no-prompt"),
        ("intent", "analyze undeclared-intent abc --no-prompt"),
    ],
)
@pytest.mark.parametrize("folder", ["my tools", "copy (`1`)"])
def test_a_skill_reports_on_its_own_session_even_if_that_fails(home, folder, name, arguments):
    program = home / folder / "sentience"
    write(program, '#!/bin/sh\necho "$*" >&2; exit 1')
    program.chmod(0o700)
    install_skills(str(home), str(program))
    _, front, body = Path(home, f"sentience-{name}/SKILL.md").read_text().split("---\n")
    command = body.split("!`")[1].split("`")[0].replace("${CLAUDE_SESSION_ID}", "abc")
    assert subprocess.check_output(command, shell=True, text=True) == f"{arguments}\n"
    front = yaml.safe_load(front)
    assert front["disable-model-invocation"] is True
    (rule,) = front["allowed-tools"]
    assert rule.count(")") == 1
    assert command.startswith(rule.removeprefix("Bash(").removesuffix("*)"))


@pytest.mark.parametrize("scope", ["local", "project", "user"])
def test_mcp_is_registered_at_its_scope_with_a_notice_beside_other_servers(init, project, home, capsys, scope):
    (project / ".git").mkdir()
    (web := project / "web").mkdir()
    others = {"mcpServers": {"db": {"command": "db"}}}
    files = {web / ".mcp.json": others, home / ".claude.json": {**others, "projects": {str(project): others}}}
    for path, content in files.items():
        write(path, content)
    init(web, "--mcp", "--scope", scope)
    assert "What you are agreeing to" in capsys.readouterr().out
    team, own = (json.loads(path.read_text()) for path in files)
    found = {"local": own["projects"][str(project)], "project": team, "user": own}
    ours = {"command": SERVER if scope == "project" else script_path(SERVER), "args": []}
    assert found.pop(scope)["mcpServers"] == {**others["mcpServers"], "sentience": ours}
    assert all(each["mcpServers"] == others["mcpServers"] for each in found.values())
    init(web, "--remove", "--scope", scope)
    assert {path: json.loads(path.read_text()) for path in files} == files


def test_the_governors_mcp_server_loses_its_path_and_is_doubled_only_if_it_must_be(init, project, home, monkeypatch):
    entry = {"command": f"/old/bin/{SERVER}", "args": [], "env": {"A": "1"}}
    write(project / ".mcp.json", {"mcpServers": {"sentience": entry}})
    init()
    assert json.loads((project / ".mcp.json").read_text()) == {"mcpServers": {"sentience": entry | {"command": SERVER}}}
    with monkeypatch.context() as patch:
        patch.setenv("PATH", os.path.dirname(script_path(SERVER)))
        init("--mcp")
    assert not (home / ".claude.json").exists()
    init("--mcp")
    assert script_path(SERVER) in (home / ".claude.json").read_text()


def test_an_mcp_server_follows_an_installation_that_moved(init, home):
    write(home / ".claude.json", {"mcpServers": {"sentience": {"command": f"/old/bin/{SERVER}"}}})
    init(), init("--remove")
    assert script_path(SERVER) in (home / ".claude.json").read_text()


@pytest.mark.parametrize("content", ["{", '{"mcpServers": [1]}', '{"mcpServers": {"sentience": {"command": "x"}}}'])
def test_trouble_with_skills_or_mcp_is_only_a_warning(init, project, home, capsys, content):
    write(project / ".mcp.json", content)
    write(home / ".claude/skills", "not a folder")
    assert init("--mcp") == 0
    assert capsys.readouterr().err.count("warning: ") == 2
    assert (project / ".mcp.json").read_text() == content
    assert per_event(project / LOCAL) == ONCE_EACH


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_a_new_local_file_stays_out_of_git(init, project):
    subprocess.run(["git", "init", "-q"], check=True)
    exclude = project / ".git/info/exclude"
    write(exclude, "mine")
    for flags in ([], ["--remove"], []):
        assert init(*flags) == 0
    assert (project / LOCAL).exists() and exclude.read_text().split() == ["mine", f"/{LOCAL}"]
    assert subprocess.check_output(["git", "status", "--porcelain"]) == b""


def test_a_variable_put_before_the_trap_is_moved_to_the_hook(init, project):
    governor_hooks(project / LOCAL, f"SENTIENCE_HOME=/x {OUTLAST_CLIENT}/old/bin/{HOOK}")
    init()
    written = dict(handlers(project / LOCAL))["StopFailure"]["command"]
    assert written == f"{OUTLAST_CLIENT}SENTIENCE_HOME=/x {script_path(HOOK)}"
