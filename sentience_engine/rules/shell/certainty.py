"""Which of a script's changes to files hang on a condition."""

from __future__ import annotations

from sentience_engine.rules.sensitive_paths import words
from sentience_engine.rules.shell.grammar import text_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from tree_sitter import Node

# These are taken to succeed, as they are when they stand alone.
ROUTINE = words("cd pushd popd mkdir touch rm mv cp ln chmod cat echo printf sed sleep true")
MOST_ROUTINE_PARTS = 50  # bounds the work on a long list
NEVER_FAIL = words("variable_assignment declaration_command comment file_redirect heredoc_redirect")
# What these hold may not run: the parts after one of their keywords, and a function's body.
BRANCHING = words("if_statement while_statement case_statement function_definition")
BRANCH_STARTS = words("then do_group case_item compound_statement")


class Certainty:
    """Tells the changes that a script has surely made if it exits with 0 from those that hang on a condition.

    It hears of each change as the script is walked. Afterwards, each construct doubts those made since its `mark`.
    """

    def __init__(self) -> None:
        self._all: set[tuple[str, bool]] = set()  # a path, and whether it is removed
        self._sure: list[tuple[tuple[str, bool], bool]] = []  # a change, and whether only the exit code proves it
        self.remade: set[str] = set()  # the paths that were removed, and last written
        self.hides_errors = False  # the command in hand sends its complaints to a file
        self._may_have_ended = False
        self._may_have_left_loop = False

    def changes(self, path: str, removes: bool) -> None:
        self._all.add((path, removes))
        if removes:
            self.remade.discard(path)
        elif (path, True) in self._all:
            self.remade.add(path)
        if not (self._may_have_ended or self._may_have_left_loop):
            self._sure.append(((path, removes), self.hides_errors))

    def may_fail(self, start: int) -> None:
        """Only the exit code proves the changes since the mark."""
        self._sure[start:] = [(change, True) for change, _ in self._sure[start:]]

    def runs(self, argv: list[str]) -> None:
        """`test -d x || exit 0` guards all that follows it. Another exit code would show as a failure."""
        self._may_have_ended |= argv == ["exit", "0"]
        self._may_have_left_loop |= argv[0] in ("continue", "break")

    def loop_body_ends(self) -> None:
        self._may_have_left_loop = False

    def doubted(self) -> set[str]:
        return {path for path, _ in self._all.difference(change for change, _ in self._sure)}

    def mark(self) -> int:
        return len(self._sure)

    def after_part(self, start: int, part: Node, earlier: list[Node]) -> None:
        """A part of a list or a pipeline has been walked, and made changes."""
        operator = part.prev_sibling.type if part.prev_sibling else ""
        if operator == "||":
            del self._sure[start:]
        elif operator == "&&" and _may_fail(earlier):
            self.may_fail(start)
        elif part.next_sibling and part.next_sibling.type == "|" and not _is_list(part):
            self.exit_code_is_lost(start)

    def after_statement(self, start: int, statement: Node, block: Node) -> None:
        """A statement of a block has been walked, and made changes."""
        if block.type in BRANCHING and _is_in_branch(statement, block):
            del self._sure[start:]
        elif not _is_last(statement):
            self.exit_code_is_lost(start)

    def exit_code_is_lost(self, start: int) -> None:
        self._sure[start:] = [(change, False) for change, needs_exit in self._sure[start:] if not needs_exit]


def _may_fail(parts: list[Node]) -> bool:
    if len(parts) > MOST_ROUTINE_PARTS:
        return True
    pending = list(parts)
    while pending:
        node = pending.pop()
        if node.type in ("list", "redirected_statement"):
            pending += node.named_children
        elif node.type == "command":
            name = node.child_by_field_name("name")
            if not name or text_of(name) not in ROUTINE:
                return True
        elif node.type not in NEVER_FAIL:
            return True
    return False


def _is_list(part: Node) -> bool:
    """The grammar takes all of `a && b 2>&1` for the first part of a pipeline, though only `b` is piped."""
    return (part.child_by_field_name("body") or part).type == "list"


def _is_in_branch(statement: Node, block: Node) -> bool:
    return any(child.type in BRANCH_STARTS and child.start_byte <= statement.start_byte for child in block.children)


def _is_last(statement: Node) -> bool:
    """Whether its exit code is its block's."""
    following = statement.next_sibling
    while following and following.type != "&" and (not following.is_named or following.type == "comment"):
        following = following.next_sibling
    return following is None
