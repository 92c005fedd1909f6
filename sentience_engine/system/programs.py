"""Runs a program to its end, for the hook: loading `subprocess` takes three times as long as git needs to answer."""

from __future__ import annotations

import os
import select
import time
from _signal import SIGKILL, SIGPIPE
from io import FileIO

_READ_BYTES = 1 << 16
_PAUSE_SECONDS = 0.0005


def run(command: list[str], environment: dict[str, str], stdin: bytes, seconds: float) -> tuple[int, bytes, bytes]:
    """Its exit code, output and errors. Raises OSError if it is missing, and TimeoutError after killing a slow one."""
    deadline = time.monotonic() + seconds
    its_input, our_input = _pipe()
    our_output, its_output = _pipe()
    our_errors, its_errors = _pipe()
    with our_input, our_output, our_errors:
        with its_input, its_output, its_errors:
            process = _start(command, environment, [its_input, its_output, its_errors])
        try:
            output, errors = _exchange(our_input, stdin, [our_output, our_errors], deadline)
            return _exit_code(process, deadline), output, errors
        except BaseException:
            _stop(process)
            raise


def _pipe() -> tuple[FileIO, FileIO]:
    reader, writer = os.pipe()
    return FileIO(reader), FileIO(writer, "w")


def _start(command: list[str], environment: dict[str, str], streams: list[FileIO]) -> int:
    actions = [(os.POSIX_SPAWN_DUP2, stream.fileno(), number) for number, stream in enumerate(streams)]
    return os.posix_spawnp(command[0], command, environment, file_actions=actions, setsigdef=[SIGPIPE])


def _stop(process: int) -> None:
    try:
        os.kill(process, SIGKILL)
        os.waitpid(process, 0)
    except (ProcessLookupError, ChildProcessError):  # whoever started us ignores SIGCHLD, so it is gone already
        return


def _exchange(target: FileIO, content: bytes, sources: list[FileIO], deadline: float) -> list[bytes]:
    """Writes while it reads each source to its end. With one after the other, a full pipe would stop both sides."""
    os.set_blocking(target.fileno(), False)
    unsent = memoryview(content)
    received: dict[int, list[bytes]] = {source.fileno(): [] for source in sources}
    awaited = dict.fromkeys(received, select.POLLIN) | {target.fileno(): select.POLLOUT}
    while awaited:
        for end in _ready(awaited, deadline):
            if end in received:
                received[end].append(os.read(end, _READ_BYTES))
                if not received[end][-1]:
                    del awaited[end]
            elif not (unsent := _rest_after_writing(end, unsent)):
                del awaited[end]
                target.close()
    return [b"".join(pieces) for pieces in received.values()]


def _ready(awaited: dict[int, int], deadline: float) -> list[int]:
    poll = select.poll()
    for end, event in awaited.items():
        poll.register(end, event)
    return [end for end, _ in poll.poll(_seconds_left(deadline) * 1000)]


def _seconds_left(deadline: float) -> float:
    seconds = deadline - time.monotonic()
    if seconds <= 0:
        raise TimeoutError("the program took too long")
    return seconds


def _rest_after_writing(end: int, content: memoryview) -> memoryview:
    try:
        return content[os.write(end, content) :]
    except BrokenPipeError:  # it wants no more
        return content[:0]


def _exit_code(process: int, deadline: float) -> int:
    try:
        while True:
            has_ended, status = os.waitpid(process, os.WNOHANG)
            if has_ended:
                return os.waitstatus_to_exitcode(status)
            time.sleep(min(_PAUSE_SECONDS, _seconds_left(deadline)))
    except ChildProcessError:  # whoever started us ignores SIGCHLD, so the system kept no code
        return 0
