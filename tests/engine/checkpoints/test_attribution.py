"""Each line keeps its author through later edits, moves, formatting and checkouts."""

import pytest

from sentience_engine.checkpoints.attribution import Rewrite, authors


def text(letters):
    return "".join(f"statement_number({letter})\n" if letter != "}" else "}\n" for letter in letters).encode()


def whole(author, old, new):
    return Rewrite(author, text(old), text(new))


def passage(author, old, new):
    return Rewrite(author, text(old), text(new), is_passage=True)


@pytest.mark.parametrize(
    ("rewrites", "now", "expected"),
    [
        ([whole("1", "ab", "ax}b"), whole("2", "ax}b", "ax}yb")], "ax}yb", ".112."),
        ([whole("1", "ab", "ax}b")], "pax}qb", "..11.."),
        ([whole("1", "abc", "axbc"), whole("2", "axbc", "bcax")], "bcax", "...1"),
        ([whole("1", "ab", "axb"), whole("2", "axb", "ab"), whole("3", "ab", "axb")], "axb", ".1."),
        ([whole("1", "ab", "aba")], "aba", "..1"),
        ([whole(None, "ab", "axb")], "axb", "..."),
        ([passage("1", "b", "bx}"), passage("2", "x", "y")], "a}by}c", "...21."),
        ([passage("1", "b", "bx}z")], "abx}qc", "..11.."),
        ([whole("1", "", "abc"), passage("2", "b", "x")], "axc", "121"),
    ],
)
def test_authors(rewrites, now, expected):
    assert "".join(each or "." for each in authors(rewrites, text(now))) == expected


def test_a_formatter_takes_no_line():
    rewrites = [Rewrite("1", b"", b"f(a,b)\n"), Rewrite("2", b"f(a,b)\n", b"  f(a, b)\r\n")]
    assert authors(rewrites, b"  f(a, b)\r\n") == ["1"]
