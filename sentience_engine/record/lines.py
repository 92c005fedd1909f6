"""Splits a record into its lines, for every reader and writer."""

import json
import os
from codecs import BOM_UTF8
from collections.abc import Iterator
from itertools import chain
from typing import Any, BinaryIO

import msgspec

LINE_LIMIT = 16 << 20
ARRAY_LIMIT = 64 << 20
_USUAL_LINE_LIMIT = 64 << 10
IN_ARRAY = -1  # stands for an offset in a file that is one JSON array

Line = tuple[int, bytes]  # where it starts, and its bytes with their line ending
NumberedLine = tuple[int, bytes, bool]  # its number, its bytes without the line ending, and whether it had one


def lines_of(file: BinaryIO, start: int = 0) -> Iterator[Line]:
    """Each line as soon as it has arrived, from a file that stands at `start`.

    sentience-governor also read files that are one JSON array. The items of such a file come as lines.
    """
    lines = _bounded_lines(file, start)
    if start:
        return lines
    opening = []
    for line in lines:
        opening.append(line)
        if _content(line[1]):
            break
    if opening and _opens_array(_content(opening[-1][1])):
        opening = _array_items(opening, lines)
    return chain(opening, lines)


def numbered_lines(file: BinaryIO) -> Iterator[NumberedLine]:
    """The lines that are not blank."""
    for number, (_, line) in enumerate(lines_of(file), 1):
        if content := _content(line):
            yield number, content, line.endswith(b"\n")


def is_blank(line: bytes) -> bool:
    return not _content(line)


def line_at(path: str, offset: int) -> bytes:
    with open(path, "rb") as file:
        file.seek(offset)
        return file.readline(LINE_LIMIT)


def last_line(path: str) -> bytes:
    """A file's last line, or only its end if it is unusually long."""
    with open(path, "rb") as file:
        file.seek(max(0, os.fstat(file.fileno()).st_size - _USUAL_LINE_LIMIT))
        return file.read().rstrip().rpartition(b"\n")[2]


def as_object(line: bytes) -> dict[str, Any] | None:
    """Every field of a line, whatever its type. None for a damaged line."""
    try:
        fields = json.loads(line.decode())
    except (ValueError, RecursionError):
        return None
    return fields if isinstance(fields, dict) else None


def _bounded_lines(file: BinaryIO, offset: int) -> Iterator[Line]:
    """The file's lines. One past the limit is passed over, and stands as a damaged one."""
    while line := file.readline(LINE_LIMIT):
        start = offset
        offset += len(line)
        if len(line) == LINE_LIMIT and not line.endswith(b"\n"):
            while line and not line.endswith(b"\n"):
                line = file.readline(LINE_LIMIT)
                offset += len(line)
            line = b"too long" + line[-1:]
        yield start, line


def _content(line: bytes) -> bytes:
    return line.removeprefix(BOM_UTF8).strip()


def _opens_array(first_line: bytes) -> bool:
    return first_line in (b"[", b"[]") or first_line[:9].replace(b" ", b"").startswith(b"[{")


def _array_items(opening: list[Line], rest: Iterator[Line]) -> list[Line]:
    """The items of the array or, if the file turns out not to be one, the lines that were read to find that out."""
    lines = list(opening)
    for line in rest:
        lines.append(line)
        if line[0] > ARRAY_LIMIT:
            return lines
    try:
        content = _content(b"".join(text for _, text in lines))
        items = msgspec.json.decode(content, type=list[msgspec.Raw])
    except (ValueError, RecursionError):
        return lines
    return [(IN_ARRAY, bytes(item) + b"\n") for item in items]
