"""What capture is told about a finished call."""

from __future__ import annotations

from sentience_engine.checkpoints import objects, versions
from sentience_engine.checkpoints.journal import UNWATCHED
from sentience_engine.model.value import Value

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from sentience_engine.checkpoints.journal import Change, HeadMove

_LARGEST_TEXT = 1_000_000


class Changes(Value):
    call_id: str
    files: Sequence[Change] = ()  # all of them, by path; an ignored one only if the call named it or it lost work
    lost: Sequence[str] = ()  # the paths that lost work which git lacks and the session did not make
    heads: Sequence[HeadMove] = ()
    kept: bool = False  # contents were kept, so the call can be undone and `lost` was judged
    scanned: bool = False  # whole trees were compared, and not only the paths that the call names
    from_git: bool = False  # the new contents came out of git, as in a checkout
    gap: str = ""  # why some changes may be missing
    git_folders: Sequence[str] = ()  # where contents are that the content store lacks

    @property
    def uncertain(self) -> bool:
        return any(change.uncertain for change in self.files)

    def texts(self, most: int = 50) -> Iterator[tuple[str, str | None, str]]:
        """The path, old text and new text of the first edited files. A missing side is "", and an unknown one None."""
        from sentience_engine.checkpoints.contents import Contents, is_binary
        from sentience_engine.checkpoints.git import TIME_CAP

        moved = {path for each in self.files if each.moved_from for path in (each.path, each.moved_from)}
        changes = [each for each in self.files if each.path not in moved and each.doubt != UNWATCHED]
        changes = [each for each in changes if not (versions.is_link(each.old) or versions.is_link(each.new))][:most]
        contents = Contents(self.git_folders, TIME_CAP)
        contents.fetch(change.old for change in changes)
        for change in changes:
            old = contents.get(change.old) if versions.is_file(change.old) else b""
            new = _on_disk(change)
            if new is None or is_binary(new) or is_binary(old or b""):
                continue
            yield change.path, None if old is None else old.decode(errors="replace"), new.decode(errors="replace")


def _on_disk(change: Change) -> bytes | None:
    if change.new is None or not versions.is_file(change.new):
        return b""
    try:
        return objects.read_file(change.path, versions.mode(change.new), _LARGEST_TEXT)
    except OSError:
        return None
