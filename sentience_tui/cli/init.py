"""Add Sentience's hooks to a coding agent, for checkpoints and live state.

For Claude Code it also installs the slash commands, and takes over from sentience-governor. It keeps all your other
settings, and is safe to run again.
"""

from __future__ import annotations

import argparse
import os
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec

from sentience_engine.archive.exclusions import archive_settings
from sentience_engine.archive.schedule import keep_every_project, keeps_every_project, stop_keeping_every_project
from sentience_engine.checkpoints import settings as checkpoint_settings
from sentience_engine.errors import SentienceError, explained, missing_extra
from sentience_engine.sources import registry
from sentience_engine.sources.claude_code.locations import claude_home
from sentience_engine.sources.interface import Source
from sentience_engine.system import paths
from sentience_engine.system.settings import settings_path
from sentience_hooks.health.agents import NOT_APPROVED, status_of
from sentience_hooks.health.checks import Problem, check_setup, is_wired
from sentience_hooks.install.agent_wiring import unwire_agent, wire_agent
from sentience_hooks.install.commands import is_on_path, script_path
from sentience_hooks.install.mcp_config import SERVER, ServerList, server_lists
from sentience_hooks.install.settings import SCOPES
from sentience_hooks.install.skills import has_governor_skills, install_skills, remove_skills
from sentience_hooks.install.statusline_wiring import unwire_statusline, wire_statusline
from sentience_hooks.install.wiring import unwire_capture, wire_capture, wired_events, wirings
from sentience_tui.cli.checkpoints import switch
from sentience_tui.cli.output import note
from sentience_tui.views.checkpoints import consent
from sentience_tui.views.text import one_line

EXAMPLES = """\
  sentience init claude-code                   this project, on this machine
  sentience init claude-code --scope user      every project
  sentience init claude-code --scope project   for the team, in a file to commit
  sentience init claude-code --remove
  sentience init codex                         another agent, for every project"""

MCP_NOTICE = """\
  What you are agreeing to (--remove undoes it):
  - Claude can read your Sentience reports and profile. What it reads goes to the model, like any tool result.
  - Claude can declare its intent, which appends one event to its own session's record.
  - Its tools cannot change your profile or anything already recorded.
  - The server runs on this machine over stdio, and opens no port."""


def configure(parser: argparse.ArgumentParser) -> None:
    # Plain parsing rejects a flag between two positionals: `claude-code --mcp PATH`.
    parser.parse_args = parser.parse_intermixed_args  # type: ignore[method-assign]
    unhooked = [each.name for each in registry.all_sources() if not each.hooks and each.name != registry.DEFAULT]
    about = f"the agent to record; {', '.join(unhooked)} needs no setup"
    parser.add_argument("agent", choices=sorted(registry.SOURCES), help=about)
    parser.add_argument("path", nargs="?", help="the project's folder (default: this one)")
    parser.add_argument(
        "--scope",
        choices=SCOPES,
        help="local: .claude/settings.local.json (default); project: .claude/settings.json; user: all your projects",
    )
    parser.add_argument("--remove", action="store_true", help="undo the setup; records are kept")
    parser.add_argument("--no-checkpoints", action="store_true", help="keep no copies of changed files, and so no undo")
    parser.add_argument("--no-skills", action="store_true", help="leave the slash commands alone")
    parser.add_argument("--project", action="store_true", help="put the slash commands in the project, not your home")
    parser.add_argument("--force", action="store_true", help="replace or remove slash commands that you have edited")
    parser.add_argument("--mcp", action="store_true", help="also let Claude read reports and declare its intent")
    parser.add_argument("--statusline", action="store_true", help="also show findings and cost in the status bar")


def run(args: argparse.Namespace) -> int:
    folder = os.path.realpath(os.path.expanduser(args.path or "."))
    if not os.path.isdir(folder):
        raise SentienceError(f"{one_line(folder)} is not a folder")
    source = registry.source_named(args.agent)
    if source and source.name != registry.DEFAULT:
        _init_other_agent(source, args)
    elif args.remove:
        _remove(folder, args)
    else:
        _set_up(folder, args)
    return 0


def _init_other_agent(source: Source, args: argparse.Namespace) -> None:
    if args.scope not in (None, "user") or args.project or args.mcp or args.statusline:
        only_claude = "--scope, --project, --mcp and --statusline are for claude-code"
        raise SentienceError(f"{source.title} is set up for all your projects at once: {only_claude}")
    if not source.hooks:
        _say(f"{source.title} needs no setup: Sentience reads its logs. Run: sentience")
    elif args.remove:
        _say(*unwire_agent(source.hooks) or ["No hook to remove."])
        _say(f"Its logs are still read. Your records stay in {paths.records_folder()}")
    else:
        _say(*wire_agent(source.name, source.hooks))
        _set_what_is_kept(args)
        status = status_of(source)
        if status.hooks == NOT_APPROVED:
            _say("", f"{source.title} runs only hooks that you have approved. {source.hooks.approval}")
        else:
            _say_next_step(source.title, status.problems)


def _set_what_is_kept(args: argparse.Namespace) -> None:
    with _warning("checkpoints"):
        wanted = not args.no_checkpoints
        chosen = checkpoint_settings.read()
        _say(consent(chosen) if chosen.enabled == wanted else switch(wanted))
    with _warning("archive"):
        if archive_settings()["enabled"]:
            _say(f"Conversations are kept, masked, in {paths.home('archive')}")
            _say(f'To turn that off, put {{"archive": {{"enabled": false}}}} in {settings_path()}')


