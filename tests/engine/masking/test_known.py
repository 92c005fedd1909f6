import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentience_engine.masking.known import MOST_VALUES, KnownSecrets
from sentience_engine.masking.secrets import REDACTED

VALUE = "Heron" + "vqk41x"


def reloaded(known):
    return KnownSecrets(json.loads(json.dumps(known.saved())))


def knowing(text):
    known = KnownSecrets()
    known.learn(text)
    return reloaded(known)


@pytest.mark.parametrize("place", ["§", "tool -x§ shop", "x://a/§b", "密码§です \ud83d §", "§§"])
def test_a_value_masked_once_is_masked_anywhere(place):
    known = knowing(f"the db password is {VALUE}")
    text = place.replace("§", VALUE)
    assert known.holds(text)
    assert known.mask(text) == place.replace("§", REDACTED)


def test_a_value_is_masked_earlier_in_the_text_that_names_it():
    assert KnownSecrets().mask(f"try {VALUE}; PASSWORD={VALUE}") == f"try {REDACTED}; PASSWORD={REDACTED}"


def test_an_excerpt_learns_from_what_it_cuts_off_and_leaks_no_part():
    text = f"try {VALUE} " + "x " * 5000 + f"PASSWORD={VALUE}"
    assert all(VALUE[:2] not in KnownSecrets().excerpt(text, limit) for limit in range(30))


@pytest.mark.parametrize("value", ["test", "postgres", "password123", "changeme", "a1b2", "123456"])
def test_stock_and_short_values_are_not_learned(value):
    assert knowing(f"PASSWORD={value}").saved() == {}


def test_what_is_saved_is_salted_bounded_and_holds_no_value():
    text = "\n".join(f"PASSWORD={VALUE}{number}" for number in range(1000, 2000))
    known = knowing(text)
    saved = json.dumps(known.saved())
    assert len(known.saved()["values"]) == MOST_VALUES
    assert len(saved) < 16_000
    assert VALUE[:5] not in saved
    assert known.holds(f"{VALUE}1999")
    assert known.saved()["values"] != knowing(text).saved()["values"]


@pytest.mark.parametrize("saved", [[1], "x", {"salt": "zz", "values": []}, {"salt": "00", "values": [[1, 2]]}])
def test_damaged_data_counts_as_none(saved):
    assert KnownSecrets(saved).mask(f"PASSWORD={VALUE} {VALUE}") == f"PASSWORD={REDACTED} {REDACTED}"


@given(st.text(), st.text())
def test_a_value_is_found_between_any_text(before, after):
    known = knowing(f"PASSWORD={VALUE}")
    assert not known.holds(before)
    assert VALUE not in known.mask(before + VALUE + after)


def test_a_plain_word_is_learned_unless_it_names_something_else():
    assert knowing("my password is swordfish").holds("tool -xswordfish")
    assert not knowing("postgres://bookshop:bookshop@db/bookshop").holds("cd bookshop")


def test_a_value_is_found_in_colour_and_in_an_address():
    known = knowing(f"PASSWORD='{VALUE}#!'")
    assert known.mask(f"\x1b[1m{VALUE[:3]}\x1b[0m{VALUE[3:]}#! /{VALUE}%23%21") == f"\x1b[1m{REDACTED} /{REDACTED}"


def test_a_batch_is_learned_from_before_it_is_masked():
    texts = [f"try {VALUE}", f"PASSWORD={VALUE}", f"try {VALUE[::-1]}"]
    masked = KnownSecrets().mask_all(texts, only_learn=[f"PASSWORD={VALUE[::-1]}"])
    assert masked == [f"try {REDACTED}", f"PASSWORD={REDACTED}", f"try {REDACTED}"]


def test_known_values_alone():
    text = f"{VALUE} PASSWORD={VALUE[::-1]}"
    assert knowing(f"PASSWORD={VALUE}").mask_known(text) == text.replace(VALUE, REDACTED)


def test_what_two_hooks_learned_is_merged():
    first, second = KnownSecrets(salt="session"), KnownSecrets(salt="session")
    assert not first
    first.learn(f"PASSWORD={VALUE}")
    second.learn(f"PASSWORD={VALUE[::-1]}")
    first.update(reloaded(second))
    assert first
    assert reloaded(first).mask(f"{VALUE} {VALUE[::-1]}") == f"{REDACTED} {REDACTED}"
