"""One simple command: its arguments, and the verbs with which the tables say what it does."""

from __future__ import annotations

from functools import cache

from sentience_engine.rules import acts
from sentience_engine.rules.effects import MOST_RISKS, STRENGTH
from sentience_engine.rules.scope import LONGEST_PATH, STREAMS, inside
from sentience_engine.rules.sensitive_paths import is_disposable, is_secret, risk_of_changing, words
from sentience_engine.rules.shell.limits import LONGEST_COMMAND, LONGEST_LOOP

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from sentience_engine.rules.shell.script import Script

    Handler = Callable[["Command"], None]

LONGEST_SHOWN_WORD = 160
ONLY_BUILDS_TESTS = "--collect-only --co --listTests --list-tests --list -list --fixtures --markers --no-run"
SERVICE_VERBS = words("up down start stop restart reload kill")
LOOPBACK = ("localhost", "0.0.0.0", "[::1]", "::1", "host.docker.internal", "")
# With one of these a name is a file, whatever `-r` says.
FILE_SUFFIXES = words("""
    py js mjs cjs ts tsx jsx go rs rb java c h cpp hpp cc cs kt swift php ex vue svelte dart scss mod sum sh sql
    css html md txt json jsonl yml yaml toml xml csv ini cfg conf
    png jpg svg pdf zip gz tgz tar patch diff sock out db sqlite sqlite3 lock log""")
# An unknown folder is taken for scratch when its variable says so: "$BUILD_DIR", "$tmp".
SCRATCH_HINTS = words("tmp temp mktemp build cache dist venv scratch out output")


class Output:
    """What is known of a command's output. Never changed once made."""

    __slots__ = ("download", "environment", "names", "secrets", "text")

    def __init__(
        self,
        text: str = "",
        names: Sequence[str] = (),
        secrets: Sequence[str] = (),
        download: str = "",
        environment: bool = False,
    ) -> None:
        self.text = text  # its very text, as from `echo` or a heredoc
        self.names = names  # patterns for the files that it lists, as from `find`
        self.secrets = secrets  # the files, variables or commands whose secrets it holds
        self.download = download  # the address or file that it was fetched from
        self.environment = environment  # it is the whole environment, as from `env`

    def then(self, other: Output) -> Output:
        if self is NOTHING or other is NOTHING:
            return other if self is NOTHING else self
        return Output(
            "\n".join(filter(None, (self.text, other.text)))[:LONGEST_COMMAND],
            [*self.names, *other.names][: LONGEST_LOOP + 1],
            list(dict.fromkeys([*self.secrets, *other.secrets]))[:MOST_RISKS],
            self.download or other.download,
            self.environment or other.environment,
        )


NOTHING = Output()


