"""Tells which stored conversations may match a query, so that a search need open only those.

Each conversation's vocabulary is in an FTS5 table of trigrams, which finds any part of a word in any script.
"""

from contextlib import closing
from typing import NamedTuple

from sentience_engine.archive.store import ARCHIVE, UNRECORDED
from sentience_engine.errors import SentienceError
from sentience_engine.history.index.database import Database, writing
from sentience_engine.system.hashing import file_stamp

_MOST_TOKENS = 20  # more would rule out little else
_EXPANSION = 10  # about how much larger a conversation is than its file


class Candidate(NamedTuple):
    path: str
    session_id: str
    last_time: str


class _Vocabulary(NamedTuple):
    path: str
    stamp: str
    session_id: str = ""
    last_time: str = ""
    log_version: str = ""
    words: str = ""
    problem: str = ""


def update_vocabularies(database: Database, problems: list[str]) -> None:
    """Brings the table in step with the files."""
    stamps = {path: repr(file_stamp(path)) for store in (ARCHIVE, UNRECORDED) for path in store.files()}
    indexed = dict(database.execute("SELECT path, stamp FROM conversations"))
    if indexed == stamps:
        return
    from sentience_engine.system.parallel import in_parallel

    changed = [path for path, stamp in stamps.items() if indexed.get(path) != stamp]
    jobs = [((file_stamp(path) or (0,))[0] * _EXPANSION, path) for path in changed]
    with closing(in_parallel(_vocabulary_of, jobs)) as vocabularies, writing(database):
        for path in indexed.keys() - stamps.keys():
            _remove(database, path)
        for each in vocabularies:
            _remove(database, each.path)
            if each.problem:
                problems.append(each.problem)
                continue
            row = database.execute("INSERT INTO conversations VALUES (NULL, ?, ?, ?, ?, ?)", each[:5]).lastrowid
            database.execute("INSERT INTO vocabularies (rowid, words) VALUES (?, ?)", (row, each.words))


def kept_versions(database: Database) -> dict[str, str]:
    """For each session with a stored conversation, the version of the log that it was made from."""
    return dict(database.execute("SELECT session_id, log_version FROM conversations"))


def candidates(database: Database, tokens: list[str]) -> list[Candidate]:
    """The conversations that hold every token, the most recently active first."""
    values = sorted(tokens, key=len, reverse=True)[:_MOST_TOKENS]
    conditions = ["instr(words, ?)"] * len(values)
    if trigrams := {token[at : at + 3] for token in values for at in range(min(len(token), 40) - 2)}:
        conditions.append("vocabularies MATCH ?")
        values.append(" ".join(f'"{trigram}"' for trigram in trigrams))
    holding = f"WHERE id IN (SELECT rowid FROM vocabularies WHERE {' AND '.join(conditions)})" if conditions else ""
    rows = database.execute(f"SELECT path, session_id, last FROM conversations {holding} ORDER BY last DESC", values)
    return list(map(Candidate._make, rows))


def _remove(database: Database, path: str) -> None:
    for (row,) in database.execute("SELECT id FROM conversations WHERE path = ?", (path,)).fetchall():
        database.execute("DELETE FROM vocabularies WHERE rowid = ?", (row,))
        database.execute("DELETE FROM conversations WHERE id = ?", (row,))


def _vocabulary_of(path: str) -> _Vocabulary:
    from sentience_engine.archive.outline import outline
    from sentience_engine.archive.query import vocabulary
    from sentience_engine.archive.store import load_file

    stamp = repr(file_stamp(path))  # taken first, so that a change during the reading is seen next time
    try:
        conversation = load_file(path)
    except (SentienceError, OSError) as error:
        return _Vocabulary(path, stamp, problem=str(error))
    if conversation is None:
        return _Vocabulary(path, stamp)
    header = conversation.header
    words = vocabulary("\n".join(entry.whole_text for entry in outline(conversation.items)))
    return _Vocabulary(path, stamp, header.session_id, header.last_time, header.log_version, words)
