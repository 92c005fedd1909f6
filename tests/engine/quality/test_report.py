import json
import os
import re
import shutil
import tomllib
from pathlib import Path

import pytest

from sentience_engine.quality.checks import registry
from sentience_engine.quality.checks.interface import Check, Result
from tests.engine.quality.samples import plant
from tests.engine.quality.workbench import LINTER, config

THREE_TIERS = {"deps-diff": {}, "eslint": {}, "coverage": {}}


@pytest.mark.parametrize(
    ("flags", "ids"),
    [
        ("", "deps-diff eslint"),
        ("--tier standard", "eslint"),
        ("--trigger=post-edit", "deps-diff"),
        ("--trigger pre-done", "deps-diff eslint"),
        ("--tier=slow --trigger=pre-push", "deps-diff eslint coverage"),
        ("--all", "deps-diff eslint coverage"),
    ],
)
def test_a_trigger_also_runs_the_faster_tiers(bench, flags, ids):
    bench.configure(THREE_TIERS)
    assert [check["id"] for check in bench("check", *flags.split()).json["checks"]] == ids.split()


@pytest.mark.parametrize(
    "words",
    [
        "check --diff --trend",
        "check --tier fast --trigger pre-done",
        "check --trigger no",
        "check --tier no",
        "check --no",
        "no",
        "",
        "baseline",
        "status",
    ],
)
def test_a_usage_error_is_not_mistaken_for_warnings(bench, words):
    bench.configure(THREE_TIERS)
    ran = bench(*words.split())
    assert (ran.code, ran.stdout, bool(ran.stderr)) == (3, "", True)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("{", "line 1"),
        ('{"schemaVersion": "1.0", "checks": {}}', "sentiness init"),
        ('{"schemaVersion": "2.0", "checks": {}}', "engine"),
        (config({"Ruff": {}}), "checks.Ruff"),
        (config({"ruff": {"path": "x"}}), 'checks.ruff: needs exactly one of "version"'),
        (config({"ruff": {"tier": "quick"}}), "checks.ruff.tier"),
        (config({"ruff": {"enabled": "no"}}), "checks.ruff.enabled"),
        (config({}, zones=[{"path": "a", "checks": ["ruff"]}]), "zones.0.checks: 'ruff' is not in checks"),
        (config({}, zones=[{"path": p, "checks": []} for p in ("a", "./a/")]), "zones.1.path"),
        (config({}, zones=[{"path": "../a", "checks": []}]), "zones.0.path"),
        (config({}, tiers={"slow": {"triggers": ["pre-done"]}}), "tiers.slow.triggers"),
        (config({}, tiers={"fast": {"timeoutMs": 0}}), "tiers.fast.timeoutMs"),
    ],
)
def test_a_config_error_names_its_key(bench, text, cause):
    bench.write({"sentiness.config.json": text})
    ran = bench("check")
    assert (ran.code, ran.stdout) == (3, "")
    assert cause in ran.stderr


def test_a_config_saved_on_windows_reads_the_same(bench):
    bench.write({"sentiness.config.json": "\ufeff\r\n" + config(THREE_TIERS, unknown=1).replace(", ", ",\r\n")})
    assert len(bench("check", "--all").json["checks"]) == 3


@pytest.mark.skipif(not shutil.which("node"), reason="needs node")
def test_a_scripted_config_wins(bench):
    bench.configure({"ruff": {}})
    script = f"console.log('hello');\nexport default {config({'deps-diff': {}})};"
    bench.write({"sentiness.config.js": script, "package.json": '{"type": "module"}'})
    assert bench("check").json["checks"][0]["id"] == "deps-diff"


def test_a_scripted_config_needs_node(bench, monkeypatch):
    bench.write({"sentiness.config.js": ""})
    monkeypatch.setenv("PATH", "/absent")
    assert "node is not on PATH" in bench("check").stderr


@pytest.mark.parametrize(
    ("source", "strict", "code", "status"),
    [
        ("ok", True, 0, "ok"),
        ("fyi", True, 0, "violations"),
        ("meh", False, 0, "violations"),
        ("meh", True, 2, "violations"),
        ("meh bad", True, 1, "violations"),
    ],
)
def test_exit_codes(bench, source, strict, code, status):
    bench.lint({"a.py": source}, reporting={"warningsAreErrors": strict})
    ran = bench("check")
    assert (ran.code, ran.json["summary"]["status"], ran.json["summary"]["blocking"]) == (code, status, bool(code))


