"""Walks a shell script as the shell would run it, following its variables, its folder and what flows down its pipes."""

from __future__ import annotations

from sentience_engine.rules.scope import STREAMS
from sentience_engine.rules.sensitive_paths import is_secret_variable, words
from sentience_engine.rules.shell.certainty import Certainty
from sentience_engine.rules.shell.command import NOTHING, Command, Output
from sentience_engine.rules.shell.expansion import SUBSTITUTIONS, expand, join
from sentience_engine.rules.shell.grammar import parse, text_of
from sentience_engine.rules.shell.limits import DEEPEST_NESTING, LONGEST_COMMAND, LONGEST_LOOP, MOST_STEPS, OverLimit
from sentience_engine.rules.shell.programs import judge
from sentience_engine.rules.shell.trust import Trust

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from tree_sitter import Node

    from sentience_engine.rules.effects import CallEffects
    from sentience_engine.rules.scope import Places

WORDS = words("word string raw_string concatenation number simple_expansion expansion command_name")
HEREDOC_PARTS = words("heredoc_start heredoc_body heredoc_end")
MOST_NOTED_PATHS = 100  # as many as the record keeps of a call's changes


def understand(act: CallEffects, command: str, places: Places) -> None:
    """Fills in what the command evidently does."""
    act.operation = "read"
    script = Script(act, places)
    try:
        script.show(script.run_text(command))
    except (OverLimit, RecursionError):
        act.not_understood()
    finally:
        for path in script.exposed:
            act.risk("read-secrets", path)
        if script.plain_files:
            act.facts["plain_files"] = sorted(script.plain_files)[:MOST_NOTED_PATHS]
        if act.changes:
            _note_paths(script)
        del script.trust  # it holds commands that hold the script, and uncollected cycles slow an import


def _note_paths(script: Script) -> None:
    """Adds to the facts what the list of changed paths does not say of them."""
    act = script.act

    def listed(paths: set[str]) -> list[str]:
        return [path for path in act.changes if path in paths][:MOST_NOTED_PATHS]

    if doubted := script.certainty.doubted():
        act.facts["conditional"] = listed(doubted)
    if script.certainty.remade:
        act.facts["remade"] = listed(script.certainty.remade)
    if trees := set(act.folders).intersection(act.removes) - script.removed_if_empty:
        act.facts["removed_trees"] = listed(trees)
    if script.removed_if_empty:
        act.facts["removed_if_empty"] = listed(script.removed_if_empty)


