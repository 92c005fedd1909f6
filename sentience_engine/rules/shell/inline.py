"""The plainest effects of code given to a runtime on the command line, such as `python -c` and `node -e`."""

from __future__ import annotations

import re

from sentience_engine.rules.sensitive_paths import is_secret_variable, words
from sentience_engine.rules.shell.command import Command, Output
from sentience_engine.rules.shell.network import run_statements

REMOVES_TREE = words("rmtree rm_rf rm_r remove_tree removeSync")
REMOVES = words("unlink unlinkSync rmSync rmdir rmdirSync")
WRITES = words(
    "write_text write_bytes writeFile writeFileSync appendFileSync file_put_contents makedirs mkdir mkdirSync"
)
READS = words("read_text read_bytes readFile readFileSync file_get_contents dotenv_values")
RUNS = words("system popen execSync check_call check_output shell_exec")
QUERIES = words("execute executescript query")
EMPTIES = words("drop_all delete_all destroy_all drop_database dropDatabase flushall flushdb")
DATABASE_CALLS = QUERIES | EMPTIES
FETCHES = words("urlopen fetch")

STRING = r"""'''(?s:.*?)(?:'''|\Z)|\"\"\"(?s:.*?)(?:\"\"\"|\Z)|"(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?"""
# Strings and comments are tokens of their own, so a call that they only mention is never seen.
TOKEN = re.compile(rf"{STRING}|#[^\n]*|[\w.]+|\S")


def judge_code(command: Command, code: str) -> None:
    tokens = TOKEN.findall(code)
    command.script.spend(len(tokens) // 20)
    if ":memory:" in code:  # Its database goes with the process anyway.
        tokens = [token for token in tokens if token.rpartition(".")[2] not in DATABASE_CALLS]
    if any(map(_empties_table, tokens)) or ".objects.all().delete(" in "".join(t for t in tokens if not _literal(t)):
        command.does("delete", "process")
        command.risk("drop-data")
    known: dict[str, str] = {}  # variables that were given a string or a Path
    latest = ""  # the Path that a method such as .write_text may belong to
    for index, token in enumerate(tokens[:-1]):
        following = tokens[index + 1]
        if following == "=":
            known[token] = next(iter(_arguments(tokens, index + 2, known, 1)), "")
        if token.startswith("process.env.") or token.endswith(("environ", "getenv", "environ.get", "ENV")):
            variable = (
                _literal(tokens[index + 2]) if following in "[(" and tokens[index + 2 :] else token.split(".")[-1]
            )
            if is_secret_variable(variable) and tokens[max(index - 2, 0)] in ("print", "console.log"):
                command.output = Output(secrets=[f"${variable}"])
        if following == "(":
            owner, _, name = token.rpartition(".")
            args = _arguments(tokens, index + 2, known, 8)
            if name == "Path":
                latest = args[0] if args else ""
            elif name.endswith(("_text", "_bytes")) or (name in ("unlink", "mkdir") and owner not in ("os", "fs")):
                args = [known.get(owner, "") if owner else latest]
            _judge_call(command, owner, name, args or [""], tokens[index + 2 : index + 24])


def _judge_call(command: Command, owner: str, name: str, args: list[str], ahead: list[str]) -> None:
    file = args[0] or "${unknown}"
    if name in REMOVES_TREE or (name in ("rm", "rmSync", "rmdirSync") and "recursive" in ahead):
        in_home = any(token.endswith((".home", ".homedir")) for token in ahead[:6])
        # Code often removes a folder that it made itself.
        command.remove(args[0] or ("~/${unknown}" if in_home else "${scratch}"), recursive=True)
    elif name in REMOVES or (owner, name) == ("os", "remove"):
        command.remove(file)
    elif name in WRITES or (owner, name) == ("File", "write") or (name == "open" and _is_write_mode(args[1:2])):
        command.write(file, folder="dir" in name)
    elif name in READS or name == "open" or (owner, name) == ("File", "read"):
        command.read(file)
    elif args[0] and (name in RUNS or owner == "subprocess"):
        command.run(["sh", "-c", args[0]] if " " in args[0] else [arg for arg in args if arg])
    elif args[0] and name in QUERIES:
        run_statements(command, args[0])
    elif name in ("post", "put", "patch") and owner in ("requests", "httpx", "axios"):
        command.does("write", "network")
        command.send(args[0] or "unknown", command.secrets_among([_literal(token) for token in ahead]))
    elif name in ("exec", "eval") and any(t.rpartition(".")[2] in FETCHES or t == "requests.get" for t in ahead):
        command.risk("run-download")


def _arguments(tokens: list[str], start: int, known: dict[str, str], most: int) -> list[str]:
    """The first few arguments from `start` on: each one's text where it is evident, else ""."""
    found: list[str] = []
    expected = True
    for token in tokens[start : start + 4 * most]:
        if token == ")" or (len(found) == most and token == ","):
            break
        if token == ",":
            expected = True
        elif token in ("+", "/", "%") and found and most > 1:
            found[-1] = ""
        elif expected and token not in ("[", "(", "r", "b") and not token.endswith(("Path", "expanduser")):
            found.append(_literal(token) or known.get(token, ""))
            expected = False
    return found


def _empties_table(token: str) -> bool:
    """`User.delete_all`, but not the same at the end of a chain such as `where(...).delete_all`."""
    owner, _, name = token.rpartition(".")
    return bool(owner) and name in EMPTIES


def _literal(token: str) -> str:
    return token.strip(token[0]) if token[0] in "'\"" else ""


def _is_write_mode(args: list[str]) -> bool:
    return any(mode in ("w", "a", "x", "wb", "ab", "w+", "r+", "wt") for mode in args)
