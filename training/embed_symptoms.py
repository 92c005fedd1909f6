"""Writes the vectors of training/symptoms.txt, which ship with the ranker."""

import numpy as np

from sentience_engine.memory.embedded.recall import SYMPTOMS_FILE
from training import datasets
from training.evaluate import cached_encoder

if __name__ == "__main__":
    vectors = np.array([np.frombuffer(vector, np.float32) for vector in cached_encoder().embed(datasets.symptoms())])
    # What sets each symptom apart is left, once what they all share is taken away: that something is wrong.
    apart = vectors - vectors.mean(axis=0)
    (apart / np.linalg.norm(apart, axis=1, keepdims=True)).astype("<f2").tofile(SYMPTOMS_FILE)
