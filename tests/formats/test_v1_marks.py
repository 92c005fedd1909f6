"""Version 1 of the user's marks, and of the settings for alerts. They never change, and must always read the same."""

from pathlib import Path

import pytest

from sentience_engine.attention.budgets import limits
from sentience_engine.attention.settings import notify_settings
from sentience_engine.sessions.marks import Mark, all_marks, last_looked


@pytest.fixture(autouse=True)
def sample(home, monkeypatch):
    monkeypatch.setenv("SENTIENCE_HOME", str(Path(__file__).parent / "v1-marks"))


def test_the_marks():
    assert last_looked() == "2026-03-03T08:15:00.000Z"
    assert all_marks() == {
        "3fa1": Mark(name="Möwe billing", read="2026-03-01T09:00:05.000Z", reviewed="2026-03-02T10:00:00.000Z"),
        "77b0": Mark(read="2026-03-01T11:30:00.000Z"),
    }


def test_the_settings():
    assert notify_settings() == {"enabled": True, "command": "cat >> alerts.jsonl", "long_turn_seconds": 120}
    assert limits() == {"daily": 20, "monthly": 250.5}
