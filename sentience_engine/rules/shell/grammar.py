"""The tree-sitter parser for Bash, loaded as cheaply as it can be."""

from __future__ import annotations

import re
import time

from sentience_engine.rules.shell.limits import LONGEST_COMMAND, LONGEST_PARSE, MOST_PIPES, OverLimit
from sentience_engine.system.fast_imports import binding_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from tree_sitter import Node

SPACER = "\x7f"
ALWAYS_QUICK = 2_000  # bytes


_tree_sitter = binding_of("tree_sitter")
_bash = _tree_sitter.Language(binding_of("tree_sitter_bash").language())
_parser = _tree_sitter.Parser(_bash)


def parse(script: str) -> Node:
    if len(script) > LONGEST_COMMAND or script.count("|") > MOST_PIPES:
        raise OverLimit
    if not script.isascii():
        # After `{` the grammar's scanner hands any character to C's isdigit, which crashes on a high code point.
        script = re.sub(r"\{[0-9.]*+(?=[^\0-\x7f])", rf"\g<0>{SPACER}", script)
    source = script.encode(errors="replace")
    if len(source) > ALWAYS_QUICK:
        _rehearse(source)
    root: Node = _parser.parse(source).root_node
    return root


def _rehearse(source: bytes) -> None:
    """Recovering from errors can take quadratic time, so a long script is first fed in pieces, against the clock."""
    deadline = time.thread_time() + LONGEST_PARSE
    _tree_sitter.Parser(_bash).parse(lambda at, _: source[at : at + 256] if time.thread_time() < deadline else b"")
    if time.thread_time() >= deadline:
        raise OverLimit


def text_of(node: Node) -> str:
    return (node.text or b"").decode(errors="replace").replace(SPACER, "")
