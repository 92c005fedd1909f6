"""Decides whose recorded text the calling agent may see."""

import os

from sentience_engine.analysis.report import QUIET_SECONDS
from sentience_engine.history import sessions
from sentience_engine.integrations.mcp_server.binding import Bound, calling_session, named_session
from sentience_engine.rules.scope import inside
from sentience_engine.system.git import checkouts
from sentience_engine.system.settings import read_section


class Scope:
    """The caller's own project, or every project if the user allows that."""

    def __init__(self, call_id: str) -> None:
        caller = calling_session(call_id, QUIET_SECONDS) if call_id else None
        self.caller = caller.ref.session_id if isinstance(caller, Bound) else named_session()
        project = sessions.report(caller.ref).overview.project if isinstance(caller, Bound) else None
        self.project = os.path.realpath(project or os.environ.get("CLAUDE_PROJECT_DIR") or os.getcwd())
        self.is_everything = read_section("mcp", {"all_projects": False})["all_projects"]
        # A repository is one project, with its subfolders and worktrees. Any other folder may hold many, as home does.
        self._checkouts = [
            each for each in checkouts(self.project) if each != os.path.realpath(os.path.expanduser("~"))
        ]

    def allows(self, project: str | None) -> bool:
        if self.is_everything or not project:
            return bool(self.is_everything)
        project = os.path.realpath(project)
        own_checkout = checkouts(project)[:1] if os.path.isdir(project) else self._checkouts[:1]
        is_inside = any(inside(project, checkout) for checkout in self._checkouts)
        return project == self.project or (is_inside and own_checkout == self._checkouts[:1])

    @property
    def name(self) -> str:
        return "every project" if self.is_everything else self.project
