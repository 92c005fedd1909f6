"""Run a project's quality tools and print one JSON report: what is still wrong, and whether it blocks.

`check` exits 0 if nothing blocks, 1 on errors, 2 on blocking warnings or a worse metric, and
3 with no answer: a check did not finish, or a config, baseline, git or usage error."""

from __future__ import annotations

import argparse
import atexit
import gc
import signal
import sys
from typing import TYPE_CHECKING

from sentience_engine.errors import SentienceError, explained
from sentience_tui.cli.arguments import Parser, add_verb, add_verbs
from sentience_tui.cli.quality.handlers import handler_of

if TYPE_CHECKING:
    from sentience_tui.cli.arguments import Verbs

EXAMPLES = """\
  sentiness init
  sentiness check --format text
  sentiness check --trigger post-edit --diff
  sentiness check --all --background
  sentiness baseline accept --fingerprint HEX --reason 'Generated code'"""

NO_ANSWER = 3
TIERS = ("fast", "standard", "slow")
FORMATS = ("json", "text")


class _Parser(Parser):
    misuse_code = NO_ANSWER  # argparse's own 2 would read as "blocking warnings"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.__class__ = _Parser
    parser.set_defaults(prog=parser.prog, cache_root=None, format="json")
    _add_cache_root(parser)
    verbs = add_verbs(parser)

    check = _verb(
        verbs,
        "check",
        "run the checks and print the report",
        "--format text",
        "--diff",
        formats=(*FORMATS, "sarif"),
    )
    choice = check.add_mutually_exclusive_group()
    choice.add_argument("--tier", choices=TIERS, help="only this tier (default: fast and standard)")
    choice.add_argument("--all", action="store_true", help="every tier")
    check.add_argument("--trigger", help="the tier of this trigger, such as pre-done, and the faster ones")
    mode = check.add_mutually_exclusive_group()
    mode.add_argument("--diff", action="store_true", help="only what the changes brought")
    mode.add_argument("--staged", action="store_true", help="the same, for exactly what is staged")
    mode.add_argument("--trend", action="store_true", help="only compare metrics with the baseline")
    check.add_argument("--fix", action="store_true", help="first apply the tools' own safe fixes")
    check.add_argument(
        "--base", metavar="REF", default="HEAD", help="what --diff and deps-diff compare with (default: HEAD)"
    )
    check.add_argument(
        "--compact", action="store_true", help="leave out the checks that are ok; in SARIF, what is baselined"
    )
    check.add_argument("-o", "--output", metavar="FILE", help="also write the report to this file")
    check.add_argument("--background", action="store_true", help="start a job and print its id")
    check.add_argument("--job-id", help=argparse.SUPPRESS)

    status = _verb(verbs, "status", "print the state of a background job", "JOB")
    status.add_argument("job", metavar="JOB", help="the id that check --background printed")
    pending = _verb(verbs, "pending", "list background results that nobody has looked at")
    pending.add_argument("--all", action="store_true", help="also those that were acknowledged")
    ack = _verb(add_verbs(pending, required=False), "ack", "mark one as seen", "ID", group="pending")
    ack.add_argument("id", metavar="ID", help="the id that pending lists")

    _configure_baseline(add_verb(verbs, "baseline", "accept today's findings, and hold metrics", "init", "prune"))
    _configure_setup(verbs)


def _configure_baseline(parser: argparse.ArgumentParser) -> None:
    _add_cache_root(parser)
    verbs = add_verbs(parser)
    _verb(verbs, "init", "store every current finding and metric", group="baseline")
    update = _verb(verbs, "update", "store new and improved metrics", group="baseline")
    update.add_argument("--metric", metavar="KEY", help="only this one, such as coverage.lineCoverage")
    update.add_argument("--force", action="store_true", help="store --metric even if it is worse")
    accept = _verb(verbs, "accept", "add one finding", "--fingerprint HEX --reason Generated", group="baseline")
    accept.add_argument("--fingerprint", metavar="HEX", default="", help="from the report (required)")
    accept.add_argument("--reason", metavar="TEXT", default="", help="why it may stay (required)")
    accept.add_argument("--tier", choices=TIERS, help="look only in this tier")
    _verb(verbs, "prune", "drop the entries of findings that are gone", group="baseline")


