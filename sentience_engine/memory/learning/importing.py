"""Markdown notes become experiences, one for each file."""

from __future__ import annotations

import hashlib
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from sentience_engine.errors import SentienceError
from sentience_engine.masking.colours import without_colours
from sentience_engine.masking.secrets import excerpt, mask
from sentience_engine.memory.learning.editing import set_general
from sentience_engine.memory.learning.evolution import FIELD_CHARACTERS, revision, tidy
from sentience_engine.memory.providers.base import Provider
from sentience_engine.memory.signatures import error_signatures
from sentience_engine.memory.store.database import Store


class Imported(Struct):
    file: str
    result: str
    """stored, revised, unchanged, empty or failed"""
    id: str | None = None
    error: str | None = None


def find_notes(path: Path) -> list[Path]:
    if path.is_dir():
        return sorted(file for file in path.rglob("*") if file.suffix.lower() == ".md" and not file.is_dir())
    if not path.exists():
        raise SentienceError(f"{path} does not exist")
    if path.suffix.lower() != ".md":
        raise SentienceError(f"{path} is not a Markdown (.md) file")
    return [path]


def import_note(store: Store, provider: Provider, path: Path, project: str, general: bool = False) -> Imported:
    """A new note belongs to `project`, unless it is `general`."""
    name = excerpt(str(path), 4096)
    try:
        return Imported(name, *_import(store, provider, path, project, general))
    except UnicodeDecodeError:
        return Imported(name, "failed", error="it is not UTF-8 text")
    except (SentienceError, OSError) as error:
        return Imported(name, "failed", error=str(error))


def _import(store: Store, provider: Provider, path: Path, project: str, general: bool) -> tuple[str, str | None]:
    if not path.is_file():
        raise SentienceError("it is not a regular file")
    with path.open(encoding="utf-8-sig") as note:
        text = note.read(FIELD_CHARACTERS + 1)
    if len(text) > FIELD_CHARACTERS:
        raise SentienceError(f"it is longer than {FIELD_CHARACTERS:,} characters; give each problem its own file")
    if "\0" in text:
        raise SentienceError("it holds NUL bytes, so it is not UTF-8 text")
    text = "\n".join(line.rstrip() for line in mask(without_colours(text)).strip().split("\n"))
    if not text:
        return "empty", None

    file, digest = excerpt(str(path.resolve()), 4096), hashlib.sha256(text.encode()).hexdigest()
    previous, previous_digest = store.experiences.imported_from(file) or (None, None)
    if previous and digest == previous_digest:
        if general:
            set_general(store, provider, previous, True)
        return "unchanged", previous.id
    summary = tidy(replace(provider.read_note(text), error_signatures=error_signatures(text)))
    reason = "the file changed" if previous else "imported"
    owner = previous.project if previous else project
    experience = revision(summary, previous, reason, project=owner, file=file, summarised_by=provider.name)
    experience.general |= general
    vector = provider.embed(experience.text)
    with store.transaction():
        store.experiences.save(experience, provider.vector_model, vector)
        store.experiences.note_import(file, digest, experience.id)
    return "revised" if previous else "stored", experience.id
