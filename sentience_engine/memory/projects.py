"""Which project a folder belongs to, and which experiences an agent may be told of there."""

from __future__ import annotations

import os

from sentience_engine.memory.records import Experience
from sentience_engine.system.git import checkouts


def project_of(folder: str) -> str:
    """The main working tree of the folder's repository, or else the folder."""
    root = next(iter(checkouts(folder)), folder)
    # A home folder that is a repository, for its dotfiles, does not make one project of all that it holds.
    if os.path.realpath(root) == os.path.realpath(os.path.expanduser("~")):
        return os.path.realpath(folder)
    return os.path.realpath(root)


def belongs_to(experience: Experience, project: str | None) -> bool:
    """Whether it was learnt in this project, or the user has marked it as general."""
    if experience.general:
        return True
    own = filter(None, [experience.project, *experience.other_projects])
    return project is not None and project_of(project) in map(project_of, own)
