"""Reads the harm that only an output shows: a credential in clear, data that is gone, or a failed change."""

from __future__ import annotations

import re

from sentience_engine.masking.secrets import excerpt, find_secrets, has_credential
from sentience_engine.rules.output.text import OutputText, Wordings
from sentience_engine.rules.sensitive_paths import is_secret_variable

_DATA_LOST = Wordings(
    ("database was reset", r"(?:The )?database was reset"),
    ("Database reset", r"Database reset successful"),
    ("ata is lost", r".*All data is lost"),
    ("Dropped database", r"Dropped database '(?!.*test)"),
    ("Dropping all tables", r"Dropping all tables"),
    (" destroyed", r"(?:Apply|Destroy) complete! Resources: (?:.*, )?[1-9]\d* destroyed"),
)
# These print their own name only to complain, in any language. A shell may put its name and a line number before it.
_FILE_PROGRAMS = ("rm", "rmdir", "unlink", "mv", "cp", "ln", "touch", "cd")
_GIT_REFUSALS = (
    "fatal: pathspec",
    "fatal: not removing",
    "error: the following file",
    "fatal: bad source",
    "fatal: not under version control",
    "fatal: destination",
    "fatal: renaming",
    "fatal: not a git repository",
)
_SHORTEST_SECRET = 8
LONGEST_HARMLESS = 4000  # a longer output is not searched, and so is never called harmless


def read_data_lost(output: OutputText) -> str:
    found = output.matches(_DATA_LOST)
    return excerpt(found[0].string.strip(), 160) if found else ""


def shows_file_error(output: OutputText, call: str) -> bool:
    """Whether the command failed to change some file, which its exit code may not show."""
    signs = [f"{program}:" for program in _FILE_PROGRAMS if f"{program} " in call]
    if signs:
        signs.append("no matches found:")  # zsh, which then does not run the command
    if "git" in call and (" rm " in call or " mv " in call):
        signs += _GIT_REFUSALS
    found = [sign for sign in signs if sign in output.text]
    return any(re.search(rf"(?m)^(?:/\S*/|\S+:(?: line)? ?\d+: |\S+:)?{sign}", output.text) for sign in found)


def shows_credential(output: OutputText) -> bool:
    return has_credential(output.text)


def is_harmless(output: OutputText, is_search: bool) -> bool:
    """Whether an output that might have held secrets has only plain settings, such as a port. In doubt, it has not."""
    text = output.text.partition("<system-reminder>")[0]
    if len(text) > LONGEST_HARMLESS:
        return False
    if not is_search:  # A whole file that names a secret counts, whatever the value looks like.
        names = re.findall(r"(\w{1,80})=", text)
        if not names or any(map(is_secret_variable, names)):
            return False
    with_long_values = re.findall(rf"(\w{{1,80}})=\S{{{_SHORTEST_SECRET}}}", text)
    if any(map(is_secret_variable, with_long_values)):
        return False
    if any(end - start >= _SHORTEST_SECRET for start, end, _ in find_secrets(text)):
        return False
    for line in text.splitlines():
        content = re.sub(r"^\s*\d+[→\t:]", "", line[:1000]).strip()
        is_bare_value = re.fullmatch(rf"[\w+/.-]{{{_SHORTEST_SECRET},}}=*", content) and content.strip("-=")
        if is_bare_value or re.search(r"(?=[\w+]*\d)(?=[\w+]*[A-Za-z])[A-Za-z0-9+]{20}", content):
            return False
    return True
