"""The command that takes a person back into a session."""

import shlex

from sentience_engine.analysis.report import Overview
from sentience_engine.model.events import GOVERNOR
from sentience_engine.sources.registry import default_source, source_named


def resume_command(overview: Overview) -> str:
    """Empty for a session that cannot be resumed, such as a library agent's."""
    source = default_source() if overview.source == GOVERNOR else source_named(overview.source)
    if not source or not (words := source.resume_command(overview.session_id)):
        return ""
    go_there = f"cd {shlex.quote(overview.project)} && " if overview.project else ""
    return go_there + shlex.join(words)
