"""`check --fix`, with the real tools."""

import pytest

from tests.engine.quality import recordings
from tests.engine.quality.samples import CARGO, GO_MODULE

BIOME = {"biome.json": '{ "files": { "includes": ["a.js"] } }\n'}
ESLINT = {"eslint.config.mjs": 'export default [{ rules: { "prefer-const": "error" } }];\n'}
RETURNING = "pub fn a() -> i32 {\n    return 1;\n}\n"
# For each check: the files around, and one file before and after.
FIXES = {
    "ruff": ({}, "a.py", "import os\nx=1\n", "x = 1\n"),
    "black": ({}, "a.py", "x=1\n", "x = 1\n"),
    "biome": (BIOME, "a.js", "export const a=1", "export const a = 1;\n"),
    "eslint": (ESLINT, "a.js", "let a = 1; a;", "const a = 1; a;"),
    "oxlint": ({}, "a.js", "export const a = [...[1, 2]];", "export const a = [1, 2];"),
    "prettier": ({}, "src/a.js", "let a=1", "let a = 1;\n"),
    "gofmt": (GO_MODULE, "a.go", "package  shop\n", "package shop\n"),
    "cargo-fmt": ({"Cargo.toml": CARGO}, "src/lib.rs", "pub fn a(){}\n", "pub fn a() {}\n"),
    "clippy": (
        {"Cargo.toml": CARGO, ".gitignore": "target"},
        "src/lib.rs",
        RETURNING,
        "pub fn a() -> i32 {\n    1\n}\n",
    ),
}


@pytest.mark.parametrize("id", FIXES)
def test_a_tool_mends_a_file_only_when_asked(bench, monkeypatch, id):
    recordings.use_real_tool(bench, id, monkeypatch)
    around, file, before, after = FIXES[id]
    bench.configure({id: recordings.OPTIONS.get(id, {})})
    bench.write({**around, file: before})
    assert bench("check").findings
    assert (bench.folder / file).read_text() == before
    ran = bench("check", "--fix")
    assert (ran.findings, ran.json["context"]["fixedFiles"], (bench.folder / file).read_text()) == ([], [file], after)


def test_unsafe_fixes_and_files_outside_the_diff_are_left_alone(bench, monkeypatch):
    recordings.use_real_tool(bench, "ruff", monkeypatch)
    bench.configure({"ruff": {}})
    bench.write({"ruff.toml": 'unsafe-fixes = true\nlint.select = ["F"]\n', "old.py": "import os\n"})
    bench.commit()
    bench.write({"new.py": "import os\n", "unsafe.py": "def f():\n    unused = 1\n"})
    ran = bench("check", "--fix", "--diff")
    assert (ran.json["context"]["fixedFiles"], ran.places) == (["new.py"], [("unsafe.py", 2)])
    assert bench("check", "--fix", "--staged").code == 3


def test_golangci_lint_leaves_files_outside_the_diff_alone(bench, monkeypatch):
    recordings.use_real_tool(bench, "golangci-lint", monkeypatch)
    bench.configure({"golangci-lint": {}})
    misspelt = "package shop\n\n// Do not recieve.\n"
    bench.write({**GO_MODULE, ".golangci.yml": 'version: "2"\nlinters:\n  default: none\n  enable: [misspell]\n'})
    bench.write({"old.go": misspelt})
    bench.commit()
    bench.write({"new.go": misspelt})
    assert bench("check", "--fix", "--diff").json["context"]["fixedFiles"] == ["new.go"]
