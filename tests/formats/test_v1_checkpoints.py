"""A version 1 journal with its contents. It never changes, and every later release must read it."""

import shutil
from pathlib import Path

from sentience_engine.checkpoints import journal, layout, net, restore, restore_plan

SAMPLE = Path(__file__).parent / "v1-checkpoints"


def test_it_gives_its_diffs_and_its_earlier_files(home):
    shutil.copytree(SAMPLE, layout.place())
    entries = journal.of_session("sample")
    assert [(diff.path, diff.change, diff.old, diff.new) for diff in net.file_diffs(entries)] == [
        ("/shop/a.txt", "modified", b"one\n", b"two\n"),
        ("/shop/link", "added", None, b"a.txt"),
        ("/shop/old/notes.txt", "deleted", b"notes\n", None),
        ("/shop/start.sh", "renamed", b"run\n", b"run\n"),
    ]
    restore.write_copies(restore_plan.copies(entries), str(home / "earlier"))
    assert (home / "earlier/old/notes.txt").read_text() == "notes\n"
