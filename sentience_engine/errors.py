"""The one error that reaches users as a message instead of a traceback."""

from __future__ import annotations

import errno
import os
import sys

DISTRIBUTION = "sentience-tui"
_NEXT_STEPS = {
    errno.EACCES: "; check the owner and mode of it and of its folder",
    errno.ENOENT: "; check the path, and that its folder exists",
    errno.EISDIR: "; name a file",
    errno.ENOTDIR: "; part of that path is a file",
    errno.ENOSPC: "; free some space and run it again",
}


class SentienceError(Exception):
    """Something could not be done. The message names the cause and, where there is one, the next step."""


def explained(error: Exception) -> str:
    """An error in a user's words. The system's own come as "[Errno 13] Permission denied: 'x'"."""
    if not (isinstance(error, OSError) and error.errno):
        return str(error)
    cause = os.strerror(error.errno).lower()
    place = error.filename2 or error.filename  # a rename's second name is the one that the user knows
    return "".join([f"{place}: " if place else "", cause, _NEXT_STEPS.get(error.errno, "")])


def missing_extra(extra: str, feature: str) -> SentienceError:
    return SentienceError(f"{feature} needs the '{extra}' extra. To add it, run: {_install_command(extra)}")


def _install_command(extra: str) -> str:
    """Adds the extra's packages to this very environment. The clone or wheel that we came from may be long gone."""
    import shlex
    from importlib.metadata import requires
    from importlib.util import find_spec

    from packaging.requirements import Requirement

    needs = map(Requirement, requires(DISTRIBUTION) or ())
    packages = [
        f"{need.name}{need.specifier}"
        for need in needs
        if need.marker and need.marker.evaluate({"extra": extra}) and not need.marker.evaluate({"extra": ""})
    ]
    if os.path.exists(os.path.join(sys.prefix, "pipx_metadata.json")):
        # Without --force it refuses them all if one came with another package.
        installer = ["pipx", "inject", "--force", os.path.basename(sys.prefix)]
    elif find_spec("pip"):
        installer = [sys.executable, "-m", "pip", "install"]
    else:  # uv makes environments with no pip in them
        installer = ["uv", "pip", "install", "--python", sys.executable]
    return shlex.join([*installer, *packages])
