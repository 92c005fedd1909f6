import json
import os
import shutil
import subprocess
import sys

import pytest
import yaml

from tests.engine.quality.workbench import NODE_MODULES, SCRIPT

EXISTING = {
    "shell": "#!/bin/sh\necho ran >> log\nexit 0\n",
    "python": f"#!{sys.executable}\nopen('log', 'a').write('ran\\n')\n",
}


@pytest.mark.parametrize("language", EXISTING)
def test_a_commit_is_stopped_until_mended_and_the_existing_hook_still_runs(bench, language):
    bench.lint({})
    bench.commit()
    bench.write({".git/hooks/pre-commit": EXISTING[language], "a.py": "bad\n"})
    (bench.folder / ".git/hooks/pre-commit").chmod(0o755)
    assert [bench("install-hooks").json["hooks"][0]["changed"] for _ in range(2)] == [True, False]
    bench.git("add", "a.py")
    stopped = bench.git("commit", "-m", "Bad", check=False)
    assert (stopped.returncode, "a.py:1  bad" in stopped.stderr) == (1, True)
    bench.write({"a.py": "good\n"})
    bench.git("commit", "--all", "-m", "Good")
    assert (bench.folder / "log").read_text() == "ran\n"


THEIRS = "echo ran >> log"
# The files of a project that has a hook of its own, and the command that activates them.
MANAGERS = {
    "husky": ({".husky/pre-commit": THEIRS}, []),
    "lefthook": ({"lefthook.yml": f"pre-commit:\n  commands:\n    own:\n      run: {THEIRS}\n"}, ["install"]),
    "simple-git-hooks": ({"package.json": json.dumps({"simple-git-hooks": {"pre-commit": THEIRS}})}, []),
}


@pytest.mark.parametrize("manager", MANAGERS)
def test_a_real_hook_manager_stops_a_commit_even_if_we_are_not_on_path(bench, monkeypatch, manager):
    program = NODE_MODULES / ".bin" / manager
    if not (program.exists() and shutil.which("node")):
        pytest.skip("needs the tools of .ci/quality")
    files, activate = MANAGERS[manager]
    bench.lint({"package.json": json.dumps({"devDependencies": {manager: "*"}}), **files})
    bench.commit()
    assert bench("install-hooks").json["manager"] == manager
    folders = [str(program.parent), os.path.dirname(shutil.which("node")), os.defpath]
    monkeypatch.setenv("PATH", os.pathsep.join(folders))
    subprocess.run([program, *activate], check=True, capture_output=True)
    bench.write({"a.py": "bad\n"})
    bench.git("add", "a.py")
    stopped = bench.git("commit", "-m", "Bad", check=False)
    assert (stopped.returncode, "a.py:1  bad" in stopped.stdout + stopped.stderr) == (1, True)
    bench.write({"a.py": "good\n", "log": ""})
    bench.git("commit", "--all", "-m", "Good")
    assert (bench.folder / "log").read_text() == "ran\n"


def test_hooks_go_where_git_looks(bench, monkeypatch):
    assert bench("install-hooks").code == 1
    bench.commit()
    bench.git("worktree", "add", "../other")
    monkeypatch.chdir("../other")
    bench("install-hooks", "--push")
    assert "check --tier=slow --trigger=pre-push" in (bench.folder / ".git/hooks/pre-push").read_text()
    monkeypatch.chdir(bench.folder)
    bench.git("config", "core.hooksPath", "shared")
    bench("install-hooks")
    text = (bench.folder / "shared/pre-commit").read_text()
    assert "sentiness check" in text and str(SCRIPT.parent) not in text


def test_husky_and_markers_without_a_name(bench):
    bench.commit()
    old = "npm test\n# sentiness:start\nnpx sentiness check\n# sentiness:end\n"
    bench.write({"package.json": '{"devDependencies": {"husky": "9"}}', ".husky/pre-commit": old})
    bench("install-hooks")
    text = (bench.folder / ".husky/pre-commit").read_text()
    assert text.startswith("npm test\n# sentiness:start pre-commit\n") and "npx" not in text


def test_lefthook_never_replaces_the_users_hook(bench):
    bench.commit()
    theirs = "# Ours\npre-commit:\n  commands:\n    test: {run: npm test}\n"
    bench.write({"package.json": '{"devDependencies": {"lefthook": "1"}}', "lefthook.yaml": theirs})
    bench("install-hooks", "--push")
    assert [each["changed"] for each in bench("install-hooks", "--push").json["hooks"]] == [False, False]
    main, local = ((bench.folder / name).read_text() for name in ("lefthook.yaml", "lefthook-local.yml"))
    assert main.startswith(theirs)
    assert "--tier=slow" in yaml.safe_load(main)["pre-push"]["commands"]["sentiness"]["run"]
    assert "--tier=fast" in yaml.safe_load(local)["pre-commit"]["commands"]["sentiness"]["run"]


def test_simple_git_hooks_keeps_the_users_command(bench):
    bench.commit()
    bench.write({"package.json": '{\n\t"simple-git-hooks": {"pre-commit": "npm test"}\n}\n'})
    bench("install-hooks")
    bench("install-hooks")
    script = bench.read("package.json")["simple-git-hooks"]["pre-commit"]
    assert (script.count("sentiness check"), script.splitlines()[-1]) == (1, "npm test")
    assert (bench.folder / "package.json").read_text().startswith('{\n\t"')


def test_pre_commit_gets_an_entry_to_paste(bench):
    bench.commit()
    bench.write({".pre-commit-config.yaml": "repos: []\n"})
    (repo,) = yaml.safe_load(bench("install-hooks").json["hooks"][0]["entry"])
    assert repo["hooks"][0]["entry"] == "sentiness check --tier=fast --trigger=pre-commit --format=text --staged"
    assert not (bench.folder / ".git/hooks/pre-commit").exists()
