"""The entry point of `sentience-agent-hook AGENT`. Whatever happens, it prints nothing and exits 0."""

from __future__ import annotations

import gc
import sys

from sentience_engine.system.detach import run_detached
from sentience_hooks.capture import log_error, run_hook, start_alerts

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from sentience_engine.sources.hook_run import HookRun


def main() -> None:
    run_hook("sentience-agent-hook", lambda: handle_one(" ".join(sys.argv[1:])))


def handle_one(agent: str) -> None:
    payload: dict[str, Any] = {}
    try:
        from sentience_engine.sources.hook_run import HookRun
        from sentience_engine.sources.registry import source_named
        from sentience_hooks.payload import read_payload

        payload = read_payload()
        source = source_named(agent)
        if not source or not source.hooks:
            raise ValueError(f"sentience-agent-hook has no hooks for {agent!r}")
        run = HookRun(source, source.hooks, payload)
        if run.run():
            run_detached(lambda: _catch_up(run, agent, payload))
    except Exception as error:
        log_error(error, payload)


def _catch_up(run: HookRun, agent: str, payload: dict[str, Any]) -> None:
    try:
        gc.enable()
        run.catch_up()
        start_alerts(run.session_id, lambda: True, run.ends_work)
        if run.ends_work:
            from sentience_engine.history.upkeep import keep_up

            keep_up(run.session_id, agent)
    except Exception as error:
        log_error(error, payload | {"session_id": ""})  # the log still has it all
