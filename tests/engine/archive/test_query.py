import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentience_engine.archive.query import Query, fold, vocabulary
from sentience_engine.errors import SentienceError


@pytest.mark.parametrize(
    ("query", "text", "matches"),
    [
        ("round(sum(xs), 2)", "return ROUND(sum(xs), 2)", True),
        ("bug round", "a rounding bug", True),
        ('"rounding bug"', "a rounding\n  bug", True),
        ('"bug rounding"', "a rounding bug", False),
        ('echo "unclosed', 'echo "unclosed', True),
        ("'cart'", "the cart", True),
        ("丸め", "金額の丸め誤差", True),
        ("strasse", "Straße", True),
        ("café", "cafe\u0301", True),
        ("!important -rf", "rm -rf !important", True),
    ],
)
def test_what_a_query_matches(query, text, matches):
    assert Query(query).matches(text) is matches


def test_words_can_rule_a_text_out():
    query = Query("push", without=["--DRY-run"])
    assert query.matches("git push")
    assert not query.matches("git push --dry-run")


def test_a_regular_expression_is_matched_or_refused():
    assert Query(r"^pull/\d+$", is_regex=True).marks("see\npull/754") == ["pull/754"]
    with pytest.raises(SentienceError, match="not a regular expression"):
        Query("(", is_regex=True)


def test_a_snippet_starts_near_the_words_where_they_are_together():
    assert Query("round bug").snippet("bug\n" + "x" * 500 + " round bug\nhere").endswith("x round bug here")
    assert Query("fail test").snippet("a test\n" + "x" * 500 + "\nthis test will FAIL") == "this test will FAIL"


def test_short_words_count_in_a_snippet_however_often_they_came_before():
    text = "a " * 600 + "x" * 200 + " endpoint " + "x" * 200 + "\nan endpoint"
    assert Query("endpoint a").snippet(text) == "an endpoint"


@given(st.lists(st.sampled_from(["a", "is", "not", "function", "undefined", "Straße", "İİİ"]), max_size=30), st.data())
def test_a_snippet_finds_the_one_line_with_every_word(words, data):
    lines = [f"{word} {'x' * 120}" for word in words]
    lines.insert(data.draw(st.integers(0, len(lines))), "a function is not UNDEFINED")
    assert Query("undefined is not a function").snippet("\n".join(lines)).startswith("a function is not UNDEFINED")


@given(st.text("aB1_ (ßİé\u0301丸\n\u3000", max_size=30), st.integers(0, 30), st.integers(1, 8))
def test_the_vocabulary_never_rules_out_a_match(text, start, length):
    query = Query(text[start : start + length])
    if query.matches(text):
        assert all(token in vocabulary(text.encode()) for token in query.tokens)


@given(st.text())
def test_folding_is_unicode_s_own(text):
    assert fold(text) == unicodedata.normalize("NFC", text).casefold()


def test_a_long_text_s_words_stay_whole():
    assert set(vocabulary(b"Seventeen letters\n" * 100_000).split()) == {"seventeen", "letters"}


@pytest.mark.parametrize("is_regex", [False, True])
@pytest.mark.parametrize(
    ("asked", "written"),
    [
        ("Hauptstraße", "Hauptstraße"),
        ("GRÖSSE", "Größe"),
        ("istanbul", "İstanbul"),
        ("İstanbul", "İstanbul"),
        ("ışık", "IŞIK"),
        ("AÇIK", "açık"),
        ("café", "cafe\u0301"),
        ("λόγος", "λόγος"),
    ],
)
def test_a_word_that_folding_changes_is_found_and_shown(asked, written, is_regex):
    query, text = Query(asked, is_regex=is_regex), f"{'Maße ' * 300}\nDort {written} steht"
    assert query.matches(text)
    assert query.snippet(text) == f"Dort {written} steht"
    assert is_regex or [mark.lower() for mark in query.marks(text)] == [written.lower()]


def test_a_range_may_end_in_a_turkish_letter():
    query = Query("^[\u0131-ş]+[Ç-İ]", is_regex=True)
    assert (query.matches("şç"), query.matches("kç")) == (True, False)
