from hypothesis import given
from hypothesis import strategies as st

from sentience_engine.system.substrings import Substrings

WANTED = ["ab", "aba", "● ", "密", "?"]


@given(st.lists(st.sampled_from("abA ●密\ud800")).map("".join))
def test_the_same_strings_are_found_before_and_after_much_was_searched(text):
    expected = {each for each in WANTED if each in text}
    substrings = Substrings(WANTED)
    assert set(substrings.found_in(text)) == expected
    substrings.found_in(" " * 100_000)
    assert set(substrings.found_in(text)) == expected
