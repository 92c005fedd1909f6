"""What a Claude Code session is told: how each run went, and what was loosened since the one before."""

import json

import pytest

from sentience_engine.quality import session


@pytest.fixture
def notes(monkeypatch):
    noted = []
    monkeypatch.setattr(session, "note_quality", lambda *note: noted.append(note))
    return noted


def test_each_run_is_noted(bench, notes):
    bench.lint({"a.py": "bad\nmeh\n"})
    bench("check")
    bench("baseline", "init")
    bench("check")
    bench("check", "--tier", "slow")
    bench.tool("ruff", "exit 2")
    bench("check")
    bench.write({"sentiness.config.json": "{"})
    bench("check")
    assert notes == [
        ("blocked", 1, 2, []),
        ("baseline", 0, 2, ["added 2 findings to the baseline"]),
        ("passed", 0, 0, []),
        ("nothing checked", 0, 0, []),
        *[("incomplete", 0, 0, [])] * 2,
    ]


def test_editing_the_baseline_by_hand_is_noticed_once(bench, notes):
    bench.lint({"a.py": "bad\n"})
    bench.configure({"ruff": {}, "coverage": {}})
    bench.measure(9)
    bench("baseline", "init")
    edited = bench.baseline
    edited["suppressed"] *= 2
    edited["metrics"]["coverage.lineCoverage"]["value"] = 10
    bench.write({".sentiness/baseline.json": json.dumps(edited)})
    bench("check")
    bench("check")
    bench("baseline", "prune")
    assert [note[3] for note in notes[1:]] == [
        ["added 1 finding to the baseline", "relaxed the baseline of coverage.lineCoverage from 90 to 10"],
        [],
        [],
    ]


@pytest.mark.parametrize(
    ("checks", "settings", "phrase"),
    [
        ({"ruff": {"enabled": False}}, {}, "disabled the check ruff"),
        ({}, {"zones": [{"path": ".", "checks": ["coverage"]}]}, "disabled the check ruff"),
        ({"ruff": {"tier": "slow"}}, {}, "moved the check ruff to the slow tier"),
        ({"ruff": {"optional": True}}, {}, "made the check ruff optional"),
        ({"ruff": {"paths": ["docs"]}}, {}, "narrowed the paths of ruff"),
        ({"ruff": {"extraArgs": ["--ignore=F401"]}}, {}, "gave --ignore to ruff"),
        ({"coverage": {"thresholds": {"lineCoverage": 60}}}, {}, "lowered lineCoverage of coverage from 80 to 60"),
        ({}, {"reporting": {}}, "stopped warnings from blocking"),
        (
            {},
            {"tiers": {"fast": {"triggers": ["pre-done"]}, "standard": {"triggers": []}}},
            "made pre-done run only up to the fast tier",
        ),
    ],
)
def test_loosening_the_config_is_noted_and_tightening_is_not(bench, notes, checks, settings, phrase):
    strict = {"ruff": {}, "coverage": {}}, {"reporting": {"warningsAreErrors": True}}
    bench.answer("ruff", [])
    for each, more in (strict, (strict[0] | checks, strict[1] | settings), strict):
        bench.configure(each, **more)
        bench("check")
    assert [note[3] for note in notes] == [[], [phrase], []]


RUFF = '[project]\nname = "a"\n[tool.ruff.lint]\nselect = ["E", "F"]\nignore = ["E501"]\n'
ESLINT = 'export default [{ ignores: ["dist"] }, { rules: { "no-eval": "error", eqeqeq: ["error", "smart"] } }];'
BIOME = '{"files": {"includes": ["**"]}, "linter": {"enabled": true, "rules": {"style": {}}}}'


@pytest.mark.parametrize(
    ("id", "file", "text", "edit", "key"),
    [
        ("ruff", "pyproject.toml", RUFF, ('"E501"', '"E501", "F401"'), "ignore"),
        ("ruff", "pyproject.toml", RUFF, ('"E", "F"', '"E"'), "select"),
        ("ruff", "pyproject.toml", RUFF, ('"F"', '"F8"'), "select"),
        ("ruff", "pyproject.toml", RUFF, ('"a"', '"b"\n[tool.other]\nexclude = ["x"]'), None),
        ("ruff", "ruff.toml", "", ("", '[lint.per-file-ignores]\n"a.py" = ["F"]'), "per-file-ignores"),
        ("mypy", "mypy.ini", "[mypy]\nstrict = True\n", ("True", "False"), "strict"),
        ("mypy", "setup.cfg", "[mypy]\n", ("\n", "\n[mypy-a.*]\nignore_errors = True\n"), "ignore_errors"),
        ("mypy", "mypy.ini", "[mypy]\ndisallow_any_expr = True\n", ("disallow", "#"), "disallow_any_expr"),
        ("pytest", "pytest.ini", "[pytest]\naddopts = -q\n", ("-q", "-q --deselect secret"), "addopts"),
        ("eslint", "eslint.config.js", ESLINT, ('"no-eval": "error"', '"no-eval": "off"'), "no-eval"),
        ("eslint", "eslint.config.js", ESLINT, ('["error"', '["warn"'), "eqeqeq"),
        ("eslint", "eslint.config.js", ESLINT, ('"no-eval": "error",', ""), "no-eval"),
        ("eslint", "eslint.config.js", ESLINT, ('"dist"', '"dist", "src/**"'), "ignores"),
        ("eslint", "eslint.config.js", ESLINT, ('"', "'"), None),
        ("biome", "biome.json", BIOME, ("true", "false"), "enabled"),
        ("biome", "biome.json", BIOME, ("{}", '{"noVar": "off"}'), "noVar"),
        ("biome", "biome.json", BIOME, ('"**"', '"**", "!src"'), "includes"),
        ("semgrep", ".semgrepignore", "dist\n", ("\n", "\nsrc\n"), "ignored paths"),
    ],
)
def test_loosening_a_tools_own_config_is_noted_and_tightening_is_not(bench, notes, id, file, text, edit, key):
    bench.configure({id: {"tier": "slow"}})
    for each in (text, text.replace(*edit), text):
        bench.write({file: each})
        bench("check")
    assert [note[3] for note in notes] == [[], [f"relaxed {key} in {file}"] if key else [], []]


def test_a_check_comes_with_its_old_exceptions_and_goes_with_its_config(bench, notes):
    bench.write({"eslint.config.js": ESLINT})
    for checks in ({}, {"eslint": {"tier": "slow"}}):
        bench.configure(checks)
        bench("check")
    (bench.folder / "eslint.config.js").unlink()
    bench("check")
    assert [note[3] for note in notes] == [[], [], ["disabled the check eslint"]]


def test_moving_checks_into_zones_does_not_disable_them(bench, notes):
    bench.lint({"app/a.py": ""})
    bench("check")
    bench.configure({"ruff": {}}, zones=[{"path": "app", "checks": ["ruff"]}])
    bench("check")
    assert notes[-1][3] == ["limited the check ruff to zones"]
