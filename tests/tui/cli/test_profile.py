import shlex
import sys

import pytest
import yaml

from sentience_engine.rules.profile.cache import load_policy
from sentience_tui.cli.main import main

RULE = "force-push"


@pytest.fixture
def profile(capsys):
    def profile(*arguments):
        return main(["profile", *map(str, arguments)]), *capsys.readouterr()

    return profile


@pytest.fixture
def file(home):
    (home / ".sentience").mkdir()
    return home / ".sentience/profile.yaml"


def test_init_writes_the_defaults_once(profile, file):
    assert profile("validate")[0] == 0
    assert profile("init")[0] == 0
    assert file.stat().st_mode & 0o777 == 0o600
    assert file.read_text().startswith("# Schema version: 1\n# Content hash: sha256:e9364ed6c11c")
    assert "is current" in profile("validate", "--strict")[1]
    file.write_text(file.read_text().replace("300", "60"))
    assert "is stale" in profile("validate")[1]
    assert profile("init")[0] == 1
    code, out, err = profile("view")
    assert (code, yaml.safe_load(out)["task_boundary"]["time_gap_seconds"]) == (0, 60)
    assert load_policy().fingerprint in err


@pytest.mark.parametrize(
    ("text", "codes", "said"),
    [
        ("", (0, 0), ""),
        ("reviewed: 2026-01-02", (0, 1), "line 1: reviewed: unknown key"),
        ("task_boundary:\n  signal: []", (0, 1), "line 2: task_boundary.signal: unknown key; did you mean signals?"),
        ("high_consequence: {tools: ['(']}", (0, 1), "not a regular expression"),
        ("session_intent: {required: maybe}", (0, 1), "required"),
        ("accept: []\naccept: []", (0, 1), "repeats the key on line 1"),
        ("extends: base\nschema_version: 2\ntask_boundary: {on_match: block}", (0, 0), "reserved"),
        ("high_consequence: {operations: [{}]}", (0, 0), "matches every command"),
        ("task_boundary: {signals: time_gap}", (1, 1), "should be a valid list"),
        ('"\\e[2J": 1', (0, 1), "\\x1b[2J"),
    ],
)
def test_validate(profile, file, text, codes, said):
    file.write_text(text)
    assert (profile("validate")[0], profile("validate", "--strict", file)[0]) == codes
    assert said in profile("validate")[2]


def test_export_and_import_lose_nothing(profile, file, home):
    file.write_text("# first\nsession_intent: {demand_at: never}")
    first = load_policy().fingerprint
    assert profile("export", home / "out.yaml")[0] == 0
    file.write_text("# second\nprivacy: {store_text: false}")
    (home / "bad.yaml").write_text("a: [")
    assert profile("import", home / "bad.yaml")[0] == profile("import", home / "gone.yaml")[0] == 1
    assert "stored no text" in profile("import", home / "out.yaml")[2]
    assert profile("import", home / "out.yaml")[0] == 0
    assert (load_policy().fingerprint, file.read_text().count("Content hash")) == (first, 1)
    assert "# first" in file.read_text()
    assert sorted("# second" in each.read_text() for each in file.parent.glob("*.bak")) == [False, True]


def test_edit_splits_the_editor_and_checks_the_result(profile, file, monkeypatch):
    script = "import sys; open(sys.argv[1], 'w').write('task_boundary: 5'); sys.exit(7)"
    monkeypatch.setenv("VISUAL", shlex.join([sys.executable, "-c", script]))
    assert profile("edit")[0] == 1
    profile("init")
    code, _, err = profile("edit")
    assert code == 7
    assert "line 1: task_boundary" in err
    assert profile("view")[0] == profile("accept", RULE)[0] == 1
    monkeypatch.setenv("VISUAL", "no-such-editor -w")
    assert "cannot find the editor" in profile("edit")[2]


@pytest.mark.parametrize(
    "text",
    [
        "# mine",
        "schema_version: 1 # mine",
        "accept:\n# mine\nprivacy: {}\n",
        "accept: [] # mine\n",
        "accept: [{rule: a}] # mine\n",
        "accept:\n- rule: a # mine\n\n# next\nprivacy: {}\n",
        "\ufeffaccept:\r\n    - rule: a # mine\r\n      reason: |\r\n        why\r\nprivacy: {}\r\n",
    ],
)
def test_accept_keeps_comments(profile, file, text):
    file.write_bytes(text.encode())
    for _ in range(2):
        assert profile("accept", RULE, 'git push -f "wip" #1', "--reason", "no")[0] == 0
    assert load_policy().accepts(RULE, 'git push -f "wip" #1', "/shop")
    assert not load_policy().accepts(RULE, "git push -f", "/shop")
    assert (file.read_text().count("# mine"), file.read_text().count(RULE)) == (1, 1)


def test_accept_refuses_an_unknown_rule(profile, file):
    code, *printed = profile("accept", "force_push")
    assert (code, file.exists()) == (1, False)
    assert "force-push" in "".join(printed)


def test_accept_starts_a_profile_and_stores_no_secret(profile, file, project):
    assert profile("accept", RULE, "TOKEN=hunter22 git push -f", "--project", project)[0] == 0
    assert "hunter22" not in file.read_text()
    assert load_policy().accepts(RULE, "TOKEN=[redacted] git push -f", str(project))
    assert not load_policy().accepts(RULE, "TOKEN=[redacted] git push -f", "/other")


def test_accept_refuses_a_projects_name_which_would_never_match(profile, file, project, monkeypatch):
    monkeypatch.chdir(project)
    assert (profile("accept", RULE, "--project", project.name)[0], file.exists()) == (1, False)
    assert profile("accept", RULE, "--project", ".")[0] == 0


@pytest.mark.parametrize(
    ("bindings", "code", "named"),
    [
        ("[", 1, "resolution.yaml"),
        ("[{agent_id: a, profile: gone.yaml}]", 1, "gone.yaml"),
        ("[{agent_id: a, profile: typo.yaml}]", 1, "typo.yaml"),
        ("[{agent_id: a, profile: good.yaml}]", 0, "good.yaml is valid"),
    ],
)
def test_validate_covers_every_file_that_capture_reads(profile, file, bindings, code, named):
    file.with_name("resolution.yaml").write_text(f"bindings: {bindings}")
    file.with_name("typo.yaml").write_text("high_consequence: {tool: [x]}")
    file.with_name("good.yaml").write_text("high_consequence: {tools: [x]}")
    done, out, err = profile("validate", "--strict")
    assert (done, named in out + err) == (code, True)
