"""Memory databases as each release wrote them."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

STORED = Path(__file__).parent


@pytest.fixture
def memory(home, run):
    def opened(sample):
        (home / ".sentience" / "memory").mkdir(parents=True)
        with closing(sqlite3.connect(home / ".sentience" / "memory" / "memory.db")) as database:
            database.executescript((STORED / sample).read_text())
        return lambda *words: json.loads(run("sentinel", *words, "--json", check=True).stdout)

    return opened


def test_version_1_keeps_its_revisions_recalls_drafts_and_open_episodes(memory):
    ask = memory("v1/memory-with-drafts.sql")
    [experience] = ask("list")
    assert [each["solution"][:9] for each in ask("history", experience["id"])] == ["I wrapped", "I passed "]
    assert [each["outcome"] for each in ask("detail", experience["id"])["advice"]] == ["effective", "ineffective"]

    given_up, still_open = (ask("review", "detail", each["id"]) for each in ask("review", "list"))
    assert (given_up["outcome"], len(given_up["transcript"]), given_up["recalled"]) == (
        "abandoned",
        3,
        [experience["id"]],
    )
    assert given_up["summary"]["error_signatures"] == ["TypeError: getUser.mockResolvedValue is not a function"]
    assert still_open["summary"]["failed_approaches"] == ["I pinned the base image."]
    assert "failed" not in [each["result"] for each in ask("review", "confirm", "--all")]


def test_version_2_keeps_its_counts_and_what_the_user_said(memory):
    ask = memory("v2-memory/memory.sql")
    [listed] = ask("list")
    experience = ask("detail", listed["id"])
    assert (experience["general"], experience["times"], experience["cost_usd"]) == (True, 2, pytest.approx(0.06))
    assert [each["outcome"] for each in experience["advice"]] == ["not relevant"]
    [draft] = ask("review", "list")
    assert (draft["problem"], draft["times"]) == ("`gh pr diff 8 --stat` fails: unknown flag: --stat", 1)


def test_status_keeps_its_keys_and_settings_of_version_1_still_apply(memory, home):
    ask = memory("v1/memory-with-drafts.sql")
    settings = {"debug": True, "analysis": {"frustrationThreshold": 0.6}}
    (home / ".sentience" / "memory" / "settings.json").write_text(json.dumps(settings))
    status = ask("status")
    assert (status["enabled"], status["debug"], status["experiences"], status["drafts"]) == (True, True, 1, 2)
    assert (status["open_episodes"], status["waiting_events"]) == (0, 0)
    assert status["problems"] == ["analysis.frustrationThreshold is not a setting"]
