from pathlib import Path

import pytest

from sentience_engine.analysis.causes import misses
from sentience_engine.analysis.policy.analyzers import BASELINE_SHARE
from sentience_tui.cli.main import main
from sentience_tui.demo import sandbox, story
from sentience_tui.demo.project import COMMITTED, UNCOMMITTED
from tests.checkpoints import picture


@pytest.mark.parametrize(
    ("name", "figures"),
    [
        ("undeclared-intent", ["Undeclared 1,000 20.7%", "Total 4,840", "turn-3 · 1,000 tokens · slack.write_message"]),
        ("closed-loop", ["Declared 3,720 100.0%", "Bash in turn-3", "fs.write in turn-2"]),
        ("declare-intent", ["declared Undeclared 3,840 100.0%", "after turn 1 Undeclared 1,440 37.5%"]),
    ],
)
def test_a_demo_gives_its_figures_and_records_nothing(sentience, home, name, figures):
    words = sentience("demo", name).words
    assert [figure for figure in figures if figure not in words] == []
    assert not (home / ".sentience/traces").exists()


def test_the_showcase_needs_no_sessions(sentience):
    pulse = sentience("pulse", "--showcase", "--json").json
    assert (pulse["status"], pulse["session_summary"]["total_events"], pulse["profile_loaded"]) == ("ok", 8, True)
    intent = sentience("analyze", "undeclared-intent", "--showcase", "--json").json
    assert intent["tool_token_attribution"]["tokens_on_turns_with_tool_calls"] == 3720
    assert intent["high_consequence_events"] == [{"turn_id": "turn-3", "tool_id": "Bash", "event_index": 6}]
    assert sentience("analyze", "policy-violations", "--showcase", "--json").json["status"] == "no_violations"


def test_explain_keeps_the_keys_that_scripts_use(sentience):
    method = sentience("explain", "--json").json
    prose = {
        "summary",
        "token_classes_note",
        "dedupe_rule",
        "attribution_boundary",
        "operation_types_note",
        "join_keys",
    }
    assert list(method) == sorted(method)
    assert (method["methodology_version"], method["operation_types"]) == (1, ["READ", "WRITE", "DELETE", "EXECUTE"])
    assert method["token_classes"].keys() == {"prompt", "completion", "cached_read", "cached_write"}
    words = sentience("explain").words
    assert all(text in words for text in (*map(method.get, prose), *method["figures"].values()))


def test_explain_states_the_thresholds_that_the_engine_uses(sentience):
    figures = sentience("explain", "--json").json["figures"]
    assert f"over {BASELINE_SHARE:.0%}" in figures["codes"]
    assert f"{misses.SMALLEST_MISS:,} tokens or more" in figures["cache_misses"]


def test_the_demo_can_be_undone_and_leaves_nothing_behind(home, monkeypatch):
    monkeypatch.setenv("SENTIENCE_HOME", str(home / "records"))
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home / "claude"))
    before = picture(home)
    with sandbox.entered():
        project = Path.cwd()
        assert main(["restore", story.SESSION_ID, "--prompt", "1", "--yes"]) == 0
        assert {name: (project / name).read_text() for name in COMMITTED | UNCOMMITTED} == COMMITTED | UNCOMMITTED
    assert not project.parent.exists()
    assert picture(home) == before


def test_the_showcase_has_finished(sentience):
    assert "stopped" not in sentience("pulse", "--showcase").words.lower()
