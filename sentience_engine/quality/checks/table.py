"""The checks that need only a command and patterns for its lines."""

from __future__ import annotations

from pathlib import Path

from sentience_engine.quality.checks.command import Command
from sentience_engine.quality.checks.interface import Tool
from sentience_engine.quality.checks.outputs import SYNTAX, LinePattern, unformatted
from sentience_engine.quality.checks.toolchains import GO_SOURCE, cargo, go

SCRIPTS = Path(__file__).with_name("scripts")
PLACE = r"(?P<file>.+?):(?P<line>\d+):(?P<column>\d+)"
GO_PLACE = r"(?P<file>[^\s:][^:\n]*\.go):(?P<line>\d+)(?::(?P<column>\d+))?"
JAVASCRIPT = (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts")
RUST_ERROR = rf"error(?:\[(?P<rule>\w+)\])?: (?P<message>.+)\n +--> {PLACE}"
SYNTAX_LINE = LinePattern(rf"{PLACE}: (?P<message>.+)", SYNTAX)


PRETTIER = Command(
    ["--list-different", "--ignore-unknown", "--no-error-on-unmatched-pattern"],
    [
        LinePattern(
            r"\[error\] (?P<file>.+?): \w*SyntaxError: (?P<message>.+?)(?: \((?P<line>\d+):(?P<column>\d+)\))?$",
            SYNTAX,
        ),
        unformatted(r"(?!\[(?:error|warn)\]|\(node:|\(Use )(?P<file>\S.*)"),
    ],
    broken=(2,),
    suffixes=("",),
    fix_arguments=["--write", "--ignore-unknown", "--no-error-on-unmatched-pattern"],
)
OXLINT = Command(
    ["--format=unix"],
    [
        LinePattern(rf"{PLACE}: (?P<message>.+) \[(?P<severity>\w+)/(?P<rule>.+)\]$"),
        LinePattern(rf"{PLACE}: (?P<message>.+) \[Error\]$", SYNTAX),
        LinePattern(rf"{PLACE}: (?P<message>.+) \[(?P<severity>\w+)\]$", "directive"),
    ],
    suffixes=(*JAVASCRIPT, ".vue", ".svelte", ".astro"),
    nothing_read="No files found to lint",
    fix_arguments=["--fix"],
)
BLACK = Command(
    ["--check"],
    [
        unformatted(r"would reformat (?P<file>.+)"),
        LinePattern(rf"error: cannot parse.*?: {PLACE}", SYNTAX, message="Black cannot parse this"),
        # Before version 26.
        LinePattern(
            r"error: cannot format (?P<file>.+?): (?P<message>.+?)(?:: (?P<line>\d+):(?P<column>\d+).*)?$",
            SYNTAX,
        ),
    ],
    broken=(123,),
    suffixes=(".py", ".pyi"),
    nothing_read="No Python files are present",
    fix_arguments=[],
)
GOFMT = Command(
    ["-l"],
    [SYNTAX_LINE, unformatted(r"(?P<file>\./.+\.go)$")],
    broken=(2,),
    suffixes=(".go",),
    lists_files=True,
    fix_arguments=["-w"],
)
GO_VET = Command(
    patterns=[
        LinePattern(rf"vet: {GO_PLACE}: (?P<message>.+)", "compile-error", stops=True),
        LinePattern(
            rf"\t?{GO_PLACE}: (?P<message>(?:no required module|missing go\.sum|package \S+ is not in|cannot find).+)",
            "compile-error",
            stops=True,
        ),
        LinePattern(rf"{GO_PLACE}: (?P<message>.+)", "vet"),
    ],
    paths=["./..."],
    nothing_read="no packages to vet",
)
GOLANGCI_LINT = Command(
    # By default it lists only some of its findings, and not the same ones each time.
    [
        "run",
        "--color=never",
        "--allow-parallel-runners",
        "--max-issues-per-linter=0",
        "--max-same-issues=0",
        "--fix=false",
    ],
    [
        LinePattern(rf"{GO_PLACE}: (?!: #)(?P<message>.+) \((?P<rule>(?!typecheck)[\w-]+)\)$"),
        LinePattern(rf"{GO_PLACE}: (?!: #)(?P<message>.+?)(?: \(typecheck\))?$", "typecheck", stops=True),
    ],
    fix_arguments=["run", "--allow-parallel-runners", "--fix"],
    since_flag="--new-from-rev",
)
CARGO_FMT = Command(
    ["--all", "--check", "--message-format=short"],
    [
        LinePattern(RUST_ERROR, SYNTAX),
        unformatted(r"(?P<file>/.+\.rs)$"),
    ],
    fix_arguments=["--all"],
)
PYTHON_SYNTAX = Command(
    ["-I", "-S", str(SCRIPTS / "python_syntax.py")], [SYNTAX_LINE], suffixes=(".py", ".pyi"), lists_files=True
)
NODE_SYNTAX = Command(
    ["--experimental-vm-modules", "--no-warnings", str(SCRIPTS / "node_syntax.cjs")],
    [SYNTAX_LINE],
    suffixes=JAVASCRIPT,
    lists_files=True,
    nothing_read="No file could be parsed",
)

PRETTIER_CONFIGS = [
    ".prettierrc",
    *(f".prettierrc.{ending}" for ending in ("json", "json5", "yaml", "yml", "toml", "js", "mjs", "cjs", "ts")),
    *(f"prettier.config.{ending}" for ending in ("js", "mjs", "cjs", "ts", "mts", "cts")),
]

CHECKS = {
    "prettier": PRETTIER.check(
        "lint",
        "fast",
        Tool("prettier", "npm", loads_project=True),
        config_files=PRETTIER_CONFIGS,
        inherits_config=True,
        other_settings=[".prettierignore"],
        is_formatter=True,
    ),
    "oxlint": OXLINT.check(
        "lint", "fast", Tool("oxlint", "npm"), config_files=[".oxlintrc.json", ".oxlintrc.jsonc", "oxlint.config.ts"]
    ),
    "node-syntax": NODE_SYNTAX.check("lint", "fast", Tool("node", "host", source="Install Node.js.")),
    "black": BLACK.check(
        "lint", "fast", Tool("black", "pypi"), other_settings=["pyproject.toml#black"], is_formatter=True
    ),
    "python-syntax": PYTHON_SYNTAX.check("lint", "fast", Tool("python", "host", source="Install Python.")),
    "gofmt": GOFMT.check(
        "lint", "fast", Tool("gofmt", "host", source=GO_SOURCE, version_arguments=None), is_formatter=True
    ),
    "go-vet": GO_VET.check("lint", "standard", go("vet")),
    "golangci-lint": GOLANGCI_LINT.check(
        "lint",
        "standard",
        Tool("golangci-lint", "host", source="See https://golangci-lint.run for how to install it."),
        config_files=[f".golangci.{ending}" for ending in ("yml", "yaml", "toml", "json")],
        inherits_config=True,
    ),
    "cargo-fmt": CARGO_FMT.check(
        "lint", "fast", cargo("fmt", "rustfmt"), other_settings=["rustfmt.toml", ".rustfmt.toml"], is_formatter=True
    ),
}
