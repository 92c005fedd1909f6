"""The signs by which `init` knows that a project uses a tool."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

from sentience_engine.quality.json_files import Json

Language = Literal["node", "python", "go", "rust"]


@dataclass(frozen=True)
class Signs:
    id: str
    language: Language
    # The words that call it.
    program: tuple[str, ...] = ()
    needs_flag: str = ""
    verbs: tuple[str, ...] = ()
    # Files beyond the check's own `config_files`. After "#", a section that the file must have.
    configs: tuple[str, ...] = ()
    # The dependency that installs it, and whether that alone shows that the project runs it.
    package: str = ""
    package_is_enough: bool = False
    # It comes with the language.
    always: bool = False
    # The option that takes the project's paths. Without one, the check keeps its own.
    paths_option: str | None = "paths"
    takes_flags: bool = True
    # Short flags that mean something else to other tools.
    long_flags: dict[str, str] = field(default_factory=dict)
    # For a tool without a built-in check: its entry in the config, but for the project's arguments.
    defined: Json = field(default_factory=dict)


def _sections(name: str, *files: str) -> tuple[str, ...]:
    return tuple(f"{file}#{name}" for file in files)


_TESTS: Json = {"category": "test-quality", "tier": "slow"}
# They read files that tsc cannot, so a project that has one does not run tsc.
TSC_STAND_INS = ("vue-tsc", "svelte-check")
OTHER_NODE_LINTERS = ("xo", "standard", *TSC_STAND_INS)

SIGNS = (
    Signs("biome", "node", ("biome",), verbs=("check", "ci", "lint", "format"), package="@biomejs/biome"),
    Signs("oxlint", "node", ("oxlint",), package="oxlint", package_is_enough=True, long_flags={"-f": "--format"}),
    Signs(
        "prettier",
        "node",
        ("prettier",),
        configs=("package.json#prettier",),
        package="prettier",
        long_flags={"-c": "--check"},
    ),
    Signs(
        "eslint",
        "node",
        ("eslint",),
        package="eslint",
        paths_option="targets",
        long_flags={"-f": "--format", "-o": "--output-file"},
    ),
    Signs("tsc", "node", ("tsc",), configs=("tsconfig.json",), package="typescript", paths_option="extraArgs"),
    Signs(
        "jest",
        "node",
        ("jest",),
        configs=("package.json#jest",),
        package="jest",
        long_flags={"-w": "--maxWorkers", "-b": "--bail"},
    ),
    Signs("vitest", "node", ("vitest",), verbs=("run", "watch", "dev"), package="vitest", package_is_enough=True),
    Signs("playwright", "node", ("playwright", "test"), package="@playwright/test", paths_option=None),
    Signs("knip", "node", ("knip",), package="knip", paths_option=None, takes_flags=False),
    Signs("stryker", "node", package="@stryker-mutator/core"),
    Signs("dependency-cruiser", "node", ("depcruise",), package="dependency-cruiser", takes_flags=False),
    Signs("jscpd", "node", ("jscpd",), configs=(".jscpd.json",), package="jscpd", takes_flags=False),
    Signs("deps-diff", "node", always=True),
    *(Signs(id, "node", (id,), package=id, defined={"category": "lint"}) for id in OTHER_NODE_LINTERS),
    Signs("mocha", "node", ("mocha",), package="mocha", defined=_TESTS),
    Signs("ava", "node", ("ava",), package="ava", defined=_TESTS),
    Signs("node-test", "node", ("node",), "--test", defined=_TESTS),
    Signs("bun-test", "node", ("bun", "test"), defined=_TESTS),
    Signs("react-scripts-test", "node", ("react-scripts", "test"), defined=_TESTS | {"env": {"CI": "true"}}),
    Signs(
        "ruff",
        "python",
        ("ruff",),
        verbs=("check", "format"),
        configs=("ruff.toml", ".ruff.toml", "pyproject.toml#ruff"),
        package="ruff",
        package_is_enough=True,
    ),
    Signs(
        "black",
        "python",
        ("black",),
        configs=("pyproject.toml#black",),
        package="black",
        long_flags={"-l": "--line-length"},
    ),
    Signs(
        "mypy",
        "python",
        ("mypy",),
        configs=("mypy.ini", ".mypy.ini", *_sections("mypy", "pyproject.toml", "setup.cfg")),
        package="mypy",
        package_is_enough=True,
    ),
    Signs(
        "pyright",
        "python",
        ("pyright",),
        configs=("pyrightconfig.json", "pyproject.toml#pyright"),
        package="pyright",
        package_is_enough=True,
    ),
    Signs(
        "pytest",
        "python",
        ("pytest",),
        configs=(
            *("pytest.ini", ".pytest.ini", "pytest.toml", "conftest.py", "tests/conftest.py"),
            *_sections("pytest", "pyproject.toml", "setup.cfg", "tox.ini"),
        ),
        package="pytest",
        long_flags={"-n": "--numprocesses"},
        package_is_enough=True,
    ),
    Signs("flake8", "python", ("flake8",), package="flake8", defined={"output": "lines", "suffixes": [".py"]}),
    Signs("unittest", "python", ("unittest",), defined=_TESTS | {"command": ["python", "-m", "unittest"]}),
    Signs("gofmt", "go", always=True),
    Signs("go-vet", "go", ("go", "vet"), always=True),
    Signs("golangci-lint", "go", ("golangci-lint", "run")),
    Signs("go-test", "go", ("go", "test"), always=True),
    Signs("cargo-fmt", "rust", always=True),
    Signs("clippy", "rust", ("cargo", "clippy"), always=True, paths_option=None),
    Signs("cargo-test", "rust", ("cargo", "test"), always=True, paths_option=None),
)