def _say_next_step(agent: str, problems: list[Problem]) -> None:
    for problem in problems:
        note(f"warning: {one_line(problem.what)}\n  {one_line(problem.fix)}")
    if not problems:
        _say("", f"Start or restart {agent}, then run: sentience", "To bring in past sessions: sentience import")


def _set_up(folder: str, args: argparse.Namespace) -> None:
    _say(*wire_capture(folder, args.scope))
    if not args.no_skills:
        _set_up_skills(folder, args.project, args.force)
    with _warning("MCP server"):
        _set_up_mcp(server_lists(folder), args.mcp, args.scope)
    if args.statusline:
        with _warning("status line"):
            _say(*wire_statusline(folder, args.scope))
    if args.scope == "user" and not keeps_every_project():
        keep_every_project()
    _set_what_is_kept(args)
    _say_next_step("Claude Code", check_setup(folder))


def _set_up_skills(folder: str, in_project: bool, force: bool) -> None:
    roots = _skill_roots(folder)
    for root, is_personal in roots:
        is_chosen = is_personal != in_project or len(roots) == 1
        with _warning("slash commands"):
            # The Governor's skills in the other place would shadow ours, or fail.
            if is_chosen or has_governor_skills(root):
                # The project's are there to be committed, so they hold no path of this machine.
                program = script_path("sentience") if is_personal else "sentience"
                _say_skills(root, install_skills(root, program, force and is_chosen))
            if is_chosen and not is_personal:
                _require_on_path("sentience", "leave out --project")


def _set_up_mcp(lists: dict[str, ServerList], is_asked_for: bool, scope: str | None) -> None:
    if is_asked_for:
        for each in lists.values():
            each.require_free_name()  # one would hide the other
        is_shared = not scope and lists["project"].command() and is_on_path(SERVER)
        chosen = lists["project" if is_shared else scope or "local"]
        chosen.register()
        _say(f"MCP server registered ({chosen.scope} scope): {chosen.path}", *MCP_NOTICE.splitlines())
    listed = [each for each in lists.values() if each.command()]
    for each in listed:
        if os.path.isabs(each.command() or "") and each.register():
            _say(f"The MCP server in {each.path} now runs {each.wanted}")
    if listed and not find_spec("mcp"):
        raise missing_extra("mcp", "Running it")
    if listed and listed[0].scope == "project" and listed[0].command() == SERVER:
        _require_on_path(SERVER, "run: sentience init claude-code --mcp")


def _require_on_path(name: str, otherwise: str) -> None:
    if not is_on_path(name):
        folder = os.path.dirname(script_path(name))
        raise SentienceError(f"PATH does not lead to this installation's {name}. Put {folder} on it, or {otherwise}")


def _remove(folder: str, args: argparse.Namespace) -> None:
    _say(*unwire_capture(folder, args.scope) or ["No hook to remove."])
    with _warning("status line"):
        for line in unwire_statusline(folder, args.scope):
            _say(line)
    if args.scope == "user":
        stop_keeping_every_project()
    still_wired = is_wired(folder)
    for scope, servers in server_lists(folder).items():
        # The others go with the last hook, as nothing would be recorded for them to report.
        if scope == args.scope or (scope != "user" and not (still_wired and args.scope)):
            with _warning("MCP server"):
                if servers.unregister():
                    _say(f"Removed the MCP server from {servers.path}")
    if not args.no_skills:
        for root, is_personal in _skill_roots(folder):
            in_use = still_wired and bool(args.scope)
            if is_personal:
                in_use = still_wired or any(map(wired_events, wirings()))
            with _warning("slash commands"):
                if not in_use:
                    _say_skills(root, remove_skills(root, args.force))
    if still_wired:
        _say("Another settings file still records this folder; name its --scope to remove that too.")
    _say(f"Your records stay in {paths.records_folder()}")


def _skill_roots(folder: str) -> list[tuple[str, bool]]:
    """The folders that can hold skills, and whether each is the user's own. In the home folder they are one."""
    personal = claude_home("skills")
    project = os.path.join(folder, ".claude", "skills")
    if os.path.realpath(personal) == os.path.realpath(project):
        return [(personal, True)]
    return [(personal, True), (project, False)]


def _say_skills(root: str, outcomes: dict[str, str]) -> None:
    wording = {"current": "up to date", "edited": "kept, as you have edited them (--force overrides)"}
    if outcomes:
        _say(f"Slash commands: {root}")
    for outcome in dict.fromkeys(outcomes.values()):
        names = " ".join(f"/{name}" for name in outcomes if outcomes[name] == outcome)
        _say(f"  {wording.get(outcome, outcome)}: {names}")
    if "sentience-review" in outcomes:
        _say("  In place of /sentience-review, run: sentience scan")


@contextmanager
def _warning(part: str) -> Iterator[None]:
    """Capture works without the other parts, so trouble with one does not fail the command."""
    try:
        yield
    except (SentienceError, OSError) as error:
        note(f"warning: {part}: {one_line(explained(error))}")


def _say(*lines: str) -> None:
    print("\n".join(map(one_line, lines)), flush=True)
