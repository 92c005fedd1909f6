"""A conversation as search sees it: its texts in two blocks of bytes, which can be scanned without decoding them.

One has what was said and run, a line a passage. The other has the bulk, edits and outputs, which ranks lower and so
can often be left unread. Each of its lines starts with the offset of its passage in the first.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING

import msgspec
import stringzilla

from sentience_engine.archive.notes import NOTES
from sentience_engine.archive.query import fold, needs_only_lowering

if TYPE_CHECKING:
    from sentience_engine.archive.outline import Entry

# UTF-8 never has these bytes.
_END = b"\xff"
_FIELD_END = b"\xfe"
_LOWER = bytes(range(256)).lower()


class Passage(msgspec.Struct, gc=False):
    """What search needs of a prompt, a reply or a call. It lacks its bulk unless that was found too."""

    kind: str
    id: str
    turn_id: str
    time: str
    tool: str
    outcome: str
    report_of: str
    text: str
    arguments: str
    error: str  # the output of a call that did not succeed
    edit: str = ""
    output: str = ""

    def texts(self, is_bulky: bool) -> dict[str, str]:
        """Its bulk, or else what was said, by the kind of hit that each would be."""
        return self._bulk_texts() if is_bulky else self._said_texts()

    def _said_texts(self) -> dict[str, str]:
        if self.kind != "call":
            return {"reply" if self.kind == "reply" else "prompt": self.text}
        texts = {"call": f"{self.text}\n{self.arguments}"}
        if self.error and self.error not in NOTES:
            texts["error"] = self.error
        return texts

    def _bulk_texts(self) -> dict[str, str]:
        texts = {}
        if self.edit:
            texts["edit"] = self.edit
        if self.output:
            texts["output"] = self.output
        return texts


_SAID_FIELDS = Passage.__struct_fields__.index("edit")


def packed(entries: list["Entry"]) -> tuple[bytearray, bytearray, bytes]:
    """What was said, the bulk, and each of their texts once, without the ids and times."""
    said, bulk = bytearray(), bytearray()
    texts: list[bytes] = []
    for entry in entries:
        if not entry.is_message:
            continue
        output = error = ""
        if entry.outcome != "ok":
            error = entry.output
        elif entry.output not in NOTES:
            output = entry.output
        if entry.diff or output:
            fields = _encoded(_without_signs(entry.diff), output)
            bulk += _FIELD_END.join([b"%d" % len(said), *fields, _END])
            texts += fields
        labels = (entry.kind, entry.id, entry.turn_id, entry.time, entry.tool, entry.outcome, entry.report_of)
        fields = _encoded(entry.text, entry.arguments, error)
        said += _FIELD_END.join([*map(str.encode, labels), *fields, _END])
        texts += fields
    return said, bulk, b"\n".join(dict.fromkeys(texts))


def said_holding(said: bytes, needles: list[bytes]) -> Iterator[Passage]:
    """The passages whose said texts, once folded, hold all the needles."""
    for start in _lines_holding(_lowered(said), needles):
        yield _passage_at(said, start)


def bulk_holding(bulk: bytes, needles: list[bytes], read_said: Callable[[], bytes]) -> Iterator[Passage]:
    """The passages whose bulk does. What was said is only read if there is one."""
    starts = list(_lines_holding(_lowered(bulk), needles))
    if starts and (said := read_said()):
        for start in starts:
            offset, edit, output = _fields_at(bulk, start)[:3]
            yield _passage_at(said, int(offset), edit, output)


def as_block(texts: Iterable[str]) -> bytes:
    """Texts that are already folded, a line each."""
    return _END.join(map(str.encode, texts)) + _END


def any_line_holds(block: bytes, needles: list[bytes]) -> bool:
    return next(_lines_holding(block, needles), None) is not None


def _without_signs(diff: str) -> str:
    """So that a phrase can run over several lines."""
    return diff and re.sub(r"\n[ +-]", "\n\t", diff[1:])


def _encoded(*texts: str) -> list[bytes]:
    """The texts, and then a folded copy of each that the scan could not fold by lowering it."""
    fields = list(map(str.encode, texts))
    if all(map(str.isascii, texts)):
        return fields
    return fields + [fold(field.decode()).encode() for field in fields if not needs_only_lowering(field)]


def _lines_holding(block: bytes, needles: list[bytes]) -> Iterator[int]:
    """Where each starts. A needle that a line lacks leads on to the next line with it, so the rarest sets the pace."""
    start = 0
    while start < len(block):
        end = block.index(_END, start)
        for needle in needles:
            position = stringzilla.find(block, needle, start)
            if position < 0:
                return
            if position > end:
                start = block.rindex(_END, end, position) + 1
                break
        else:
            yield start
            start = end + 1


def _lowered(block: bytes) -> bytes:
    lowered: bytes = stringzilla.translate(block, _LOWER)
    return lowered


def _passage_at(said: bytes, start: int, *bulk: bytes) -> Passage:
    return Passage(*map(bytes.decode, (*_fields_at(said, start)[:_SAID_FIELDS], *bulk)))


def _fields_at(block: bytes, start: int) -> list[bytes]:
    return block[start : block.index(_END, start)].split(_FIELD_END)