def _configure_setup(verbs: Verbs) -> None:
    init = _verb(verbs, "init", "set a project up", "", "--yes --hooks")
    init.set_defaults(format=None)  # it depends on who is asked
    init.add_argument("--yes", action="store_true", help="ask nothing, and take the checks that the project uses")
    init.add_argument("--checks", metavar="A,B", help="exactly these checks")
    init.add_argument("--install", action=argparse.BooleanOptionalAction, help="install the tools")
    init.add_argument("--skill", metavar="A,B|none", help="write instructions for these agents")
    init.add_argument("--hooks", action=argparse.BooleanOptionalAction, help="install both git hooks")
    init.add_argument("--agent-hooks", action=argparse.BooleanOptionalAction, help="install the Claude Code hooks")
    init.add_argument("--no-baseline", action="store_true", help="do not accept today's findings")
    init.add_argument("--force", action="store_true", help="replace an existing config")
    install = _verb(verbs, "install", "install the tools in the cache, and pin them")
    install.add_argument("--frozen", action="store_true", help="exactly what sentiness.lock says")
    _verb(verbs, "doctor", "say which tools and tool configs are missing", "--format text")
    starters = _verb(verbs, "init-config", "write first configs for the tools")
    starters.add_argument("--check", metavar="ID", help="only for this check")
    starters.add_argument("--force", action="store_true", help="even if it has one")
    hooks = _verb(verbs, "install-hooks", "run the fast checks before each commit", "", "--agent claude-code")
    hooks.add_argument("--push", action="store_true", help="and every check before each push")
    hooks.add_argument("--agent", choices=["claude-code"], help="instead, check after its edits and before it stops")
    hooks.add_argument("--remove", action="store_true", help="take the hooks of --agent out again")
    _verb(verbs, "agent-hook", "answer a Claude Code hook, given on standard input", formats=())
    skill = _verb(verbs, "install-skill", "teach a coding agent to use the report", "--agent claude-code")
    skill.add_argument("--agent", help="claude-code, claude-code-skill, codex, codex-skill, gemini or all")
    schema = _verb(verbs, "schema", "print a JSON Schema", "report", formats=())
    schema.add_argument("of", choices=("report", "config"), help="the document that it describes")


def _verb(
    verbs: Verbs, name: str, summary: str, *examples: str, group: str = "", formats: tuple[str, ...] = FORMATS
) -> argparse.ArgumentParser:
    parser = add_verb(verbs, name, summary, *examples)
    parser.set_defaults(verb=f"{group} {name}".strip())
    _add_cache_root(parser)
    if formats:
        # No default here, or that of `pending ack` would replace what `pending` was given.
        about = "json for scripts and agents (default), text for people"
        parser.add_argument("--format", choices=formats, default=argparse.SUPPRESS, help=about)
        same = "the same as --format json"
        parser.add_argument(
            "--json", dest="format", action="store_const", const="json", default=argparse.SUPPRESS, help=same
        )
    return parser


def _add_cache_root(parser: argparse.ArgumentParser) -> None:
    about = "where installed tools are kept (default: $SENTINESS_HOME, else ~/.sentiness)"
    parser.add_argument("--cache-root", metavar="FOLDER", default=argparse.SUPPRESS, help=about)


def run(args: argparse.Namespace) -> int:
    # Models and findings last until the exit, so the collector would only walk them again and again.
    gc.disable()
    atexit.register(gc.freeze)

    # As an exception, so that the tools are stopped too.
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda number, _: sys.exit(128 + number))
    try:
        code = handler_of(args.verb)(args)
    except (SentienceError, OSError) as error:
        from sentience_engine.quality.json_files import QualityError
        from sentience_tui.cli.quality.common import say

        say(f"{args.prog}: {explained(error)}")
        if not isinstance(error, QualityError | OSError):
            return 1
    except Exception:
        # Python's own 1 would read as "errors were found".
        sys.excepthook(*sys.exc_info())
    else:
        return code
    return NO_ANSWER
