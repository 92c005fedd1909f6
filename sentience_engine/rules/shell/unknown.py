"""Programs that no table lists. Most still speak the common language of command lines: `x deploy`, `x db drop`."""

from __future__ import annotations

from itertools import pairwise

from sentience_engine.rules.sensitive_paths import words
from sentience_engine.rules.shell.command import Command
from sentience_engine.rules.shell.interpreters import run_program, words_in
from sentience_engine.rules.shell.network import run_evident_statements
from sentience_engine.rules.shell.subcommand_tables import COMMON_VERBS
from sentience_engine.rules.shell.subcommands import REHEARSALS, apply_meaning

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container

VERBS = {
    **COMMON_VERBS,
    **dict.fromkeys(("commit", "generate", "clone", "push", "apply"), "write"),
    **dict.fromkeys(("delete", "del", "remove", "rm", "prune", "clean"), "delete"),
    **dict.fromkeys(("destroy", "purge", "forget", "drop", "wipe", "truncate"), "drop"),
    **dict.fromkeys(("run", "exec", "check", "lint", "reset", "clear", "flush"), "execute"),
    "upload": "publish",
}
# Any of these verbs drops data when it is said of one of these things.
EMPTYING = words("delete del remove rm reset clear flush")
STORES = words("""
    db database databases table tables schema bucket buckets volume volumes cluster clusters server servers instance
    instances project projects app apps topic topics queue queues index collection dataset namespace branches stack
    linodes droplet vm""")
SECRETS = words("secret secrets token password credentials")
# As an argument, one of these is the command that is run, and never a verb or a file.
UNMISTAKABLE = words("git sudo npm pnpm npx cargo docker kubectl helm terraform aws gcloud psql pytest bash sh")
FARTHEST_VERB = 3


def judge_unknown(command: Command, known: Container[str]) -> None:
    program, script = command.program, command.script
    # What a variable or decoded text stands for could be any program. `$(which x)` and `eval "$(x init)"` are usual.
    if program.startswith("${") and "/" not in program and (program not in script.outputs or script.has_decoded):
        script.act.not_understood()
    run_program(command, program, command.args, guessed=_guess(command, known))


def _guess(command: Command, known: Container[str]) -> bool:
    """Judges by the arguments, if they tell anything."""
    args = command.args
    pairs = list(pairwise(["", *args]))
    for index, (before, arg) in enumerate(pairs):
        if (arg in UNMISTAKABLE and args[index + 1 :]) or (before == "--" and (arg in known or arg[:2] == "./")):
            command.run(args[index:])
            return False
        if before in ("-c", "--command", "--exec") and arg.partition(" ")[0] in UNMISTAKABLE:
            command.run(["sh", "-c", arg])
            return False
    if run_evident_statements(command):
        return True
    # The project's own programs give their verbs their own meanings.
    if "/" in command.program and not command.name.endswith(".sh") and "/.bin/" not in command.program:
        return False
    # What follows an option may be its value, as in `--chdir deploy`.
    operands = [arg for before, arg in pairs if (before[:1] != "-" or "=" in before) and _may_be_verb(arg)]
    said = [word for arg in operands[:FARTHEST_VERB] for word in words_in(arg)]
    verb = next((word for word in said if word in VERBS), "")
    meaning = VERBS.get(verb, "execute")
    if verb in EMPTYING and not STORES.isdisjoint(said):
        meaning = "drop"
    elif said == ["secrets"] or (verb in ("get", "show", "view") and not SECRETS.isdisjoint(said)):
        meaning = "secret"
    elif meaning == "publish" and any(VERBS.get(word) == "read" for word in said):  # x deploy status
        meaning = "read"
    if meaning == "execute" or command.has(REHEARSALS) or (meaning == "read" and "/" in command.program):
        return False
    apply_meaning(command, meaning, "unknown", [])
    return True


def _may_be_verb(arg: str) -> bool:
    return arg[:1].isalpha() and "".join(words_in(arg)).isalnum() and "." not in arg and " " not in arg
