"""`agent-hook`, which Claude Code runs."""

from __future__ import annotations

import json
from argparse import Namespace

from sentience_engine.errors import SentienceError
from sentience_hooks.quality import answer


def agent_hook(_: Namespace) -> int:
    try:
        reply = answer()
    except ValueError as error:
        raise SentienceError(f"agent-hook reads one of Claude Code's hook events, as JSON: {error}") from None
    if reply:
        print(json.dumps(reply))
    return 0
