"""What each tool does that its exit code hides: it stops early, passes over files, or prints among its JSON."""

import json

import pytest

from sentience_engine.quality.checks import lockfiles
from tests.engine.quality import recordings
from tests.engine.quality.samples import PACKAGE, PADDER, npm_lock


@pytest.fixture
def real(bench, monkeypatch):
    """Runs one check with its real tool."""

    def run(id, files, **options):
        recordings.use_real_tool(bench, id, monkeypatch)
        bench.configure({id: recordings.OPTIONS.get(id, {}) | options})
        bench.write(files)
        return bench("check", "--all")

    return run


def only_check(ran):
    (check,) = ran.json["checks"]
    return check


def once_accepted(bench, ran):
    """The next run, with each finding of this one in the baseline."""
    empty = {"schemaVersion": "1.0", "createdAt": "", "createdAtCommit": "", "suppressed": [], "metrics": {}}
    bench.write({".sentiness/baseline.json": json.dumps(empty)})
    for finding in ran.findings:
        assert bench("baseline", "accept", "--fingerprint", finding["fingerprint"], "--reason", "Later").code == 0
    return bench("check", "--all")


def test_ruff_never_rewrites_a_file(bench, real):
    ran = real("ruff", {"ruff.toml": 'fix-only = true\nlint.select = ["F"]\n', "a.py": "import os\n"})
    assert (ran.places, (bench.folder / "a.py").read_text()) == ([("a.py", 1)], "import os\n")


@pytest.mark.parametrize("config", [["--config", "ci.toml"], ["--config=format.quote-style='single'"]])
def test_ruffs_formatter_gets_the_linters_config(real, config):
    files = {"ci.toml": 'format.quote-style = "single"\n', "a.py": "x = 'a'\n", "b.py": 'x = "a"\n'}
    assert real("ruff", files, extraArgs=["--select", "F", *config]).places == [("b.py", 1)]


def test_mypys_note_on_its_config_is_no_failure(bench, real):
    config = "[mypy]\nwarn_unused_configs = True\n[mypy-absent.*]\nignore_errors = True\n"
    assert real("mypy", {"mypy.ini": config, "a.py": ""}).code == 0
    bench.write({"a.py": "x: int = ''\n"})
    (finding,) = bench("check").findings
    assert finding["location"] == {"file": "a.py", "startLine": 1, "startColumn": 10, "endLine": 1, "endColumn": 12}


@pytest.mark.parametrize("arguments", [["--config-file", "ci.ini"], ["-m", "a"]])
def test_mypy_keeps_the_targets_that_its_arguments_give(real, arguments):
    files = {"ci.ini": "[mypy]\nfiles = a.py\n", "a.py": "x: int = ''\n", "b.py": "x: int = ''\n"}
    assert real("mypy", files, extraArgs=arguments).places == [("a.py", 1)]


@pytest.mark.parametrize(
    "files",
    [
        {"test_a.py": "import pytest\ndef test_a(): pytest.exit('Enough', returncode=0)\ndef test_b(): assert 0\n"},
        {"test_a.py": "def test_a(): assert 0\n", "pytest.ini": "[pytest]\naddopts = --collect-only\n"},
    ],
)
def test_pytest_that_exits_0_without_running_its_tests_gives_no_pass(real, files):
    assert "before it had run every test" in only_check(real("pytest", files))["errorMessage"]


def test_a_test_that_fails_and_breaks_its_teardown_counts_once(real):
    tests = "import pytest\n@pytest.fixture\ndef f():\n  yield\n  1/0\ndef test_a(f): assert 0\ndef test_b(): pass\n"
    assert only_check(real("pytest", {"test_a.py": tests}, coverage=False))["metrics"] == {"passRate": 50}


def test_an_eslint_error_without_a_rule_blocks_and_its_config_may_print(real):
    config = """console.log("[env] loaded"); process.on("exit", () => console.log("Bye"));
        export default [{ linterOptions: { reportUnusedDisableDirectives: "error" }, rules: { "no-debugger": 1 } }];"""
    ran = real("eslint", {"eslint.config.mjs": config, "a.js": "// eslint-disable-next-line eqeqeq\ndebugger;\n"})
    assert (ran.code, [each["ruleId"] for each in ran.findings]) == (1, ["directive", "no-debugger"])


