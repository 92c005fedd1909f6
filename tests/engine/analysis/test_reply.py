from hypothesis import given
from hypothesis import strategies as st

from sentience_engine.analysis.outcome.reply import excerpt, question_in


def test_markup_code_and_tables_give_way_to_the_prose():
    reply = "## Done\n\n- **Fixed** `total()`\n- *See* [the PR](https://a.test/1)\n\n"
    reply += "| a | b |\n|---|---|\n```py\nx = 1\n```"
    assert excerpt(reply, 200) == "Done: Fixed total(). See the PR. …"


def test_a_closing_question_outlasts_the_middle():
    reply = "It is fixed. " + "Then more. " * 30 + "Shall I push?"
    assert excerpt(reply, 50, with_question=True) == "It is fixed. Then more. Then more. … Shall I push?"
    assert "push" not in excerpt(reply, 50)


@given(st.text("ab .?`*#|\n。", max_size=300), st.booleans())
def test_it_is_one_short_line(reply, with_question):
    text = excerpt(reply, 40, with_question)
    assert len(text) <= 40 and "\n" not in text


def test_a_question_is_found_wherever_a_long_reply_was_cut():
    for rest in ("x = 1\n```", "cart.py` |\n| 6 | tax.py |"):
        reply = f"Like so:\n```py\ny = 2\n…\n{rest}\n\nReady to commit?"
        assert question_in(reply, 200) == "Ready to commit?"
        assert excerpt(reply, 200).endswith("Ready to commit?")


def test_a_short_question_comes_with_what_it_is_about():
    assert question_in("It took a while. I would drop the table. Go?", 200) == "I would drop the table. Go?"


def test_no_part_of_a_word_is_left_where_a_long_reply_was_cut():
    assert excerpt("It now chec\n…\nte. All tests pass.", 200) == "It now … All tests pass."


def test_a_reply_that_is_all_code_has_no_excerpt():
    assert excerpt("```json\n{}\n```", 200) == ""
