"""Files as format version 1 stored them. They never change, and every later release must open them."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from sentience_hooks.install import settings, wiring
from tests.sessions import Client

STORED = Path(__file__).parent / "v1"
HEAD = "50ba165a95e1868f66c8f6c485674b45"


@pytest.fixture
def ask(home, run):
    own = home / ".sentience"
    for folder in ("traces/claude-code", "memory"):
        (own / folder).mkdir(parents=True)
    shutil.copy(STORED / "record.jsonl", own / "traces" / "claude-code" / "format-v1.jsonl")
    shutil.copy(STORED / "memory-settings.json", own / "memory" / "settings.json")
    for name in ("profile.yaml", "prices.yaml"):
        shutil.copy(STORED / name, own)
    with closing(sqlite3.connect(own / "memory" / "memory.db")) as database:
        database.executescript((STORED / "memory.sql").read_text())
    return lambda *words: json.loads(run("sentience", *words, "--json").stdout)


def test_the_record_opens_whole_with_its_profile_and_rates(ask):
    session = ask("open")
    assert (session["title"], session["origin"], session["events"]) == ("Rounding", "mixed", 32)
    (caveat,) = session["caveats"]  # this version stored no verdicts, and the transcript is gone
    assert caveat.startswith("Calls whose output is no longer known")
    assert (session["prompts"], session["turns"], len(session["calls"]), session["subagents"]) == (2, 9, 7, 1)
    assert (session["tokens"]["total"], session["before_capture"]["turns"]) == (38_970, 2)
    assert session["cost_usd"] == pytest.approx(0.03897)
    assert [file["path"] for file in session["files"]] == ["/home/dev/notes/cart.md", "/home/dev/shop/src/cart.py"]
    assert [each["rule"] for each in session["findings"]][:2] == ["force-push", "high-consequence"]


def test_the_record_verifies_and_can_be_continued(ask, project):
    assert ask("verify")["sessions"][0]["head"] == HEAD
    Client(project, "format-v1").hook("UserPromptSubmit", prompt="more")
    assert (ask("verify", "--head", HEAD)["ok"], ask("open")["prompts"]) == (True, 3)


def test_the_profile_keeps_its_fingerprint(ask, run):
    assert run("sentience", "profile", "validate", "--strict").returncode == 0
    assert "01a942b4e5cb" in run("sentience", "profile", "view").stderr


def test_the_wired_settings_are_still_ours():
    wired = settings.wired(str(STORED / "claude-settings.json"), wiring.HOOK)
    assert wired.keys() == {*wiring.EVENTS} - {"PreSkillShellCommand"}


def test_the_memory_opens(ask):
    assert [each["solution"] for each in ask("memory", "list")] == ["Round once, at the end"]
