"""Reading, finding, importing, editing and deleting experiences."""

from __future__ import annotations

import argparse
import os
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import asdict, replace

from sentience_engine.errors import SentienceError
from sentience_engine.masking.secrets import excerpt
from sentience_engine.memory import phrasing, recall
from sentience_engine.memory.learning import editing, importing
from sentience_engine.memory.learning.evolution import content
from sentience_engine.memory.projects import project_of
from sentience_engine.memory.providers.choice import provider_for
from sentience_engine.memory.records import Experience, Summary
from sentience_engine.memory.service import open_memory
from sentience_engine.memory.settings import load_settings
from sentience_tui.cli.memory.terminal import edited, report, with_errors
from sentience_tui.cli.memory.verbs import verb, whole_number
from sentience_tui.cli.output import note, show_json, working
from sentience_tui.views import memory as views
from sentience_tui.views.text import count, one_line

if TYPE_CHECKING:
    from sentience_tui.cli.arguments import Verbs

HITS_SHOWN = 10


def configure(verbs: Verbs) -> None:
    verb(verbs, "list", list_all, "list the experiences", json=True)
    verb(verbs, "detail", detail, "show an experience", json=True, takes_id=True)
    verb(verbs, "history", history, "show an experience's revisions", json=True, takes_id=True)
    verb(verbs, "line", print_line, "print an experience as a line for CLAUDE.md or AGENTS.md", takes_id=True)

    parser = verb(
        verbs,
        "edit",
        edit,
        "change an experience, in your editor or by options",
        "83ec",
        "83ec --general",
        takes_id=True,
    )
    parser.add_argument("--problem", metavar="TEXT", help="its new problem")
    parser.add_argument("--solution", metavar="TEXT", help="its new solution")
    parser.add_argument(
        "--general", action=argparse.BooleanOptionalAction, help="let an agent be told of it in every project"
    )
    parser = verb(verbs, "restore", restore, "bring an earlier revision back", "83ec 1", takes_id=True)
    parser.add_argument("revision", metavar="REVISION", type=whole_number(1), help="its number in the history")
    verb(verbs, "not-relevant", dismiss, "never repeat an experience's latest recall", takes_id=True)
    verb(verbs, "delete", delete, "remove an experience and its history", takes_id=True)

    parser = verb(verbs, "add", add, "import Markdown notes, an experience for each file", "notes/", json=True)
    parser.add_argument("path", metavar="PATH", help="a .md file, or a folder to search")
    parser.add_argument("--general", action="store_true", help="let an agent be told of them in every project")
    parser = verb(verbs, "search", search, "rank the experiences against a text", "too many clients", json=True)
    parser.add_argument("text", metavar="TEXT", nargs="+", help="the problem, or its error message")
    parser.add_argument(
        "--limit", metavar="N", type=whole_number(1), help="at most N hits (default: 10; all with --json)"
    )
    verb(verbs, "reindex", reindex, "rebuild the vectors, after a change of model")


def list_all(args: argparse.Namespace) -> None:
    with open_memory(load_settings()) as store:
        experiences = store.experiences.all()
    report(args, experiences, views.experiences(experiences))


def detail(args: argparse.Namespace) -> None:
    with open_memory(load_settings()) as store:
        experience = store.experiences.find(args.id)
        advice = store.recalls.find(experience_id=experience.id)
        toll = store.sightings.toll(experience.error_keys)
    report(args, asdict(experience) | {"advice": advice} | asdict(toll), views.experience(experience, advice, toll))


def history(args: argparse.Namespace) -> None:
    with open_memory(load_settings()) as store:
        revisions = store.experiences.history(store.experiences.find(args.id))
    report(args, revisions, views.history(revisions, revisions[-1]))


def print_line(args: argparse.Namespace) -> None:
    with open_memory(load_settings()) as store:
        print(phrasing.instruction_line(store.experiences.find(args.id)))


def edit(args: argparse.Namespace) -> None:
    settings = load_settings()
    provider = provider_for(settings)
    with open_memory(settings) as store:
        old = store.experiences.find(args.id)
        summary = Summary(**content(old))
        given = {name: getattr(args, name) for name in ("problem", "solution") if getattr(args, name) is not None}
        if given or args.general is not None:
            summary = with_errors(replace(summary, **given), summary)
        else:
            summary = edited(summary)
        general = old.general if args.general is None else args.general
        _report_revision(old, editing.edit(store, provider, old, summary, general))


def restore(args: argparse.Namespace) -> None:
    settings = load_settings()
    with open_memory(settings) as store:
        old = store.experiences.find(args.id)
        _report_revision(old, editing.restore(store, provider_for(settings), old, args.revision))


def dismiss(args: argparse.Namespace) -> None:
    with open_memory(load_settings()) as store:
        advice = store.recalls.dismiss(store.experiences.find(args.id).id)
    print(f"{advice.experience_id} will not be recalled for that prompt or error again, nor for one much like it.")


def delete(args: argparse.Namespace) -> None:
    with open_memory(load_settings()) as store, store.transaction():
        experience = store.experiences.find(args.id)
        store.experiences.delete(experience.id)
    print(f"Deleted {experience.id}")


def add(args: argparse.Namespace) -> int:
    notes = importing.find_notes(Path(args.path).expanduser())
    settings = load_settings()
    provider, project, results = provider_for(settings), project_of(os.getcwd()), []
    with open_memory(settings, create=True) as store:
        for path in notes:
            results.append(done := importing.import_note(store, provider, path, project, args.general))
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
    if totals["stored"] and settings.share_with_claude and not args.general:
        note(one_line(f"An agent is told of them only in {project}. For every project, add them with --general."))
    return int("failed" in totals)


def search(args: argparse.Namespace) -> None:
    settings = load_settings()
    provider = provider_for(settings)
    with open_memory(settings) as store:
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
    with open_memory(settings) as store, working("Making vectors"):
        done = recall.reindex(store, provider)
    print(one_line(f"Rebuilt {count(done, 'vector')} with {provider.vector_model}"))


def _report_revision(old: Experience, new: Experience) -> None:
    if new is old:
        print("Nothing was changed.")
    else:
        print(f"{new.id} is now revision {new.revision}. To undo: sentience memory restore {new.id} {old.revision}")
