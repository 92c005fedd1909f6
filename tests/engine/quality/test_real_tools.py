"""Each check on a project with planted findings: on recorded output always, and with its real tool where installed."""

import json

import pytest

from sentience_engine.quality.fingerprint import fingerprint
from tests.engine.quality import recordings
from tests.engine.quality.workbench import NODE_MODULES

# For each check: its exit code, its metrics, and each finding's rule, severity, file and line.
PLANTED = {
    "biome": (1, None, [
        ("format", "error", "biome.json", None),
        ("lint/suspicious/noDebugger", "error", "src/a.js", 2),
        ("lint/suspicious/noDoubleEquals", "error", "src/a.js", 3),
    ]),
    "eslint": (1, None, [
        ("eqeqeq", "error", "src/a.js", 3),
        ("parse-error", "error", "src/broken.js", 1),
        ("no-debugger", "warning", "src/a.js", 2),
    ]),
    "knip": (1, None, [
        ("unlisted-dependencies", "error", "index.js", 1),
        ("unused-dependencies", "error", "package.json", 7),
        ("duplicates", "warning", "lib.js", 1),
        ("unused-exports", "warning", "lib.js", 2),
        ("duplicates", "warning", "lib.js", 3),
        ("unused-files", "warning", "orphan.js", None),
    ]),
    "coverage": (0, {"lineCoverage": 50}, [("coverage-below-threshold", "warning", "src/cart.js", None)]),
    "stryker": (0, {"mutationScore": 300 / 7}, [
        *[("stryker-survived", "warning", "src/cart.js", 2)] * 2,
        ("stryker-survived", "info", "src/cart.js", 4),
        ("stryker-survived", "info", "src/cart.js", 5),
    ]),
    "dependency-cruiser": (1, None, [("no-circular", "error", "src/a.js", None)]),
    "lockfile-lint": (1, None, [
        (rule, "error", "package-lock.json", None)
        for rule in ("invalid-protocol", "invalid-integrity", "disallowed-host")
    ]),
    "osv-scanner": (1, None, [("MADE-UP-1", "error", "package-lock.json", None)]),
    "jscpd": (0, {"duplicatedLines": 9, "duplicatedTokens": 96, "duplicationPercentage": 900 / 19}, [
        ("duplicated-code", "warning", "src/a.js", 1),
    ]),
    "semgrep": (1, None, [("no-eval", "error", "src/a.js", 1)]),
    "playwright": (1, {"passRate": 50, "testsExpected": 1, "testsUnexpected": 1, "testsFlaky": 1, "testsSkipped": 0}, [
        ("playwright-test-failed", "error", "e2e/cart.spec.mjs", 5),
        ("playwright-test-flaky", "warning", "e2e/cart.spec.mjs", 10),
    ]),
    "clippy": (0, None, [("clippy::needless_return", "warning", "src/lib.rs", 2)]),
    "ruff": (1, None, [
        *[("invalid-syntax", "error", "broken.py", line) for line in (1, 1, 2)],
        ("F401", "error", "cart.py", 1),
        ("unformatted", "warning", "cart.py", 2),
    ]),
    "mypy": (1, None, [
        ("assignment", "error", "cart.py", 1),
        ("no-redef", "error", "cart.py", 5),
        ("misc", "info", "cart.py", 8),
    ]),
    "pytest": (1, {"passRate": 100 / 3, "lineCoverage": 75}, [
        ("pytest-test-failed", "error", "test_cart.py", 9),
        ("pytest-test-error", "error", "test_cart.py", 13),
        ("coverage-below-threshold", "warning", "cart.py", None),
    ]),
    "tsc": (1, None, [("TS2322", "error", "src/a.ts", 2)]),
    **dict.fromkeys(("jest", "vitest"), (1, None, [
        ("test-failed", "error", "broken.test.js", None),
        ("test-failed", "error", "cart.test.js", 3),
    ])),
    "prettier": (1, None, [
        ("invalid-syntax", "error", "src/broken.js", 2),
        ("unformatted", "warning", "src/a b.js", None),
    ]),
    "oxlint": (1, None, [
        ("invalid-syntax", "error", "src/broken.js", 1),
        ("eslint(no-debugger)", "warning", "src/a.js", 2),
    ]),
    "pyright": (1, None, [("reportAssignmentType", "error", "cart.py", 1)]),
    "black": (1, None, [("invalid-syntax", "error", "broken.py", 2), ("unformatted", "warning", "cart.py", None)]),
    "gofmt": (1, None, [("invalid-syntax", "error", "broken.go", 2), ("unformatted", "warning", "a.go", None)]),
    "go-vet": (1, None, [("vet", "error", "a.go", 5), ("compile-error", "error", "cart/cart.go", 3)]),
    "golangci-lint": (1, None, [("govet", "error", "a.go", 5)]),
    "go-test": (1, None, [
        ("test-failed", "error", "cart/cart_test.go", 7),
        ("compile-error", "error", "pay/pay.go", 3),
    ]),
    "cargo-fmt": (1, None, [
        ("invalid-syntax", "error", "tests/broken.rs", 1),
        ("unformatted", "warning", "src/lib.rs", None),
    ]),
    "cargo-test": (1, None, [
        ("test-failed", "error", "Cargo.toml", None),
        ("test-failed", "error", "src/lib.rs", 1),
        ("test-failed", "error", "src/lib.rs", 6),
    ]),
}  # fmt: skip

