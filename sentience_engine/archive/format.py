"""A conversation's file: JSON lines in two Zstandard frames. The first holds the header, the second a line an item.

An item is an object of the model, written as its fields and the name of its class under "class".
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple

import msgspec

from sentience_engine.errors import SentienceError
from sentience_engine.model import events, messages, tools
from sentience_engine.model.messages import Message
from sentience_engine.model.value import Value
from sentience_engine.system.compression import zstd

Row = dict[str, Any]
Item = Message | events.SubagentStarted | events.Compacted

# Step N turns a row of version N + 1 into one of the next version. Add a step whenever the model renames a class or
# a field. Files are migrated as they are read, and take the current version when they are next written.
MIGRATIONS: list[Callable[[Row], Row]] = []

_CLASSES: dict[str, type[Value]] = {
    cls.__name__: cls
    for cls in (*vars(messages).values(), *vars(tools).values(), events.SubagentStarted, events.Compacted)
    if isinstance(cls, type) and issubclass(cls, Value)
}


_decode_rows = msgspec.json.Decoder(Row).decode_lines


class DamagedError(SentienceError):
    """A conversation's file is not as it was written."""


class Header(msgspec.Struct, kw_only=True):
    version: int = 1
    session_id: str
    source: str = ""
    project: str = ""
    log: str = ""
    log_version: str = ""  # of the log when it was last read
    last_time: str = ""
    pruned_before: str = ""  # outputs from before this time are dropped


class Conversation(NamedTuple):
    header: Header
    items: list[Item]

    @property
    def messages(self) -> list[Message]:
        return [item for item in self.items if isinstance(item, Message)]


def encode(conversation: Conversation) -> bytes:
    header = msgspec.structs.replace(conversation.header, version=len(MIGRATIONS) + 1)
    encode_lines = msgspec.json.Encoder(enc_hook=_as_row).encode_lines
    compress = partial(zstd.compress, options={zstd.CompressionParameter.checksum_flag: 1})
    return compress(encode_lines([header])) + compress(encode_lines(conversation.items))


def decode(content: bytes, path: str) -> Conversation:
    header, frame = _split(content, path)
    with _naming_damage(path):
        return Conversation(header, [_as_item(row) for row in _rows(zstd.decompress(frame), header)])


def decode_header(content: bytes, path: str) -> Header:
    return _split(content, path)[0]


def _rows(body: bytes, header: Header) -> list[Row]:
    rows = _decode_rows(body)
    for step in MIGRATIONS[header.version - 1 :]:
        rows = [step(row) for row in rows]
    return rows


@contextmanager
def _naming_damage(path: str) -> Iterator[None]:
    try:
        yield
    except (zstd.ZstdError, msgspec.DecodeError, LookupError, TypeError, AttributeError) as error:
        raise DamagedError(f"{path} is damaged: {error}") from None


def _as_item(row: Row) -> Any:
    """Uses the row up."""
    cls = _CLASSES[row.pop("class")]
    if "tool" in row:
        row["tool"] = _as_item(row["tool"])
    if "edits" in row:
        row["edits"] = tuple(map(_as_item, row["edits"]))
    if list in map(type, row.values()):
        row |= {name: tuple(value) for name, value in row.items() if isinstance(value, list)}
    return cls(**row)


def _as_row(value: Value) -> Row:
    return {"class": type(value).__name__, **vars(value)}


def _split(content: bytes, path: str) -> tuple[Header, bytes]:
    first_frame = zstd.ZstdDecompressor()
    with _naming_damage(path):
        header = msgspec.json.decode(first_frame.decompress(content), type=Header)
    if header.version > len(MIGRATIONS) + 1:
        raise SentienceError(f"{path} has a newer format than this version reads. Upgrade Sentience.")
    return header, first_frame.unused_data
