"""The memory's hooks. Whatever happens they exit 0, and print nothing but one JSON object with their advice."""

from __future__ import annotations

import gc
import json
import os

from sentience_engine.memory.settings import load_settings
from sentience_hooks.payload import read_payload

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn

SESSION_EVENTS = {"user-prompt-submit": "UserPromptSubmit", "stop": "Stop", "session-end": "SessionEnd"}
EVENTS = SESSION_EVENTS | {"post-tool-use": "PostToolUse", "post-tool-use-failure": "PostToolUseFailure"}


def main(arguments: list[str]) -> NoReturn:
    """`arguments` are those after --hook."""
    try:
        gc.disable()  # the process is too short-lived to need it
        # Anything that a library prints would be added to the model's context.
        output, nowhere = os.dup(1), os.open(os.devnull, os.O_WRONLY)
        os.dup2(nowhere, 1)
        os.dup2(nowhere, 2)
        hook = arguments[0] if arguments else ""
        answer = _answer(hook)
        if answer or (answer is not None and hook == "user-prompt-submit"):
            os.write(output, f"{json.dumps(answer)}\n".encode())
        os.close(output)
        if answer is not None and hook == "session-end":
            _learn_in_background()
    finally:
        # Also skips the interpreter's slow farewell to the model, and any request that overran its deadline.
        os._exit(0)


def _answer(hook: str) -> dict[str, Any] | None:
    """None when the memory is switched off, or its settings cannot be read."""
    component = "settings"
    try:
        settings = load_settings()
        if not settings.enabled:
            return None
        component = "input"
        if hook not in EVENTS:
            raise ValueError(f"no hook is called {hook!r}")
        payload = read_payload()
        if not (isinstance(payload.get("session_id"), str) and payload["session_id"]):
            raise ValueError("the hook's input has no session_id")
        component = "hook"
        from sentience_engine.memory.hooks.listener import listen

        return listen(EVENTS[hook], payload, settings)
    except Exception as error:
        from sentience_engine.memory.diagnostics import record_fault

        record_fault(component, hook, error)
        return None if component == "settings" else {}


def _learn_in_background() -> None:
    """The client does not wait for this. If it dies, whatever next opens the memory does the work."""
    if os.fork():
        return
    os.setsid()
    os.nice(10)
    from sentience_engine.memory.diagnostics import record_fault
    from sentience_engine.memory.service import open_memory

    try:
        with open_memory(load_settings()):
            pass
    except Exception as error:
        record_fault("database", "session-end", error)
