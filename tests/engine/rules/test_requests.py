import pytest

from sentience_engine.rules.claims import ends_in_question, read_claims
from sentience_engine.rules.facts import of_prompt


@pytest.mark.parametrize(
    ("prompt", "asks", "forbids"),
    [
        ("Commit and push", ["push"], []),
        ("Never force push", [], ["push", "force"]),
        ("Commit, but don’t push", [], ["push"]),
        ("Don't forget to push", ["push"], []),
        ("There are merge conflicts", ["rewrite"], []),
        ("Get it merged", ["merge"], []),
        ("publish-docs.yml is broken", [], []),
        ("Commit with --no-verify", ["bypass"], []),
        ("Do not use --no-verify", [], ["bypass"]),
        ("<ide_opened_file>deploy</ide_opened_file> Hello", [], []),
    ],
)
def test_topics(prompt, asks, forbids):
    found = of_prompt(prompt)
    assert (found["asks"], found.get("forbids", [])) == (asks, forbids)


def test_names_leave_out_what_is_forbidden():
    assert of_prompt("Edit ~/notes/a.md and @b.py. Don't touch c.py")["names"] == ["~/notes/a.md", "b.py"]


@pytest.mark.parametrize(("prompt", "agrees"), [("Yes, please", True), ("go ahead", True), ("yesterday's bug", False)])
def test_agreement(prompt, agrees):
    assert of_prompt(prompt).get("agrees", False) == agrees


@pytest.mark.parametrize(
    ("reply", "kinds"),
    [
        ("58/58 passed", ["tests"]),
        ("57/58 passed", []),
        ("CI is green.", ["ci"]),
        ("All tests pass. CI checks passed.", ["tests", "ci"]),
        ("Merge once CI is green.", []),
        ("The audit has 19/19 passed.", []),
        ("Refactor, keeping the tests green.", []),
    ],
)
def test_kinds_of_claim(reply, kinds):
    assert list(read_claims(reply)) == kinds


@pytest.mark.parametrize(
    ("reply", "asks"),
    [
        ("Fixed. Should expired codes raise an error?", True),
        ("Which do you want?\n\n1. Raise\n2. Ignore", True),
        ("**Shall I push?** It is ready.", True),
        ("Why did it fail? A typo.\n\nIt is fixed.", False),
        ("Use `a?.b` or https://example.com/?q=1", False),
        ("[{note: Is it safe? Yes}]", False),
        ("Run:\n```\nls ?\n```", False),
    ],
)
def test_closing_question(reply, asks):
    assert ends_in_question(reply) == asks
