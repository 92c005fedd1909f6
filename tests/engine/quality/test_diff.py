import json
import os

import pytest

from sentience_engine.quality.fingerprint import fingerprint
from tests.engine.quality import recordings
from tests.engine.quality.samples import npm_lock


def test_committed_staged_unstaged_and_untracked_changes_all_count(bench):
    kept = "".join(f"line {n}\n" for n in range(20))
    bench.lint(
        {
            "edited.py": "bad old\n",
            "same.py": "bad\n",
            "gone.py": "x\n",
            "old.py": f"bad\n{kept}",
            ".gitignore": "no.py\n",
        }
    )
    bench.commit()
    bench.git("switch", "-c", "work")
    bench.write({"committed.py": "bad 1\n"})
    bench.commit()
    bench.git("switch", "main")
    bench.write({"same.py": "bad on main\n"})
    bench.commit()
    bench.git("switch", "work")
    bench.git("mv", "old.py", "new.py")
    bench.git("rm", "gone.py")
    bench.write(
        {"edited.py": "bad old\nbad new\n", "untracked.py": "bad\n", "no.py": "bad\n", "new.py": f"bad\n{kept}bad\n"}
    )
    ran = bench("check", "--diff", "--base", "main")
    assert ran.json["context"]["changedFiles"] == ["committed.py", "edited.py", "new.py", "untracked.py"]
    assert ran.places == [("committed.py", 1), ("edited.py", 2), ("new.py", 22), ("untracked.py", 1)]
    assert (ran.json["summary"]["outsideDiff"], ran.json["summary"]["newInDiff"]["error"]) == (2, 4)
    assert all(each["introducedInDiff"] for each in ran.findings)


@pytest.mark.parametrize("name", ["a b.py", "café.py", 'say "x".py', "-x.py", "tab\t.py", "b/[id].py"])
def test_any_file_name_keeps_its_hunks(bench, name):
    bench.lint({name: "bad\n"})
    bench.commit()
    bench.git("config", "diff.mnemonicPrefix", "true")
    bench.write({name: "bad\n++ b/other.py\nbad again\n"})
    assert bench("check", "--diff").places == [(name, 3)]


def test_before_the_first_commit_everything_is_new(bench):
    bench.lint({"a.py": "bad\n", "notes.txt": "bad\n"})
    assert bench("check", "--diff").code == 3
    bench.git("init")
    bench.git("add", "a.py")
    assert bench("check", "--diff").places == [("a.py", 1)]


def test_with_no_changes_the_linter_is_not_started(bench):
    bench.configure({"ruff": {}})
    bench.tool("ruff", "exit 2")
    bench.commit()
    assert bench("check", "--diff").json["summary"]["status"] == "skipped"
    assert "no commit '--stat'" in bench("check", "--diff", "--base=--stat").stderr


def test_changed_files_outside_the_configured_paths_are_left_alone(bench):
    bench.lint({})
    bench.configure({"ruff": {"paths": ["src"]}})
    bench.commit()
    bench.write({"src/a.py": "bad\n", "srcs/b.py": "bad\n"})
    assert bench("check", "--diff").places == [("src/a.py", 1)]


def test_a_project_below_the_top_of_the_work_tree(bench, monkeypatch):
    bench.lint({"app/a.py": "bad\n", "b.py": ""})
    (bench.folder / "sentiness.config.json").rename("app/sentiness.config.json")
    bench.commit()
    bench.write({"app/a.py": "bad\nbad too\n", "b.py": "bad\n", "app/deep/x": ""})
    monkeypatch.chdir("app/deep")
    assert bench("check", "--diff").places == [("a.py", 2)]


@pytest.mark.parametrize(("id", "kept"), [("semgrep", 1), ("playwright", 1), ("pytest", 2), ("mypy", 0), ("knip", 0)])
def test_security_findings_and_failed_tests_outlive_the_filter(bench, monkeypatch, id, kept):
    recordings.prepare(bench, id)
    recordings.replay(bench, id, monkeypatch)
    bench.commit()
    assert [each["introducedInDiff"] for each in bench("check", "--all", "--diff").findings] == [False] * kept


def test_a_clone_is_new_if_its_second_copy_is(bench, monkeypatch):
    recordings.prepare(bench, "jscpd")
    recordings.replay(bench, "jscpd", monkeypatch)
    bench.commit()
    bench.git("rm", "--cached", "src/b.js")
    bench.git("commit", "-m", "Without the copy")
    assert bench("check", "--diff").places == [("src/a.js", 1)]


def test_changed_files_have_their_own_coverage_threshold(bench):
    bench.configure({"coverage": {"thresholds": {"lineCoverage": 50, "diffLineCoverage": "95"}}})
    bench.commit()
    bench.write({"a.js": ""})
    bench.measure(9)
    assert bench("check", "--all").findings == []
    assert "under 95%" in bench("check", "--all", "--diff").findings[0]["message"]


def test_stale_coverage_is_pointed_out(bench):
    bench.configure({"coverage": {}})
    bench.write({"a.js": ""})
    bench.measure(9)
    os.utime("coverage/coverage-final.json", (0, 0))
    assert "older than a.js" in bench("check", "--all").json["agentInstructions"]["shouldFix"][0]