class Script:
    """The state of the shell that runs one call. `with script:` is one level of nesting."""

    def __init__(self, act: CallEffects, places: Places) -> None:
        self.act, self.places = act, places
        self.cwd = places.cwd
        self.lost = False  # after `cd "$unknown"`, relative paths are no longer evident
        self.remote = False  # in a container or on another host, no path is one of ours
        self.loading = False  # in `export $(cat .env)`, what is read is not shown
        self.variables = {
            "HOME": places.home,
            "PWD": places.cwd,
            "TMPDIR": "/tmp",
            "CLAUDE_PROJECT_DIR": places.project,
        }
        self.outputs: dict[str, Output] = {}  # what each substitution gave, by the name that stands for it
        self.downloads: set[str] = set()
        self.exposed: list[str] = []  # secrets files, once for each time that one's contents were let out
        self.made: set[str] = set()  # folders that did not exist before this call
        self.removed_if_empty: set[str] = set()  # the folders given to `rmdir`
        self.plain_files: set[str] = set()  # what was run, printed or written to, where the name could be a folder's
        self.staged: list[str] = []  # secrets files that were forced into git
        self.settings: list[str] = []  # the NAME=value words before the command in hand
        self.remote_changes: list[str] = []  # the commands that changed something there
        self.has_decoded = False  # text that may be run next, and that we cannot read
        self.trust = Trust(act.facts)
        self.certainty = Certainty()
        self.functions: set[str] = set()
        self._depth = self._steps = 0

    def __enter__(self) -> None:
        self._depth += 1
        self.spend(1)

    def __exit__(self, *error: object) -> None:
        self._depth -= 1

    def spend(self, steps: int) -> None:
        self._steps += steps
        if self._depth > DEEPEST_NESTING or self._steps > MOST_STEPS:
            raise OverLimit

    def run_text(self, text: str, stdin: Output = NOTHING) -> Output:
        self.spend(len(text) // 100)
        root = parse(text.replace("\r\n", "\n").removeprefix("\ufeff"))
        if root.has_error:
            self.act.not_understood()
        return self._walk(root, stdin)

    def run(self, argv: list[str], stdin: Output = NOTHING) -> Output:
        if not argv:
            return stdin
        self.spend(len(argv) + (sum(map(len, argv)) + len(stdin.text)) // 500)
        with self:
            command = Command(self, argv, stdin)
            judge(command)
        if command.program.startswith("./"):
            command.treats_as_file(command.program)
        self.act.commands.append((argv, command.operation))
        self.trust.passes_through(command)
        self.certainty.runs(argv)
        if self.remote and command.changes_its_host():
            self.remote_changes.append(str(command))
        return command.output

    def show(self, output: Output) -> None:
        for secret in output.secrets:
            if not secret.startswith("/"):  # A secrets file was noted when it was read.
                self.act.risk("show-secrets", secret)

    def substitute(self, node: Node) -> str:
        """The text that `$(...)` or `<(...)` gives if it is evident, else a name that stands for its output."""
        output = self._subshell(node, NOTHING)
        if output.text and node.type == "command_substitution":
            return output.text.strip()
        name = f"${{output{len(self.outputs)}}}"
        self.outputs[name] = output
        return name

    def carried(self, word: str) -> Output:
        """What the substitutions and secret variables in a word bring with them."""
        found = NOTHING
        for piece in word.split("${")[1:]:
            name = piece.partition("}")[0]
            if output := self.outputs.get(f"${{{name}}}"):
                found = found.then(output)
            elif is_secret_variable(name):
                found = found.then(Output(secrets=[f"${name}"]))
        return found

    def holds_secret(self, word: str) -> bool:
        return bool(self.carried(word).secrets)

    def change_folder(self, folder: str) -> None:
        self.lost = "$" in folder or folder == "-" or (self.lost and not folder.startswith(("/", "~")))
        self.variables["OLDPWD"] = self.cwd
        self.cwd = self.places.resolve(folder, self.cwd)
        self.variables["PWD"] = self.cwd
        self.spend(len(self.cwd) // 100)

    def _walk(self, node: Node, stdin: Output, redirects: Sequence[Node] = ()) -> Output:
        kind = node.type
        with self:
            if kind == "redirected_statement" and (body := node.child_by_field_name("body")):
                own = [child for child in node.named_children if child.type.endswith("_redirect")]
                return self._walk(body, stdin, [*own, *redirects])
            if kind == "file_redirect" and text_of(node)[:1] == "<":  # $(<file)
                return self.run(["cat", *(word for child in node.named_children for word in expand(child, self))])
            if kind in ("list", "pipeline"):
                return self._chain(node, stdin, redirects)
            if kind in ("command", "redirected_statement") or redirects:
                return self._redirected(node, stdin, redirects)
            if kind == "variable_assignment":
                self._assign(node)
            elif kind == "declaration_command" and (names := _printed_variables(node)) is not None:
                return self.run(["printenv", *names])
            elif kind == "declaration_command":
                loading, self.loading = self.loading, True
                self._block(node, stdin)
                self.loading = loading
            elif kind == "for_statement":
                return self._loop(node, stdin)
            elif kind == "subshell":
                return self._subshell(node, stdin)
            elif kind in SUBSTITUTIONS:
                self.substitute(node)
            elif kind == "ERROR":
                return self._fragments(node, stdin)
            else:
                if kind == "function_definition":
                    self.functions.add(text_of(node.named_children[0]))
                return self._block(node, stdin)
        return NOTHING

    def _block(self, node: Node, stdin: Output) -> Output:
        output = NOTHING
        for child in node.named_children:
            if child.type != "comment":
                self.trust.goes_on(";")
            start = self.certainty.mark()
            output = output.then(self._walk(child, stdin))
            if self.certainty.mark() > start:
                self.certainty.after_statement(start, child, node)
            following = child.next_sibling
            if following and following.type == "&":
                self.trust.goes_on("&")
        if node.type == "do_group":
            self.certainty.loop_body_ends()
        return output

    def _subshell(self, node: Node, stdin: Output) -> Output:
        before = self.cwd, self.lost
        output = self._block(node, stdin)
        self.cwd, self.lost = before
        self.variables["PWD"] = self.cwd
        return output

    def _chain(self, node: Node, stdin: Output, redirects: Sequence[Node]) -> Output:
        """A list or a pipeline. The grammar hangs the last command's redirects on the whole."""
        kind, parts = node.type, node.named_children[::-1]
        while parts and parts[-1].type == kind:  # `a && b && c` nests to the left, which is not real depth.
            parts += parts.pop().named_children[::-1]
        output = stdin if kind == "pipeline" else NOTHING
        parts.reverse()
        first = self.certainty.mark()
        for position, part in enumerate(parts):
            own = redirects if part is parts[-1] else ()
            if before := part.prev_sibling:
                self.trust.goes_on(before.type)
                if before.type == "||":
                    self.certainty.exit_code_is_lost(first)
            start = self.certainty.mark()
            if kind == "list":
                output = output.then(self._walk(part, stdin, own))
            elif part.type != "comment":
                output = self._walk(part, output, own)
            if self.certainty.mark() > start:
                self.certainty.after_part(start, part, parts[:position])
        return output

    def _redirected(self, node: Node, stdin: Output, redirects: Sequence[Node]) -> Output:
        simple = node.type in ("command", "redirected_statement")
        parts = [*(node.named_children if simple else ()), *redirects][::-1]
        argv: list[str] = []
        files: list[tuple[str, str]] = []
        following: list[Node] = []
        settings: list[str] = []
        loading = self.loading
        while parts:
            part = parts.pop()
            kind = part.type
            if kind in WORDS:
                argv += expand(part, self)
            elif kind == "variable_assignment":
                settings.append(text_of(part))
                for child in part.named_children:
                    self._walk(child, NOTHING)
            elif kind == "file_redirect":
                # The grammar takes every word after a redirect for its destination.
                given = [word for child in part.children_by_field_name("destination") for word in expand(child, self)]
                operator = "".join(text_of(c) for c in part.children if not c.is_named or c.type == "file_descriptor")
                if operator.endswith(">") and given and given[0].startswith("!"):  # zsh's `>!` overwrites by force.
                    given = [word for word in (given[0][1:], *given[1:]) if word]
                files += [(operator, word) for word in given[:1]]
                argv += given[1:]
            elif kind == "heredoc_redirect":
                parts += part.named_children[::-1]
            elif kind == "heredoc_body":
                stdin = self._typed(join(part, self) if part.named_child_count else text_of(part))
            elif kind == "herestring_redirect":
                stdin = self._typed("".join(join(child, self) for child in part.named_children))
            elif kind in ("pipeline", "list", "command", "redirected_statement", "subshell", "ERROR"):
                following.append(part)  # What follows a heredoc's marker on its line.
            elif kind not in HEREDOC_PARTS and kind != "comment":
                argv += expand(part, self)
            self.loading = loading or (bool(argv) and argv[0] in ("env", "eval", "source"))
        self.loading = loading
        self.settings = settings
        if simple and not files and not following:
            return self.run(argv, stdin)
        shell = Command(self, argv or [":"], stdin)
        for operator, word in files:
            if operator in ("<", "0<"):
                shell.read(word, shown=shell.name not in ("wc", "xargs"))
                stdin = shell.output
        hid_errors = self.certainty.hides_errors
        self.certainty.hides_errors |= _hides_errors(files)
        output = self.run(argv, stdin) if simple else self._walk(node, stdin)
        self.certainty.hides_errors = hid_errors
        for operator, word in files:
            if ">" in operator and not (operator.endswith("&") and word.strip("-0123456789") == ""):
                if operator[0] == "2":
                    output = self._write(shell, word, NOTHING).then(output)
                else:
                    output = self._write(shell, word, output)
        for part in following:
            output = self._walk(part, output) if part.type == "pipeline" else output.then(self._walk(part, NOTHING))
        return output

    def _write(self, shell: Command, word: str, output: Output) -> Output:
        """Sends output to a file, and returns what is still seen."""
        if word.startswith(("/dev/tcp/", "/dev/udp/")):
            shell.does("write", "network")
            shell.send(word.split("/")[3], output.secrets)
        elif not word.startswith(STREAMS):
            shell.write(word, download=bool(output.download))
            shell.treats_as_file(word)
            if self.remote and not word.startswith("/tmp/"):
                self.remote_changes.append(f"{shell} > {word}")
        elif word != "/dev/null":
            return output
        return NOTHING

    def _typed(self, text: str) -> Output:
        return Output(text).then(self.carried(text)) if "${" in text else Output(text)

    def _assign(self, node: Node) -> None:
        name, value = text_of(node.children[0]), node.child_by_field_name("value")
        earlier = ""
        if b"+=" in (node.text or b"")[: len(name) + 2]:
            earlier = self.variables.get(name, "")[:LONGEST_COMMAND] + " "
        self.variables[name] = earlier + (join(value, self) if value else "")

    def _loop(self, node: Node, stdin: Output) -> Output:
        name, body = node.child_by_field_name("variable"), node.child_by_field_name("body")
        given = [word for child in node.children_by_field_name("value") for word in expand(child, self)]
        values = [value for word in given for value in self.carried(word).names or [word]]
        if not values or len(values) > LONGEST_LOOP:
            values[LONGEST_LOOP:] = ["${item}"]
        if not (name and body):
            return NOTHING
        output = NOTHING
        for value in values:
            self.variables[text_of(name)] = value
            output = output.then(self._walk(body, stdin))
        return output

    def _fragments(self, node: Node, stdin: Output) -> Output:
        """What the grammar could not place: each run of words in it is taken as a command."""
        argv: list[str] = []
        output = NOTHING
        for child in node.children:
            if child.type in WORDS:
                argv += expand(child, self)
                continue
            if argv:
                output, argv = self.run(argv, stdin), []
            if child.is_named:
                output = self._walk(child, stdin)
            if child.type == "|":
                stdin = output
        return self.run(argv, stdin) if argv else output


def _hides_errors(redirects: list[tuple[str, str]]) -> bool:
    """Whether these operators, each with its word, send the standard error to a file."""
    to_files = {operator.rstrip(">|") for operator, _ in redirects if operator.endswith((">", ">|"))}
    if ("2>&", "1") in redirects and not to_files.isdisjoint(("", "1")):
        return True
    return not to_files.isdisjoint(("2", "&"))


def _printed_variables(declaration: Node) -> list[str] | None:
    """`declare -p NAME` prints a variable, and a bare `export` prints them all."""
    given = [text_of(child) for child in declaration.named_children]
    return given[1:] if given[:1] in ([], ["-p"]) else None
