"""Checkpoints go when they are old, over the quota, forgotten or purged, and nothing else goes with them."""

import os
import time

from sentience_engine.checkpoints import coverage, journal, layout, objects, removal, settings, upkeep, versions, watch
from tests.checkpoints import Agent, picture, sh


def is_stored(text):
    return objects.holds(versions.blob_id(text.encode()))


def test_forgetting_a_session_leaves_the_others_whole(agent, project):
    other = Agent(project, "two")
    other.run("rm run.sh NOTES.txt")
    agent.run("echo 'only in one' > made")
    removal.forget_session("one")
    assert (journal.of_session("one"), is_stored("only in one\n")) == ([], False)
    assert other.restore() == {}
    removal.forget_session("two")
    assert [part for part in layout.PARTS if layout.listing(part)] == []


def test_a_purge_removes_the_linked_objects_and_leaves_the_repository(agent, project):
    agent.run("rm NOTES.txt")
    repository = picture(project / ".git")
    assert removal.purge() > 0
    assert (removal.disk_use(), os.listdir(layout.place())) == (0, ["locks"])
    assert picture(project / ".git") == repository
    assert {path.stat().st_nlink for path in (project / ".git/objects").rglob("*") if path.is_file()} == {1}


def test_removing_from_no_store_makes_none():
    removal.forget_session("one")
    removal.expire()
    assert (removal.purge(), removal.redact_text("x"), os.path.exists(layout.place())) == (0, 0, False)


def test_old_checkpoints_expire(agent, monkeypatch):
    with monkeypatch.context() as patch:
        long_ago = time.time() - 15 * removal.DAY
        patch.setattr(time, "time", lambda: long_ago)
        agent.run("rm NOTES.txt")
    agent.run("rm run.sh .env")
    removal.expire()
    assert ([entry.call_id for entry in agent.entries()], is_stored("my notes\n")) == (["call-2"], False)
    assert agent.restore() == {}


def test_the_oldest_go_first_past_the_quota(agent, project):
    sessions = [Agent(project, name) for name in "abc"]
    for each in sessions:
        each.run("head -c 400000 /dev/urandom > noise")
        each.run("rm noise")
    settings.change(gigabytes=0.001)
    removal.expire()
    assert [bool(each.entries()) for each in sessions] == [False, True, True]
    assert removal.disk_use() < 1_000_000


def test_a_pack_counts_once_the_repository_has_dropped_it(agent, project):
    sh(project, "head -c 500000 /dev/urandom > noise; git add noise; git commit -qm two; git gc -q; sleep 0.05")
    agent.run("true")
    shared = removal.disk_use()
    sh(project, "rm -rf .git")
    assert shared < 100_000 < 500_000 < removal.disk_use()


def test_upkeep_during_a_call_keeps_what_the_call_needs(agent, project):
    call = agent.start()
    sh(project, "rm NOTES.txt run.sh")
    watch.at_prompt("two", str(project), str(project))
    removal.forget_session("two")
    agent.finish(call)
    assert agent.restore() == {}


def test_a_stop_starts_the_upkeep_once_it_is_due(agent):
    agent.run("rm NOTES.txt")
    watch.at_stop("one")
    assert not upkeep.is_due()
    settings.change(days=1e-9)
    os.utime(layout.place("upkeep"), (0, 0))
    watch.at_stop("one")
    deadline = time.monotonic() + 30
    while is_stored("my notes\n") and time.monotonic() < deadline:
        time.sleep(0.05)
    assert not is_stored("my notes\n")


def test_redacting_removes_the_contents_that_hold_a_text(agent):
    agent.run("rm NOTES.txt .env")
    assert removal.redact_text("KEY=1") == 1
    assert list(agent.restore()) == [".env"]


def test_coverage_names_what_is_skipped(agent, project, monkeypatch):
    monkeypatch.setattr(objects, "LARGEST_FILE", 1000)
    sh(project, "seq 1000 > big")
    agent.run("true")
    found = coverage.of_project(str(project))
    assert found.skipped == {f"{project}/big": "too large to keep", f"{project}/build": "an ignored folder"}
    assert (found.files, found.sessions) == (9, 1)


def test_redacting_removes_a_snapshot_that_holds_the_text_in_a_name(agent):
    agent.run("true")
    removal.redact_text("NOTES")
    assert layout.listing(layout.TREES) == []