LOCKFILES = {
    "package-lock.json": lambda pins: npm_lock(**{name: {"version": version} for name, version in pins.items()}),
    "npm-shrinkwrap.json": lambda pins: json.dumps({"dependencies": {k: {"version": v} for k, v in pins.items()}}),
    "yarn.lock": lambda pins: "".join(f'"{k}@^{v}", "{k}@*":\r\n  version "{v}"\r\n\r\n' for k, v in pins.items()),
    "pnpm-lock.yaml": lambda pins: (
        "packages:\n" + "".join(f"  '{k}@{v}(peer@9.0.0)':\n    dev: false\n" for k, v in pins.items())
    ),
}


@pytest.mark.parametrize("lockfile", LOCKFILES)
def test_dependency_changes(bench, lockfile):
    def depend(direct, transitive):
        bench.write(
            {"package.json": json.dumps({"dependencies": direct}, indent=2), lockfile: LOCKFILES[lockfile](transitive)}
        )

    bench.configure({"deps-diff": {}})
    depend(
        {"gone": "1", "major": "^2.1.0", "minor": "~1.0.0"}, {"@deep/up": "1.0.0", "left": "1.0.0", "major": "2.1.0"}
    )
    assert bench("check").json["checks"][0]["status"] == "skipped"
    bench.commit()
    depend({"major": "^1.0.0", "minor": "~1.5.0", "new": "3"}, {"@deep/up": "2.0.0", "came": "1.0.0", "major": "1.0.0"})
    ran = bench("check")
    found = {each["id"].removeprefix("deps-diff:"): each for each in ran.findings}
    assert set(found) == {
        "major-version-bump:major",
        "new-dependency:new",
        "removed-dependency:gone",
        "major-version-bump-transitive:@deep/up",
        "new-transitive-dependency:came",
        "removed-transitive-dependency:left",
    }
    removal = fingerprint("deps-diff", "removed-dependency", "package.json", '"gone": "1",', "dependencies:gone:1:")
    assert found["removed-dependency:gone"]["fingerprint"] == removal
    assert (ran.json["context"]["addedDependencies"], ran.json["context"]["removedDependencies"]) == (["new"], ["gone"])
    assert (ran.json["checks"][0]["metrics"], ran.json["summary"]["totals"]["warning"]) == (
        {"transitiveDiffAvailable": True},
        1,
    )
    assert bench("check", "--base", "typo").code == 3


def test_a_dependency_that_the_base_gained_later_was_not_removed(bench):
    bench.configure({"deps-diff": {}})
    bench.write({"package.json": "{}"})
    bench.commit()
    bench.git("branch", "work")
    bench.write({"package.json": '{"dependencies": {"theirs": "1"}}'})
    bench.commit()
    bench.git("switch", "work")
    bench.write({"package.json": '{"dependencies": {"ours": "1"}}'})
    assert [each["id"] for each in bench("check", "--diff", "--base", "main").findings] == [
        "deps-diff:new-dependency:ours"
    ]
    bench.write({"package.json": '{"dependencies": []'})
    assert "package.json could not be read" in bench("check").json["checks"][0]["errorMessage"]


def undefined(name, file="caller.py"):
    return {"file": file, "line": 1, "message": f'Name "{name}" is not defined', "severity": "error", "code": "name"}


@pytest.mark.parametrize("has_baseline", [True, False])
def test_a_rename_that_breaks_its_callers_blocks(bench, has_baseline):
    bench.configure({"mypy": {}})
    bench.write({"cart.py": "def total(): ...\n", "caller.py": "total()\n", "old.py": "other()\n"})
    bench.answer("mypy", undefined("other", "old.py"), 1)
    if has_baseline:
        bench("baseline", "init")
    bench.commit()
    bench.write({"cart.py": "def amount(): ...\n"})
    bench.answer("mypy", "\n".join(map(json.dumps, [undefined("total"), undefined("other", "old.py")])), 1)
    ran = bench("check", "--diff")
    assert (ran.code, ran.places, ran.findings[0]["introducedInDiff"]) == (1, [("caller.py", 1)], False)
    assert any("No baseline" in each for each in ran.json["agentInstructions"]["shouldFix"]) != has_baseline


def test_with_a_baseline_any_new_error_outside_the_changed_lines_blocks(bench):
    bench.configure({"mypy": {}})
    bench.answer("mypy", "")
    bench("baseline", "init")
    bench.commit()
    bench.answer("mypy", undefined("total"), 1)
    assert bench("check", "--diff").code == 1


@pytest.mark.parametrize(("paths", "checked"), [(["**/*.{py,pyi}"], 2), (["*", "!src"], 1), (["src/**/*.pyi"], 0)])
def test_patterns_choose_among_the_changed_files(bench, paths, checked):
    bench.lint({})
    bench.configure({"ruff": {"paths": paths}})
    bench.commit()
    bench.write({"a.py": "bad\n", "src/b.py": "bad\n"})
    assert len(bench("check", "--diff").findings) == checked