class Command:
    __slots__ = ("_argv", "args", "is_inline", "name", "operation", "output", "program", "script", "stdin")

    def __init__(self, script: Script, argv: list[str], stdin: Output) -> None:
        self.script, self.stdin, self._argv = script, stdin, argv
        self.program, *self.args = argv
        self.name = self.program.rpartition("/")[2].removesuffix(".exe")
        self.operation = "read"
        self.output = NOTHING
        self.is_inline = False  # it runs code that is given on the spot, and starts no other program

    def __str__(self) -> str:
        """The command in short. A long word, such as a message or a script, is left out whole, never cut."""
        shown = ("…" if len(word) > LONGEST_SHOWN_WORD or "\n" in word else word for word in self._argv)
        return " ".join(shown)

    def has(self, options: str) -> bool:
        """Whether any of these options is given. `-f` is also found in `-rf`, and `--force` in `--force=yes`."""
        for arg in self.args:
            if arg == "--":
                break
            if arg[:1] == "-":
                wanted = _listed(options)
                name, _, value = arg.partition("=")
                if name in wanted and value != "false":
                    return True
                if arg[1:].isalnum() and any(len(option) == 2 and option[1] in arg for option in wanted):
                    return True
        return False

    def values(self, options: str) -> list[str]:
        """What is given to these options, as `-o x`, `-sLo x`, `-ox` or `--output=x`."""
        wanted = _listed(options)
        found: list[str] = []
        for index, arg in enumerate(self.args):
            if arg[:1] == "-":
                name, equals, value = arg.partition("=")
                if equals and name in wanted and value:
                    found.append(value)
                elif _takes_value(arg, wanted):
                    found += self.args[index + 1 : index + 2]
                elif arg[:2] in wanted:
                    found.append(arg[2:])
                elif arg[-1] == "-" and _takes_value(arg[:-1], wanted):  # wget -qO-
                    found.append("-")
        return found

    def operands(self, valued: str = "") -> list[str]:
        """The arguments that are not options, nor values of the `valued` options."""
        wanted, args = _listed(valued), iter(self.args)
        found: list[str] = []
        for arg in args:
            if arg == "--":
                found += args
            elif arg[:1] != "-" or arg == "-":
                found.append(arg)
            elif _takes_value(arg, wanted):
                next(args, None)
        return found

    def split(self, valued: str = "", skip: int = 0) -> list[str]:
        """Takes away and returns the arguments from the first operand on, after `skip` operands."""
        wanted, index = _listed(valued), 0
        while index < len(self.args):
            arg = self.args[index]
            if arg[:1] == "-" and arg != "-":
                index += _takes_value(arg, wanted)
            elif (skip := skip - 1) < 0:
                break
            index += 1
        self.args, rest = self.args[:index], self.args[index:]
        return rest

    def run(self, argv: list[str], folder: Sequence[str] = (), remote: bool = False) -> None:
        """Runs another command on this one's behalf."""
        script = self.script
        before = script.cwd, script.lost, script.remote
        for step in folder:
            script.change_folder(step)
        script.remote |= remote
        self.output = self.output.then(script.run(argv, self.stdin))
        if folder or remote:
            script.cwd, script.lost, script.remote = before

    def does(self, operation: str, domain: str, action: str = "", destructive: bool | None = None) -> None:
        self.script.act.does(operation, domain, action, destructive)
        if operation == "execute":
            self.script.trust.runs(self)
        if STRENGTH[operation] > STRENGTH[self.operation]:
            self.operation = operation

    def risk(self, rule: str, subject: str = "") -> None:
        """Notes a risky act. Its subject is this command and the folder that it ran in, unless one is given."""
        script = self.script
        if not subject:
            subject = str(self)
            if script.cwd != script.places.cwd and not script.lost:
                subject += f" (in {script.cwd.removeprefix(script.places.project + '/')})"
        script.act.risk(rule, subject)

    def note(self, kind: str, subject: str = "") -> None:
        """Notes an act of one of the kinds in `acts`. On another host, it is no part of this project's story."""
        if not self.script.remote:
            self.script.act.acts.append((kind, subject))

    def changes_its_host(self) -> bool:
        """Whether it writes outside /tmp, or starts or stops a service."""
        if self.operation == "execute":
            return self.name in ("kill", "pkill", "killall") or not SERVICE_VERBS.isdisjoint(self.args[:4])
        operands = self.operands()
        in_scratch = bool(operands) and operands[-1].startswith("/tmp/")
        return self.operation != "read" and not in_scratch and self.name not in ("curl", "mktemp", "git fetch")

    def tests(self) -> None:
        if self.has(ONLY_BUILDS_TESTS) or (self.name == "go" and "-c" in self.args):
            self.does("execute", "process")
        else:
            self.script.trust.tests_start()
            self.does("execute", "process")
            self.script.act.traits.add("test")

    def path(self, word: str) -> str:
        self.script.spend(1 + (len(word) + len(self.script.cwd)) // 200)
        return self.script.places.resolve(word[:LONGEST_PATH], self.script.cwd)

    def read(self, word: str, shown: bool = True) -> None:
        """Reads a file. When it is `shown`, its contents become this command's output."""
        script = self.script
        if shown and word in script.outputs:
            self.output = self.output.then(script.outputs[word])
        for name in self._files(word):
            path = self.path(name)
            if self._is_evident(name):
                script.act.read(path, shown=False)
            if shown and is_secret(path):
                self.output = self.output.then(Output(secrets=[path]))
                if not script.loading:
                    script.exposed.append(path)
            if shown and path in script.downloads:
                self.output = self.output.then(Output(download=path))

    def conceals(self) -> None:
        """Passes on only a count or the names of its input, so a secrets file that was piped here is not shown."""
        for secret in self.stdin.secrets:
            if secret in self.script.exposed:
                self.script.exposed.remove(secret)

    def is_download(self, word: str) -> bool:
        return bool(self.script.downloads) and self.path(word) in self.script.downloads

    def secrets_among(self, files: Sequence[str]) -> list[str]:
        paths = [self.path(name) for word in files for name in self._files(word)]
        return [path for path in paths if is_secret(path)]

    def write(self, word: str, action: str = "modify", folder: bool = False, download: bool = False) -> None:
        if word not in ("", "-") and not word.startswith(STREAMS):
            self.does("write", "filesystem", action)
            self._change(word, False, folder)
            if action == "create" and self._is_evident(word):
                self.note(acts.MAKE, self.path(word))
            if download:
                self.script.downloads.add(self.path(word))

    def treats_as_file(self, word: str) -> None:
        """Notes that a path is no folder, in case `rm -r` is given it."""
        if word != "-" and not _is_named_as_file(word) and self._is_evident(word):
            self.script.plain_files.add(self.path(word))

    def move_away(self, word: str) -> None:
        self._change(word, True, False)
        if self._is_evident(word):
            self.note(acts.MOVE_AWAY, self.path(word))

    def remove(self, word: str, recursive: bool = False, folder: bool = False) -> None:
        self.does("delete", "filesystem")
        for name in self._files(word):
            last = name.rpartition("/")[2]
            if self._is_evident(name):
                self.note(acts.REMOVE_TRACKED if self.name == "git rm" else acts.REMOVE, self.path(name))
            a_file = _is_named_as_file(last)
            self._change(name, True, folder or (recursive and not a_file and "*" not in last))
            if ((recursive and (not a_file or "*" in name)) or "**" in name) and not self._is_disposable(name):
                self.risk("recursive-delete", self.path(name) if self._is_evident(name) else "")

    def prune(self, folder: str) -> None:
        """Deletes some of a tree, and leaves the folder itself."""
        self.does("delete", "filesystem")
        if not self._is_disposable(folder):
            self.risk("recursive-delete")

    def send(self, address: str, secrets: Sequence[str] = ()) -> None:
        """Sends data to a host or URL."""
        if not is_loopback(address):
            self.script.act.traits.add("sends")
            for secret in secrets:
                self.risk("send-secrets", secret)

    def _files(self, word: str) -> Sequence[str]:
        output = self.script.outputs.get(word)
        if output and output.names:
            return output.names
        return [] if word in ("", "-") else [word]

    def _change(self, word: str, removes: bool, folder: bool) -> None:
        script = self.script
        for name in self._files(word):
            if self._is_evident(name):
                path = self.path(name)
                script.act.change(path, script.places, removes, folder)
                script.certainty.changes(path, removes)
            elif not script.remote and (rule := risk_of_changing(self.path(name), script.places, removes)):
                self.risk(rule)

    def _is_evident(self, word: str) -> bool:
        script = self.script
        return "$" not in word and not script.remote and not (script.lost and not word.startswith(("/", "~")))

    def _is_disposable(self, word: str) -> bool:
        path = self.path(word)
        variables = (piece.partition("}")[0].lower() for piece in path.split("${")[1:])
        hints = (part.removesuffix("dir").removesuffix("root") for name in variables for part in name.split("_"))
        return (
            is_disposable(path, self.script.places)
            or any(hint in SCRATCH_HINTS or "tmp" in hint for hint in hints)
            or any(inside(path, folder) for folder in self.script.made)
        )


def is_loopback(address: str) -> bool:
    host = address.rpartition("://")[2] if address.count("://") == 1 else address.partition("://")[2] or address
    host = host.partition("/")[0].partition("?")[0].rpartition("@")[2].lower()
    host = host.partition("]")[0] + "]" if host.startswith("[") else host.partition(":")[0]
    return host in LOOPBACK or host.endswith(".localhost") or (host[:4] == "127." and host.replace(".", "").isdigit())


def _is_named_as_file(word: str) -> bool:
    name = word.rpartition("/")[2]
    return "." in name[1:] and name.rpartition(".")[2] in FILE_SUFFIXES


_listed = cache(words)


def _takes_value(arg: str, options: frozenset[str]) -> bool:
    if arg in options:
        return True
    letters = arg[1:]  # In a cluster such as -sLo, only the last letter can be followed by its value.
    return letters.isalpha() and f"-{arg[-1]}" in options and not any(f"-{c}" in options for c in letters[:-1])
