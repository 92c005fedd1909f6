"""The `sentience` command: picks a command, imports only its module, and turns errors into one line.

A command's module has a docstring (its description), EXAMPLES, configure(parser) and run(args) -> exit code.
"""

from __future__ import annotations

import gc
import os
import sys
from importlib import import_module

from sentience_engine import __version__
from sentience_engine.errors import SentienceError, explained
from sentience_engine.system import quick_start

TYPE_CHECKING = False
if TYPE_CHECKING:
    import argparse

GROUPS = {
    "see what happened": {
        "browse": "Open the app (also: no command)",
        "digest": "Sum up every session since you last looked",
        "scan": "The same over all history",
        "list": "List sessions",
        "open": "Print a session: what came of it, its findings and its calls",
        "pulse": "Print a session's outcome, findings and cost; a gate for scripts",
        "read": "Read a session's conversation",
        "search": "Search prompts, replies, commands, output and edits",
        "tail": "Follow a running session",
        "export": "Write a report, a table or OpenTelemetry spans",
    },
    "review and undo": {
        "diff": "Print what a session changed, as a patch",
        "blame": "Which session, prompt and call wrote each line",
        "restore": "Undo a session's changes to files",
    },
    "see what it cost": {
        "usage": "Tokens and cost over time",
    },
    "set up": {
        "init": "Add hooks to your coding agent",
        "import": "Keep past sessions, before your agents delete their logs",
        "status": "Is my work being captured?",
        "notify": "Be told when a session needs you, with the app closed",
        "statusline": "Print one line for Claude Code's status bar",
        "profile": "View, check and edit your rules",
        "completion": "Print a script that completes commands in your shell",
    },
    "manage what is stored": {
        "forget": "Remove sessions from every store, for good",
        "redact": "Remove a text from everything stored",
        "prune": "Drop old outputs, and keep the rest",
        "checkpoints": "Show, switch or purge the saved file contents",
        "verify": "Check that records were not altered",
    },
    "companions": {
        "memory": "Remember what failed, and recall it when the problem returns",
        "quality": "One answer to what is still wrong in a codebase",
    },
    "learn how it counts": {
        "demo": "Open a demo session, or print a worked example",
        "explain": "How every number is counted",
        "analyze": "Undeclared intent and policy violations, in tokens",
    },
}
COMMANDS = {name: summary for group in GROUPS.values() for name, summary in group.items()}
# After these, sessions of projects with no hook are kept, if the user has asked for that and it is time.
_SWEEPING = ("browse", "digest", "list", "search", "status", "usage")
# These make many objects and few cycles, and leave nothing to be done at exit.
_BULK = ("import", "list", "search", "usage")
# sentience-governor's commands that are not here, and what takes their place.
REPLACED = {
    "profile resolve": "resolution.yaml still applies. For a session's profile fingerprint, run: sentience pulse",
    "profile snapshots": "No copies are kept. For a session's profile fingerprint, run: sentience pulse",
}


def command_parser(name: str, prog: str) -> argparse.ArgumentParser:
    # `import` is a keyword, so no module can be called that.
    module = import_module(f"sentience_tui.cli.{'import_' if name == 'import' else name}")
    parser = _parser(prog, module.__doc__, f"examples:\n{module.EXAMPLES}")
    parser.set_defaults(run=module.run)
    module.configure(parser)
    return parser


def main_parser() -> argparse.ArgumentParser:
    lines = ["See what came of your coding agents' work, what should worry you, and what it cost."]
    for job, group in GROUPS.items():
        lines += ["", f"{job}:", *(f"  {name:<13}{summary}" for name, summary in group.items())]
    parser = _parser(
        "sentience",
        "\n".join(lines),
        "examples:\n  sentience init claude-code\n  sentience\n  sentience pulse --help",
    )
    parser.add_argument("command", choices=COMMANDS, metavar="COMMAND", help="one of the commands above")
    return parser


def _parser(prog: str, description: str | None, epilog: str) -> argparse.ArgumentParser:
    from argparse import RawDescriptionHelpFormatter

    from sentience_tui.cli.arguments import Parser

    parser = Parser(prog, description=description, epilog=epilog, formatter_class=RawDescriptionHelpFormatter)
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    return parser


def run_command(name: str, arguments: list[str], prog: str) -> int:
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="replace")  # type: ignore[union-attr]
    code = 0
    try:
        # Modules are never garbage, and searching them for it would be a tenth of a short command's time.
        gc.disable()
        quick_start.install()
        quick_start.import_json()
        quick_start.import_argparse()
        if name != "statusline":  # it seldom needs it
            quick_start.import_msgspec()
        parser = command_parser(name, prog)
        gc.freeze()
        gc.enable()
        if name in _BULK:
            from sentience_engine.system.garbage import keep_freed_memory

            gc.set_threshold(500_000)
            keep_freed_memory()
        arrange = parser.get_default("arrange") or list  # lets a command take words that look like options
        args = parser.parse_args(arrange(arguments))
        code = args.run(args)
        sys.stdout.flush()
        if name in _SWEEPING:
            from sentience_engine.history.sweeping import sweep_if_due

            sweep_if_due()
        gc.freeze()  # or Python would search it all once more as it exits
    except BrokenPipeError:
        # Python flushes again at exit, and would complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (SentienceError, OSError) as error:
        print(f"{prog}: {explained(error)}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return code


def main(argv: list[str] | None = None) -> int:
    arguments = sys.argv[1:] if argv is None else argv
    if not arguments and not (sys.stdin.isatty() and sys.stdout.isatty()):
        main_parser().print_help()
        return 0
    name, *rest = arguments or ["browse"]
    if name == "help":
        return main([*rest, "--help"])
    if old := next((each for each in (name, " ".join(arguments[:2])) if each in REPLACED), None):
        main_parser().exit(2, f"sentience: {old!r} was sentience-governor's. {REPLACED[old]}\n")
    if name not in COMMANDS:
        _refuse(name)
    code = run_command(name, rest, f"sentience {name}")
    if argv is None and name in _BULK and not code:
        os._exit(0)  # all is written, and Python would only free each object in turn
    return code


def _refuse(word: str) -> None:
    from difflib import get_close_matches

    parser = main_parser()
    if word.startswith("-"):
        parser.parse_args([word])  # answers --help and --version
    guesses = get_close_matches(word.lower(), COMMANDS, n=1, cutoff=0.7)
    guess = f" Did you mean: sentience {guesses[0]}?" if guesses else ""
    parser.exit(2, f"sentience: there is no command {word!r}.{guess} To list them, run: sentience --help\n")
