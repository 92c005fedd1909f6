"""A conversation as search sees it: folded texts in one block of bytes, which can be scanned without decoding it."""

from collections.abc import Iterator
from typing import NamedTuple

from sentience_engine.archive.format import NOTES
from sentience_engine.archive.outline import Entry
from sentience_engine.archive.query import fold

_END = b"\0"
_FIELD_END = "\x01"


class Passage(NamedTuple):
    """One text of an entry."""

    kind: str
    id: str
    turn_id: str
    time: str
    tool: str
    folded: str


def texts_of(entry: Entry) -> dict[str, str]:
    """An entry's texts, by the kind of hit that each would be."""
    if entry.kind in ("prompt", "task"):
        return {"prompt": entry.text}
    if entry.kind == "reply":
        return {"reply": entry.text}
    if entry.kind != "call":
        return {}
    texts = {"call": f"{entry.text}\n{entry.arguments}"}
    if entry.diff:  # without its signs, so that a phrase can run over several lines
        texts["edit"] = entry.diff[1:].replace("\n ", "\n\t").replace("\n+", "\n\t").replace("\n-", "\n\t")
    if entry.output and entry.output not in NOTES:
        texts["output" if entry.outcome == "ok" else "error"] = entry.output
    return texts


def passages_of(entries: list[Entry]) -> list[Passage]:
    return [
        Passage(kind, entry.id, entry.turn_id, entry.time, entry.tool, fold(text))
        for entry in entries
        for kind, text in texts_of(entry).items()
    ]


def packed(passages: list[Passage]) -> bytes:
    return b"".join([_FIELD_END.join(passage).encode().replace(_END, b" ") + _END for passage in passages])


def holding(block: bytes, needles: list[bytes]) -> Iterator[Passage]:
    """The passages of a block that hold every needle. The rarest should come first."""
    first, *others = needles or [b""]
    if not all(needle in block for needle in others):
        return
    position = block.find(first)
    while 0 <= position < len(block):
        end = block.index(_END, position)
        passage = block[block.rfind(_END, 0, position) + 1 : end]
        if all(needle in passage for needle in others):
            yield Passage(*passage.decode().split(_FIELD_END, len(Passage._fields) - 1))
        position = block.find(first, end + 1)
