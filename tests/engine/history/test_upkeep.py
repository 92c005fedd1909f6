import os
import time

from sentience_engine.archive.store import ARCHIVE, load
from sentience_engine.history.importing import import_from
from sentience_engine.history.storage import storage
from sentience_engine.history.upkeep import keep_up
from sentience_engine.system import paths
from sentience_engine.system.settings import update_section
from tests.engine.history.past import bring_in, past


def hours_pass():
    os.utime(paths.home("state", "last-sweep"), (0, 0))


def test_other_projects_are_kept_only_after_a_first_import(project, home):
    hooked, before = past(project, hooked=True), past(home / "workshop")
    keep_up(hooked.id, "claude-code")
    assert load(hooked.id).messages[-1].text == "Done."
    assert not ARCHIVE.has(before.id)

    import_from([], lambda *_: None)
    after = past(home / "workshop")
    keep_up(hooked.id, "claude-code")
    assert not ARCHIVE.has(after.id)
    hours_pass()
    keep_up(hooked.id, "claude-code")
    assert ARCHIVE.has(after.id)
    assert after.record.exists()

    update_section("archive", {"every_project": False})
    declined = past(home / "workshop")
    hours_pass()
    keep_up(hooked.id, "claude-code")
    assert not ARCHIVE.has(declined.id)


def test_a_record_from_before_the_archive_gets_its_conversation(project):
    client = past(project).import_()
    os.unlink(ARCHIVE.path(client.id))
    bring_in()
    assert load(client.id).messages[-1].text == "Done."


def test_sessions_near_deletion_count_until_they_are_kept(project):
    past(project)
    long_ago = time.time() - 25 * 86400
    os.utime(past(project).transcript, (long_ago, long_ago))
    assert storage().near_deletion == 1
    bring_in()
    assert (storage().near_deletion, storage().conversations) == (0, 2)
    assert storage().bytes["archive"] == sum(map(os.path.getsize, ARCHIVE.files()))
