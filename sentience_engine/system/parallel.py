"""Spreads work over the machine's cores, when there is enough of it."""

import os
import signal
import threading
from collections.abc import Callable, Generator
from typing import Any, TypeVar

from sentience_engine.errors import SentienceError

Job = TypeVar("Job")
Result = TypeVar("Result")

BYTES_PER_WORKER = 2 << 20
_SMALLEST_BATCH = 1 << 19
_LARGEST_BATCH = 12 << 20  # Ctrl-C waits for the batches in hand


def usable_cores() -> int:
    """How many cores this process may use: one if it has threads, as forking is then not safe."""
    if threading.active_count() > 1:
        return 1
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def in_parallel(work: Callable[[Job], Result], jobs: list[tuple[int, Job]]) -> Generator[Result, None, None]:
    """Does the jobs, each given with its size in bytes, in any order. Closing this drops those not yet begun."""
    workers = min(usable_cores(), len(jobs), sum(size for size, _ in jobs) // BYTES_PER_WORKER)
    if workers < 2:
        yield from (work(job) for _, job in jobs)
        return
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor, as_completed
    from multiprocessing import get_context

    pool = ProcessPoolExecutor(workers, get_context("fork"), _start_worker)
    try:
        for future in as_completed([pool.submit(_run, work, batch) for batch in _batches(jobs, workers)]):
            yield from future.result()
    except BrokenExecutor:
        raise SentienceError("a worker was stopped, perhaps for lack of memory. Run it again to go on.") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _batches(jobs: list[tuple[int, Job]], workers: int) -> list[list[Job]]:
    """Jobs share a trip to a worker. The largest go first and the batches shrink, so that workers finish together."""
    batches: list[list[Job]] = []
    left = sum(size for size, _ in jobs)
    room = 0
    for size, job in sorted(jobs, key=lambda each: -each[0]):
        if size >= room:
            batches.append([])
            room = min(left // (8 * workers), _LARGEST_BATCH)
            room = max(room, _SMALLEST_BATCH)
        batches[-1].append(job)
        room -= size
        left -= size
    return batches


def _run(work: Callable[[Job], Result], batch: list[Job]) -> list[Result]:
    return list(map(work, batch))


def _start_worker() -> None:
    """On Ctrl-C a worker finishes what it has in hand. If its parent is killed, it does not stay behind."""
    from multiprocessing import parent_process

    def leave_with(parent: Any) -> None:
        parent.join()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=leave_with, args=[parent_process()], daemon=True).start()