def test_long_lists_are_cut_worst_first_and_counted_whole(bench):
    bench.lint({"a.py": "meh\n" * 10, "b.py": "bad\n" * 60, ".sentiness/x.py": "bad\n"})
    ran = bench("check")
    must = ran.json["agentInstructions"]["mustFix"]
    assert ran.json["summary"]["totals"] == {"error": 60, "warning": 10, "info": 0}
    assert ran.json["checks"][0]["truncated"] == {"total": 70, "shown": 50}
    assert ran.places == [("b.py", line) for line in range(1, 51)]
    assert (must[0], must[50:], ran.json["summary"]["topIssues"]) == (
        "[error] b.py:1 bad",
        ["... and 10 more"],
        must[:5],
    )
    assert len(bench("check", "--format", "sarif").json["runs"][0]["results"]) == 70


def test_compact_hides_ok_checks_and_output_holds_the_same_report(bench):
    bench.lint({})
    ran = bench("check", "--compact", "--output", "deep/er/report.json")
    assert (ran.json["checks"], ran.json["summary"]["checksRun"]) == ([], 1)
    assert (bench.folder / "deep/er/report.json").read_text() == ran.stdout
    assert (ran.json["context"]["trigger"], ran.json["context"]["baseRef"], ran.stdout.count("null")) == (None, None, 2)


