"""Learning from past sessions, and reviewing drafts."""

from __future__ import annotations

import argparse
import os
from typing import TYPE_CHECKING

from msgspec.structs import asdict

from sentience_engine.errors import SentienceError
from sentience_engine.memory import phrasing
from sentience_engine.memory.learning import review
from sentience_engine.memory.patterns import waiting_drafts
from sentience_engine.memory.privacy import keeps_text
from sentience_engine.memory.providers.base import Provider
from sentience_engine.memory.providers.choice import provider_for
from sentience_engine.memory.records import Draft, Experience, Summary, Toll
from sentience_engine.memory.service import open_memory
from sentience_engine.memory.settings import Settings, load_settings
from sentience_engine.memory.store.database import Store
from sentience_tui.cli.arguments import add_verbs
from sentience_tui.cli.memory.terminal import ask, ask_for_key, edited, is_interactive, report
from sentience_tui.cli.memory.verbs import verb
from sentience_tui.cli.output import note, noting_if_slow, show, show_json
from sentience_tui.views import memory as views
from sentience_tui.views.text import count, line, one_line

if TYPE_CHECKING:
    from sentience_tui.cli.arguments import Verbs

DRAFTS_SHOWN = 5
KEYS = "[y] confirm  [l] confirm, and print a line for CLAUDE.md  [e] edit  [x] reject  [n] next  [q] quit"


def configure(verbs: Verbs) -> None:
    parser = verb(verbs, "learn", learn, "make drafts from the sessions that you already have", "", "--all", json=True)
    parser.add_argument("--all", action="store_true", help="every project's sessions (default: this project's)")

    parser = verb(verbs, "review", go_through, "go through the drafts, a key for each", "", "list", "confirm --recent")
    verbs = add_verbs(parser, required=False)
    verb(verbs, "list", list_all, "list the drafts, recurring errors first", json=True)
    verb(verbs, "detail", detail, "show a draft and its transcript", json=True, takes_id=True)
    parser = verb(verbs, "confirm", confirm, "turn drafts into experiences", "--recent --edit", json=True)
    _selectors(parser).add_argument("--recent", action="store_true", help="the newest draft")
    match = parser.add_mutually_exclusive_group()
    match.add_argument("--new", action="store_true", help="store it apart from any similar experience")
    match.add_argument("--evolve", metavar="EXPERIENCE", help="make it that experience's next revision")
    parser.add_argument("--edit", action="store_true", help="open the summary in $VISUAL or $EDITOR first")
    _selectors(verb(verbs, "reject", reject, "delete drafts", "83ec", "--all"))


def learn(args: argparse.Namespace) -> int:
    settings = load_settings()
    sessions, problems = _learn(settings, args.all)
    if args.json:
        with open_memory(settings) as store:
            show_json({"sessions": sessions, "drafts": [_row(*each) for each in waiting_drafts(store)]})
    else:
        _present(settings, sessions)
    return int(bool(problems))


def offer_to_learn(settings: Settings, everywhere: bool, is_agreed: bool) -> None:
    from sentience_engine.memory.learning.history import past_sessions

    if not (is_agreed or (keeps_text() and any(past_sessions(None if everywhere else os.getcwd())))):
        return
    if not (is_agreed or is_interactive()):
        print(f"To learn from the sessions that you already have, run: sentience memory learn{' --all' * everywhere}")
    elif is_agreed or ask("Learn from the sessions that you already have? [Y/n] ") in ("", "y", "yes"):
        sessions, _ = _learn(settings, everywhere)
        _present(settings, sessions)


def go_through(args: argparse.Namespace) -> None:
    if not is_interactive():
        args.misuse("off a terminal, the following arguments are required: VERB")
    _go_through(load_settings())


def list_all(args: argparse.Namespace) -> None:
    with open_memory(load_settings()) as store:
        waiting = waiting_drafts(store)
    report(args, [_row(*each) for each in waiting], views.drafts(waiting))


def detail(args: argparse.Namespace) -> None:
    with open_memory(load_settings()) as store:
        draft = store.drafts.find(args.id)
        toll, revisable = store.sightings.toll([draft.error_key]), review.revisable(store, draft)
    report(args, _row(draft, toll) | {"transcript": draft.transcript}, views.draft(draft, toll, revisable))


def confirm(args: argparse.Namespace) -> int:
    if args.all and args.evolve is not None:
        args.misuse("--evolve takes one draft, not --all")
    settings = load_settings()
    provider, rows = provider_for(settings), list[dict[str, object]]()
    with open_memory(settings) as store:
        for draft_id in _selected(store, args):
            try:
                done = review.confirm(store, provider, _plan(store, provider, draft_id, args))
            except SentienceError as error:
                note(one_line(f"Draft {draft_id} was kept: {error}"))
                rows.append({"draft": draft_id, "result": "failed", "error": str(error)})
                continue
            kept = done.experience
            rows.append({"draft": draft_id, "result": done.change, "id": kept.id, "revision": kept.revision})
            if not args.json:
                print(f"Draft {draft_id}: {views.confirmation(done.change, kept)}", flush=True)
    if args.json:
        show_json(rows)
    elif not rows:
        print("No drafts are waiting.")
    return int(any("error" in row for row in rows))


