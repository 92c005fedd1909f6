"""A snapshot's folders, sorted and packed into pages. A scan unpacks only the pages where something changed."""

from __future__ import annotations

import marshal

from sentience_engine.checkpoints import stamps

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping, Sequence

    # The stamps of it and its files, their paths from the root, its subfolders, and its packed entries.
    Folder = tuple[bytes, bytes, list[str], bytes]

FOLDERS_IN_A_PAGE = 32


class Page:
    """Neighbouring folders, with their stamps and their paths each in one run of bytes. It never changes."""

    def __init__(self, first: str, parts: Sequence[bytes | memoryview]) -> None:
        self.first = first  # the path of its first folder
        self.parts = parts
        self.stamps, self.watched, self.listings = parts
        self._folders: dict[str, Folder] = {}

    @classmethod
    def of(cls, folders: list[tuple[str, Folder]]) -> Page:
        noted = b"".join([folder[0] for _, folder in folders])
        watched = b"\0".join([folder[1] for _, folder in folders])
        listings = [(path, len(folder[0]), len(folder[1]), *folder[2:]) for path, folder in folders]
        page = cls(folders[0][0], (noted, watched, marshal.dumps(listings)))
        page._folders = dict(folders)
        return page

    def folders(self) -> dict[str, Folder]:
        if not self._folders:
            self._folders = dict(self._unpack())
        return self._folders

    def stale(self, reader: stamps.Reader) -> Iterator[str]:
        """The folders where a stamp is no longer as noted."""
        found = reader.read(bytes(self.watched).split(b"\0"))
        if found == bytes(self.stamps):
            return
        position = 0
        for path, (noted, _, _, _) in self.folders().items():
            if not found.startswith(noted, position):
                yield path
            position += len(noted)

    def _unpack(self) -> Iterator[tuple[str, Folder]]:
        noted, watched = bytes(self.stamps), bytes(self.watched)
        in_noted = in_watched = 0
        for path, noted_size, watched_size, subfolders, entries in marshal.loads(self.listings):
            own_noted = noted[in_noted : in_noted + noted_size]
            own_watched = watched[in_watched : in_watched + watched_size]
            yield path, (own_noted, own_watched, subfolders, entries)
            in_noted += noted_size
            in_watched += watched_size + 1


class Folders:
    """A tree's folders by path. It never changes."""

    def __init__(self, pages: Sequence[Page] = ()) -> None:
        self.pages = pages
        self._firsts = [page.first for page in pages]

    def __bool__(self) -> bool:
        return bool(self.pages)

    def __contains__(self, path: str) -> bool:
        return self.get(path) is not None

    def get(self, path: str) -> Folder | None:
        return self.pages[self._place_of(path)].folders().get(path) if self.pages else None

    def mentioning(self, text: str) -> Iterator[tuple[str, Folder]]:
        """The folders whose entries hold a text, each with its path."""
        wanted = text.encode()
        for page in self.pages:
            if wanted in bytes(page.listings):
                yield from ((path, folder) for path, folder in page.folders().items() if wanted in folder[3])

    def apart_from(self, other: Folders) -> dict[str, Folder]:
        """The folders of the pages that `other` does not have too."""
        theirs = {page.first: page.parts for page in other.pages}
        own = [page for page in self.pages if page.parts != theirs.get(page.first)]
        return {path: folder for page in own for path, folder in page.folders().items()}

    def count(self) -> int:
        """How many files and folders have a stamp."""
        return sum(len(page.stamps) for page in self.pages) // stamps.SIZE

    def changed(self, changes: Mapping[str, Folder | None]) -> Folders:
        """These folders with some added or replaced, and without those that are None."""
        by_place: dict[int, dict[str, Folder | None]] = {}
        for path, folder in changes.items():
            by_place.setdefault(self._place_of(path), {})[path] = folder
        pages = list(self.pages)
        for place in sorted(by_place, reverse=True):
            earlier = self.pages[place].folders() if self.pages else {}
            pages[place : place + 1] = _paged(earlier | by_place[place])
        return Folders(pages)

    def _place_of(self, path: str) -> int:
        """The page that has a folder, or would have it."""
        from _bisect import bisect_right  # a scan that finds no change looks up no folder

        return max(0, bisect_right(self._firsts, path) - 1)


def _paged(folders: Mapping[str, Folder | None]) -> list[Page]:
    kept = sorted((path, folder) for path, folder in folders.items() if folder)
    count = -(-len(kept) // FOLDERS_IN_A_PAGE)
    # Pages of even size, or each new folder would split off a page of its own.
    return [Page.of(kept[n * len(kept) // count : (n + 1) * len(kept) // count]) for n in range(count)]
