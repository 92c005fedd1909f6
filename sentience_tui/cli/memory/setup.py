"""Setting the memory up, and looking after it."""

from __future__ import annotations

import argparse
import os
from pathlib import Path
from typing import TYPE_CHECKING

from sentience_engine.errors import SentienceError, missing_extra
from sentience_engine.memory import diagnostics, recall, service
from sentience_engine.memory.embedded import model_files
from sentience_engine.memory.providers.choice import privacy_notice, provider_for
from sentience_engine.memory.settings import Settings, load_settings, save_settings, settings_file
from sentience_engine.memory.status import check
from sentience_hooks.install.memory_wiring import hears_failures, unwire_memory, wire_memory, wired_files
from sentience_hooks.install.settings import settings_path
from sentience_tui.cli.memory import review
from sentience_tui.cli.memory.terminal import ask, is_interactive, report
from sentience_tui.cli.memory.verbs import verb, whole_number
from sentience_tui.cli.output import console, note, working
from sentience_tui.views import memory as views
from sentience_tui.views.text import one_line

if TYPE_CHECKING:
    from sentience_tui.cli.arguments import Verbs

DASHBOARD_PORT = 2466


def configure(verbs: Verbs) -> None:
    parser = verb(verbs, "init", init, "add the hooks to Claude Code and fetch the embedded model", "--scope user")
    parser.add_argument(
        "--scope",
        choices=["local", "user", "global"],
        help="local: this project; user or global: all your projects (default: user if set up so, else local)",
    )
    parser.add_argument("--remove", action="store_true", help="undo the setup; what is remembered is kept")
    parser.add_argument("--no-model", action="store_true", help="download nothing, and match by words alone")
    parser.add_argument(
        "--learn", action=argparse.BooleanOptionalAction, help="learn from past sessions (default: ask)"
    )
    verb(verbs, "enable", switch, "let the hooks work").set_defaults(enabled=True)
    verb(verbs, "disable", switch, "make the hooks do nothing").set_defaults(enabled=False)
    parser = verb(verbs, "share", share, "choose whether the agent is told of experiences", "on")
    parser.add_argument("state", choices=["on", "off"], help="sets recall.shareWithClaude")
    verb(verbs, "status", status, "say whether it is working", json=True)

    parser = verb(verbs, "dashboard", dashboard, "serve the dashboard on 127.0.0.1")
    parser.add_argument(
        "--port",
        type=whole_number(0, 65535),
        default=DASHBOARD_PORT,
        help="the port to listen on (default: %(default)s)",
    )
    parser = verb(verbs, "reset", reset, "forget everything; settings, hooks and session records stay", "--confirm")
    parser.add_argument("--confirm", action="store_true", required=True, help="without it, nothing is deleted")
    parser = verb(verbs, "debug", debug, "log what the hooks decide", "on", "--tail")
    either = parser.add_mutually_exclusive_group(required=True)
    either.add_argument("state", nargs="?", choices=["on", "off"], help="switch the log")
    either.add_argument("--tail", action="store_true", help="follow the log")


def init(args: argparse.Namespace) -> None:
    if args.remove:
        _remove(args.scope)
        return
    settings = load_settings()
    wired = wired_files(os.getcwd())
    is_new = not (settings.was_set_up or wired)
    scope = args.scope or ("user" if _settings_path("user") in wired else _ask_for_scope())
    path = _settings_path(scope)
    changed = wire_memory(path, settings.hook_deadline)
    print(f"{'Added the hooks to' if changed else 'The hooks are already in'} {one_line(path)}")
    if is_new:
        save_settings({"enabled": True, "recall.shareWithClaude": True})
        print(f"Saved {one_line(settings_file())}")
        settings = load_settings()
    print(views.TELLS_AGENT if settings.share_with_claude else views.TELLS_NOBODY)
    for problem in settings.problems:
        _warn(problem)
    if not args.no_model:
        _fetch_model(Path(settings.model_folder))
    _check_provider(settings)
    if settings.enabled:
        print("Start or restart Claude Code. When a draft is waiting, run: sentience memory review")
    else:
        print(views.DISABLED)
    if args.learn is not False:
        review.offer_to_learn(settings, everywhere=scope != "local", is_agreed=bool(args.learn))


