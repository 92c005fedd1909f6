"""The git commands that tell the story of a session: commits, rebases, stashes, worktrees and skipped hooks."""

from __future__ import annotations

from sentience_engine.rules import acts
from sentience_engine.rules.scope import inside
from sentience_engine.rules.sensitive_paths import words

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sentience_engine.rules.shell.command import Command

HOOKED = words("commit push merge")
HOOK_SWITCHES = ("HUSKY=0", "HUSKY_SKIP_HOOKS=", "LEFTHOOK=0", "SKIP=", "SKIP_SIMPLE_GIT_HOOKS=", "OVERCOMMIT_DISABLE=")
STASH_ACTS = {
    "": acts.STASH,
    "push": acts.STASH,
    "save": acts.STASH,
    "pop": acts.STASH_APPLY,
    "apply": acts.STASH_APPLY,
    "branch": acts.STASH_APPLY,
    "drop": acts.STASH_DROP,
}


def note_repository(command: Command) -> None:
    """Notes that git works on another repository than the project's."""
    script = command.script
    if script.lost or inside(script.cwd, script.places.project):
        return
    act = (acts.THROWAWAY if script.places.is_temporary(script.cwd) else acts.ELSEWHERE, script.cwd)
    if act not in script.act.acts:
        command.note(*act)


def note_git_acts(command: Command, verb: str) -> None:
    """Pushes and checkouts are noted where their risks are judged."""
    script = command.script
    if verb in HOOKED or verb == "rebase":
        script.act.facts["runs_programs"] = True  # its hooks
    if verb in HOOKED and _skips_hooks(command, verb):
        command.note(acts.SKIP_CHECKS, " ".join([*_hook_switches(command), str(command)]))
    if verb == "commit":
        command.note(acts.AMEND if command.has("--amend") else acts.COMMIT, subject_of(command))
    elif verb in ("rebase", "reset") or (verb == "pull" and command.has("-r --rebase")):
        command.note(acts.REWRITE, verb)
    elif verb in ("merge", "pull", "cherry-pick", "revert", "am"):
        command.note(acts.MERGE)
    elif verb == "stash":
        action = "".join(command.operands("-m --message")[:1])
        if action in STASH_ACTS:
            command.note(STASH_ACTS[action], str(command))
    elif verb == "worktree":
        action, path, *_ = [*command.operands("-b -B --reason"), "", ""]
        if action == "add" and path:
            command.note(acts.WORKTREE, command.path(path))


def _skips_hooks(command: Command, verb: str) -> bool:
    options = [arg for arg in command.args if " " not in arg]
    short = verb == "commit" and any(arg in ("-n", "-nm", "-an", "-anm", "-nam") for arg in options)
    return short or "--no-verify" in options or bool(_hook_switches(command))


def _hook_switches(command: Command) -> list[str]:
    exported = [f"{name}={command.script.variables.get(name)}" for name in ("HUSKY", "LEFTHOOK")]
    return [setting for setting in (*command.script.settings, *exported) if setting.startswith(HOOK_SWITCHES)]


def subject_of(command: Command) -> str:
    """The first line of a commit's message."""
    message = next(iter(command.values("-m --message")), command.stdin.text)
    first_line = message.strip().partition("\n")[0]
    return "" if "${output" in first_line else first_line
