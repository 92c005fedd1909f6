import io
import json

import pytest

NODE = json.dumps({"devDependencies": {"eslint": "9", "vitest": "4"}})


def test_init_adds_its_ignore_lines_once(bench):
    bench.write({"package.json": NODE, ".gitignore": "dist\r\n"})
    for _ in range(2):
        assert bench("init", "--yes", "--no-baseline").code == 0
    config = bench.read("sentiness.config.json")
    assert (config["checks"]["deps-diff"], config["reporting"]) == ({"version": "*", "tier": "fast"}, {"omitOk": True})
    assert (bench.folder / ".gitignore").read_bytes().count(b".sentiness/jobs/\r\n") == 1


def test_init_keeps_a_config_unless_forced_and_a_baseline_always(bench):
    bench.lint({"a.py": "bad\n"})
    assert bench("init", "--yes", "--checks", "mypy").json["checks"] == ["ruff"]
    bench.write({"a.py": "bad\nbad too\n"})
    assert bench("init", "--yes", "--force", "--checks", "ruff,deps-diff").json["checks"] == ["ruff", "deps-diff"]
    assert (len(bench.baseline["suppressed"]), "zones" in bench.read("sentiness.config.json")) == (1, False)
    assert bench("init", "--yes", "--force", "--checks", "typo").code == 3


def test_init_asks_on_stderr_and_changes_nothing_without_answers(bench, monkeypatch):
    bench.write({"requirements.txt": "", "CLAUDE.md": ""})
    monkeypatch.setattr("sys.stdin", io.StringIO("\n"))
    assert (bench("init").code, len(list(bench.folder.iterdir()))) == (3, 2)
    monkeypatch.setattr("sys.stdin", io.StringIO("\nn\nwhat\nY\n\nno\n"))
    ran = bench("init")
    assert (ran.json["checks"], [each["agent"] for each in ran.json["skills"]]) == (
        ["python-syntax"],
        ["claude-code-skill"],
    )


def test_init_answers_in_words_only_whoever_it_asked_on_a_terminal(bench, monkeypatch):
    bench.write({"a.py": ""})
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    monkeypatch.setattr("sys.stdin", io.StringIO("\n" * 20))
    assert "Next: sentiness check" in bench("init").stdout
    assert bench("init", "--json").json["config"] == bench("init", "--yes").json["config"] == "kept"


def test_init_installs_no_hook_until_every_check_has_run(bench):
    bench.lint({"a.py": "bad\n"})
    bench.configure({"ruff": {}, "mypy": {}})
    bench.tool("mypy", "exit 2")
    bench.commit()
    made = [bench.folder / name for name in (".sentiness/baseline.json", ".git/hooks/pre-commit", ".claude")]
    ran = bench("init", "--yes", "--hooks", "--agent-hooks")
    assert (ran.code, "mypy" in ran.stderr, [path.exists() for path in made]) == (3, True, [False] * 3)
    bench.tool("mypy", "exit 0")
    assert (bench("init", "--yes", "--hooks", "--agent-hooks").code, [path.exists() for path in made]) == (
        0,
        [True] * 3,
    )


def test_init_that_finds_nothing_to_check_is_no_success(bench):
    ran = bench("init", "--yes")
    assert (ran.code, "No check is enabled" in ran.stderr) == (3, True)


def test_doctor_and_starter_configs(bench):
    bench.configure({"stryker": {}, "knip": {}, "deps-diff": {}, "biome": {}})
    bench.write({"package.json": NODE, "yarn.lock": ""})
    for name in ("stryker", "knip", "biome"):
        bench.answer(name, "Version: 9.6.1")
    ran = bench("doctor")
    assert (ran.code, ran.json["checks"][0]["version"], (bench.folder / ".sentiness").exists()) == (1, "9.6.1", False)
    assert "init-config" in ran.json["checks"][0]["configSuggestion"]
    actions = [each["action"] for each in bench("init-config").json["outcomes"]]
    assert actions == ["created", "created", "skipped-no-files", "skipped-no-default"]
    assert [bench.read("stryker.conf.json")[key] for key in ("packageManager", "testRunner")] == ["yarn", "vitest"]
    assert bench.read("knip.json") == {"ignoreDependencies": ["@biomejs/biome", "@stryker-mutator/core"]}
    assert bench("init-config", "--check", "knip").json["outcomes"][0]["action"] == "skipped-existing"
    assert (bench("doctor").code, bench("init-config", "--check", "ruff").code) == (0, 1)
    bench.tool("biome", "exit 1")
    assert "npm install" in bench("doctor").json["checks"][3]["suggestion"]


