import json
import subprocess
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentience_tui.views.pane import width_of
from sentience_tui.views.statusline import status_line
from tests.engine.history.past import fork
from tests.test_layers import loaded_by

FIGURES = {
    "cost": {"total_cost_usd": 2.1},
    "context_window": {"used_percentage": 41},
    "rate_limits": {"five_hour": {"used_percentage": 62.4}, "seven_day": {"used_percentage": 18}},
}
THEIRS = {"type": "command", "command": """echo "it's $(head -c 13)" """, "padding": 1}


@pytest.fixture
def line(run, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    monkeypatch.setenv("COLUMNS", "120")

    def line(client, **fields):
        done = run("sentience", "statusline", input=json.dumps(client.payload("Status", **fields)))
        assert (done.returncode, done.stderr, done.stdout.count("\n")) == (0, "", 1)
        return done.stdout.strip()

    return line


def test_it_follows_the_session_without_the_index(live, line, home):
    assert line(live) == "Sentience"
    live.prompt("Fix the cart")
    live.bash("pytest", output="3 passed in 0.1s")
    assert line(live, **FIGURES) == "✓ no findings · tests passed · $2.10 · context 41% · 5h 62% · 7d 18%"
    live.edit("cart.py")
    live.bash("git push --force")
    assert line(live) == "▲1 Force push · tests passed, edited since · $0.05"
    assert not list(home.glob(".sentience/cache/index*"))


def test_a_fork_shows_none_of_its_parent_s_findings_or_cost(live, line):
    live.prompt("Fix the cart")
    live.bash("git push --force")
    live.finish()
    child = fork(live)
    child.hooked = True
    child.prompt("Go on")
    child.bash("ls")
    assert line(live) == "▲1 Force push · $0.03"
    assert line(child) == "✓ no findings · $0.02"


def test_a_session_without_hooks_is_read_from_its_transcript(past, line, home):
    past.prompt("Fix the cart")
    assert line(past) == "✓ no findings"
    past.bash("pytest", error="Exit code 1\n1 failed, 2 passed in 0.1s")
    assert line(past) == "✓ no findings · tests failed · $0.02"
    assert not list(home.glob(".sentience/traces/**/*.jsonl"))


def test_an_unchanged_session_is_not_analysed_again(live, line):
    live.prompt("Fix the cart")
    line(live)
    modules = loaded_by("from sentience_tui.cli.main import main\nmain(['statusline'])", json.dumps(live.payload("")))
    assert not {"msgspec", "rich", "sqlite3", "sentience_engine.analysis"} & set(modules)


@pytest.mark.parametrize("text", ["", "[1", "[]", '{"session_id": 3, "cost": {"total_cost_usd": NaN}}'])
def test_bad_input_gives_a_line_that_claims_nothing(run, text):
    done = run("sentience", "statusline", input=text)
    assert (done.returncode, done.stderr, done.stdout) == (0, "", "\x1b[33m? findings not known\x1b[0m\n")


@given(st.integers(1, 140))
def test_it_fits_and_the_findings_go_last(width):
    standing = {"findings": {"high": 1, "medium": 2}, "worst": "Force push", "tests": "failed"}
    limit = {"used_percentage": 91, "resets_at": time.time() + 600}
    spans = status_line(FIGURES | {"rate_limits": {"seven_day": limit}}, standing, [], width)
    assert width_of(spans) <= width
    assert spans[0][0].startswith("▲")
    assert width < 30 or ("7d 91%" in spans[-1][0])


def test_a_limit_whose_window_has_reset_is_left_out():
    limits = {"five_hour": {"used_percentage": 91, "resets_at": 1}, "seven_day": {"used_percentage": 18}}
    standing = {"findings": {}, "worst": "", "tests": "none"}
    line = "".join(text for text, _ in status_line(FIGURES | {"rate_limits": limits}, standing, [], 140))
    assert ("7d 18%" in line, "91%" in line) == (True, False)


@pytest.mark.parametrize("place", ["shop/.claude/settings.local.json", ".claude/settings.json"])
def test_init_keeps_the_user_s_line_and_remove_puts_all_back(run, home, project, place):
    theirs, local = home / place, project / ".claude/settings.local.json"
    theirs.parent.mkdir()
    before = json.dumps({"statusLine": THEIRS}, indent=2) + "\n"
    theirs.write_text(before)
    assert "Status line wired" in run("sentience", "init", "claude-code", project, "--statusline").stdout
    assert "Status line already wired" in run("sentience", "init", "claude-code", project, "--statusline").stdout
    wired = json.loads(local.read_text())["statusLine"]
    shown = subprocess.run(wired["command"], shell=True, input='{"session_id": "s"}', capture_output=True, text=True)
    assert (shown.stdout, wired["padding"]) == ('it\'s {"session_id"\nSentience\n', 1)
    run("sentience", "init", "claude-code", project, "--remove")
    assert (theirs.read_text(), local.exists()) == (before, local == theirs)
