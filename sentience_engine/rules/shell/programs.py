"""Finds what is known of a program. Each family of programs keeps its own table; add a program to the one that fits."""

from __future__ import annotations

from sentience_engine.rules import acts
from sentience_engine.rules.sensitive_paths import words
from sentience_engine.rules.shell import (
    files,
    git,
    hosting,
    interpreters,
    network,
    other_version_control,
    readers,
    subcommands,
    wrappers,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sentience_engine.rules.shell.command import Command

PROGRAMS = {
    name: handler
    for family in (subcommands, hosting, other_version_control, readers, files, git, network, interpreters, wrappers)
    for names, handler in family.PROGRAMS.items()
    for name in names.split()
}
OUTPUT_OPTIONS = "-o --out --output --outdir --out-dir --outDir --output-dir"
ONLY_ASKS = words("--help --version")


def judge(command: Command) -> None:
    script, name = command.script, command.name
    if name in script.functions:  # Its body was judged where it was defined.
        return
    handler = PROGRAMS.get(name) or PROGRAMS.get(name := name.rstrip("0123456789.").partition("@")[0])
    if "/" in command.program and command.is_download(command.program):
        handler = None
    if handler and (command.args[-1:] and command.args[-1] in ONLY_ASKS) and len(command.args) < 4 and name != "echo":
        command.does("read", "process")
    elif handler:
        command.name = name
        handler(command)
    else:
        from sentience_engine.rules.shell.unknown import judge_unknown

        judge_unknown(command, PROGRAMS)
    if command.operation == "execute":
        for folder in command.values(OUTPUT_OPTIONS):
            command.note(acts.GENERATE, command.path(folder))
