import pytest

from sentience_engine.analysis.titles import LONGEST, TitlePicker, gist


def title(*prompts):
    picker = TitlePicker()
    for prompt in prompts:
        picker.add("command" if prompt.startswith("/") else "prompt", prompt)
    return picker.title


@pytest.mark.parametrize(
    ("prompt", "line"),
    [
        ("Implement the following plan:\n\n# Plan: Round the cart\n\n## Context\nIt truncates.", "Round the cart"),
        ("Implement the following plan:\r\n\r\n## Fix: cents are lost\r\n\r\nMore", "Fix: cents are lost"),
        ("Implement the following plan:\n\n# Context\n\nThe cart truncates.", "The cart truncates."),
        ("# Round the cart\nand test it", "Round the cart"),
        ("Why does this fail:\n# a comment\nexit 1", "Why does this fail: # a comment exit 1"),
        ("#12 is back", "#12 is back"),
    ],
)
def test_a_prompt_in_one_line(prompt, line):
    assert gist(prompt) == line


def test_a_long_prompt_says_that_it_is_cut():
    line = gist("word " * 500)
    assert len(line) == LONGEST and line.endswith("…")


@pytest.mark.parametrize("opener", ["1", "ls", "ls -la", "git status", "Hi!", "yes, go ahead", "/clear", "/model opus"])
@pytest.mark.parametrize("subject", ["fix tests", "/review the cart", "丸め誤差を直してください"])
def test_an_opener_gives_way_to_the_first_subject(opener, subject):
    assert title(opener, subject, "Now write the docs") == subject


def test_with_no_subject_the_best_opener_stands():
    assert title("/clear", "1", "/review", "commit this") == "/review"
    assert title("/clear", "1") == "1"
    assert title() is None
