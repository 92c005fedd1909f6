"""Reading, finding, importing and deleting experiences."""

from __future__ import annotations

import argparse
from collections import Counter
from pathlib import Path

from msgspec.structs import asdict

from sentience_engine.errors import SentienceError
from sentience_engine.masking.secrets import excerpt
from sentience_engine.memory import recall
from sentience_engine.memory.learning import importing
from sentience_engine.memory.library import open_library
from sentience_engine.memory.providers.choice import provider_for
from sentience_engine.memory.settings import load_settings
from sentience_tui.cli.memory_verbs.terminal import report
from sentience_tui.cli.output import note, show_json, working
from sentience_tui.views import memory as views
from sentience_tui.views.text import count, one_line

HITS_SHOWN = 10


def list_all(args: argparse.Namespace) -> None:
    with open_library(load_settings()) as store:
        experiences = store.experiences.all()
    report(args, experiences, views.experiences(experiences))


def detail(args: argparse.Namespace) -> None:
    with open_library(load_settings()) as store:
        experience = store.experiences.find(args.id)
        advice = store.sessions.advice(experience_id=experience.id)
    report(args, asdict(experience) | {"advice": advice}, views.experience(experience, advice))


def history(args: argparse.Namespace) -> None:
    with open_library(load_settings()) as store:
        revisions = store.experiences.history(store.experiences.find(args.id))
    report(args, revisions, views.history(revisions, revisions[-1]))


def delete(args: argparse.Namespace) -> None:
    with open_library(load_settings()) as store, store.transaction():
        experience = store.experiences.find(args.id)
        store.experiences.delete(experience.id)
    print(f"Deleted {experience.id}")


def add(args: argparse.Namespace) -> int:
    notes = importing.find_notes(Path(args.path).expanduser())
    settings = load_settings()
    provider, results = provider_for(settings), []
    with open_library(settings, create=True) as store:
        for path in notes:
            results.append(done := importing.import_note(store, provider, path))
            if done.error:
                note(one_line(f"failed    {done.file}: {done.error}"))
            elif not args.json:
                print(one_line(f"{done.result:<10}{done.file}  {done.id or '(skipped)'}"), flush=True)
    totals = Counter(done.result for done in results)
    if args.json:
        show_json(results)
    else:
        print(
            ", ".join([count(len(notes), "Markdown file"), *(f"{times} {result}" for result, times in totals.items())])
        )
    return int("failed" in totals)


def search(args: argparse.Namespace) -> None:
    settings = load_settings()
    provider = provider_for(settings)
    with open_library(settings) as store:
        hits = recall.search(store, provider, excerpt(" ".join(args.text), 8000))
        if provider.vector_model and len(store.experiences.vectors(provider.vector_model)) < len(hits):
            note("Some experiences have no vector from this model. Run: sentience memory reindex")
    hits = hits[: args.limit or (None if args.json else HITS_SHOWN)]
    rows = [{"id": hit.experience.id, "problem": hit.experience.problem, "score": round(hit.score, 4)} for hit in hits]
    report(args, rows, views.hits(hits))


def reindex(args: argparse.Namespace) -> None:
    settings = load_settings()
    provider = provider_for(settings)
    if not provider.vector_model:
        raise SentienceError("there is no embedding model. To fetch it, run: sentience memory init")
    with open_library(settings) as store, working("Making vectors"):
        done = recall.reindex(store, provider)
    print(one_line(f"Rebuilt {count(done, 'vector')} with {provider.vector_model}"))
