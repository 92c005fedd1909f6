"""Decodes a long record on a second core, while the caller folds what has been decoded."""

import fcntl
import os
import signal
import sys
from array import array
from collections.abc import Generator
from contextlib import suppress
from typing import BinaryIO

from msgspec import msgpack

from sentience_engine.record.events import Event
from sentience_engine.record.reader import Position, RecordReader
from sentience_engine.system.parallel import usable_cores

WORTH_A_PROCESS_BYTES = 4 << 20
_PIPE_BYTES = 1 << 20


def all_batches(reader: RecordReader) -> Generator[list[Event], None, None]:
    """What `reader.read()` would give, call after call.

    A child reads ahead and passes events on as MessagePack, which takes less than half as long to decode. Wherever
    it stops, for whatever reason, the reader goes on alone, and so meets any error itself.
    """
    if os.path.getsize(reader.path) - reader.offset > WORTH_A_PROCESS_BYTES and usable_cores() > 1:
        yield from _from_a_child(reader)
    yield from iter(reader.read, None)


def _from_a_child(reader: RecordReader) -> Generator[list[Event], None, None]:
    receiving, sending = os.pipe()
    with open(receiving, "rb") as source:
        with open(sending, "wb") as sink:
            if sys.platform == "linux":
                with suppress(OSError):
                    fcntl.fcntl(sink, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)
            try:
                child = os.fork()
            except OSError:
                return
            if not child:
                _send(reader, source, sink)
        try:
            decode = msgpack.Decoder(tuple[list[Event], Position, bytes]).decode
            while (size := int.from_bytes(source.read(8))) and len(message := source.read(size)) == size:
                events, reader.position, offsets = decode(message)
                reader.offsets = array("q", offsets)
                yield events
        finally:
            with suppress(ProcessLookupError, ChildProcessError):
                os.kill(child, signal.SIGKILL)  # closing the pipe is not enough: another thread's child may hold it too
                os.waitpid(child, 0)


def _send(reader: RecordReader, source: BinaryIO, sink: BinaryIO) -> None:
    try:
        source.close()
        for events in iter(reader.read, None):
            message = msgpack.encode((events, reader.position, reader.offsets.tobytes()))
            sink.write(len(message).to_bytes(8) + message)
            sink.flush()
    finally:
        os._exit(0)
