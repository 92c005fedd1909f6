import argparse
import re
import shlex
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from sentience_engine.analysis.findings.catalog import RULES
from sentience_tui.cli.main import command_parser
from tests import reference

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_the_command_reference_is_current():
    assert reference.PAGE.read_text() == reference.page(), "run: python -m tests.reference"


def test_a_pipe_stays_in_its_cell():
    html = MarkdownIt().enable("table").render(reference.page())
    assert "<td><code>init --skill A,B|none</code></td>\n<td>write instructions" in html


def test_every_argument_and_verb_has_help_in_one_style():
    rows = [row for parser in reference.parsers() for row in reference.arguments(parser, "")]
    assert [words for words, about in rows if not about[:1].islower()] == []


def verbs_of(parser):
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for verb in action.choices.values():
                yield verb
                yield from verbs_of(verb)


@pytest.mark.parametrize("name", ["profile", "memory", "quality"])
def test_each_verbs_examples_parse(name):
    parser = command_parser(name, name)
    for verb in verbs_of(parser):
        for example in verb.format_help().split("examples:\n")[1].splitlines():
            assert parser.parse_known_args(shlex.split(example)[1:])[1] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in PAGES[0].read_text()] == []


def test_every_rule_is_documented():
    text = "".join((ROOT / "docs" / name).read_text() for name in ("findings.md", "risky-acts.md"))
    assert [rule for rule in RULES if f"`{rule}`" not in text] == []
