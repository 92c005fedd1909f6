import json
import os
import subprocess
import time

import pytest

from sentience_engine.history import latest, sessions
from sentience_engine.history.latest import projects_at
from tests.sessions import Client


@pytest.fixture
def other_project(home):
    folder = home / "blog"
    folder.mkdir()
    return folder


def started(folder, text="go", **options):
    client = Client(folder, **options)
    client.prompt(text)
    client.bash("ls")
    return client


def test_a_resumed_session_comes_before_one_that_started_later(project, monkeypatch):
    monkeypatch.chdir(project)
    resumed, later = started(project), started(project)
    later.finish()
    time.sleep(0.002)  # a record's times are in milliseconds
    resumed.prompt("and push")
    assert sessions.latest().ref.session_id == resumed.id


@pytest.mark.parametrize("is_repository", [False, True])
def test_the_project_comes_before_a_busier_one(project, other_project, home, monkeypatch, is_repository):
    if is_repository:
        subprocess.run(["git", "init", "-q", project], check=True)
    (project / "src").mkdir()
    ours = started(project)
    started(home)
    theirs = started(other_project)
    for folder, meant in ((project, ours), (project / "src", ours), (home.parent, theirs)):
        monkeypatch.chdir(folder)
        assert sessions.choose(None).session_id == meant.id


def test_a_session_that_has_only_a_log_counts(project, monkeypatch):
    monkeypatch.chdir(project)
    old = started(project, hooked=False).import_()
    new = started(project, hooked=False, clock=old.clock)
    assert sessions.choose(None).session_id == new.id
    assert not new.record.exists()


def test_a_session_that_did_nothing_is_passed_over(project, live):
    live.prompt("go")
    ghost = {"session_id": "ghost", "timestamp_utc": "2099-01-01T00:00:00.000Z", "event_type": "AGENT_REGISTERED"}
    live.record.with_name("ghost.jsonl").write_text(json.dumps(ghost) + "\n")
    found = sessions.latest()
    assert (found.ref.session_id, [ref.session_id for ref in found.passed_over]) == (live.id, ["ghost"])


def test_file_times_give_the_same_answer_as_the_index(project, other_project, home, monkeypatch):
    monkeypatch.setattr(latest, "_GHOST_BYTES", 0)
    old = started(other_project, hooked=False).import_()
    for path in (old.record, old.transcript):
        os.utime(path, (1, 1))
    new = started(project)
    assert latest.latest_in(str(project)).ref.session_id == new.id
    assert not list(home.glob(".sentience/cache/index*"))
    assert latest.latest_in(str(other_project)).ref.session_id == old.id


def test_the_gate_and_the_export_take_this_project_and_name_its_other_active_sessions(project, other_project, run):
    beside, ours = started(project, "Tidy the docs"), started(project, "Ship the cart")
    ours.bash("git push --force origin main")
    started(other_project, "A private matter")
    gate = run("sentience", "pulse", "--fail-on", "high", cwd=project)
    assert (gate.returncode, beside.id[:8] in gate.stderr) == (3, True)
    exported = run("sentience", "export", cwd=project).stdout
    assert ("Ship the cart" in exported, "private matter" in exported) == (True, False)


def test_a_project_from_windows_lies_in_no_folder_here(project, monkeypatch):
    (project / ".git").mkdir(exist_ok=True)
    monkeypatch.chdir(project)
    assert projects_at(str(project), {"C:\\work\\shop", str(project)}) == {str(project)}