def test_knip_gives_a_cycle_once_and_its_config_may_print(real):
    files = {
        "package.json": json.dumps({**PACKAGE, "main": "a.js"}),
        "knip.js": 'console.log("[env] loaded"); export default { include: ["cycles"] };',
        "a.js": 'import "./b.js";',
        "b.js": 'import "./a.js";',
    }
    assert [each["message"] for each in real("knip", files).findings] == ["Circular import: b.js > a.js"]


@pytest.mark.parametrize(
    ("id", "name"),
    [("playwright", "playwright.config.mts"), ("stryker", ".stryker.config.mjs"), ("biome", ".biome.jsonc")],
)
def test_a_rarer_name_of_a_config_is_known(bench, id, name):
    bench.configure({id: {}})
    bench.write({name: ""})
    assert bench("doctor").json["checks"][0]["config"]["foundFile"] == name


def browser_tests(body):
    return {
        "playwright.config.mjs": 'process.on("exit", () => console.log("Bye")); export default { workers: 1 };',
        "a.spec.mjs": f'import {{ test }} from "@playwright/test";\n{body}',
    }


def test_playwrights_pass_rate_is_a_percentage_of_the_tests_that_were_judged(real, monkeypatch):
    monkeypatch.setenv("PLAYWRIGHT_JSON_OUTPUT_NAME", "elsewhere.json")
    body = """test("a", () => {}); test("b", () => {}); test.fail("known", () => { throw 1 });
        test("broken", () => { throw "No cart" });
        test.skip("s", () => {}); test.fixme("f", () => {}); test("r", () => test.skip());"""
    ran = real("playwright", browser_tests(body))
    counts = {"testsExpected": 3, "testsUnexpected": 1, "testsFlaky": 0, "testsSkipped": 3}
    assert only_check(ran)["metrics"] == {**counts, "passRate": 75}
    assert "No cart" in ran.findings[0]["message"]


def test_playwright_has_no_pass_rate_when_every_test_is_skipped(real):
    ran = real("playwright", browser_tests('test.skip("s", () => {});'))
    assert (ran.code, "passRate" in only_check(ran)["metrics"]) == (0, False)


def test_hiding_a_browser_test_that_stops_the_next_gives_no_pass(bench, real):
    body = 'test.describe.configure({ mode: "serial" }); test("a", () => { throw 1 }); test("b", () => {});'
    ran = real("playwright", browser_tests(body))
    assert ran.code == 1
    assert only_check(once_accepted(bench, ran))["errorMessage"] == "playwright did not run 1 of its 2 tests"


@pytest.mark.parametrize(("more", "code"), [({}, 0), ({"src/main.rs": "fn main() { shop::same(1); }\n"}, 3)])
def test_hiding_a_denied_lint_gives_no_pass_if_it_kept_clippy_from_a_crate(bench, real, more, code):
    recordings.prepare(bench, "clippy")
    ran = real("clippy", {"src/lib.rs": "pub fn same(x: i32) -> bool {\n    x == x\n}\n", **more})
    assert (ran.code, ran.places) == (1, [("src/lib.rs", 2)])
    assert once_accepted(bench, ran).code == code


@pytest.mark.parametrize(("kind", "code"), [("Timeout", 3), ("Out of memory", 3), (["PartialParsing", []], 0)])
def test_semgrep_giving_up_on_a_rule_gives_no_pass(bench, kind, code):
    bench.configure({"semgrep": {}})
    bench.answer("semgrep", {"results": [], "errors": [{"level": "warn", "type": kind, "message": "On a.js"}]})
    ran = bench("check", "--all")
    assert (ran.code, "On a.js" in ran.json["agentInstructions"]["shouldFix"][0]) == (code, True)


