import json
import os
import sys

import pytest

from sentience_engine.errors import SentienceError
from sentience_hooks.install.commands import script_path
from sentience_hooks.install.settings import settings_files, settings_path, unwire, wire, wired

OURS = {"type": "command", "command": "'/my tools/bin/tool' go", "timeout": 10}
HOOKS = {"Stop": OURS, "PreToolUse": OURS}
THEIRS = {"model": "opus é", "hooks": {"Stop": [{"matcher": "", "hooks": [{"type": "command", "command": "say"}]}]}}


@pytest.fixture
def file(project):
    return project / "settings.json"


def with_hook(file, **handler):
    file.write_text(json.dumps({"hooks": {"Stop": [{"hooks": [{"type": "command", **handler}]}]}}))


@pytest.mark.parametrize(
    "before",
    [
        json.dumps(THEIRS, indent=2, ensure_ascii=False) + "\n",
        json.dumps(THEIRS, indent="\t", ensure_ascii=False),
        "\ufeff" + json.dumps(THEIRS, indent=4, ensure_ascii=False).replace("\n", "\r\n") + "\r\n",
        '{\n  "note": "\\ud83d"\n}\n',
    ],
)
def test_wiring_and_unwiring_give_back_the_same_bytes(file, before):
    file.write_bytes(before.encode())
    file.chmod(0o664)
    assert wire(str(file), "tool", HOOKS)
    assert wired(str(file), "tool") == dict.fromkeys(HOOKS, OURS["command"])
    assert not wire(str(file), "tool", HOOKS)
    assert unwire(str(file), "tool")
    assert not unwire(str(file), "tool")
    assert file.read_bytes() == before.encode()
    assert file.stat().st_mode & 0o777 == 0o664


@pytest.mark.parametrize("before", ["", " \r\n", "\ufeff", "{}", '{"hooks": null}', '{"hooks": {"Stop": null}}'])
def test_a_file_with_nothing_in_it_can_be_wired(file, before):
    file.write_text(before, encoding="utf-8")
    wire(str(file), "tool", HOOKS)
    assert wired(str(file), "tool").keys() == HOOKS.keys()


def test_a_link_is_written_through_and_kept(file, home):
    (real := home / "dotfiles.json").write_text("{}")
    file.symlink_to(real)
    wire(str(file), "tool", HOOKS)
    assert "tool" in real.read_text()
    unwire(str(file), "tool")
    assert file.is_symlink()
    assert real.read_text() == "{}"


@pytest.mark.parametrize(
    "before",
    [b"{", b"[]", b'{"a": 1,}', b"// note\n{}", b"\xff{}", b'{"hooks": [1]}', b'{"hooks": {"Stop": 1}}', b"[" * 10**5],
    ids=lambda before: repr(before[:20]),
)
def test_a_file_that_cannot_be_understood_is_named_and_untouched(file, before):
    file.write_bytes(before)
    with pytest.raises(SentienceError, match=str(file)):
        wire(str(file), "tool", HOOKS)
    assert file.read_bytes() == before


@pytest.mark.parametrize(
    "handler",
    [
        {"command": "tool"},
        {"command": "/old/bin/tool"},
        {"command": "/Users/Jo Doe/.local/bin/tool"},
        {"command": '"$HOME/a b/tool" go 2>&1 || true'},
        {"command": "A='x y' uv run tool"},
        {"command": "/a b/tool", "args": ["go"]},
    ],
)
def test_any_spelling_of_the_script_is_replaced(file, handler):
    with_hook(file, **handler)
    wire(str(file), "tool", {"Stop": OURS})
    assert json.loads(file.read_text()) == {"hooks": {"Stop": [{"hooks": [OURS]}]}}


@pytest.mark.parametrize("command", ["echo tool", "/bin/my-tool", "/bin/cat /usr/bin/tool", "echo 'a; tool'", "tool '"])
def test_a_mere_mention_is_someone_elses_hook(file, command):
    with_hook(file, command=command)
    assert not unwire(str(file), "tool")


@pytest.mark.parametrize("command", ["tee log | /bin/tool", "tool; notify", "tool\nnotify"])
def test_a_hook_that_also_does_something_else_is_never_dropped(file, command):
    with_hook(file, command=command)
    with pytest.raises(SentienceError, match="other programs"):
        wire(str(file), "tool", HOOKS)
    assert wired(str(file), "tool") == {"Stop": command}


def test_repeats_and_narrow_matchers_collapse_and_neighbours_stay(file):
    other = {"type": "prompt", "prompt": "Done?"}
    groups = [{"matcher": "Bash", "hooks": [OURS, other]}, {"hooks": [OURS, OURS]}, {"hooks": [OURS]}]
    file.write_text(json.dumps({"hooks": {"PreToolUse": groups, "Retired": [{"hooks": [OURS]}]}}))
    wire(str(file), "tool", {"PreToolUse": OURS})
    expected = [{"matcher": "Bash", "hooks": [other]}, {"hooks": [OURS]}]
    assert json.loads(file.read_text()) == {"hooks": {"PreToolUse": expected}}


def test_local_settings_are_at_the_main_checkout(project, home):
    (below := project / "web").mkdir()
    assert settings_path("local", str(below)) == f"{below}/.claude/settings.local.json"
    worktree_state = project / ".git/worktrees/fix"
    worktree_state.mkdir(parents=True)
    (worktree_state / "commondir").write_text("../..\n")
    (worktree := home / "fix").mkdir()
    (worktree / ".git").write_text(f"gitdir: {worktree_state}\n")
    for folder in (project, below, worktree):
        assert settings_path("local", str(folder)) == f"{project}/.claude/settings.local.json"
        assert settings_path("project", str(folder)) == f"{folder}/.claude/settings.json"
    assert list(settings_files(str(below)).values()) == ["user", "project", "local", "local"]


def test_a_repository_of_dotfiles_does_not_claim_every_project(project, home):
    (home / ".git").mkdir()
    assert settings_path("local", str(project)) == f"{project}/.claude/settings.local.json"
    assert list(settings_files(str(home)).values()) == ["user", "local"]


def test_user_settings_follow_the_config_folder(monkeypatch, home):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", "~/work")
    assert settings_path("user", ".") == f"{home}/work/settings.json"


def test_scripts_are_found_without_path(monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert os.path.samefile(script_path("sentinel"), os.path.join(os.path.dirname(sys.executable), "sentinel"))
    with pytest.raises(SentienceError, match="reinstall"):
        script_path("no-such-script")
