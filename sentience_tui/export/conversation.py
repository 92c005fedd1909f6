"""A conversation as Markdown. Replies keep their formatting, but none can hold HTML, load an image or run on."""

import re
from collections.abc import Iterable, Iterator

from markdown_it import MarkdownIt

from sentience_engine.archive.outline import Entry
from sentience_tui.views.markdown_text import code, code_block, prose
from sentience_tui.views.text import block, local, short_path

LONGEST_SUBJECT = 200
# A span of code or an escape, which stay as they are, or what starts a tag or an image.
_ACTIVE = re.compile(r"(\\.|(?<!`)(`++)(?:(?!\n\n).){1,2000}?(?<!`)\2(?!`))|<(?=[A-Za-z/!?])|(?<=!)\[", re.DOTALL)
_BLOCKS = MarkdownIt("commonmark", {"html": False}).disable("inline")


def conversation_document(title: str, entries: Iterable[Entry], project: str, full: bool) -> Iterator[str]:
    """With `full`, each call has its arguments, changes and output."""
    yield f"# {prose(title)}\n"
    day = ""
    was_listing = False
    for entry in entries:
        if not entry.parents and local(entry.time, "%A %d %B %Y") not in (day, ""):
            day = local(entry.time, "%A %d %B %Y")
            was_listing = False
            yield f"\n**{day}**\n"
        is_listed = entry.kind in ("call", "subagent") and not full
        if not (is_listed and was_listing):
            yield "\n"
        was_listing = is_listed
        margin = "> " * len(entry.parents)
        text = "\n\n".join(filter(None, _blocks(entry, project, full)))
        yield "".join(f"{margin}{line}".rstrip() + "\n" for line in text.split("\n"))


def _quoted(text: str) -> str:
    return "\n".join(f"> {line}" for line in _inert(text).split("\n"))


def _blocks(entry: Entry, project: str, full: bool) -> Iterator[str]:
    if entry.kind == "prompt":
        name = f"Prompt {entry.prompt}" if entry.prompt else "Prompt from before the fork"
        yield f"## {name} · {local(entry.time, '%H:%M')}".removesuffix(" · ")
        yield _quoted(entry.text)
    elif entry.kind == "remark":
        yield from ("**You:**", _quoted(entry.text))
    elif entry.kind in ("task", "reply"):
        yield _inert(entry.text)
    elif entry.kind == "compaction":
        yield f"*{entry.text}*"
    else:
        subject = short_path(entry.text, project)
        is_cut = len(subject) > LONGEST_SUBJECT
        outcome = f" ({entry.outcome})" if entry.outcome not in ("", "ok") else ""
        shown = f"{subject[:LONGEST_SUBJECT]}…" if is_cut else subject
        yield f"- **{prose(entry.tool or 'Subagent')}** {code(shown)}{outcome}"
        if full:
            yield _fenced(subject if is_cut or "\n" in subject else "")
            yield from (_fenced(entry.arguments), _fenced(entry.diff, "diff"), _fenced(entry.output))


def _inert(markdown: str) -> str:
    """Code goes into fences that surely close. In the rest, what would start a tag or an image is escaped."""
    lines = block(markdown).plain.strip("\n").split("\n")
    parts = []
    done = 0
    for token in _BLOCKS.parse("\n".join(lines)):
        if token.type in ("fence", "code_block") and token.map:
            start, end = token.map
            if start > done:
                parts.append(_escaped(lines[done:start]))
            if token.type == "fence" and token.level == 0:
                parts.append(_fenced(token.content, re.sub(r"\W.*", "", token.info.strip())))
            else:
                parts += lines[start:end]
            done = end
    return "\n".join([*parts, _escaped(lines[done:])]).rstrip()


def _escaped(lines: list[str]) -> str:
    return _ACTIVE.sub(lambda found: found[1] or f"\\{found[0]}", "\n".join(lines))


def _fenced(text: str, language: str = "") -> str:
    return code_block(text.strip("\n"), language) if text.strip() else ""