def test_sarif_marks_what_is_baselined_and_what_failed(bench):
    bench.lint({"a b.py": "bad\n"})
    bench("baseline", "init")
    bench.write({"a b.py": "bad\nfyi\n"})
    old, new = bench("check", "--format", "sarif").json["runs"][0]["results"]
    assert (len(old["suppressions"]), new["suppressions"], new["level"]) == (1, [], "note")
    assert new["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "a%20b.py"
    assert bench("check", "--format", "sarif", "--compact").json["runs"][0]["results"] == [new]
    bench.tool("ruff", "exit 2")
    assert bench("check", "--format", "sarif").json["runs"][0]["invocations"][0]["executionSuccessful"] is False


def test_sarif_has_what_code_scanning_requires(bench, monkeypatch):
    bench.git("init")
    bench.configure({"ruff": {}})
    finding = {"code": "F1", "message": "Use {0}", "filename": "a.py", "url": "https://rules.example/F1"}
    bench.answer("ruff", [finding], 1)
    (bench.folder / "app").mkdir()
    (bench.folder / "sentiness.config.json").rename("app/sentiness.config.json")
    monkeypatch.chdir("app")
    (run,) = bench("check", "--format", "sarif").json["runs"]
    (result,), (rule,) = run["results"], run["tool"]["driver"]["rules"]
    place = result["locations"][0]["physicalLocation"]
    assert (place["artifactLocation"]["uri"], place["region"]) == ("app/a.py", {"startLine": 1})
    assert run["originalUriBaseIds"]["SRCROOT"]["uri"] == f"{bench.folder.as_uri()}/"
    assert (result["message"]["text"], run["columnKind"]) == ("Use {{0}}", "unicodeCodePoints")
    assert (rule["shortDescription"]["text"], rule["help"]["text"]) == ("ruff: F1", "See https://rules.example/F1")
    assert rule["fullDescription"]["text"]


def test_each_zone_runs_in_its_folder_with_merged_options(bench):
    zones = [
        {"path": "web", "checks": [{"id": "coverage", "tier": "fast", "thresholds": {"diffLineCoverage": 1}}, "ruff"]}
    ]
    bench.lint({"web/a.py": "bad\n", "b.py": "bad\n"})
    bench.configure(
        {"ruff": {}, "coverage": {"thresholds": {"lineCoverage": 95}}}, zones=[*zones, {"path": "gone", "checks": []}]
    )
    bench.measure(9)
    (bench.folder / "coverage").rename("web/coverage")
    ran = bench("check", "--tier", "fast")
    assert [(check["id"], check["zone"]) for check in ran.json["checks"]] == [("coverage", "web"), ("ruff", "web")]
    assert ran.places == [("a.js", None), ("web/a.py", 1)]
    bench("baseline", "init")
    assert list(bench.baseline["metrics"]) == ["coverage@web.lineCoverage"]


def test_checks_run_side_by_side_and_are_listed_in_order(bench, monkeypatch):
    monkeypatch.setattr(os, "cpu_count", lambda: 2)
    bench.configure({"mypy": {}, "ruff": {}})
    # Each can only finish while the other runs.
    bench.tool("mypy", "touch a; until [ -e b ]; do sleep 0.01; done; sleep 0.1")
    bench.tool("ruff", "touch b; until [ -e a ]; do sleep 0.01; done; echo []")
    assert [(check["id"], check["status"]) for check in bench("check").json["checks"]] == [
        ("mypy", "ok"),
        ("ruff", "ok"),
    ]


def test_the_projects_own_tool_comes_before_the_cache_and_path(bench, monkeypatch):
    bench.configure({"ruff": {}})
    places = [
        ".venv/bin",
        "active/bin",
        "store/cache/tools/ruff/0.10.0/bin",
        "store/cache/tools/ruff/0.9.0/bin",
        "path",
    ]
    for place in places:
        bench.tool("ruff", f"echo {place} >&2; exit 2", place)
    monkeypatch.setenv("VIRTUAL_ENV", str(bench.folder / "active"))
    monkeypatch.setenv("PATH", str(bench.folder / "path"))
    for place in places:
        assert bench("check", "--cache-root", "store").json["checks"][0]["errorMessage"].endswith(place)
        (bench.folder / place / "ruff").unlink()


def test_another_projects_cached_mypy_does_not_replace_the_one_on_path(bench, monkeypatch):
    def used():
        return bench("check", "--cache-root", "store").json["checks"][0]["errorMessage"].split()[-1]

    bench.configure({"mypy": {}})
    bench.tool("mypy", "echo cache >&2; exit 2", "store/cache/tools/mypy/2.0/bin")
    bench.tool("mypy", "echo path >&2; exit 2", "path")
    monkeypatch.setenv("PATH", str(bench.folder / "path"))
    assert used() == "path"
    pin = {"mypy": {"tool": {"name": "mypy", "ecosystem": "pypi", "version": "2.0"}}}
    bench.write({"sentiness.lock": json.dumps({"lockfileVersion": 1, "engine": {"version": "1"}, "checks": pin})})
    assert used() == "cache"


def test_tools_do_not_inherit_a_git_hooks_repository(bench, monkeypatch):
    bench.configure({"ruff": {}})
    bench.tool("ruff", f'[ -z "$GIT_DIR" ] || exit 2\n{LINTER}')
    monkeypatch.setenv("GIT_DIR", ".git")
    assert bench("check").code == 0


@pytest.fixture
def plugin(bench, monkeypatch, tmp_path):
    """Installs the example in the docs, as pip would."""
    page = (Path(__file__).parents[3] / "docs/quality-checks.md").read_text()
    source, declaration = (re.search(rf"```{kind}\n(.*?)```", page, re.DOTALL)[1] for kind in ("python", "toml"))
    ((group, entries),) = tomllib.loads(declaration)["project"]["entry-points"].items()
    plant(
        tmp_path,
        {
            "shellcheck_check.py": source,
            "example-1.dist-info/METADATA": "Name: example\nVersion: 1\n",
            "example-1.dist-info/entry_points.txt": f"[{group}]\nshellcheck={entries['shellcheck']}\nbroken=absent:X",
        },
    )
    monkeypatch.syspath_prepend(tmp_path)


def test_the_documented_plugin_works(bench, plugin):
    bench.configure({"shellcheck": {}, "broken": {}})
    bench.write({"scripts/go.sh": "echo $1\n"})
    comment = {"file": "scripts/go.sh", "line": 1, "column": 6, "level": "info", "code": 2086, "message": "Quote it"}
    bench.answer("shellcheck", [comment], 1)
    working, broken = bench("check").json["checks"]
    assert [(each["ruleId"], each["severity"]) for each in working["findings"]] == [("SC2086", "info")]
    assert "No module named 'absent'" in broken["errorMessage"]


def test_a_metric_without_a_direction_is_not_guessed_to_be_better_when_higher(bench, monkeypatch):
    check = Check("complexity", "fast", lambda _: Result([], {"branches": 9}))
    monkeypatch.setattr(registry, "load", lambda *_: check)
    bench.configure({"branches": {}})
    bench("baseline", "init")
    assert (bench.baseline["metrics"], bench("check").json["checks"][0]["metrics"]) == ({}, {"branches": 9})


def test_this_repositorys_config_follows_the_schema(bench):
    own = json.loads((Path(__file__).parents[3] / "sentiness.config.json").read_text())
    validator = pytest.importorskip("jsonschema").Draft202012Validator(bench("schema", "config").json)
    assert (validator.is_valid(own), validator.is_valid({**own, "agents": ["nobody"]})) == (True, False)
