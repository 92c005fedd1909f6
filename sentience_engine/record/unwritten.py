"""Tells a record that a full disk left without an event from one that holds some."""

import os

from sentience_engine.record.writer import is_being_written

TORN_LINE_BYTES = 1000  # a larger record is taken to hold at least one whole line


def is_unwritten(path: str) -> bool:
    if os.path.getsize(path) > TORN_LINE_BYTES or is_being_written(path):
        return False
    with open(path, "rb") as file:
        return b"\n" not in file.read()
