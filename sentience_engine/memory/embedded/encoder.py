"""Sentence vectors from all-MiniLM-L6-v2 (Apache-2.0), run on the CPU by onnxruntime."""

from __future__ import annotations

import os
from functools import lru_cache
from pathlib import Path

import msgspec

from sentience_engine.errors import SentienceError
from sentience_engine.memory.embedded.model_files import NETWORK, TOKENIZER, missing_files
from sentience_engine.memory.embedded.wordpiece import token_ids

DIMENSIONS = 384
_RAREST_LISTED = 0.7
_MAX_TOKENS = 256
_MAX_CHARACTERS = 16 * _MAX_TOKENS


class Encoder:
    def __init__(self, folder: Path) -> None:
        # Official builds report to Microsoft and store a device id, unless told not to before they load.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        # Starting a pool of BLAS threads is a good part of numpy's import, and nothing here needs one.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        import onnxruntime  # type: ignore[import-untyped]

        self._vocabulary: dict[str, int] = msgspec.json.decode((folder / TOKENIZER).read_bytes())["model"]["vocab"]
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 4
        options.intra_op_num_threads = 1
        # A hook embeds a text or two: optimising the graph takes longer than it saves.
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        self._session = onnxruntime.InferenceSession(folder / NETWORK, options, providers=["CPUExecutionProvider"])
        self._remembered = lru_cache(maxsize=16)(self._vector)

    def embed(self, texts: list[str]) -> list[bytes]:
        """A unit-length float32 vector for the start of each text."""
        # Not as a batch: the int8 network scales by the whole batch, so a vector would depend on its neighbours.
        return [self._remembered(text[:_MAX_CHARACTERS]) for text in texts]

    def rarity(self, word: str) -> float:
        """From 0 to 1. The vocabulary lists its words roughly from the commonest on, and lacks the rarest."""
        if word not in self._vocabulary:
            return 1
        return _RAREST_LISTED * self._vocabulary[word] / len(self._vocabulary)

    def _vector(self, text: str) -> bytes:
        import numpy as np

        ids = np.array([token_ids(text, self._vocabulary, _MAX_TOKENS)], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        mean = self._session.run(None, inputs)[0][0].mean(axis=0)
        return bytes((mean / np.linalg.norm(mean)).tobytes())


_loaded = lru_cache(1)(Encoder)  # the dashboard asks for it with each page


def load(folder: Path) -> Encoder | None:
    """None when the model has not been fetched or the `memory` extra is not installed."""
    if missing_files(folder):
        return None
    try:
        return _loaded(folder)
    except ImportError:
        return None
    except Exception as error:  # onnxruntime's errors have no narrower base
        raise SentienceError(
            f"The model in {folder} cannot be loaded ({error}). Delete that folder and run: sentience memory init"
        ) from error
