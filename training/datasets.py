"""Reads the model-labelled sets in this folder, where a line break inside a text is written as \\n."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

FOLDER = Path(__file__).parent


class Problem(NamedTuple):
    id: str
    problem: str
    failed: str
    solution: str


class Query(NamedTuple):
    text: str
    match: str | None


def symptoms() -> list[str]:
    return _texts(FOLDER / "symptoms.txt")


def recall_set() -> tuple[list[Problem], list[Query]]:
    """Each problem is followed by queries about the `same` fault, and about some `other` fault of the same tool."""
    problems: list[Problem] = []
    queries = [Query(text, None) for text in _texts(FOLDER / "recall" / "unrelated.txt")]
    lines = (line.split(": ", 1) for line in _texts(FOLDER / "recall" / "problems.txt"))
    for field, text in lines:
        if field == "problem":
            problems.append(Problem(str(len(problems)), text, next(lines)[1], next(lines)[1]))
        else:
            queries.append(Query(text, problems[-1].id if field == "same" else None))
    return problems, queries


def _texts(path: Path) -> list[str]:
    return [line.replace("\\n", "\n") for line in path.read_text("utf-8-sig").splitlines() if line.strip()]
