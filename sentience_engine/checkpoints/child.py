"""Runs a program and waits for it. Loading `subprocess` takes longer than scanning a thousand files."""

from __future__ import annotations

import os
import select
import time

_SIGKILL = 9
_PIPE_BYTES = 1 << 16


def run(command: list[str], environment: dict[str, str], stdin: bytes, seconds: float) -> tuple[int, bytes, bytes]:
    """Its exit code, output and errors. Raises TimeoutError, and ends it, if it takes too long."""
    (their_in, our_in), (our_out, their_out), (our_errors, their_errors) = os.pipe(), os.pipe(), os.pipe()
    theirs = (their_in, their_out, their_errors)
    ours = {our_in, our_out, our_errors}
    try:
        streams = [(os.POSIX_SPAWN_DUP2, pipe, number) for number, pipe in enumerate(theirs)]
        try:
            child = os.posix_spawnp(command[0], command, environment, file_actions=streams)
        finally:
            for pipe in theirs:
                os.close(pipe)
        try:
            printed = _exchange(ours, our_in, stdin, seconds)
        except BaseException:
            os.kill(child, _SIGKILL)
            raise
        finally:
            _, status = os.waitpid(child, 0)
    except TimeoutError:
        raise TimeoutError(f"{command[0]} took too long") from None
    finally:
        for pipe in ours:
            os.close(pipe)
    return os.waitstatus_to_exitcode(status), bytes(printed[our_out]), bytes(printed[our_errors])


def _exchange(pipes: set[int], writing: int, stdin: bytes, seconds: float) -> dict[int, bytearray]:
    """Writes to one pipe and reads the others, to their ends. Each is closed then, and taken out of `pipes`."""
    deadline, unsent = time.monotonic() + seconds, memoryview(stdin)
    printed = {pipe: bytearray() for pipe in pipes}
    os.set_blocking(writing, False)
    waiting = select.poll()
    for pipe in pipes:
        waiting.register(pipe, select.POLLOUT if pipe == writing else select.POLLIN)
    while pipes:
        left = deadline - time.monotonic()
        if left < 0:
            raise TimeoutError
        for pipe, _ in waiting.poll(left * 1000):
            if pipe == writing:
                unsent = _send(pipe, unsent)
                is_open = bool(unsent)
            else:
                part = os.read(pipe, _PIPE_BYTES)
                printed[pipe] += part
                is_open = bool(part)
            if not is_open:
                waiting.unregister(pipe)
                pipes.remove(pipe)
                os.close(pipe)
    return printed


def _send(pipe: int, unsent: memoryview) -> memoryview:
    """Returns what is left to send."""
    try:
        return unsent[os.write(pipe, unsent) :]
    except BlockingIOError:
        return unsent
    except BrokenPipeError:  # its exit code says why
        return unsent[:0]
