"""Print a script that completes `sentience`, `sentinel` or `sentiness` in your shell."""

import re
from argparse import SUPPRESS, Action, ArgumentParser, Namespace, _SubParsersAction
from collections.abc import Iterator

from sentience_engine.analysis.findings.catalog import RULES
from sentience_engine.record.catalog import all_sessions
from sentience_tui.cli.main import COMMANDS, command_parser

EXAMPLES = """\
  sentience completion bash > ~/.sentience.bash && echo '. ~/.sentience.bash' >> ~/.bashrc
  mkdir -p ~/.zfunc && sentience completion zsh > ~/.zfunc/_sentience   # in ~/.zshrc, before compinit: fpath+=~/.zfunc
  sentience completion fish > ~/.config/fish/completions/sentience.fish"""

ALIASES = {"sentinel": "memory", "sentiness": "quality"}


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("shell", choices=("bash", "zsh", "fish"), help="the shell to write it for")
    parser.add_argument(
        "--script",
        choices=("sentience", *ALIASES),
        default="sentience",
        help="which one to complete (default: sentience)",
    )
    parser.add_argument("--sessions", action="store_true", help=SUPPRESS)  # what the script calls for a TARGET


def run(args: Namespace) -> int:
    if args.sessions:
        # The shell expands what it is offered, and an id is recorded text.
        print(*(ref.session_id for ref in all_sessions() if re.fullmatch(r"\w[\w.-]*", ref.session_id)), sep="\n")
        return 0
    import shtab

    alias = ALIASES.get(args.script)
    parser = command_parser(alias, args.script) if alias else whole_parser()
    sessions = shtab.cmd(f"sentience completion {args.shell} --sessions")
    kinds = {"PATH": shtab.FILE, "FILE": shtab.FILE, "FOLDER": shtab.DIRECTORY, "TARGET": sessions}
    for action in _actions(parser):
        if kind := kinds.get(str(action.metavar or action.dest.upper())):
            action.complete = kind  # type: ignore[attr-defined]
        elif action.metavar == "RULE":
            action.choices = list(RULES)
    print(shtab.complete(parser, args.shell))
    return 0


def _actions(parser: ArgumentParser) -> Iterator[Action]:
    for action in parser._actions:
        yield action
        if isinstance(action, _SubParsersAction):
            for verb in action.choices.values():
                yield from _actions(verb)


def whole_parser() -> ArgumentParser:
    """Every command at once. Running one imports that one alone."""
    parser = ArgumentParser("sentience")
    commands = parser.add_subparsers()
    for name, summary in COMMANDS.items():
        commands.add_parser(name, help=summary)
        commands.choices[name] = command_parser(name, f"sentience {name}")
    return parser
