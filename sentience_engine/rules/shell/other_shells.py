"""Commands for PowerShell and cmd, which start git and test runners with the same words as a POSIX shell does."""

import re

from sentience_engine.rules import acts
from sentience_engine.rules.effects import CallEffects
from sentience_engine.rules.scope import Places
from sentience_engine.rules.shell.script import understand

# Acts that name no path, since paths are written differently.
PORTABLE_ACTS = (
    *(acts.COMMIT, acts.AMEND, acts.REWRITE, acts.SWITCH, acts.BRANCH, acts.PUSH, acts.LEASED_PUSH, acts.PULL_REQUEST),
    *(acts.SKIP_CHECKS, acts.REPOSITORY_SETTINGS, acts.POST, acts.DEPENDENCY),
)


def skim(command: str) -> CallEffects:
    """The acts that are evident when the command is read as Bash. Its exit code is not trusted."""
    effects = CallEffects()
    command = re.sub(r"(?s)@(['\"])\r?\n(.*?)(?:\n\1@|\Z)", _first_line, command)
    command = re.sub(r"\$(\w+) = '", r"\1='", command)
    command = re.sub(r"\$\w+ = ", "", command).replace("\\", "/")
    understand(effects, command, Places("/unknown", "/unknown", "/unknown"))
    effects.acts = [(kind, subject) for kind, subject in effects.acts if kind in PORTABLE_ACTS]
    if "exit_tells" in effects.facts:
        effects.facts["exit_tells"] = "nothing"
    return effects


def _first_line(here_string: re.Match[str]) -> str:
    """A here-string as a quoted word. Its first line is all that is wanted of a commit's message."""
    line = here_string[2].partition("\n")[0].strip()
    return "'" + line.replace("'", "’") + "'"
