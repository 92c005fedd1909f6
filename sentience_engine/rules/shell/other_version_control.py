"""The commits, pushes and pull requests of tools that stand in for git or gh."""

from __future__ import annotations

from sentience_engine.rules import acts
from sentience_engine.rules.shell.git_acts import note_repository, subject_of
from sentience_engine.rules.shell.subcommands import judge_verb

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sentience_engine.rules.shell.command import Command, Handler

VALUED = "-m --message -R --repository -r -b --bookmark --remote"
# the words that start a command -> its act
ACTS = {
    **dict.fromkeys(("jj commit", "jj ci", "hg commit", "hg ci", "sl commit", "svn commit", "svn ci"), acts.COMMIT),
    **dict.fromkeys(("jj git push", "hg push", "sl push"), acts.PUSH),
    **dict.fromkeys(("az repos pr create", "tea pr create", "tea pulls create"), acts.PULL_REQUEST),
}


def other_tool(command: Command) -> None:
    said = " ".join([command.name, *command.operands(VALUED), ""])
    act = next((act for start, act in ACTS.items() if said.startswith(f"{start} ")), "")
    if act and not command.has("--dry-run --help"):
        note_repository(command)
        _note(command, act)
    judge_verb(command)


def _note(command: Command, act: str) -> None:
    if act == acts.COMMIT:
        command.note(acts.AMEND if command.has("--amend") else act, subject_of(command))
    elif act == acts.PUSH:
        for branch in command.values("-b -B --bookmark --to") or [""]:
            command.note(act, branch)
    else:
        command.note(act, "create")


PROGRAMS: dict[str, Handler] = {"jj hg sl svn az tea": other_tool}
