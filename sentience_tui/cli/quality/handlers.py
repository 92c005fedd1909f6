"""The function that runs each verb. Its module is imported only then, so that `check` does not load the rest."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Callable


def handler_of(verb: str) -> Callable[[Namespace], int]:
    if verb == "check":
        from sentience_tui.cli.quality.checking import check

        return check
    if verb == "agent-hook":
        from sentience_tui.cli.quality.agent_hook import agent_hook

        return agent_hook
    if verb == "init":
        from sentience_tui.cli.quality.init import init

        return init
    if verb in ("status", "pending", "pending ack"):
        from sentience_tui.cli.quality import jobs

        return {"status": jobs.status, "pending": jobs.pending, "pending ack": jobs.acknowledge}[verb]
    if verb.startswith("baseline "):
        from sentience_tui.cli.quality import baseline

        return {
            "baseline init": baseline.init,
            "baseline update": baseline.update,
            "baseline accept": baseline.accept,
            "baseline prune": baseline.prune,
        }[verb]
    from sentience_tui.cli.quality import setup

    return {
        "install": setup.install,
        "doctor": setup.doctor,
        "init-config": setup.init_config,
        "install-hooks": setup.install_hooks,
        "install-skill": setup.install_skill,
        "schema": setup.schema,
    }[verb]
