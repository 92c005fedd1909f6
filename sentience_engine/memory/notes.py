"""Reads a Markdown note as a summary, by its headings."""

from __future__ import annotations

import re
from collections import defaultdict

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from sentience_engine.memory.records import Summary

_HEADINGS = {
    "problem": r"problems?|issues?|symptoms?",
    "failed": r"failed[ _-]approach(?:es)?|(?:what (?:i|we) )?tried",
    "solution": r"solutions?|fix(?:es)?",
    "lessons": r"lessons?(?: learn(?:ed|t))?",
}
_FRONT_MATTER = re.compile(r"\A---\n.*?\n---\n", re.DOTALL)
_LIST_MARKER = re.compile(r"\A(?:[-*+]|\d+[.)])\s+")


def parse_note(text: str) -> Summary:
    lines = _FRONT_MATTER.sub("", text).split("\n")
    blocks = SyntaxTreeNode(MarkdownIt().parse("\n".join(lines))).children

    def source(node: SyntaxTreeNode) -> str:
        return "\n".join(lines[slice(*node.map or (0, 0))]).strip()

    sections: dict[str, list[str]] = defaultdict(list)
    title, field, level = "", "other", "h0"
    for block in blocks:
        if block.type == "heading":
            heading = block.children[0].content
            if known := _known_heading(heading):
                (field, rest), level = known, block.tag
                sections[field] += filter(None, [rest])
            elif block is blocks[0]:
                title = heading
            else:
                field = field if block.tag > level else "other"  # a subheading stays in its section
                sections[field].append(heading)
        elif block.type.endswith("_list") and field in ("failed", "lessons"):
            sections[field] += filter(None, (_LIST_MARKER.sub("", source(item)) for item in block.children))
        elif block.type != "hr":
            sections[field].append(source(block))

    rest_of_note = sections["other"]
    problem = "\n\n".join(sections["problem"]) or title or (rest_of_note.pop(0) if rest_of_note else "")
    return Summary(
        problem=problem,
        failed_approaches=sections["failed"],
        solution="\n\n".join(sections["solution"]) or None,
        lessons=[*sections["lessons"], *filter(None, ["\n\n".join(rest_of_note)])],
    )


def _known_heading(heading: str) -> tuple[str, str] | None:
    """The field that a heading names, and any text after its colon."""
    for field, names in _HEADINGS.items():
        if match := re.fullmatch(rf"[\W\d_]*(?:the )?(?:{names})[\s*_]*(?::[\s*_]*(.*))?", heading, re.I | re.S):
            return field, match[1] or ""
    return None


def write_note(summary: Summary) -> str:
    """The Markdown that `parse_note` reads back."""

    def items(texts: list[str]) -> str:
        return "\n".join("- " + text.replace("\n", "\n  ") for text in texts)

    sections = {
        "Problem": summary.problem,
        "Failed approaches": items(summary.failed_approaches),
        "Solution": summary.solution or "",
        "Lessons": items(summary.lessons),
    }
    return "".join(f"## {heading}\n\n{text}\n\n" for heading, text in sections.items())
