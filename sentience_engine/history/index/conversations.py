"""The index of the stored conversations: their passages, compressed, and which of them may match a query.

Each conversation's vocabulary is in an FTS5 table of trigrams, which finds any part of a word in any script. The
trigrams are those of its skeleton, and the words themselves confirm what they find.
"""

from collections.abc import Iterable, Iterator
from contextlib import closing
from functools import partial
from sqlite3 import DatabaseError
from typing import TYPE_CHECKING, NamedTuple

import lz4.block
import stringzilla

from sentience_engine.archive.passages import Passage, bulk_holding, packed, said_holding
from sentience_engine.archive.query import vocabulary
from sentience_engine.archive.store import ARCHIVE, UNRECORDED, load_file
from sentience_engine.errors import SentienceError
from sentience_engine.history.index.database import Database, blocks_in, writing
from sentience_engine.system.hashing import file_stamp

if TYPE_CHECKING:
    from sentience_engine.archive.format import Conversation

_CHECKSUM_BYTES = 8
_EXPANSION = 10  # about how much larger a conversation is than its file


class Candidate(NamedTuple):
    row: int
    session_id: str
    last_time: str


class Part(NamedTuple):
    """One of a conversation's two blocks."""

    conversation: Candidate
    is_bulky: bool
    compressed: bytes


class Searchable(NamedTuple):
    """What the index holds of one conversation's file."""

    path: str
    stamp: str
    session_id: str = ""
    last_time: str = ""
    log_version: str = ""
    said: bytes = b""
    bulk: bytes = b""
    words: str = ""
    problem: str = ""


def update_conversations(database: Database, problems: list[str]) -> None:
    """Brings the index in step with the files."""
    stamps = {path: repr(file_stamp(path)) for store in (ARCHIVE, UNRECORDED) for path in store.files()}
    indexed = dict(database.execute("SELECT path, stamp FROM conversations"))
    if indexed == stamps:
        return
    from sentience_engine.system.parallel import in_parallel

    changed = [path for path, stamp in stamps.items() if indexed.get(path) != stamp]
    jobs = [((file_stamp(path) or (0,))[0] * _EXPANSION, path) for path in changed]
    with closing(in_parallel(_read, jobs)) as results, writing(database):
        for path in indexed.keys() - stamps.keys():
            _remove(database, path)
        store_conversations(database, results, problems)


def store_conversations(database: Database, conversations: Iterable[Searchable], problems: list[str]) -> None:
    """For a caller that is `writing`."""
    for each in conversations:
        _remove(database, each.path)
        if each.problem:
            problems.append(each.problem)
        elif each.session_id:
            row = database.execute("INSERT INTO conversations VALUES (NULL, ?, ?, ?, ?, ?)", each[:5]).lastrowid
            database.execute("INSERT INTO said VALUES (?, ?)", (row, each.said))
            database.execute("INSERT INTO bulk VALUES (?, ?)", (row, each.bulk))
            words = row, each.words, _skeleton(each.words)
            database.execute("INSERT INTO vocabularies (rowid, words, skeleton) VALUES (?, ?, ?)", words)


def searchable(conversation: "Conversation", path: str, stamp: object) -> Searchable:
    from sentience_engine.archive.outline import outline  # a search that finds no change is spared loading it

    header = conversation.header
    said, bulk, texts = packed(outline(conversation.items))
    return Searchable(
        path=path,
        stamp=repr(stamp),
        session_id=header.session_id,
        last_time=header.last_time,
        log_version=header.log_version,
        said=_compressed(said),
        bulk=_compressed(bulk),
        words=vocabulary(texts),
    )


def kept_versions(database: Database) -> dict[str, str]:
    """For each session with a stored conversation, the version of the log that it was made from."""
    return dict(database.execute("SELECT session_id, log_version FROM conversations"))


def candidates(database: Database, tokens: list[str]) -> list[Candidate]:
    """The conversations that hold every token, the most recently active first."""
    values = [f"*{token}*" for token in tokens]
    conditions = ["+words GLOB ?"] * len(values)  # the plus keeps FTS5 from seeking trigrams of this column
    skeletons = map(_skeleton, tokens)
    if trigrams := {each[at : at + 3] for each in skeletons for at in range(len(each) - 2)}:
        conditions.append("vocabularies MATCH ?")
        values.append(" ".join(f'"{trigram}"' for trigram in trigrams))
    where = f"WHERE id IN (SELECT rowid FROM vocabularies WHERE {' AND '.join(conditions)})" if conditions else ""
    rows = database.execute(f"SELECT id, session_id, last FROM conversations {where} ORDER BY last DESC", values)
    return list(map(Candidate._make, rows))


def parts_of(database: Database, conversations: list[Candidate], is_bulky: bool) -> Iterator[Part]:
    """What was said in each conversation or, if asked, the bulk of each."""
    blocks = blocks_in(database, "bulk" if is_bulky else "said", [each.row for each in conversations])
    return (Part(each, is_bulky, block) for each, block in zip(conversations, blocks, strict=True))


def passages_in(database: Database, part: Part, needles: list[bytes]) -> Iterator[Passage]:
    """Those whose texts in this part hold every needle."""
    block = _decompressed(part.compressed)
    if not part.is_bulky:
        return said_holding(block, needles)
    return bulk_holding(block, needles, partial(_said_in, database, part.conversation))


def _said_in(database: Database, conversation: Candidate) -> bytes:
    return _decompressed(next(blocks_in(database, "said", [conversation.row])))


def _skeleton(words: str) -> str:
    """The words without vowels and digits, which rule out little and would more than double the work of indexing."""
    return words.encode().translate(None, b"aeiou0123456789").decode()


def _compressed(block: bytearray) -> bytes:
    """A search may unpack every block, which LZ4 does three times as fast as Zstandard."""
    compressed: bytes = lz4.block.compress(block)
    return _checksum(compressed) + compressed


def _decompressed(stored: bytes) -> bytes:
    if not stored:
        return b""
    compressed = memoryview(stored)[_CHECKSUM_BYTES:]
    if not stored.startswith(_checksum(compressed)):
        raise DatabaseError("a conversation's passages are damaged")  # so that the index is made anew
    block: bytes = lz4.block.decompress(compressed)
    return block


def _checksum(compressed: bytes | memoryview) -> bytes:
    return int(stringzilla.hash(compressed)).to_bytes(_CHECKSUM_BYTES)


def _remove(database: Database, path: str) -> None:
    for (row,) in database.execute("SELECT id FROM conversations WHERE path = ?", (path,)).fetchall():
        for table in ("conversations", "vocabularies", "said", "bulk"):
            database.execute(f"DELETE FROM {table} WHERE rowid = ?", (row,))


def _read(path: str) -> Searchable:
    stamp = file_stamp(path)  # taken first, so that a change during the reading is seen next time
    try:
        conversation = load_file(path)
    except (SentienceError, OSError) as error:
        return Searchable(path, repr(stamp), problem=str(error))
    return searchable(conversation, path, stamp) if conversation else Searchable(path, repr(stamp))
