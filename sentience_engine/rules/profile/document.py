"""Reads YAML into plain JSON values, and remembers the line of every key."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

import yaml

from sentience_engine.rules.profile.policy import MAX_PROFILE_BYTES, read_source

Location = tuple[str | int, ...]
# A "doubt" is a warning that --strict makes an error.
Level = Literal["error", "doubt", "label", "warning"]  # a label is an unknown key that cannot be meant as a rule

_MAX_VALUES = 50_000
_TAG = "tag:yaml.org,2002:"
_PLAIN_TAGS = {_TAG + name for name in ("str", "int", "float", "bool", "null", "map", "seq", "timestamp")}


class _Loader(yaml.SafeLoader):
    """Keeps a date as its text, since the content hash is taken over JSON."""


_Loader.add_constructor(f"{_TAG}timestamp", lambda loader, node: node.value)


@dataclass(frozen=True)
class Problem:
    level: Level
    message: str
    location: Location = ()
    line: int | None = None

    def is_error(self, strict: bool = False) -> bool:
        return self.level == "error" or (strict and self.level != "warning")

    def __str__(self) -> str:
        key = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in self.location).lstrip(".")
        text = ": ".join(filter(None, (f"line {self.line}" if self.line else "", key, self.message)))
        return text if text.isprintable() else repr(text)[1:-1]


@dataclass
class Document:
    text: str = ""
    data: dict[str, Any] | None = None  # None for an empty file, and one that cannot be parsed
    problems: list[Problem] = field(default_factory=list)
    lines: dict[Location, int] = field(default_factory=dict)

    def locate(self, level: Level, location: Location, message: str) -> Problem:
        known = (self.lines.get(location[:depth]) for depth in range(len(location), -1, -1))
        return Problem(level, message, location, next(filter(None, known), None))

    def report(self, level: Level, location: Location, message: str) -> None:
        self.problems.append(self.locate(level, location, message))

    @property
    def error(self) -> Problem | None:
        return next((problem for problem in self.problems if problem.is_error()), None)


def read_document(path: str) -> Document:
    try:
        return parse_document(read_source(path))
    except OSError as error:
        return Document(problems=[Problem("error", f"cannot be read: {error.strerror}")])


def parse_document(content: bytes) -> Document:
    # Bytes that are not UTF-8 survive as surrogates, which the parser refuses by position.
    document = Document(content.decode("utf-8-sig", "surrogateescape"))
    try:
        if len(content) > MAX_PROFILE_BYTES:
            raise ValueError(f"is larger than {MAX_PROFILE_BYTES // 1024} kB")
        _load(document)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else None
        begun = f" ({error.context} on line {error.context_mark.line + 1})" if error.context_mark else ""
        document.problems.append(Problem("error", f"not valid YAML: {error.problem}{begun}", line=line))
    except yaml.reader.ReaderError as error:
        line = document.text.count("\n", 0, error.position) + 1
        document.problems.append(Problem("error", "not plain UTF-8 text; save the file as UTF-8", line=line))
    except RecursionError:
        document.report("error", (), "is nested too deeply, or refers to itself")
    except (ValueError, LookupError) as error:
        document.report("error", (), str(error))
    return document


def _load(document: Document) -> None:
    loader = _Loader(document.text)
    root = loader.get_single_node()
    if root is None or root.tag == f"{_TAG}null":
        return
    if not isinstance(root, yaml.MappingNode):
        document.problems.append(
            Problem("error", "should be a mapping of keys to values", (), root.start_mark.line + 1)
        )
        return
    _survey(document, root, (), iter(range(_MAX_VALUES)))
    if not document.error:
        document.data = loader.construct_document(root)


def _survey(document: Document, node: yaml.Node, location: Location, budget: Iterator[int]) -> None:
    if next(budget, None) is None:
        raise ValueError(f"holds more than {_MAX_VALUES:,} values")
    if node.tag not in _PLAIN_TAGS:
        document.report("error", location, f"the YAML type {node.tag.removeprefix(_TAG)} is not supported")
    elif isinstance(node, yaml.SequenceNode):
        for position, item in enumerate(node.value):
            document.lines[*location, position] = item.start_mark.line + 1
            _survey(document, item, (*location, position), budget)
    elif isinstance(node, yaml.MappingNode):
        for key, value in node.value:
            here = (*location, key.value if isinstance(key, yaml.ScalarNode) else "?")
            earlier = document.lines.get(here)
            document.lines[here] = key.start_mark.line + 1
            if key.tag not in (f"{_TAG}str", f"{_TAG}merge") or not isinstance(key, yaml.ScalarNode):
                document.report("error", here, "a key should be text; put it in quotes")
            elif earlier:
                document.report("doubt", here, f"repeats the key on line {earlier}, which is ignored")
            _survey(document, value, here, budget)
