"""What `init` makes of a project's own files."""

import json

import pytest

from sentience_engine.quality.setup.survey import find_zones
from tests.engine.quality.samples import CARGO, GO_MODULE

PYTHON = {"pyproject.toml": '[project]\nname = "shop"\n', "shop/__init__.py": "", "tests/test_a.py": ""}
NODE = {"src/a.ts": "", "test/a.ts": ""}


def package(scripts=None, *dependencies, **more):
    return json.dumps({"scripts": scripts or {}, "devDependencies": dict.fromkeys(dependencies, "*"), **more})


def workflow(*commands, job="test", **more):
    steps = [{"run": command, **more} for command in commands]
    return {".github/workflows/ci.yml": json.dumps({"jobs": {job: {"steps": steps}}})}


@pytest.fixture
def survey(bench):
    def survey(files):
        bench.write(files)
        return {path: {use.id: use.options for use in uses} for path, uses in find_zones(bench.folder).items() if uses}

    return survey


@pytest.mark.parametrize(
    ("files", "checks"),
    [
        ({}, {}),
        ({"pyproject.toml": '[tool.isort]\nprofile = "black"\n'}, {}),
        ({"mypy.ini": "[mypy]\n"}, {"mypy": {"paths": ["shop"]}}),
        ({"mypy.ini": "[mypy]\nfiles = shop\n"}, {"mypy": {}}),
        ({"requirements-dev.txt": "\ufeffPyTest>=8\r\nruff-lsp\r\n"}, {"pytest": {}}),
        (
            {"Makefile": "SRC := shop\nlint:\n\t@$(PYTHON) -m mypy --strict \\\n\t  $(SRC) $(FLAGS)\n"},
            {"mypy": {"extraArgs": ["--strict"], "paths": ["shop"]}},
        ),
        (
            {"Justfile": "@fix:\n  uv run black .\n\n@test *args:\n  uv run --with ruff pytest -xq {{args}} tests\n"},
            {"black": {}, "pytest": {"paths": ["tests"]}},
        ),
        (
            workflow("pip install mypy ruff", "pytest --cov shop --junitxml=a.xml -m 'not slow' -n ${{ matrix.n }}"),
            {"pytest": {"extraArgs": ["-m", "not slow"]}},
        ),
        (workflow("pytest tests --live", job="integration"), {"pytest": {}}),
        (workflow("ruff format --diff shop"), {"ruff": {"paths": ["shop"], "format": True, "lint": False}}),
        (
            {"tox.ini": "[testenv]\ncommands =\n  coverage run -m pytest {posargs:tests}\n  flake8 shop\n"},
            {
                "pytest": {"paths": ["tests"]},
                "flake8": {"output": "lines", "suffixes": [".py"], "command": ["flake8"], "paths": ["shop"]},
            },
        ),
        (
            {".pre-commit-config.yaml": "repos: [hooks: [{id: ruff, args: [--fix, --select, I]}, id: ruff-format]]"},
            {"ruff": {"extraArgs": ["--select", "I"], "format": True}},
        ),
        (
            {"tox.ini": "[a]\ncommands = pytest tests/test_a.py\n[testenv]\ncommands =\n py3: pytest -n 4 -s\n"},
            {"pytest": {"extraArgs": ["-s"]}},
        ),
        (
            workflow("scripts/check") | {"scripts/check": '#!/bin/sh\nexport FILES="shop tests"\nmypy $FILES\n'},
            {"mypy": {"paths": ["shop", "tests"]}},
        ),
        ({".github/workflows/ci.yml": "jobs: [", "tox.ini": "nonsense", "Makefile": "a:\n\techo 'open\n"}, {}),
    ],
)
def test_a_python_project_gets_its_own_tools_and_arguments(survey, files, checks):
    assert survey(PYTHON | files).get(".", {}) == checks