def reject(args: argparse.Namespace) -> None:
    with open_memory(load_settings()) as store:
        selected = _selected(store, args)
        for draft_id in selected:
            review.reject(store, draft_id)
    print(f"Rejected {count(len(selected), 'draft')}")


def _learn(settings: Settings, everywhere: bool) -> tuple[int, list[str]]:
    from sentience_engine.memory.learning.history import learn_from_past, past_sessions

    if not keeps_text():
        raise SentienceError("no drafts can be saved, since the profile stores no text (privacy.store_text)")
    with open_memory(settings, create=True) as store, noting_if_slow("Reading your sessions…"):
        sessions = list(past_sessions(None if everywhere else os.getcwd()))
        problems = learn_from_past(store, sessions)
    for problem in problems:
        note(f"warning: {one_line(problem)}")
    return len(sessions) - len(problems), problems


def _present(settings: Settings, sessions: int) -> None:
    with open_memory(settings) as store:
        waiting = waiting_drafts(store)
    print(f"Read {count(sessions, 'session')}.\n")
    if not waiting:
        print("No mended error was found that is new to the memory.")
        return
    show(views.drafts(waiting[:DRAFTS_SHOWN], len(waiting)))
    if is_interactive() and ask_for_key("Go through them now? [y/n]", "yn") == "y":
        _go_through(settings)


def _go_through(settings: Settings) -> None:
    provider = provider_for(settings)
    with open_memory(settings) as store:
        waiting = waiting_drafts(store)
        for number, (listed, toll) in enumerate(waiting, 1):
            show(line(f"Draft {number} of {len(waiting)}", "heading"))
            try:
                if not _decide(store, provider, store.drafts.find(listed.id), toll):
                    return
            except SentienceError as error:
                note(one_line(f"Draft {listed.id} was kept: {error}"))
            print()
    if not waiting:
        print(views.NO_DRAFTS)


def _decide(store: Store, provider: Provider, draft: Draft, toll: Toll) -> bool:
    """Acts on one key. What is confirmed is the summary that was shown. Returns whether to go on."""
    show(views.proposal(draft, toll))
    key = ask_for_key(f"\n{KEYS}", "ylexnq")
    if key == "e":
        draft = review.corrected(draft, edited(draft.summary))
        review.keep(store, draft)
        return _decide(store, provider, draft, toll)
    if key == "x" and ask_for_key("Delete it, and make no other draft of this error? [y/n]", "yn") == "y":
        review.reject(store, draft.id)
    if key in "yl":
        done = review.confirm(store, provider, review.plan(store, provider, draft, _ask_if_same))
        print(f"Draft {draft.id}: {views.confirmation(done.change, done.experience)}")
        if key == "l":
            print(phrasing.instruction_line(done.experience))
    return key != "q"


def _plan(store: Store, provider: Provider, draft_id: str, args: argparse.Namespace) -> review.Plan:
    old = None if args.evolve is None else store.experiences.find(args.evolve)
    draft = review.summarised(provider, store.drafts.find(draft_id))
    if args.edit:
        draft = review.corrected(draft, edited(draft.summary))
        review.keep(store, draft)
    if old:
        return review.plan_as_revision(draft, old)
    if args.new:
        return review.plan_as_new(draft)
    return review.plan(store, provider, draft, _ask_if_same if is_interactive() and not args.json else None)


def _row(draft: Draft, toll: Toll) -> dict[str, object]:
    fields = {"id": draft.id, "problem": draft.problem} | asdict(draft) | asdict(toll)
    return {name: value for name, value in fields.items() if name not in ("transcript", "error_key", "fix_key")}


def _selectors(parser: argparse.ArgumentParser) -> argparse._MutuallyExclusiveGroup:
    group = parser.add_mutually_exclusive_group(required=True)
    group.add_argument("id", metavar="ID", nargs="?", help="a draft's id, or its start")
    group.add_argument("--all", action="store_true", help="every draft, oldest first")
    return group


def _selected(store: Store, args: argparse.Namespace) -> list[str]:
    if args.id is not None:
        return [store.drafts.find(args.id).id]
    ids = [draft.id for draft in store.drafts.all()]
    if not (args.all or ids):
        raise SentienceError("no drafts are waiting")
    return ids if args.all else ids[-1:]


def _ask_if_same(summary: Summary, experience: Experience) -> bool:
    show(
        line("This draft", "heading"),
        views.summary(summary),
        views.experience_row(experience),
        views.summary(experience),
    )
    return ask(f"\nIs it the same problem as {experience.id}? [y/N] ") in ("y", "yes")
