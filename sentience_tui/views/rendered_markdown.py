"""An agent's Markdown, drawn as rows of spans. Tags and links in it stay plain text."""

from functools import cache, lru_cache
from typing import ClassVar

from markdown_it import MarkdownIt
from rich.console import Console, ConsoleOptions, RenderResult
from rich.markdown import CodeBlock, Heading, Markdown, MarkdownElement, TableElement
from rich.padding import Padding
from rich.syntax import Syntax
from rich.table import Table
from rich.theme import Theme

from sentience_tui.views.pane import Span
from sentience_tui.views.text import block, one_line

_STYLES = {
    "markdown.code": "cyan",
    "markdown.block_quote": "italic",
    "markdown.item.bullet": "dim",
    "markdown.item.number": "dim",
    "markdown.list": "none",
    "markdown.hr": "dim",
    "markdown.link": "none",
    "markdown.link_url": "underline",
    "markdown.table.border": "dim",
    "markdown.table.header": "bold",
    **{f"markdown.h{level}": "bold" for level in range(1, 7)},
}
# Past this, a text is no longer prose, and parsing it would take long.
LONGEST = 100_000


class _Heading(Heading):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        yield self.text


class _Code(CodeBlock):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        code = Syntax(str(self.text).rstrip(), self.lexer_name, theme="ansi_dark", word_wrap=True)
        yield Padding.indent(code, 2)


class _Table(TableElement):
    """Its cells wrap, where Rich's own would lose the end of a long word."""

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        for table in super().__rich_console__(console, options):
            for column in table.columns if isinstance(table, Table) else ():
                column.overflow = "fold"
            yield table


class _Reply(Markdown):
    elements: ClassVar[dict[str, type[MarkdownElement]]] = Markdown.elements | {
        "heading_open": _Heading,
        "fence": _Code,
        "code_block": _Code,
        "table_open": _Table,
    }

    def __init__(self, text: str) -> None:
        super().__init__("", hyperlinks=False)
        self.parsed = _parser().parse(text)
        # Agents break a line where they mean one.
        for token in self.parsed:
            for child in token.children or ():
                if child.type == "softbreak":
                    child.type = "hardbreak"


@lru_cache(4096)
def markdown_rows(text: str, width: int) -> list[list[Span]]:
    console = _console()
    safe = block(text)
    drawn = _Reply(safe.plain) if len(text) <= LONGEST else safe
    lines = console.render_lines(drawn, console.options.update_width(width), pad=False)
    rows = [[(one_line(each.text), str(each.style) if each.style else "") for each in line] for line in lines]
    while rows and not "".join(text for text, _ in rows[0]).strip():
        del rows[0]
    return rows


@cache
def _parser() -> MarkdownIt:
    """Rich's own parser would drop whatever looks like a tag, such as <T>, and the address of an image."""
    return MarkdownIt("commonmark", {"html": False}).enable(["strikethrough", "table"]).disable("image")


@cache
def _console() -> Console:
    return Console(theme=Theme(_STYLES), color_system="standard", markup=False, emoji=False, highlight=False)
