"""Diffs as they may be shown or exported: the store's contents are unmasked, so they pass the masking gate here."""

from __future__ import annotations

import re
from dataclasses import replace

from sentience_engine.checkpoints import lines
from sentience_engine.checkpoints.net import FileDiff
from sentience_engine.masking.known import KnownSecrets
from sentience_engine.masking.secrets import REDACTED, find_secrets
from sentience_engine.rules.sensitive_paths import is_secret

# In a secrets file, only a setting's name shows.
_SECRET_LINE = re.compile(r"(?m)^([ \t]*(?:export )?\"?[A-Za-z_][\w.-]{0,40}\"? ?[=:] ?(?=[^=\s]))?[^\r\n]*[^\s]")


def masked(diffs: list[FileDiff], known: KnownSecrets) -> list[FileDiff]:
    """The diffs without their secrets. A value that one file gives away is masked in all. Binary files have no text."""
    texts = [_text(side) for diff in diffs if not diff.is_binary for side in (diff.old, diff.new)]
    safe = dict(zip(texts, known.mask_all(texts), strict=True))
    return [_masked(diff, safe, known) for diff in diffs]


def masked_lines(path: str, content: bytes) -> list[str]:
    """A file's lines without its secrets. A secret of several lines leaves as many."""
    text = _text(content)
    spread = [(start, end, kind) for start, end, kind in find_secrets(text) if "\n" in text[start:end]]
    for start, end, _ in spread:
        text = text[:start] + re.sub(r"[^\n]", "*", text[start:end]) + text[end:]
    known = KnownSecrets()
    safe = known.mask(text).split("\n")
    if len(safe) != text.count("\n") + 1:
        safe = [known.mask(line) for line in text.split("\n")]
    return [_SECRET_LINE.sub(_without_value, line) for line in safe] if is_secret(path) else safe


def _masked(diff: FileDiff, safe: dict[str, str], known: KnownSecrets) -> FileDiff:
    shown = replace(diff, path=known.mask(diff.path), old_path=known.mask(diff.old_path), is_masked=True)
    if diff.is_binary:
        return shown
    holds_secrets = is_secret(diff.path) or is_secret(diff.old_path)
    shown.old, shown.new = (_masked_side(side, safe, holds_secrets) for side in (diff.old, diff.new))
    # A line on which only the secret changed still shows as changed.
    if _line_counts(shown) == _line_counts(diff):
        shown.edits = diff.edits
    return shown


def _masked_side(content: bytes | None, safe: dict[str, str], holds_secrets: bool) -> bytes | None:
    if content is None:
        return None
    text = safe[_text(content)]
    if holds_secrets:
        text = _SECRET_LINE.sub(_without_value, text)
    return text.encode(errors="surrogateescape")


def _without_value(line: re.Match[str]) -> str:
    if line[0].encode(errors="replace").startswith(lines.UNKNOWN):
        return line[0]
    return f"{line[1] or ''}{REDACTED}"


def _text(content: bytes | None) -> str:
    return (content or b"").decode(errors="surrogateescape")


def _line_counts(diff: FileDiff) -> list[int]:
    return [len(lines.split(side or b"")) for side in (diff.old, diff.new)]
