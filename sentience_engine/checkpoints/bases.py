"""A base keeps a repository's committed files without copying them: a private git folder of hard links to its objects.

The links outlive `git gc`, rewritten history and the deletion of `.git`. They are the project's own files, so nothing
here ever changes one.
"""

from __future__ import annotations

import os

from sentience_engine.checkpoints import layout, objects
from sentience_engine.system.files import make_private_folder, open_private, write_atomically

LARGEST_COPY = 200_000_000


def borrowed_from(name: str) -> list[str]:
    """The object folders that could be neither linked nor copied. What they lose, the base loses."""
    return _alternates(f"{layout.base(name)}/objects")


def take_objects(name: str, source: str, saver: objects.Saver) -> None:
    """Adds a repository's objects to a base: linked if possible, else copied if they fit, else borrowed."""
    base = layout.base(name)
    if not os.path.exists(f"{base}/HEAD"):
        make_private_folder(f"{base}/refs")
        make_private_folder(f"{base}/objects")
        write_atomically(f"{base}/HEAD", b"ref: refs/heads/none\n")
    for folder in (source, *_alternates(source)):
        if folder in borrowed_from(name):
            continue
        missing = _link(folder, f"{base}/objects")
        size = sum(os.path.getsize(f"{folder}/{each}") for each in missing)
        if size <= LARGEST_COPY and saver.take_room(size):
            _copy(folder, f"{base}/objects", missing)
            objects.note_growth(size)
        else:
            lines = "".join(f"{each}\n" for each in (*borrowed_from(name), folder))
            write_atomically(f"{base}/objects/info/alternates", os.fsencode(lines))


def _link(source: str, target: str) -> list[str]:
    """Links the packs and loose objects that `target` lacks. Returns those that cannot be linked."""
    failed = []
    for part in os.listdir(source):
        if len(part) != 2 and part != "pack":
            continue
        make_private_folder(f"{target}/{part}")
        for name in set(os.listdir(f"{source}/{part}")).difference(os.listdir(f"{target}/{part}")):
            if name.startswith(("tmp_", ".")) or (part == "pack" and not name.endswith((".pack", ".idx"))):
                continue
            try:
                os.link(f"{source}/{part}/{name}", f"{target}/{part}/{name}")
            except FileNotFoundError:
                continue  # git has just packed it
            except OSError:
                failed.append(f"{part}/{name}")
    return failed


def _copy(source: str, target: str, names: list[str]) -> None:
    import shutil

    draft = f"{target}/draft"
    for name in names:
        os.close(open_private(draft, os.O_WRONLY))
        shutil.copyfile(f"{source}/{name}", draft)
        os.replace(draft, f"{target}/{name}")


def _alternates(objects_folder: str) -> list[str]:
    try:
        with open(f"{objects_folder}/info/alternates", "rb") as file:
            lines = os.fsdecode(file.read()).splitlines()
    except OSError:
        return []
    folders = [os.path.normpath(os.path.join(objects_folder, line)) for line in lines if line]
    return [folder for folder in folders if os.path.isdir(folder)]