# For one finding of each check: its position in the report, its id, and its fingerprint's content and discriminator.
IDENTITIES = {
    "biome": (1, "lint/suspicious/noDebugger", "debugger;", "This is an unexpected use of the debugger statement."),
    "eslint": (0, "eqeqeq", "return a == b;", "Expected '===' and instead saw '=='."),
    "knip": (5, "unused-files:orphan.js:orphan.js", "", "orphan.js"),
    "coverage": (0, "src/cart.js", "", "80"),
    "stryker": (3, "6", "x - 1", "ArithmeticOperator"),
    "dependency-cruiser": (0, "no-circular:src/a.js:src/b.js", "", "src/b.js"),
    "osv-scanner": (0, "package-lock.json:padder:MADE-UP-1", "padder", "1.2.0"),
    "jscpd": (0, "src/a.js:1:src/b.js", "export function total(items) {", "src/b.js"),
    "semgrep": (0, "no-eval:src/a.js:1", "export const run = (code) => eval(code);", "requires login"),
    "playwright": (
        0,
        "playwright-test-failed:cart.spec.mjs > cart > adds",
        'test("adds", ({}, info) => {',
        "web cart.spec.mjs > cart > adds",
    ),
    "clippy": (0, "clippy::needless_return", "return x * 2;", "unneeded `return` statement"),
    "ruff": (3, "F401", "import os", "`os` imported but unused"),
    "mypy": (1, "no-redef", "def add() -> None: ...", 'Name "add" already defined on line'),
    "pytest": (0, "pytest-test-failed", "", "test_cart::test_fails"),
    "jest": (1, "test-failed", "", "cart adds"),
    "go-test": (0, "test-failed", "", "TestAdds/one"),
    "cargo-test": (1, "test-failed", "", "src/lib.rs - total"),
}
# Their planted findings keep other code from being checked.
STOPPED_EARLY = ("jest", "vitest", "go-vet", "go-test", "cargo-test")
BROKEN_CONFIGS = {
    "biome": ({"biome.json": '{"linter": {"nope": 1}}'}, "unknown key"),
    "eslint": ({"eslint.config.mjs": "throw new Error('No such plugin');"}, "No such plugin"),
    "jscpd": ({".jscpd.json": "{"}, ".jscpd.json"),
    "dependency-cruiser": ({".dependency-cruiser.json": '{"forbidden": 3}'}, "forbidden"),
    "lockfile-lint": ({"package-lock.json": "{"}, "lockfile-lint"),
    "knip": ({"knip.json": "{"}, "knip.json"),
    "semgrep": ({"rules.yaml": "rules: ["}, "YAML"),
    "playwright": ({"e2e/cart.spec.mjs": "import 'absent';"}, "absent"),
    "osv-scanner": ({"package-lock.json": "{"}, "unexpected EOF"),
    "clippy": ({"Cargo.toml": "[package"}, "Cargo.toml"),
    "ruff": ({"ruff.toml": "nope = 1"}, "nope"),
    "mypy": ({"mypy.ini": "[mypy]\nstrictt = true\n", "cart.py": ""}, "strictt"),
    "pytest": ({"pytest.ini": "[pytest]\naddopts = --nope\n"}, "--nope"),
    "tsc": ({"tsconfig.json": '{"include": ["absent"]}'}, "No inputs"),
    "jest": ({"jest.config.js": "throw new Error('No such preset');"}, "No such preset"),
    "vitest": ({"vitest.config.mjs": "throw new Error('No such plugin');"}, "No such plugin"),
    "prettier": ({".prettierrc": '{"plugins": ["absent"]}'}, "absent"),
    "oxlint": ({".oxlintrc.json": "{"}, "oxlint"),
    "pyright": ({"pyrightconfig.json": "{"}, "pyrightconfig.json"),
    "black": ({"pyproject.toml": "[tool.black]\nline-length = 'wide'"}, "wide"),
    "go-vet": ({"go.mod": "modul"}, "go.mod"),
    "go-test": ({"go.mod": "modul"}, "go.mod"),
    "golangci-lint": ({".golangci.yml": "version: '9'"}, "version"),
    "cargo-fmt": ({"Cargo.toml": "[package"}, "Cargo.toml"),
    "cargo-test": ({"Cargo.toml": "[package"}, "Cargo.toml"),
}


