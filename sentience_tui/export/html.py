"""The report as one HTML file, which runs no script and loads nothing."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from sentience_tui.export.outline import FOOTNOTE, Outline
from sentience_tui.views.styles import SEVERITY_GLYPHS
from sentience_tui.views.text import compact, count, money, one_line


def document(outlines: Iterable[Outline]) -> Iterator[str]:
    remaining = iter(outlines)
    first = list(islice(remaining, 2))
    title = first[0].title if len(first) == 1 else "Sessions"
    page = _environment().get_template("page.html")
    return page.generate(title=title, outlines=chain(first, remaining), footnote=FOOTNOTE)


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
    environment.filters |= {"compact": compact, "counted": count, "money": money, "figure": "{:,}".format}
    environment.globals["glyphs"] = SEVERITY_GLYPHS
    return environment


def _visible(value: object) -> object:
    """Every value in a template passes here, so none can bring a control character into the page."""
    if isinstance(value, str) and not isinstance(value, Markup):
        return one_line(value)
    return value
