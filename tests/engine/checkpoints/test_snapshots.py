"""A snapshot that is carried from scan to scan stays what a fresh scan would see."""

import os
import random
import sys

import pytest

from sentience_engine.checkpoints import objects, pages, scan, snapshots, stamps, trees
from tests.checkpoints import sh
from tests.engine.checkpoints.test_properties import mutate


@pytest.fixture(autouse=True)
def small_and_trusted_pages(monkeypatch):
    """Otherwise a test's tree is one page, and so new that all of it is listed again."""
    monkeypatch.setattr(pages, "FOLDERS_IN_A_PAGE", 2)
    monkeypatch.setattr(snapshots, "_MAPPED_FROM_BYTES", 1500)
    monkeypatch.setattr(scan.Scan, "_racy", lambda *_: 0)


def take(project):
    return trees.take(str(project), objects.Saver(keep=False, quota=0))


def test_both_readers_give_the_stamps_of_lstat(agent, project):
    os.utime(project / "run.sh", ns=(0, -1))
    names = [b".", b"link", b"run.sh", b"src/deep/b.py"] * 40
    expected = stamps.of([os.lstat(project / name.decode()) for name in names])
    top = os.open(project, os.O_RDONLY)
    for reader in (stamps.reader(top), stamps.Reader(top)):
        assert reader.read(names) == expected
        assert reader.read([*names, b"absent"]) == expected + bytes(stamps.SIZE)
    os.close(top)


def test_a_python_without_ctypes_still_scans(agent, monkeypatch):
    monkeypatch.setitem(sys.modules, "_ctypes", None)
    assert agent.listed(agent.run("echo 1 >> src/deep/b.py")) == {"src/deep/b.py": "modified"}


def test_an_unchanged_tree_is_not_saved_again(agent, project):
    assert take(project).began == take(project).began
    saved = os.stat(snapshots.path_of(str(project))).st_ino
    take(project)
    assert os.stat(snapshots.path_of(str(project))).st_ino == saved


@pytest.mark.parametrize("seed", range(4))
def test_it_follows_any_changes(project, seed):
    rng = random.Random(seed)
    folders = [project / name for name in ("x", "x.y", "x/y", "x/y/z", "z")]
    before = take(project)
    for _ in range(15):
        folder = rng.choice(folders)
        folder.mkdir(parents=True, exist_ok=True)
        mutate(folder, rng)
        sh(project, f"rm -rf {rng.choice([*folders, *['absent'] * 20])}; sleep 0.01")
        after = take(project)
        fresh = scan.Scan(snapshots.Snapshot(str(project), keep=False), objects.Saver(False, 0), 60).run()
        old, new = dict(before.everything()), dict(fresh.everything())
        assert dict(after.everything()) == new
        assert after.folders.count() == fresh.folders.count()
        changed = {path for path in old | new if old.get(path) != new.get(path)}
        assert {each[0] for each in snapshots.differences(before, after)} == changed
        before = after


@pytest.mark.parametrize("share", [0.02, 0.1, 0.3, 0.5, 0.7, 0.9, 0.98])
def test_a_damaged_snapshot_is_made_again_before_the_call_that_needs_it(agent, project, share):
    agent.run("true")
    path = snapshots.path_of(str(project))
    with open(path, "r+b") as file:
        file.seek(int(os.path.getsize(path) * share))
        file.write(b"\xaa" * 20)
    assert snapshots.load(path) is None
    changes = agent.run("rm NOTES.txt src/deep/b.py")
    assert agent.listed(changes) == {"NOTES.txt": "deleted", "src/deep/b.py": "deleted"}
    assert changes.lost == [str(project / "NOTES.txt")]