def stryker_says(bench, *statuses):
    mutants = [{"id": "1", "mutatorName": "M", "status": each, "location": {"start": {"line": 1}}} for each in statuses]
    bench.write({"made.json": json.dumps({"files": {"a.js": {"mutants": mutants}}}), "stryker.conf.json": "{}"})
    bench.configure({"stryker": {"reportPath": "report.json"}})
    bench.tool("stryker", "cp made.json report.json")
    return bench("check", "--all")


def test_stryker_with_no_mutant_that_ran_gives_no_pass(bench):
    assert stryker_says(bench, "RuntimeError", "Killed", "Ignored").code == stryker_says(bench, "Ignored").code == 0
    assert stryker_says(bench, "RuntimeError", "CompileError").code == 3
    bench.configure({"stryker": {}})
    assert "set reportPath" in only_check(bench("check", "--all"))["errorMessage"]


@pytest.mark.parametrize(("mark", "code"), [("x", 3), ("✔", 0)])
def test_dependency_cruiser_without_typescript_does_not_pass_a_typescript_project(bench, mark, code):
    recordings.prepare(bench, "dependency-cruiser")
    bench.write({"tsconfig.json": "{}"})
    extensions = f"    ✔ .js\\n    {mark} .ts\\n    x .vue\\n"
    bench.tool("depcruise", f"""[ $1 = --info ] && printf '{extensions}' || echo '{{"summary":{{"violations":[]}}}}'""")
    assert bench("check").code == code


@pytest.mark.parametrize(
    ("id", "files", "options"),
    [
        ("dependency-cruiser", {".dependency-cruiser.json": "{}"}, {}),
        ("jscpd", {"src/a.bin": ""}, {"paths": ["src"]}),
        ("semgrep", {"rules.yaml": recordings.SAMPLES["semgrep"]["rules.yaml"]}, {}),
    ],
)
def test_a_tool_that_read_no_file_says_so(real, id, files, options):
    assert "no file to check" in real(id, files, **options).json["agentInstructions"]["shouldFix"][0]


def test_an_empty_coverage_report_is_not_full_coverage(bench):
    bench.configure({"coverage": {}})
    bench.write({"coverage/coverage-final.json": "{}"})
    ran = bench("check", "--all")
    assert "metrics" not in only_check(ran)
    assert "no file to check" in ran.json["agentInstructions"]["shouldFix"][0]


@pytest.mark.parametrize("name", ["(shop)/package-lock.json", "[id] {a,b}/package-lock.json"])
def test_lockfile_lint_reads_a_path_that_looks_like_a_pattern(real, name):
    assert real("lockfile-lint", {name: npm_lock(padder=PADDER)}, lockfiles=[name]).places == [(name, None)] * 3


def test_lockfile_lint_names_a_package_that_resolves_to_another(real):
    entry = {"version": "1.0.0", "resolved": "https://registry.npmjs.org/b/-/b-1.0.0.tgz", "integrity": "sha512-A"}
    files = {".lockfile-lintrc.json": '{"validate-package-names": true}', "package-lock.json": npm_lock(https=entry)}
    assert [each["ruleId"] for each in real("lockfile-lint", files, allowedHosts=["npm"]).findings] == [
        "package-name-mismatch"
    ]


PNPM = """---
lockfileVersion: '9.0'
packages:
  pnpm@12.0.0:
    resolution: {integrity: sha512-A}
---
lockfileVersion: '9.0'
overrides:
  forced@1: 2.0.0
importers:
  games/2d: {}
packages:

  padder@1.2.0:
    resolution: {integrity: sha512-A}

  '@shop/ui@3.0.0':
    resolution: {integrity: sha512-A}
"""
YARN = '__metadata:\n  version: 8\n\n"a@npm:^1":\n  version: 1.2.0\n\n"shop@workspace:.":\n  version: 0.0.0-use.local\n'


def test_only_the_projects_installed_packages_are_read_from_a_lockfile():
    assert lockfiles.versions("pnpm-lock.yaml", PNPM) == {"padder": "1.2.0", "@shop/ui": "3.0.0"}
    assert lockfiles.versions("pnpm-lock.yaml", "packages:\n  /@a/b/1.0.0_c@2.0.0:\n    dev: true") == {"@a/b": "1.0.0"}
    assert lockfiles.versions("yarn.lock", YARN) == {"a": "1.2.0"}


