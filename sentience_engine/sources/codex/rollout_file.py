"""Opens a rollout, which is Codex's word for the log of one thread, and says whose it is."""

from __future__ import annotations

import re

from sentience_engine.model.value import Value
from sentience_engine.sources.interface import Discovery
from sentience_engine.sources.jsonl import Lines
from sentience_engine.sources.log_files import head_of
from sentience_engine.system.json_values import object_of, text_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import BinaryIO

    from sentience_engine.system.json_values import Json

_ZSTANDARD = b"\x28\xb5\x2f\xfd"
# The start of a main thread's first line. The rest of that line is some 20 kB of instructions.
_MAIN_THREAD = re.compile(rb'"session_meta","payload":\{[^{]*?"id":"([\w-]+)"[^{]*?"source":"')


class Rollout(Value):
    path: str
    id: str
    parent: str = ""  # of a subagent
    root: str = ""  # the main thread, which may be further up


class RolloutLines(Lines):
    """The lines of a rollout, compressed or not. Damage to the compression ends them, and is noted."""

    def _open(self) -> BinaryIO:
        if not head_of(self.path, Discovery()).startswith(_ZSTANDARD):
            return super()._open()
        from sentience_engine.sources.codex.compressed import open_compressed

        return open_compressed(self.path, self.damaged)


def identify(path: str, found: Discovery) -> Rollout | None:
    """None for a file that is no rollout."""
    head = head_of(path, found)
    main = _MAIN_THREAD.search(head.partition(b"\n")[0])
    if main:
        return Rollout(path=path, id=main[1].decode())
    if not head.startswith(_ZSTANDARD) and b'"session_meta"' not in head and b'instructions"' not in head:
        return None
    header = header_of(next((line for _, line in RolloutLines(path)), {}))
    if not text_of(header, "id"):
        return None
    if not is_subagent(header):
        return Rollout(path=path, id=header["id"])
    parent = text_of(header, "parent_thread_id") or text_of(spawn_of(header), "parent_thread_id")
    return Rollout(path=path, id=header["id"], parent=parent, root=text_of(header, "session_id"))


def header_of(first_line: Json) -> Json:
    if first_line.get("type") == "session_meta":
        return object_of(first_line, "payload")
    is_first_format = first_line.keys() >= {"id", "timestamp", "instructions"}
    return first_line if is_first_format else {}


def is_subagent(header: Json) -> bool:
    return "subagent" in object_of(header, "source") or bool(header.get("parent_thread_id"))


def spawn_of(header: Json) -> Json:
    return object_of(object_of(object_of(header, "source"), "subagent"), "thread_spawn")
