"""The report as one HTML file, which runs no script and loads nothing."""

from collections.abc import Collection, Iterable, Iterator
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from sentience_tui.export.outline import FOOTNOTE, NO_CONVERSATION, IndexRow, Outline
from sentience_tui.views.styles import SEVERITY_GLYPHS
from sentience_tui.views.text import compact, count, many_lines, money


def document(index: list[IndexRow], sessions: Iterable[str]) -> Iterator[str]:
    """`sessions` is the text that `session` gave."""
    page = _environment().get_template("page.html")
    return page.generate(index=index, sessions=map(Markup, sessions), footnote=FOOTNOTE)


def session(outline: Outline, number: int, extras: Collection[str]) -> str:
    template = _environment().get_template("session.html")
    return template.render(outline=outline, anchor=f"s{number}", with_conversation="conversation" in extras)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("sentience_tui.export"),
        autoescape=True,
        finalize=_visible,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {"compact": compact, "counted": count, "money": money}
    environment.globals |= {"glyphs": SEVERITY_GLYPHS, "no_conversation": NO_CONVERSATION}
    return environment


def _visible(value: object) -> object:
    """Every value in a template passes here, so none can bring a control character into the page."""
    if isinstance(value, str) and not isinstance(value, Markup):
        return many_lines(value)
    return value