@pytest.fixture
def npm(bench, monkeypatch):
    """An npm that has one version of jscpd, and logs what it is asked for."""

    def offer(integrity):
        lock = {
            "packages": {
                "node_modules/jscpd": {"version": "5.1.0", "integrity": integrity, "resolved": "https://x.example"}
            }
        }
        script = f"""echo "$@" >> {bench.folder}/asked; echo '{json.dumps(lock)}' > package-lock.json
            mkdir -p node_modules/.bin; cd node_modules/.bin; printf '#!/bin/sh\\necho 5.1.0' > jscpd; chmod +x jscpd"""
        bench.tool("npm", script, "bin")

    monkeypatch.setenv("PATH", f"{bench.folder}/bin:/usr/bin:/bin")
    offer("sha512-one")
    return offer


def test_install_pins_the_tool_and_keeps_the_rest_of_an_existing_lock(bench, npm):
    bench.configure({"jscpd": {"version": "^0.2.0", "toolVersion": "^5"}, "deps-diff": {}})
    assert bench("install", "--frozen").code == 3
    theirs = {"version": "0.2.1", "integrity": "sha512-theirs"}
    engine = {"version": "1.0.0", "integrity": "sha512-engine"}
    bench.write({"sentiness.lock": json.dumps({"lockfileVersion": 1, "engine": engine, "checks": {"jscpd": theirs}})})
    assert "fits 'deps-diff'" in bench("install", "--frozen").stderr
    assert bench("install").json == {"installed": True, "engine": "1.0.0"}
    tool = {"name": "jscpd", "ecosystem": "npm", "version": "5.1.0", "integrity": "sha512-one"}
    assert bench.read("sentiness.lock") == {
        "lockfileVersion": 1,
        "engine": engine,
        "checks": {"deps-diff": {}, "jscpd": {**theirs, "tool": tool}},
    }
    assert bench("doctor").json["checks"][0]["version"] == "5.1.0"
    assert bench("install", "--frozen").json == {"installed": True, "frozen": True}
    assert (bench.folder / "asked").read_text().count("jscpd@") == 1
    bench.configure({"jscpd": {"toolVersion": "^4"}})
    assert "out of date" in bench("install", "--frozen").stderr


@pytest.mark.parametrize("entry", [{}, {"tool": {"name": "eslint", "ecosystem": "host", "version": "9.1.0"}}])
def test_a_frozen_install_fetches_nothing_that_is_not_pinned(bench, npm, entry):
    bench.configure({"eslint": {}})
    lock = {"lockfileVersion": 1, "engine": {"version": "1.0.0"}, "checks": {"eslint": {"version": "0.2.1", **entry}}}
    bench.write({"sentiness.lock": json.dumps(lock)})
    ran = bench("install", "--frozen", "--cache-root", "cache")
    assert (ran.code, "pins no version of eslint" in ran.stderr) == (0, True)
    assert not (bench.folder / "cache").exists()


def test_a_frozen_install_refuses_other_content(bench, npm):
    bench.configure({"jscpd": {}})
    bench("install")
    before = bench.read("sentiness.lock")
    npm("sha512-other")
    ran = bench("--cache-root", "empty", "install", "--frozen")
    assert (ran.code, "integrity" in ran.stderr, bench.read("sentiness.lock")) == (3, True, before)
    assert list((bench.folder / "empty/cache/tools/jscpd").iterdir()) == []


def test_a_skill_section_leaves_the_users_text_alone(bench):
    theirs = "\ufeff# Mine\r\nUse `<!-- sentiness:start -->` with care.\r\n".encode() + b"caf\xe9\r\n"
    bench.write({"CLAUDE.md": theirs + b"<!-- sentiness:start -->\r\nold\r\n<!-- sentiness:end -->\r\nAfter\r\n"})
    changed = [[each["changed"] for each in bench("install-skill", "--agent", "all").json["results"]] for _ in range(2)]
    assert changed == [[True] * 5, [False] * 5]
    text = (bench.folder / "CLAUDE.md").read_bytes()
    assert text.startswith(theirs) and text.endswith(b"-->\r\nAfter\r\n") and b"\nold" not in text
    assert text.count(b"\n") == text.count(b"\r\n")
    skill = (bench.folder / ".claude/skills/sentiness/SKILL.md").read_text()
    assert skill.startswith("---\nname: sentiness\n") and "pre-done" in skill and "TypeScript" not in skill


@pytest.mark.parametrize("text", ["<!-- sentiness:start -->\n", "<!-- sentiness:end -->\n<!-- sentiness:start -->\n"])
def test_a_lone_or_reversed_marker_is_refused(bench, text):
    bench.write({"AGENTS.md": text})
    assert (bench("install-skill", "--agent", "codex").code, (bench.folder / "AGENTS.md").read_text()) == (1, text)
    assert bench("install-skill").code == bench("install-skill", "--agent", "nobody").code == 1
