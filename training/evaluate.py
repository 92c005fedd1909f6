"""Measures the shipped ranker: on the recall set in this folder, or on the set that is named."""

from __future__ import annotations

import argparse
import getpass
import json
import tempfile
from collections.abc import Sequence
from pathlib import Path
from statistics import mean
from typing import Any, NamedTuple

from sentience_engine.memory.embedded import recall
from sentience_engine.memory.embedded.encoder import Encoder
from sentience_engine.memory.embedded.model_files import fetch
from sentience_engine.memory.signatures import error_signatures
from training import datasets
from training.datasets import Problem, Query

MODEL_FOLDER = Path(tempfile.gettempdir(), f"sentience-model-{getpass.getuser()}")


class RecallFigures(NamedTuple):
    top_1: float
    hits: float
    false: float

    def __str__(self) -> str:
        return f"  top-1 {self.top_1:.1%}, hits {self.hits:.1%}, false recalls {self.false:.1%}"


def cached_encoder() -> Encoder:
    fetch(MODEL_FOLDER)
    return Encoder(MODEL_FOLDER)


def candidates(problems: Sequence[Problem], encoder: Encoder | None) -> list[recall.Candidate]:
    texts = ["\n".join([each.problem, each.failed, each.solution]) for each in problems]
    return [
        recall.Candidate(each.id, text, each.problem, error_signatures(each.problem), _vector(text, encoder))
        for each, text in zip(problems, texts, strict=True)
    ]


def recall_figures(problems: Sequence[Problem], queries: Sequence[Query], encoder: Encoder | None) -> RecallFigures:
    stored = candidates(problems, encoder)
    floor = recall.MIN_SCORE if encoder else recall.MIN_SCORE_WITHOUT_MODEL
    answers = [(query.match, recall.rank(query.text, stored, encoder)[0]) for query in queries]
    return RecallFigures(
        mean(best.id == match for match, best in answers if match),
        mean(best.id == match and best.score >= floor for match, best in answers if match),
        mean(best.score >= floor for match, best in answers if not match),
    )


def held_out(folder: Path) -> tuple[list[Problem], list[Query]]:
    return (
        [
            Problem(row["id"], row["problem"], "\n".join(row["failed_approaches"]), row["solution"] or "")
            for row in rows(folder / "experiences.jsonl")
        ],
        [Query(row["text"], row["match"]) for row in rows(folder / "queries.jsonl")],
    )


def rows(path: Path) -> list[Any]:
    return [json.loads(line) for line in path.read_text("utf-8-sig").split("\n") if line.strip()]


def _vector(text: str, encoder: Encoder | None) -> bytes | None:
    return recall.vector_for(text, encoder) if encoder else None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, help="one with experiences.jsonl and queries.jsonl")
    folder = parser.parse_args().folder
    problems, queries = held_out(folder) if folder else datasets.recall_set()
    for name, encoder in (("With the model", cached_encoder()), ("Without it", None)):
        print(f"{name}:{recall_figures(problems, queries, encoder)}")


if __name__ == "__main__":
    main()
