import json
from pathlib import Path

import pytest

from sentience_engine.errors import SentienceError
from sentience_engine.memory import diagnostics
from sentience_engine.memory.settings import load_settings, save_settings, settings_file
from tests.engine.memory.sessions import configure


def test_an_invalid_value_falls_back_alone_and_is_reported():
    configure(enabled=False, recall={"maxAdvicesPerSession": 0, "minScore": 0.7, "minscore": 1}, llm={"provider": 3})
    settings = load_settings()
    assert (settings.enabled, settings.max_advices, settings.min_score, settings.provider) == (
        False,
        5,
        0.7,
        "embedded",
    )
    assert sorted(problem.split()[0] for problem in settings.problems) == [
        "llm.provider",
        "recall.maxAdvicesPerSession",
        "recall.minscore",
    ]


def test_a_switch_that_cannot_be_read_is_off():
    configure(enabled="false")
    assert not load_settings().enabled


def test_a_file_saved_on_windows_reads_the_same_and_keeps_its_keys(home):
    configure()
    Path(settings_file()).write_bytes(b'\xef\xbb\xbf{\r\n"storage": {"dbPath": "~/m.db"}}\r\n')
    save_settings({"debug": True})
    assert load_settings().database == str(home / "m.db")
    assert json.loads(Path(settings_file()).read_text()) == {"storage": {"dbPath": "~/m.db"}, "debug": True}


@pytest.mark.parametrize("content", ['{"enabled": false,', "[]"])
def test_a_file_that_cannot_be_read_is_never_overwritten(content):
    configure()
    Path(settings_file()).write_text(content)
    with pytest.raises(SentienceError, match=r"settings\.json"):
        save_settings({"enabled": True})
    assert Path(settings_file()).read_text() == content


def test_the_log_is_capped_and_followed_past_the_cap(monkeypatch):
    monkeypatch.setattr(diagnostics, "LOG_BYTES", 100)
    diagnostics.log("first " * 30)
    lines = diagnostics.follow_log()
    assert "first" in next(lines)
    diagnostics.log("second")
    assert next(lines).endswith(" second\n")
    assert "first" not in Path(diagnostics.log_file()).read_text()
    lines.close()
