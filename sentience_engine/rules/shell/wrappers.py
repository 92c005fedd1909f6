"""Programs whose job is to run another command."""

from __future__ import annotations

from sentience_engine.rules.effects import STRENGTH
from sentience_engine.rules.sensitive_paths import words
from sentience_engine.rules.shell.command import NOTHING, Command, Output

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sentience_engine.rules.shell.command import Handler

# program -> (its options that take a value, its operands before the command)
WRAPPERS = {
    "time nohup exec builtin setsid unbuffer caffeinate chronic busybox corepack shx noglob": ("", 0),
    "nice ionice stdbuf watch": ("-n -c -o -e -i --interval", 0),
    "timeout gtimeout": ("-s -k --signal --kill-after", 1),
    "flock taskset chroot": ("-w", 1),
    "strace ltrace valgrind xvfb-run": ("-e -o -p -s", 0),
    "npx bunx pnpx uvx": ("-p --package --from --with --python", 0),
    "dotenv env-cmd sshpass": ("-e -f -p", 0),
    "c8 nyc": ("-r --reporter", 0),
    "entr proxychains torsocks fakeroot winpty": ("-f", 0),
}
OPTIONS = {name: options for names, options in WRAPPERS.items() for name in names.split()}
# program -> its options that take a command line. Without any, each operand of several words is one.
LINE_RUNNERS = {
    "concurrently hyperfine": "",
    "nix-shell nodemon script screen": "-c -x --run --command --exec",
}
LINE_OPTIONS = {name: options for names, options in LINE_RUNNERS.items() for name in names.split()}
XARGS_VALUED = "-I -n -P -L -d -s -E -a -j -J --max-args --max-procs --delimiter"
# With sudo these still change nothing of the system itself.
CLIENTS = words("docker docker-compose podman psql mysql mariadb redis-cli tcpdump strace py-spy")


def wraps(command: Command) -> None:
    rest = command.split(*OPTIONS[command.name])
    if command.name == "watch" or (len(rest) == 1 and " " in rest[0]):
        rest = ["sh", "-c", " ".join(rest)]
    command.run(rest)


def condenses(command: Command) -> None:
    """rtk, which shortens the output of the command that follows it or one of its own verbs."""
    rest = command.split()
    if rest[:1] in (["test"], ["err"], ["proxy"], ["summary"]):
        rest = rest[1:]
    command.run(rest)
    command.script.trust.goes_on(";")  # it may exit with 0 whatever happened


def runs_lines(command: Command) -> None:
    command.does("execute", "process")
    options = LINE_OPTIONS.get(command.name, "")
    for line in command.values(options) or [word for word in command.operands() if " " in word]:
        command.run(["sh", "-c", line])


def multiplexes(command: Command) -> None:
    """tmux. Keys that are sent to a pane may be for any program, so only a new pane's command is judged."""
    verb = "".join(command.operands("-L -S -f")[:1])
    if verb.startswith(("new", "split", "respawn")):
        runs_lines(command)
    else:
        command.does("read" if verb.startswith(("ls", "list", "capture", "has", "show")) else "execute", "process")


def looks_up_or_runs(command: Command) -> None:
    rest = command.split()
    if command.has("-v -V"):
        command.does("read", "process")
    else:
        command.run(rest)


def sets_environment(command: Command) -> None:
    rest = command.split("-u -C --unset --chdir")
    start = next(
        (i for i, word in enumerate(rest) if "=" not in word and word not in command.script.outputs), len(rest)
    )
    if rest[start:]:
        command.run(rest[start:], command.values("-C --chdir"))
    else:
        command.does("read", "process")
        command.output = Output(environment=True)


def as_root(command: Command) -> None:
    """Changes the system unless the command only looks."""
    act = command.script.act
    if command.name == "su":
        rest = ["sh", "-c", *command.values("-c --command")]
    else:
        rest = command.split("-u -g -p -C -D -h --user --group")
    if not rest and not command.has("-i -s"):
        return command.does("read", "process")
    before, act.operation = act.operation, "read"
    try:
        command.run(["env", *(rest or ["sh"])])
        if act.operation != "read" and CLIENTS.isdisjoint(rest[:1]) and command.values("-u --user") in ([], ["root"]):
            command.risk("change-system")
    finally:
        act.operation = max(before, act.operation, key=STRENGTH.__getitem__)
    return None


def for_each_input(command: Command) -> None:
    """xargs and parallel."""
    rest = command.split(XARGS_VALUED)
    given, command.stdin = command.stdin, NOTHING
    items = list(given.names) or given.text.split() or ["${input}"]
    if ":::" in rest:
        rest, items = rest[: rest.index(":::")], rest[rest.index(":::") + 1 :]
    mark = next(iter(command.values("-I -J")), "{}")
    if not rest:
        command.output = given
    elif mark and any(mark in word for word in rest):
        for item in items:
            command.script.spend(len(item) * sum(word.count(mark) for word in rest) // 100)
            command.run([word.replace(mark, item) for word in rest])
    else:
        command.run(rest + items)


PROGRAMS: dict[str, Handler] = {
    " ".join(OPTIONS): wraps,
    " ".join(LINE_OPTIONS): runs_lines,
    "rtk": condenses,
    "tmux": multiplexes,
    "command": looks_up_or_runs,
    "env cross-env": sets_environment,
    "sudo doas pkexec su": as_root,
    "xargs parallel": for_each_input,
}
