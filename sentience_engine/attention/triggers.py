"""Tells the hook whether what it has just recorded could raise an alert. Most calls and results cannot."""

from __future__ import annotations

import os
import time

from sentience_engine.model import events
from sentience_engine.rules import acts
from sentience_engine.system import paths
from sentience_engine.system.files import open_private
from sentience_engine.system.hashing import digest

ABANDONED_SECONDS = 86400


def may_raise_alert(session_id: str, observed: list[events.Event]) -> bool:
    """A result does not say what its call did, so a suspect call leaves a marker for it."""
    may_raise = False
    for event in observed:
        marker = os.path.join(_markers(), digest(f"{session_id} {event.call_id}"))
        if isinstance(event, events.CallStarted):
            if _is_suspect(event):
                os.close(open_private(marker, os.O_WRONLY))
            may_raise |= bool(event.risks or event.profile_match) or "asks_user" in event.traits
        elif isinstance(event, events.CallFinished):
            may_raise |= _take(marker) or (event.ran_as is not None and _is_suspect(event.ran_as))
        elif isinstance(event, events.Prompted):
            may_raise |= bool(event.risks)
        else:
            # A headless client may exit before its hook reports an error, which then shows only at the session's end.
            may_raise |= isinstance(event, events.Stopped | events.PermissionRequested | events.Ended)
    return may_raise


def drop_abandoned_markers() -> None:
    """Those of calls whose end was never reported."""
    from contextlib import suppress

    with suppress(FileNotFoundError):
        for marker in list(os.scandir(_markers())):
            if time.time() - marker.stat().st_mtime > ABANDONED_SECONDS:
                os.unlink(marker)


def _is_suspect(call: events.CallStarted) -> bool:
    writes_credential = any(act.get("kind") == acts.WRITE_CREDENTIAL for act in (call.facts or {}).get("acts", ()))
    return bool(call.risks or call.profile_match) or writes_credential or "sends" in call.traits


def _take(marker: str) -> bool:
    try:
        os.unlink(marker)
    except FileNotFoundError:
        return False
    return True


def _markers() -> str:
    return paths.home("state", "notify", "suspect")
