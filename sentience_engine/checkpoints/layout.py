"""The checkpoint store's folders, and the locks that guard them."""

from __future__ import annotations

import fcntl
import os
import sys
import time

from sentience_engine.system import paths
from sentience_engine.system.files import open_private
from sentience_engine.system.hashing import digest

OBJECTS = "objects"  # file contents, by hash
BASES = "bases"  # hard links to the objects of the projects' repositories
TREES = "trees"  # what the last scan of each working tree saw
CALLS = "calls"  # the calls that have started and not finished
JOURNALS = "journals"  # what each session changed
PARTS = (JOURNALS, CALLS, TREES, BASES, OBJECTS)

LOCK_PATIENCE_SECONDS = 3.0


def place(*parts: str) -> str:
    """A path in the store."""
    return "/".join((paths.home("checkpoints"), *parts))


def own_folder() -> str:
    """Where all of Sentience's stores really are. Nothing in it is checkpointed."""
    return os.path.realpath(paths.home())


def key(*names: str) -> str:
    """A file name that stands for some ids or paths, whatever characters they hold."""
    return digest("\0".join(names).encode(errors="surrogatepass"))


def new_base() -> str:
    """A name for a base, which exists once something is linked into it."""
    return os.urandom(8).hex()


def base(name: str) -> str:
    return place(BASES, name)


def open_call(session_id: str, call_id: str) -> str:
    """The file of a call that has started and not finished."""
    return place(CALLS, key(session_id, call_id))


def listing(part: str) -> list[str]:
    """The paths in one of the store's folders."""
    folder = place(part)
    try:
        return [f"{folder}/{name}" for name in sorted(os.listdir(folder))]
    except FileNotFoundError:
        return []


def remove(path: str) -> None:
    """Deletes a file, if it is there."""
    try:  # noqa: SIM105 (contextlib is too slow to import in the hook)
        os.unlink(path)
    except FileNotFoundError:
        pass


def start_detached(module: str, *arguments: str) -> None:
    """Runs one of this package's modules in a process that the hook does not wait for."""
    import subprocess

    quiet = subprocess.DEVNULL
    command = [sys.executable, "-P", "-m", module, *arguments]
    subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True)


class Lock:
    """A named `flock` with a deadline. The system releases it if its holder is killed."""

    def __init__(self, name: str, shared: bool = False, patience: float = LOCK_PATIENCE_SECONDS) -> None:
        self._path = place("locks", name)
        self._kind = fcntl.LOCK_SH if shared else fcntl.LOCK_EX
        self._patience = patience

    def __enter__(self) -> None:
        deadline = time.monotonic() + self._patience
        self._file = open_private(self._path, os.O_RDWR)
        while True:
            try:
                return fcntl.flock(self._file, self._kind | fcntl.LOCK_NB)
            except BlockingIOError:
                if time.monotonic() > deadline:
                    os.close(self._file)
                    raise TimeoutError("another process is busy with the checkpoints") from None
                time.sleep(0.005)

    def __exit__(self, *_: object) -> None:
        os.close(self._file)


def using_store() -> Lock:
    """Held by every writer, so that nothing is swept away between being saved and being journaled."""
    return Lock("store", shared=True)


def owning_store(patience: float = 30.0) -> Lock:
    """Held while anything is removed from the store."""
    return Lock("store", patience=patience)