@pytest.mark.parametrize(
    ("files", "checks"),
    [
        ({"package.json": package({}, "vitest", "eslint")}, {"vitest": {}}),
        (
            {"package.json": package({"fix": "prettier -w .", "lint": "eslint -f json src && prettier -c src test"})},
            {"prettier": {"paths": ["src", "test"]}, "eslint": {"targets": ["src"]}},
        ),
        ({"package.json": package({"a": "biome lint", "b": "biome format"})}, {"biome": {"verbs": ["lint", "format"]}}),
        (
            {"package.json": package({"build": "tsc -p test", "types": "tsc --noEmit -p src"})},
            {"tsc": {"extraArgs": ["-p", "src"]}},
        ),
        (
            {"package.json": package({"test:e2e": "jest test", "test": "cross-env TZ=UTC jest --coverage -i"})},
            {"jest": {"extraArgs": ["-i"], "env": {"TZ": "UTC"}}},
        ),
        (
            {"package.json": package({"test": "node --experimental-vm-modules node_modules/jest/bin/jest.js"})},
            {"jest": {"env": {"NODE_OPTIONS": "--experimental-vm-modules"}}},
        ),
        (
            {"package.json": package({"test": "c8 mocha 'test/*.js'"})},
            {"mocha": {"category": "test-quality", "tier": "slow", "command": ["mocha", "test/*.js"]}},
        ),
    ],
)
def test_a_node_project_gets_its_own_tools_and_arguments(survey, files, checks):
    assert survey(NODE | files) == {".": checks | {"deps-diff": {}}}


def test_a_folder_that_a_zone_above_takes_in_is_no_zone(survey):
    nested = {"docs/requirements.txt": "ruff", "tools/requirements.txt": "ruff", "examples/a/package.json": "{}"}
    assert survey(PYTHON | nested | {"ruff.toml": ""}) == {".": {"ruff": {}}}


def test_a_cargo_workspace_is_one_zone(survey):
    files = {"Cargo.toml": '[workspace]\nmembers = ["crates/*"]\nexclude = ["apart"]\n'}
    zones = survey(files | {f"{name}/Cargo.toml": CARGO for name in ("crates/a", "crates/b", "apart")})
    assert (list(zones), zones["."]["cargo-test"]) == ([".", "apart"], {"extraArgs": ["--workspace"]})


def test_each_go_module_is_a_zone_and_ci_says_which_one_it_means(survey):
    zones = survey(
        GO_MODULE | {"cli/go.mod": ""} | workflow("go test -v -tags fast ./...", **{"working-directory": "cli"})
    )
    assert zones == {
        ".": {"gofmt": {}, "go-vet": {}, "go-test": {}},
        "cli": {"go-vet": {}, "go-test": {"extraArgs": ["-tags", "fast"], "paths": ["./..."]}},
    }


def test_a_node_workspace_lints_at_its_root_and_leaves_the_rest_to_its_packages(survey):
    root = {"package.json": package({"lint": "oxlint"}, "vitest", workspaces=["ui"]), "tsconfig.json": "{}"}
    inner = {"ui/package.json": package({"lint": "oxlint", "test": "vitest run"}), "ui/tsconfig.json": "{}"}
    assert survey(root | inner) == {".": {"oxlint": {}, "deps-diff": {}}, "ui": {"tsc": {}, "vitest": {}}}


def test_a_tool_that_the_project_does_not_install_is_optional_and_syntax_is_still_checked(bench, monkeypatch):
    monkeypatch.setenv("PATH", "/usr/bin:/bin")
    bench.tool("ruff", "exit 1")
    bench.write(PYTHON | {"ruff.toml": ""})
    ran = bench("init", "--yes", "--no-baseline")
    assert (ran.json["checks"], "optional" in ran.stderr) == (["python-syntax", "ruff"], True)
    assert bench.read("sentiness.config.json")["checks"]["ruff"]["optional"] is True


def test_arguments_that_fail_here_are_left_out_with_a_warning(bench):
    bench.write(PYTHON | workflow("mypy --only-in-ci shop"))
    bench.tool("mypy", 'case "$*" in *only-in-ci*) echo unrecognized >&2; exit 2;; esac')
    ran = bench("init", "--yes")
    assert (ran.code, "without `--only-in-ci`" in ran.stderr, bench("check").code) == (0, True, 0)


@pytest.mark.parametrize(
    ("script", "checks"),
    [
        ("./run-tests.sh", ["npm-test"]),
        ('echo "Error: no test specified" && exit 1', []),
        ("xo && node --import=tsx --test test/*.ts", ["xo", "node-test"]),
        ("vue-tsc --build", ["vue-tsc"]),
    ],
)
def test_a_test_script_is_followed_even_if_its_runner_is_unknown(bench, script, checks):
    bench.write({"package.json": package({"test": script}), **({"tsconfig.json": ""} if "tsc" in script else {})})
    assert bench("init", "--yes", "--no-baseline").json["checks"] == ["node-syntax", "deps-diff", *checks]


def test_quick_tests_join_the_standard_tier(bench):
    bench.write({"package.json": package({"test": "mocha"})})
    bench.tool("mocha", "test ! -e broken")
    assert bench("init", "--yes", "--checks", "mocha").code == 0
    bench.write({"broken": ""})
    assert bench("check").code == 1
