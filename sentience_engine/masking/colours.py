"""Programs colour their output with escape codes, which are noise to whatever reads it."""

import re


def without_colours(output: str) -> str:
    return re.sub(r"\x1b\[[0-9;:?]*[A-Za-z]", "", output) if "\x1b" in output else output
