"""The entry point of sentience-claude-code-hook. Whatever happens, it prints nothing and exits 0.

Its functions import what they need, as imports are quicker once `run_hook` has begun.
"""

from __future__ import annotations

import gc
import os
import sys

from sentience_engine import __version__
from sentience_engine.system import quick_start
from sentience_engine.system.detach import run_detached

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from sentience_engine.sources.claude_code.hook_events import HookCall

ERROR_LOG_BYTES = 256 << 10


def main() -> None:
    run_hook("sentience-claude-code-hook", capture_one)


def run_hook(program: str, work: Callable[[], None]) -> None:
    """Does a hook's work in a process that starts and ends as quickly as it can."""
    if sys.argv[1:] in (["--version"], ["--help"]):
        print(f"{program} {__version__}")
        return
    gc.disable()  # the process ends before its garbage could matter
    try:
        quick_start.install()
        quick_start.import_json()
        work()
    finally:
        # Skips the interpreter's teardown, which the agent would wait for, and any traceback.
        os._exit(0)


def capture_one() -> None:
    payload: dict[str, Any] = {}
    try:
        from sentience_hooks.payload import read_payload

        if payload := read_payload():
            from sentience_engine.sources.claude_code.hook_events import HookCall

            hook = HookCall(payload)
            hook.record()
            if hook.observed:
                start_alerts(hook.session_id, lambda: _may_have_news(hook), hook.needs_upkeep)
            if hook.needs_upkeep:
                run_detached(lambda: _keep_up(hook.session_id, payload))
    except Exception as error:
        log_error(error, payload)


def start_alerts(session_id: str, may_have_news: Callable[[], bool], ends_work: bool) -> None:
    """Each job has its own process, so that none waits for another."""
    from sentience_engine.attention import budgets
    from sentience_engine.attention.settings import is_notify_on

    if is_notify_on() and may_have_news():
        run_detached(lambda: _alert(session_id, about_budgets=False), is_urgent=True)
    if budgets.has_limits() and (budgets.claim_recount() or ends_work):
        run_detached(lambda: _alert(session_id, about_budgets=True))


def _may_have_news(hook: HookCall) -> bool:
    from sentience_engine.attention.triggers import may_raise_alert

    return may_raise_alert(hook.session_id, hook.observed)


def _alert(session_id: str, about_budgets: bool) -> None:
    try:
        from sentience_engine.attention.notifying import check_budgets, notify_about

        if about_budgets:
            gc.enable()
            check_budgets(session_id)
        else:
            notify_about(session_id)
    except Exception as error:
        log_error(error, {"hook_event_name": "notify"})


def _keep_up(session_id: str, payload: dict[str, Any]) -> None:
    try:
        from sentience_engine.history.upkeep import keep_up
        from sentience_engine.sources.claude_code import NAME

        gc.enable()
        keep_up(session_id, NAME)
    except Exception as error:
        log_error(error, payload | {"session_id": "", "hook_event_name": "upkeep"})  # no event was lost


def log_error(error: Exception, payload: dict[str, Any]) -> None:
    """`status` shows these. One that is not about the disk or the lock also cost an event, so the record says so."""
    import json

    from sentience_engine.capture import annotations, observer
    from sentience_engine.masking.secrets import excerpt
    from sentience_engine.system import paths
    from sentience_engine.system.files import open_private
    from sentience_engine.system.times import now

    session_id = observer.name(str(payload.get("session_id", "")))
    event = observer.name(str(payload.get("hook_event_name", "")))
    message = excerpt(f"{type(error).__name__}: {error}", observer.ERROR_LIMIT)
    path = paths.home("hook-errors.jsonl")
    is_full = os.path.exists(path) and os.path.getsize(path) > ERROR_LOG_BYTES
    with open(open_private(path, os.O_WRONLY | (os.O_TRUNC if is_full else os.O_APPEND)), "w") as file:
        file.write(json.dumps({"time": now(), "session_id": session_id, "event": event, "error": message}) + "\n")
    if session_id and not isinstance(error, OSError):
        annotations.append_to_captured(session_id, observer.gap(f"The {event} hook failed: {message}"))
