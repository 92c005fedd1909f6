"""Measures the shipped labeller and ranker: on the recall set in this folder, or on the sets that are named."""

from __future__ import annotations

import argparse
import getpass
import json
import tempfile
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from statistics import mean
from typing import Any, NamedTuple

from sentience_engine.memory.embedded import recall
from sentience_engine.memory.embedded.encoder import Encoder
from sentience_engine.memory.embedded.labeller import FRUSTRATION_THRESHOLD, LABELS, label
from sentience_engine.memory.embedded.model_files import fetch
from sentience_engine.memory.embedded.signatures import error_signatures
from sentience_engine.sources.claude_code import transcript
from training import datasets
from training.datasets import Problem, Prompt, Query

MODEL_FOLDER = Path(tempfile.gettempdir(), f"sentience-model-{getpass.getuser()}")


class LabelFigures(NamedTuple):
    macro_f1: float
    found: float
    flagged: float

    def __str__(self) -> str:
        return f"  macro-F1 {self.macro_f1:.3f}, frustration found {self.found:.1%}, normal flagged {self.flagged:.1%}"


class RecallFigures(NamedTuple):
    top_1: float
    hits: float
    false: float

    def __str__(self) -> str:
        return f"  top-1 {self.top_1:.1%}, hits {self.hits:.1%}, false recalls {self.false:.1%}"


def cached_encoder() -> Encoder:
    fetch(MODEL_FOLDER)
    return Encoder(MODEL_FOLDER)


def acted_on(name: str, confidence: float) -> str:
    return "normal" if name == "frustrated" and confidence < FRUSTRATION_THRESHOLD else name


def label_figures(prompts: Sequence[Prompt], answers: Sequence[tuple[str, float]]) -> LabelFigures:
    truth, given = [prompt.label for prompt in prompts], [acted_on(*answer) for answer in answers]
    pairs = Counter(zip(truth, given, strict=True))
    return LabelFigures(
        mean(2 * pairs[name, name] / (truth.count(name) + given.count(name)) for name in LABELS),
        pairs["frustrated", "frustrated"] / truth.count("frustrated"),
        pairs["normal", "frustrated"] / truth.count("normal"),
    )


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


def held_out(folder: Path) -> tuple[list[Prompt], list[Problem], list[Query]]:
    return (
        [Prompt(row["text"], row["label"]) for row in _rows(folder / "prompts.jsonl")],
        [
            Problem(row["id"], row["problem"], "\n".join(row["failed_approaches"]), row["solution"] or "")
            for row in _rows(folder / "experiences.jsonl")
        ],
        [Query(row["text"], row["match"]) for row in _rows(folder / "queries.jsonl")],
    )


def typed_prompts(folder: Path) -> list[str]:
    """What people typed in the Claude Code transcripts under a folder, slash commands aside."""
    entries = (entry for path in sorted(folder.rglob("*.jsonl")) for entry in transcript.Transcript(str(path)))
    return [entry.text for entry in entries if isinstance(entry, transcript.Prompt) and not entry.is_command]


def _rows(path: Path) -> list[Any]:
    return [json.loads(line) for line in path.read_text("utf-8-sig").split("\n") if line.strip()]


def _vector(text: str, encoder: Encoder | None) -> bytes | None:
    return recall.vector_for(text, encoder) if encoder else None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--held-out", type=Path, help="a folder with prompts, experiences and queries as .jsonl")
    parser.add_argument("--transcripts", type=Path, help="count the labels of the prompts in these transcripts")
    arguments = parser.parse_args()
    for name, encoder in (("With the model", cached_encoder()), ("Without it", None)):
        print(f"{name}:")
        if arguments.held_out:
            prompts, problems, queries = held_out(arguments.held_out)
            print(label_figures(prompts, [label(prompt.text, encoder) for prompt in prompts]))
        else:
            problems, queries = datasets.recall_set()
        print(recall_figures(problems, queries, encoder))
        if arguments.transcripts:
            counts = Counter(acted_on(*label(text, encoder)) for text in typed_prompts(arguments.transcripts))
            print(f"  {counts.total()} typed prompts:", ", ".join(f"{counts[name]} {name}" for name in LABELS))


if __name__ == "__main__":
    main()
