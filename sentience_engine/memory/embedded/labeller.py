"""Labels a prompt as frustrated, resolution, abandonment or normal, by logistic regression.

`training/train.py` writes the weights: a row of one half-precision number per label for the bias, then for each
bucket of `features`, then for each dimension of the sentence vector. Only the rows that a prompt needs are decoded.
"""

from __future__ import annotations

import math
import re
import struct
from pathlib import Path

from sentience_engine.memory.embedded.encoder import Encoder
from sentience_engine.memory.embedded.features import BUCKETS, SHORT, features, own_words
from sentience_engine.sources.claude_code.message_patterns import human_prompt, looks_like_command

LABELS = ("normal", "frustrated", "resolution", "abandonment")
FRUSTRATION_THRESHOLD = 0.6

_NORMAL_PER_DOUBLING = 1.5
_UNMISTAKABLE = 0.95
_ROW = struct.Struct(f"<{len(LABELS)}e")


def label(prompt: str, encoder: Encoder | None) -> tuple[str, float]:
    """The likeliest label and its probability."""
    return label_by(weights_file(with_model=encoder is not None).read_bytes(), prompt, encoder)


def label_by(weights: bytes, prompt: str, encoder: Encoder | None) -> tuple[str, float]:
    text = own_words(human_prompt(prompt) or "")
    if not text or looks_like_command(text):
        return "normal", 1.0
    whole = _classify(weights, text, encoder)
    if whole[0] == "normal" and len(text.split()) > SHORT:
        # "That worked." is easily drowned by the long instruction that follows it.
        sentences = re.split(r"(?<=[.!?])\s+|\n", text)
        for sentence in (sentences[0], sentences[-1]):
            name, chance = _classify(weights, sentence, encoder)
            if name in ("resolution", "abandonment") and chance >= _UNMISTAKABLE:
                return name, chance
    return whole


def _classify(weights: bytes, text: str, encoder: Encoder | None) -> tuple[str, float]:
    scores = [0.0] * len(LABELS)
    # Long prompts are mostly instructions, and the training set has too few of them to teach that.
    scores[0] = _NORMAL_PER_DOUBLING * math.log2(max(len(text.split()) / SHORT, 1))
    for row, value in inputs(text, encoder).items():
        for at, weight in enumerate(_ROW.unpack_from(weights, row * _ROW.size)):
            scores[at] += weight * value
    best = max(scores)
    return LABELS[scores.index(best)], 1 / sum(math.exp(score - best) for score in scores)


def inputs(text: str, encoder: Encoder | None) -> dict[int, float]:
    """The value that multiplies each row of the weights."""
    values = {0: 1.0} | {1 + bucket: value for bucket, value in features(text).items()}
    if encoder:
        values.update(enumerate(memoryview(encoder.embed([text])[0]).cast("f"), start=1 + BUCKETS))
    return values


def weights_file(with_model: bool) -> Path:
    return Path(__file__).with_name("weights") / ("with_model.f16" if with_model else "without_model.f16")
