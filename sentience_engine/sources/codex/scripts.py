"""Finds the tool calls in a script. Most of Codex's models call their tools from JavaScript ("code mode")."""

from __future__ import annotations

import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sentience_engine.system.json_values import Json

# A string that is never closed runs to the end, so that no text is scanned twice.
_TOKEN = re.compile(
    r"""//[^\n]* | /\*.*?(?:\*/|\Z)
      | "(?:[^"\\\n]|\\.)*+"? | '(?:[^'\\\n]|\\.)*+'? | (?:String\.raw)?`(?:[^`\\]|\\.)*+`?
      | [\w$]+ | \S""",
    re.DOTALL | re.VERBOSE,
)
_ESCAPE = re.compile(r"\\(u\{[0-9a-fA-F]{1,5}\}|u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}|.)", re.DOTALL)
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f", "v": "\v", "0": "\0", "\n": ""}
_MOST_TOKENS_IN_ARGUMENTS = 400


def calls_in(script: str) -> list[tuple[str, Json]]:
    """Each `tools.name(...)`, with the arguments that are plain text. A lone text is given as `input`."""
    tokens = [token for token in _TOKEN.findall(script) if not token.startswith(("//", "/*"))]
    tokens += [""] * 6
    constants: dict[str, str] = {}
    calls = []
    for at, token in enumerate(tokens):
        if token == "const" and tokens[at + 2] == "=":
            text = _text(tokens[at + 3], constants)
            constants.pop(tokens[at + 1], None)
            if text is not None and tokens[at + 4] not in ("+", ".", "?", "["):
                constants[tokens[at + 1]] = text
        elif token == "tools" and tokens[at + 1] == "." and tokens[at + 3] == "(":
            arguments = tokens[at + 4 : at + _MOST_TOKENS_IN_ARGUMENTS]
            calls.append((tokens[at + 2], _arguments(arguments, constants)))
    return calls


def _arguments(tokens: list[str], constants: dict[str, str]) -> Json:
    if tokens[0] != "{":
        text = _text(tokens[0], constants)
        return {"input": text} if text is not None and tokens[1] in (")", ",") else {}
    arguments: Json = {}
    for field in _fields(tokens):
        is_shorthand = len(field) == 1
        if is_shorthand or (len(field) == 3 and field[1] == ":"):
            text = _text(field[-1], constants)
            if text is not None:
                arguments[field[0].strip("\"'")] = text
    return arguments


def _fields(tokens: list[str]) -> list[list[str]]:
    """The tokens of each field of the object that starts here."""
    fields: list[list[str]] = [[]]
    depth = 0
    for token in tokens[1:]:
        depth += (token in ("(", "[", "{")) - (token in (")", "]", "}"))
        if depth < 0:
            break
        if token == "," and depth == 0:
            fields.append([])
        else:
            fields[-1].append(token)
    return fields


def _text(token: str, constants: dict[str, str]) -> str | None:
    """The value of a string or a constant; None if only running the script would tell."""
    literal = token.removeprefix("String.raw")
    if len(literal) < 2 or literal[0] not in "\"'`" or literal[-1] != literal[0]:
        return constants.get(token)
    if literal[0] == "`" and "${" in _ESCAPE.sub("", literal):
        return None
    if literal != token:
        return literal[1:-1]
    halves = _ESCAPE.sub(_unescaped, literal[1:-1])
    return halves.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _unescaped(match: re.Match[str]) -> str:
    escape = match[1]
    if len(escape) > 1:
        return chr(int(escape[1:].strip("{}"), 16))
    return _ESCAPED.get(escape, escape)
