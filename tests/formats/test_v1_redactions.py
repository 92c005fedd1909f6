"""A version 1 fingerprint of redacted text. It never changes, and every later release must still mask that text."""

from pathlib import Path

from sentience_engine.masking.secrets import mask


def test_the_text_stays_masked(monkeypatch):
    monkeypatch.setenv("SENTIENCE_HOME", str(Path(__file__).parent / "v1-redactions"))
    assert mask("Projekt Möwe and Projekt Löwe") == "[redacted] and Projekt Löwe"