def share(args: argparse.Namespace) -> None:
    save_settings({"recall.shareWithClaude": args.state == "on"})
    print(views.TELLS_AGENT if args.state == "on" else views.TELLS_NOBODY)


def switch(args: argparse.Namespace) -> None:
    save_settings({"enabled": args.enabled})
    print(f"The memory is {'enabled' if args.enabled else 'disabled'}.")
    if args.enabled and not wired_files(os.getcwd()):
        note("Its hooks are not installed here. Run: sentience memory init")


def status(args: argparse.Namespace) -> int:
    health = check(load_settings(), wired_files(os.getcwd()))
    if health.hooks and not any(map(hears_failures, health.hooks)):
        health.problems.append("The hooks do not hear of failed calls. To add that, run: sentience memory init")
    report(args, health, views.status(health))
    return int(health.experiences is None)


def reset(args: argparse.Namespace) -> None:
    service.reset(load_settings())
    print("Deleted every experience and draft. Settings, hooks and session records were kept.")


def debug(args: argparse.Namespace) -> None:
    if not args.tail:
        save_settings({"debug": args.state == "on"})
        print(f"Debug logging is {args.state}.")
        return
    note(f"Following {one_line(diagnostics.log_file())}. Ctrl+C stops.")
    if not load_settings().debug:
        note("Logging is off. To switch it on, run: sentience memory debug on")
    for entry in diagnostics.follow_log():
        print(one_line(entry.rstrip("\n")), flush=True)


def dashboard(args: argparse.Namespace) -> None:
    try:
        from sentience_tui.dashboard.server import Dashboard
    except ImportError as error:
        raise missing_extra("memory", "The dashboard") from error
    load_settings()  # better one line now than an error on every page
    server = Dashboard(args.port)
    print(f"Dashboard: {server.url}\nThis link works until you stop it with Ctrl+C.", flush=True)
    server.serve()


def _ask_for_scope() -> str:
    question = "Remember in this project only (local), or in every project (user)? [local] "
    while is_interactive():
        answer = ask(question)
        if scope := next((scope for scope in ("local", "global", "user") if scope.startswith(answer)), None):
            return scope
    return "local"


def _settings_path(scope: str) -> str:
    return settings_path("local" if scope == "local" else "user", os.getcwd())


def _remove(scope: str | None) -> None:
    path = _settings_path(scope) if scope else (wired_files(os.getcwd()) or [_settings_path("local")])[-1]
    print(f"{'Removed the hooks from' if unwire_memory(path) else 'The hooks were not in'} {one_line(path)}")
    for other in wired_files(os.getcwd()):
        note(f"They still run from {one_line(other)}")


def _fetch_model(folder: Path) -> None:
    from rich.progress import BarColumn, DownloadColumn, Progress

    out = console(stderr=True)
    try:
        with Progress("{task.description}", BarColumn(), DownloadColumn(), console=out) as progress:
            task = progress.add_task(f"Fetching {model_files.MODEL_ID}", visible=False)
            model_files.fetch(
                folder, lambda done, total: progress.update(task, completed=done, total=total, visible=True)
            )
    except SentienceError as error:
        _warn(f"Without the model, prompts are matched by their words alone. {error}")


def _check_provider(settings: Settings) -> None:
    if notice := privacy_notice(settings):
        print(one_line(notice))
    try:
        provider = provider_for(settings)
        provider.check()
        if provider.vector_model:
            with service.open_memory(settings) as store, working("Making vectors"):
                recall.reindex(store, provider, only_missing=True)
        print(one_line(f"Provider: {provider.name}, with {provider.vector_model or 'word matching and no model'}"))
    except SentienceError as error:
        _warn(str(error))


def _warn(message: str) -> None:
    note(f"warning: {one_line(message)}")
