"""Diffs are rebuilt from logged edits, whether the log has whole files, hunks or only passages."""

import difflib
import random
import subprocess

import pytest

from sentience_engine.checkpoints import from_log, patch
from sentience_engine.model.messages import Result
from sentience_engine.model.tools import FileEdit
from sentience_engine.rules import facts

TEXT = "".join(f"line {number}\n" for number in range(60))


def logged(before, old, new, whole):
    after = before.replace(old, new)
    hunks = "".join(list(difflib.unified_diff(before.splitlines(True), after.splitlines(True)))[2:])
    return after, FileEdit(path="/p/f", old=old, new=new, hunks=hunks, file_before=before if whole else None)


def rebuilt(*edits):
    return from_log.file_diffs((f"call-{number}", edit) for number, edit in enumerate(edits, 1))


@pytest.mark.parametrize("seed", range(20))
def test_a_series_of_edits_adds_up_to_one_patch(tmp_path, seed):
    rng, text, edits = random.Random(seed), TEXT, []
    for number in range(6):
        old = "".join(text.splitlines(True)[(start := rng.randrange(40)) : start + rng.randint(1, 3)])
        text, edit = logged(
            text, old, "".join(f"new {number}.{n}\n" for n in range(rng.randrange(4))), rng.random() < 0.2
        )
        edits.append(edit)
    [diff] = rebuilt(*edits)
    (tmp_path / "f").write_text(TEXT)
    subprocess.run(["git", "apply"], cwd=tmp_path, input=patch.file_patch(diff, "/p"), check=True)
    assert (tmp_path / "f").read_text() == text


def test_an_edit_that_is_taken_back_is_no_change():
    text, first = logged(TEXT, "line 30\n", "thirty\n", whole=False)
    assert rebuilt(first, logged(text, "thirty\n", "line 30\n", whole=False)[1]) == []


@pytest.mark.parametrize("whole", [True, False])
def test_a_passage_with_no_place_that_is_taken_back_is_no_change(whole):
    first = FileEdit(path="/p/f", old="line 30\n", new="thirty\n")
    _, second = logged(TEXT.replace(first.old, first.new), first.new, first.old, whole)
    assert rebuilt(first, second) == []


def test_an_edit_and_its_undoing_grow_a_file_by_nothing_though_hunks_have_spaces_for_tabs():
    first = FileEdit(path="/p/f", old="a\n", new="a\n\tb\n")
    second = FileEdit(path="/p/f", old=first.new, new=first.old, hunks="@@ -1,2 +1,1 @@\n a\n-  b\n")
    growths = [facts.of_result(None, Result(id="call", edits=(edit,)))["growth"] for edit in (first, second)]
    assert growths == [[3], [-3]]


def test_hunks_that_show_no_change_do_not_hide_one():
    [diff] = rebuilt(FileEdit(path="/p/f", old="a", new="a\nb", hunks="@@ -1,1 +1,2 @@\n [redacted]\n"))
    assert (diff.added, diff.removed) == (1, 0)


def test_a_change_that_the_log_missed_starts_another_diff():
    text, first = logged(TEXT, "line 30\n", "thirty\n", whole=True)
    _, second = logged(f"by a script\n{text}", "line 31\n", "", whole=True)
    assert [(diff.added, diff.removed, diff.calls) for diff in rebuilt(first, second)] == [
        (1, 1, ["call-1"]),
        (0, 1, ["call-2"]),
    ]


def test_tabs_come_from_the_edit_and_not_from_its_hunks():
    edit = FileEdit(path="/p/f", old="\ta", new="\tb", hunks="@@ -1,1 +1,1 @@\n-  a\n+  b\n", file_before="\ta\n")
    assert rebuilt(edit)[0].new == b"\tb\n"


@pytest.mark.parametrize(
    ("fields", "change", "counts", "said"),
    [
        ({"change": "added", "new": "a\nb\n", "whole_file": True}, "added", (2, 0), []),
        ({"new": "a\n", "whole_file": True}, "modified", (1, 0), [from_log.NO_EARLIER]),
        ({"old": "a\nb", "new": "a\nc"}, "modified", (1, 1), [from_log.NO_PLACE]),
        ({"hunks": "@@ def f\n a\n-b\n+c\n@@\n+d\n"}, "modified", (2, 1), [from_log.NO_PLACE]),
        ({"change": "deleted"}, "deleted", (0, 0), [from_log.NOT_LOGGED]),
        ({"change": "renamed", "moved_to": "/p/g"}, "renamed", (0, 0), []),
    ],
)
def test_what_the_log_leaves_out_is_said(fields, change, counts, said):
    [diff] = rebuilt(FileEdit(path="/p/f", **fields))
    assert (diff.change, (diff.added, diff.removed)) == (change, counts)
    assert [*diff.remarks, *filter(None, [diff.missing])] == said
