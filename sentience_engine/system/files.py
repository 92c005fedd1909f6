"""Private folders and whole-file writes."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable


def make_private_folder(folder: str | os.PathLike[str]) -> None:
    """Like os.makedirs, which would leave the parents that it makes open to other users."""
    if not os.path.isdir(folder):
        make_private_folder(os.path.dirname(os.path.abspath(folder)))
        os.makedirs(folder, 0o700, exist_ok=True)


def open_private(path: str | os.PathLike[str], flags: int) -> int:
    """Opens a file that only this user may read, creating it and its folder if need be."""
    try:
        return os.open(path, flags | os.O_CREAT, 0o600)
    except FileNotFoundError:
        make_private_folder(os.path.dirname(os.path.abspath(path)))
        return os.open(path, flags | os.O_CREAT, 0o600)


def write_atomically(path: str | os.PathLike[str], content: bytes, mode: int = 0o600) -> None:
    """Readers see the old content or the new, never a part. A symbolic link is written through."""
    write_parts_atomically(path, [content], mode)


def write_parts_atomically(
    path: str | os.PathLike[str], parts: Iterable[bytes | memoryview], mode: int = 0o600
) -> None:
    """As `write_atomically`, for content that would take longer to join than to write."""
    target = os.path.realpath(path) if os.path.islink(path) else path
    draft = f"{target}.{os.urandom(4).hex()}.tmp"
    try:
        with open(draft, "xb", buffering=1 << 16, opener=open_private) as file:
            file.writelines(parts)
        os.chmod(draft, mode)
        os.replace(draft, target)
    except BaseException:
        if os.path.exists(draft):
            os.unlink(draft)
        raise