def test_osv_scanner_reads_both_documents_of_a_pnpm_lockfile(bench, real):
    assert real("osv-scanner", {"pnpm-lock.yaml": PNPM}).places == [("pnpm-lock.yaml", None)]
    bench.write({"osv-scanner.toml": '[[IgnoredVulns]]\nid = "MADE-UP-1"\n'})
    assert bench("check", "--all").code == 0


@pytest.mark.parametrize("files", [{"yarn.lock": "<<<<<<< HEAD\n"}, {"requirements.txt": "-r absent.txt\n"}])
def test_osv_scanner_passing_over_part_of_a_lockfile_gives_no_pass(real, files):
    assert "could not read all of" in only_check(real("osv-scanner", files))["errorMessage"]


def test_eslints_warning_of_an_unused_directive_is_kept(real):
    files = {"eslint.config.mjs": "export default [{}];", "a.js": "// eslint-disable-next-line eqeqeq\n1;\n"}
    assert [(each["ruleId"], each["severity"]) for each in real("eslint", files).findings] == [("directive", "warning")]


def test_biomes_format_finding_says_what_is_wrong(real):
    ran = real("biome", {"biome.json": '{ "files": { "includes": ["a.js"] } }\n', "a.js": "export const a=1"})
    assert [each["message"] for each in ran.findings] == ["The file is not formatted"]


def test_tsc_follows_references_when_its_config_has_no_files(real):
    files = {
        "tsconfig.json": '{"files": [], "references": [{"path": "./app.json"}]}',
        "app.json": '{"compilerOptions": {"noEmit": true, "types": []}, "include": ["a.ts"]}',
        "a.ts": 'export const a: number = "1";',
    }
    assert real("tsc", files).places == [("a.ts", 1)]


def test_an_error_that_vitest_caught_outside_any_test_is_a_finding(real):
    test = 'test("a", async () => { Promise.reject(new Error("Lost")); await new Promise((f) => setTimeout(f, 9)); });'
    assert [each["message"] for each in real("vitest", {"a.test.js": test}).findings] == ["Unhandled Error: Lost"]


def test_hiding_a_go_test_that_panics_gives_no_pass(bench, real):
    tests = 'package a\nimport "testing"\nfunc TestA(*testing.T) { panic("boom") }\nfunc TestB(*testing.T) {}\n'
    ran = real("go-test", {"go.mod": "module a\n", "a_test.go": tests})
    assert (ran.places, "ended early" in only_check(once_accepted(bench, ran))["errorMessage"]) == (
        [("a_test.go", 3)],
        True,
    )


def test_clippy_with_warnings_denied_reaches_every_crate(bench, real):
    recordings.prepare(bench, "clippy")
    ran = real(
        "clippy", {"src/main.rs": "fn main() {\n    return;\n}\n"}, extraArgs=["--offline", "--", "-D", "warnings"]
    )
    assert (ran.code, ran.places) == (1, [("src/lib.rs", 2), ("src/main.rs", 2)])


@pytest.mark.parametrize("refuses", [True, False])
def test_an_older_ruff_prints_its_unformatted_files_as_lines(bench, refuses):
    bench.configure({"ruff": {"lint": False, "format": True}})
    refusal = """case "$*" in *json*) echo "error: unexpected argument '--output-format'" >&2; exit 2;; esac"""
    bench.tool("ruff", f"{refusal if refuses else ''}\necho 'Would reformat: a.py'; exit 1")
    assert bench("check").places == [("a.py", None)]


@pytest.mark.parametrize(("limit", "code"), [("0", 1), ("5", 0)])
def test_warnings_block_if_eslint_is_told_to_allow_none(real, limit, code):
    files = {"eslint.config.mjs": 'export default [{ rules: { eqeqeq: "warn" } }];', "a.js": "1 == 2;\n"}
    assert real("eslint", files, extraArgs=["--max-warnings", limit]).code == code
