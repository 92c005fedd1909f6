"""`check --staged` judges what would be committed, and changes nothing of the user's."""

import json
import shutil

import pytest

from tests.engine.quality.workbench import config


@pytest.fixture
def repository(bench):
    bench.lint({"a.py": "good\n", "b.py": "good\n", ".gitignore": ".sentiness/cache\n"})
    bench.commit()
    return bench


def everything_in(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and ".sentiness" not in path.parts)
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in files}


def test_a_staged_error_blocks_though_the_working_tree_is_mended(repository):
    repository.write({"a.py": "good\nbad\n"})
    repository.git("add", "a.py")
    repository.write({"a.py": "good\n"})
    before = everything_in(repository.folder)
    ran = repository("check", "--staged")
    assert (ran.code, ran.places, ran.json["context"]["cwd"]) == (1, [("a.py", 2)], str(repository.folder))
    assert everything_in(repository.folder) == before


def test_what_is_not_staged_does_not_block(repository):
    repository.write({"a.py": "fine\n"})
    repository.git("add", "a.py")
    repository.write({"a.py": "bad\n", "b.py": "bad\n", "scratch.py": "bad\n"})
    ran = repository("check", "--staged")
    assert (ran.code, ran.json["summary"]["status"], ran.json["context"]["changedFiles"]) == (0, "ok", ["a.py"])


@pytest.mark.parametrize("flag", [" --staged", ""], ids=["today's hook", "a hook without the flag"])
@pytest.mark.parametrize(("how", "code"), [((), 0), (("--all",), 1), (("b.py",), 1), (("a.py",), 0)])
def test_the_commit_hook_checks_what_git_is_about_to_commit(repository, flag, how, code):
    repository("install-hooks")
    hook = repository.folder / ".git/hooks/pre-commit"
    hook.write_text(hook.read_text().replace(" --staged", flag))
    repository.write({"a.py": "fine\n"})
    repository.git("add", "a.py")
    repository.write({"b.py": "bad\n", "scratch.py": "bad\n"})
    assert repository.git("commit", "-m", "Work", *how, check=False).returncode == code


def test_the_copy_follows_the_index_and_has_what_is_ignored(repository):
    listing = "cat packages/lib generated/version.py; ls . target; exit 1"
    repository.write({"sentiness.config.json": config({"look": {"command": ["sh", "-c", listing]}})})
    repository.write({"packages/lib": "installed\n", "generated/version.py": "made\n", "generated/kept": ""})
    repository.write({"target/CACHEDIR.TAG": "", ".gitignore": "packages/\nversion.py\ntarget/\n"})
    repository.commit()
    repository.write({"scratch": ""})

    def seen():
        return set(repository("check", "--staged").findings[0]["message"].split())

    assert {"installed", "made", "a.py"} <= seen()
    repository.git("mv", "a.py", "c.py")
    assert {"a.py", "c.py", "scratch", "CACHEDIR.TAG"} & seen() == {"c.py"}
    repository.write({"packages/lib": "staged\n"})
    repository.git("add", "--force", "packages/lib")
    repository.write({"packages/lib": "unstaged\n"})
    assert ("staged" in seen(), (repository.folder / "packages/lib").read_text()) == (True, "unstaged\n")


def test_the_baseline_and_the_dependencies_are_compared_with_what_is_staged(repository):
    repository.configure({"ruff": {}, "deps-diff": {"baseRef": "main"}})
    repository.write({"a.py": "bad old\n", "package.json": "{}"})
    repository.commit()
    repository("baseline", "init")
    repository.write({"a.py": "\nbad old\n", "package.json": json.dumps({"dependencies": {"staged": "1"}})})
    repository.git("add", "a.py", "package.json")
    repository.write({"a.py": "", "package.json": json.dumps({"dependencies": {"unstaged": "1"}})})
    ran = repository("check", "--staged")
    assert (ran.code, ran.json["context"]["addedDependencies"]) == (0, ["staged"])


def test_the_first_commit_and_a_project_below_the_top(bench, monkeypatch):
    bench.lint({"app/a.py": "bad\n"})
    (bench.folder / "sentiness.config.json").rename("app/sentiness.config.json")
    monkeypatch.chdir("app")
    assert "git repository" in bench("check", "--staged").stderr
    bench.git("init")
    bench.git("add", "app/a.py")
    bench.write({"app/a.py": ""})
    assert bench("check", "--staged").places == [("a.py", 1)]


def test_a_linked_worktree_has_its_own_copy_which_goes_when_it_does(repository, monkeypatch, home):
    repository.git("worktree", "add", "inner")
    repository.write({"inner/a.py": "bad\n"})
    repository.git("-C", "inner", "add", "a.py")
    repository.write({"inner/a.py": ""})
    monkeypatch.chdir("inner")
    assert repository("check", "--staged").places == [("a.py", 1)]
    monkeypatch.chdir(repository.folder)
    shutil.rmtree("inner")
    repository.write({"scratch.py": ""})
    assert repository("check", "--staged").code == 0
    assert len(list(home.glob(".sentiness/cache/staged/*"))) == 1


@pytest.mark.parametrize("name", ["lib", "@shop/lib"])
def test_a_package_of_the_workspace_is_read_as_staged(repository, name):
    listing = f"cat node_modules/{name}/index.js node_modules/.store/other/index.js node_modules/other/index.js; exit 1"
    repository.write({"sentiness.config.json": config({"look": {"command": ["sh", "-c", listing]}})})
    repository.write({".gitignore": "node_modules\n", "packages/lib/index.js": "committed\n"})
    repository.write({"node_modules/.store/other/index.js": "installed\n", "node_modules/@shop/README": ""})
    modules = repository.folder / "node_modules"
    (modules / name).symlink_to(repository.folder / "packages/lib")
    (modules / "other").symlink_to(".store/other")
    repository.commit()
    for version in ("first", "second"):
        repository.write({"packages/lib/index.js": f"{version}\n"})
        repository.git("add", "packages")
        repository.write({"packages/lib/index.js": "unstaged\n"})
        before = everything_in(repository.folder)
        seen = repository("check", "--staged").findings[0]["message"].split()
        assert seen[-3:] == [version, "installed", "installed"]
        assert everything_in(repository.folder) == before