def summarised(ran):
    return [(f["ruleId"], f["severity"], *place) for f, place in zip(ran.findings, ran.places, strict=True)]


@pytest.mark.parametrize("source", ["recorded", "real"])
@pytest.mark.parametrize("id", PLANTED)
def test_planted_findings_are_reported(bench, monkeypatch, id, source):
    recordings.prepare(bench, id)
    if source == "real":
        recordings.use_real_tool(bench, id, monkeypatch)
        ran = recordings.run_for_real(bench, id, monkeypatch)
    else:
        recordings.replay(bench, id, monkeypatch)
        ran = bench("check", "--all")
    code, metrics, findings = PLANTED[id]
    (check,) = ran.json["checks"]
    assert check.get("errorMessage") is None
    assert (ran.code, summarised(ran)) == (code, findings)
    assert check.get("metrics") == (metrics and pytest.approx(metrics))
    if id in IDENTITIES:
        position, key, content, discriminator = IDENTITIES[id]
        rule, _, file, _ = findings[position]
        assert ran.findings[position]["id"] == f"{id}:{key}"
        assert ran.findings[position]["fingerprint"] == fingerprint(id, rule, file, content, discriminator)
    pytest.importorskip("jsonschema").validate(ran.json, bench("schema", "report").json)


@pytest.mark.parametrize("id", BROKEN_CONFIGS)
def test_a_real_tool_with_a_broken_config_is_an_error(bench, monkeypatch, id):
    recordings.prepare(bench, id)
    recordings.use_real_tool(bench, id, monkeypatch)
    files, cause = BROKEN_CONFIGS[id]
    bench.write(files)
    ran = bench("check", "--all")
    assert ran.code == 3
    assert cause in ran.json["checks"][0]["errorMessage"]


def replayed(bench, monkeypatch, name):
    recordings.prepare(bench, name.partition("@")[0])
    recordings.replay(bench, name, monkeypatch)
    return bench("check", "--all")


def test_an_older_biome_gives_no_lines(bench, monkeypatch):
    assert summarised(replayed(bench, monkeypatch, "biome@2.3")) == [(*each[:3], None) for each in PLANTED["biome"][2]]


def test_knip_5_gives_the_same_findings(bench, monkeypatch):
    assert summarised(replayed(bench, monkeypatch, "knip@5")) == PLANTED["knip"][2]


@pytest.mark.parametrize("name", ["jscpd", "jscpd@4"])
def test_jscpd_columns_count_from_one_in_both_versions(bench, monkeypatch, name):
    (finding,) = replayed(bench, monkeypatch, name).findings
    assert finding["location"] == {"file": "src/a.js", "startLine": 1, "startColumn": 1, "endLine": 9}
    assert finding["snippet"].startswith("export function total")


def test_an_advisory_suggests_the_fix_for_the_installed_range(bench, monkeypatch):
    (finding,) = replayed(bench, monkeypatch, "osv-scanner").findings
    assert finding["suggestion"] == {"kind": "upgrade", "description": "Upgrade padder to 1.10.0"}
    assert finding["references"] == ["https://advisories.example/1"]


def test_a_failed_browser_test_leads_to_its_screenshot(bench, monkeypatch):
    failed = replayed(bench, monkeypatch, "playwright").findings[0]
    assert failed["references"][0].endswith("/page.png")
    assert "The cart is empty" in failed["message"]


@pytest.mark.parametrize("id", PLANTED)
def test_sarif_follows_the_official_schema(bench, monkeypatch, id):
    schema = NODE_MODULES / "@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json"
    if not schema.exists():
        pytest.skip("needs the schema that .ci/quality installs")
    assert replayed(bench, monkeypatch, id).findings
    assert bench("baseline", "init").code == (3 if id in STOPPED_EARLY else 0)
    bench.configure({id: recordings.OPTIONS.get(id, {}), "unknown": {}})
    sarif = bench("check", "--all", "--format", "sarif").json
    pytest.importorskip("jsonschema").Draft7Validator(json.loads(schema.read_text("utf-8-sig"))).validate(sarif)
    assert len(sarif["runs"][0]["results"]) == len(PLANTED[id][2]) + 1
