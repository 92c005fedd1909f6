"""Drop old outputs from the archive. Prompts, replies, commands and edits stay, and so do the records."""

from argparse import ArgumentParser, Namespace

from sentience_engine.archive.removal import prune_outputs
from sentience_engine.history.erasing import clear_index, is_in_project
from sentience_engine.history.filters import period
from sentience_tui.cli.confirming import add_selection, add_yes, confirm
from sentience_tui.cli.filters import note_problems
from sentience_tui.views.storage import size
from sentience_tui.views.text import count, local

EXAMPLES = """\
  sentience prune
  sentience prune --older-than 2w --project shop --yes"""
DEFAULT_AGE = "90d"


def configure(parser: ArgumentParser) -> None:
    add_selection(parser, f"outputs from before this (default: {DEFAULT_AGE})")
    add_yes(parser)


def run(args: Namespace) -> int:
    before = args.older_than or period(DEFAULT_AGE)[0]

    def is_chosen(project: str) -> bool:
        return not args.project or is_in_project(project, args.project)

    problems: list[str] = []
    due = prune_outputs(before, is_chosen, problems, dry_run=True)
    note_problems(problems)
    if not due.outputs:
        print(f"No outputs from before {local(before)} are kept.")
        return int(bool(problems))
    outputs = f"{count(due.outputs, 'output')} of {count(due.sessions, 'session')}"
    confirm(args, f"Drop {outputs}, from before {local(before)}, to free {size(due.bytes_freed)}?")
    done = prune_outputs(before, is_chosen, [], dry_run=False)
    clear_index()
    print(f"Dropped {count(done.outputs, 'output')}, which freed {size(done.bytes_freed)}.")
    return int(bool(problems))
