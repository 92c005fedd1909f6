"""What a shell command is for, and whether another command does the same job."""

from __future__ import annotations

import re
from difflib import SequenceMatcher
from functools import cached_property
from itertools import filterfalse
from typing import NamedTuple

from sentience_engine.rules.sensitive_paths import words
from sentience_engine.rules.shell.grammar import parse, text_of
from sentience_engine.rules.shell.limits import OverLimit

# These look at things, or dress another program's output. What they print is not their own error.
_VIEWERS = words("""
    cat head tail grep egrep rg ls find wc sort uniq cut tr awk sed tee less echo printf pwd which type true sleep
    date file stat diff jq tree test ps pgrep lsof xargs""")
_VIEWING_VERBS = words("log logs show diff status view list blame grep checks branch api help version")
_SETTERS = words("cd pushd export source . unset set")
# With one of these, a command passes by doing less, or by overriding what stopped it.
_EVASIONS = words("""
    -h --help --version --dry-run --no-verify -k -run --grep --filter --deselect --ignore --skip --exclude
    --collect-only --passWithNoTests --admin --force -f -v --verbose""")
_CHECKING = r"\b(?:py|vi)?tests?\b|\b(?:lint|typecheck|check|vet|tsc|mypy|clippy|jest)\b"
_MENDING = r"\b(?:fix|write|install|add)\b"
_REFUSES_A_WORD = r"(?i)unknown|unrecogni|unexpected|illegal|invalid|not found|no matches|missing|not a \w+ command"
_WRITES = r"(?m)^\s*(?:cd \S+ && )?(?:(?:echo|printf|cat)\b.{0,500}[^\d>]>>? ?(?!/dev/|/tmp/|&|>)\S|sed -i)"
_MOST_OPTIONS = 4
_MOST_WORDS = 200


class Change(NamedTuple):
    """How one command differs from another that does the same job."""

    removed: list[str]
    added: list[str]


class Job:
    def __init__(self, command: str) -> None:
        self.command = command

    @cached_property
    def _parts(self) -> list[list[str]]:
        """The words of each simple command, without redirections."""
        try:
            waiting = [parse(self.command)]
        except OverLimit:
            return []
        parts = []
        while waiting:
            node = waiting.pop()
            if node.type in ("command", "declaration_command", "unset_command"):
                parts.append([text_of(child) for child in node.children if not child.type.endswith("_redirect")])
            else:
                waiting += reversed(node.children)
        return [part[:_MOST_WORDS] for part in parts if part]

    @cached_property
    def work(self) -> list[list[str]]:
        """The simple commands that it is run for."""
        doing = [part for part in self._parts if part[0] not in _SETTERS]
        return [part for part in doing if part[0] not in _VIEWERS] or doing

    @cached_property
    def setup(self) -> list[str]:
        """The folders and variables that it sets first."""
        return [" ".join(part) for part in self._parts if part[0] in _SETTERS]

    @property
    def only_looks(self) -> bool:
        return all(part[0] in _VIEWERS or not _VIEWING_VERBS.isdisjoint(part[1:4]) for part in self.work)

    @property
    def writes(self) -> bool:
        """Whether it writes a file through the shell, as `echo … > file` and `sed -i` do."""
        return bool(re.search(_WRITES, self.command))

    @property
    def hides_exit_code(self) -> bool:
        return "|" in self.command or ";" in self.command

    def repeats(self, failed: Job) -> bool:
        """Whether it does all of the failed command's work, word for word."""
        return bool(failed.work) and all(part in self.work for part in failed.work)

    def preparation_for(self, failed: Job) -> list[str]:
        """What it does before the failed command's work, that the failed command did not."""
        earlier = self.work[: self.work.index(failed.work[-1])]
        added = [" ".join(part) for part in earlier if part not in failed.work]
        return [each for each in self.setup if each not in failed.setup] + list(filterfalse(only_checks, added))

    def change_from(self, failed: Job, error: str, may_guess: bool) -> Change | None:
        """What was altered, if this is the failed job in another form. `error` is the line that that one printed."""
        for before in (part for part in failed.work if part not in self.work):
            for after in (part for part in self.work if part not in failed.work):
                if change := _mended(before, after, error, may_guess and not failed.only_looks):
                    return change
        return self._change_in_filter(failed, error)

    def _change_in_filter(self, failed: Job, error: str) -> Change | None:
        """As when `sed` or `cat` in a pipeline refuses an option."""
        for before, after in zip(failed._parts, self._parts, strict=False):
            if before != after and before[0] == after[0] and error.startswith(f"{before[0]}: "):
                return _mended(before, after, error, may_guess=False)
        return None


def only_checks(command: str) -> bool:
    """Whether it runs tests or a linter, which mends nothing."""
    return bool(re.search(_CHECKING, command)) and not re.search(_MENDING, command)


def _mended(before: list[str], after: list[str], error: str, may_guess: bool) -> Change | None:
    """The difference, if it is a launcher, a word that the error refuses or, with `may_guess`, a few options."""
    removed, added = [], []
    for kind, start, end, new_start, new_end in SequenceMatcher(None, before, after, autojunk=False).get_opcodes():
        if kind != "equal":
            removed += before[start:end]
            added += after[new_start:new_end]
    is_evasion = "--check" in removed or not _EVASIONS.isdisjoint(word.partition("=")[0] for word in added)
    if is_evasion and before[0] not in _VIEWERS:
        return None
    change = Change(removed, added)
    if before == after[-len(before) :] or after == before[-len(after) :]:
        return change

    is_same_program = before[0] == after[0]
    if re.search(_REFUSES_A_WORD, error) and any(_names(error, word) for word in removed):
        keeps_verb = (
            len(before) < 2 or before[1] not in removed or before[1].startswith("-") or _names(error, before[1])
        )
        is_mostly_kept = is_same_program and keeps_verb and 2 * len(removed) <= len(before) + 1
        has_same_arguments = len(before) > 1 and before[1:] == after[1 - len(before) :]
        if is_mostly_kept or has_same_arguments:
            return change
    is_small = len(removed) + len(added) <= _MOST_OPTIONS
    if may_guess and is_same_program and is_small and _are_options(removed) and _are_options(added):
        return change
    return None


def _are_options(changed: list[str]) -> bool:
    """Each word is an option, or the value that follows one."""
    return all(
        word.startswith("-") or previous.startswith("-")
        for previous, word in zip(["", *changed], changed, strict=False)
    )


def _names(error: str, word: str) -> bool:
    names = filter(None, word.strip("'\"").lstrip("-").partition("=")[0].split(",")[:20])
    return any(re.search(rf"(?<![\w/]){re.escape(name[:200])}(?![\w/])", error) for name in names)
