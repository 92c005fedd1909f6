"""Gives each turn, call and prompt to one session: the one that captured it live, or else the earliest.

A session claims every id that it holds. Some ids are unique only within a session: a hook never sees a prompt's line
id, and some gateways number each session's calls from zero. Those are the dependants of a turn's or a prompt's claim,
and go to whichever session wins that.

Few ids are ever claimed twice, so a session's claims are stored whole, as its stake. Only those that another has made
too get rows in the table `claims`.
"""

from collections import defaultdict
from collections.abc import Iterable
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple
from zlib import crc32

import msgspec

from sentience_engine.history.index.database import Database
from sentience_engine.model import events
from sentience_engine.sources.registry import all_sources
from sentience_engine.system.hashing import digest

# A claim's strength. An alias is a second name for its dependants, and yields only to a live claim.
# sentience-governor recorded a fork's copied turns as if they were live.
LIVE, GOVERNOR, RECONSTRUCTED, ALIAS = 3, 2, 1, 0

_Claim = tuple[int, str]  # the strength, and the dependants, a line each
_decode_claims = msgspec.msgpack.Decoder(dict[str, _Claim]).decode
_decode_hashes = msgspec.msgpack.Decoder(list[int]).decode


class Stake(NamedTuple):
    """A session's claims, packed, and a hash of each id, as those are quicker to compare."""

    hashes: bytes
    claims: bytes


class Claims:
    """Collects one session's claims."""

    def __init__(self) -> None:
        self.forked = ""  # the time of the last turn that the client marked as a copy
        self._by_id: dict[str, _Claim] = {}
        self._prompts: list[str] = []  # that no turn has followed yet
        self._tests = [source.is_unique for source in reversed(all_sources())]  # the usual one first

    def add(self, batch: Iterable[events.Event]) -> None:
        for event in batch:
            strength = LIVE if event.origin == events.CAPTURED else RECONSTRUCTED
            if isinstance(event, events.CallStarted):
                if self._is_unique(event.call_id):
                    self._claim(event.call_id, strength)
            elif isinstance(event, events.TurnUsage):
                if event.from_log:
                    self._add_turn(event, strength)
            elif isinstance(event, events.Prompted):
                self._add_prompt(event, strength)
            elif event.line_id:
                self._claim(event.line_id, strength)

    def packed(self) -> Stake:
        hashes = list(map(crc32, map(str.encode, self._by_id)))
        return Stake(msgspec.msgpack.encode(hashes), msgspec.msgpack.encode(self._by_id))

    def _claim(self, claimed: str, strength: int, dependants: str = "") -> None:
        self._by_id.setdefault(claimed, (strength, dependants))

    def _add_turn(self, turn: events.TurnUsage, strength: int) -> None:
        dependants = [call for call in turn.calls if not self._is_unique(call)]
        if not turn.agent:
            dependants += self._prompts
            self._prompts = []
        if turn.copied:
            self.forked = max(self.forked, turn.time)
        by_governor = turn.by_governor and self._is_unique(turn.id)
        self._claim(turn.id, GOVERNOR if by_governor else strength, "\n".join(dependants))
        if turn.request_id:  # sentience-governor's name for the turn
            self._claim(turn.request_id, _as_alias(strength), "\n".join([turn.id, *dependants]))

    def _add_prompt(self, prompt: events.Prompted, strength: int) -> None:
        if prompt.line_id:
            self._claim(prompt.line_id, strength)
            self._prompts.append(prompt.line_id)
        if prompt.prompt_id:
            self._claim(prompt.key, _as_alias(strength), prompt.line_id)

    def _is_unique(self, given_id: str) -> bool:
        for is_unique in self._tests:  # noqa: SIM110 - a generator takes twice as long, and each turn comes here
            if is_unique(given_id):
                return True
        return False


def _as_alias(strength: int) -> int:
    return LIVE if strength == LIVE else ALIAS


def stake(database: Database, session: int, claims: Stake) -> None:
    database.execute("INSERT INTO stakes VALUES (?, ?, ?)", (session, *claims))


def find_contests(database: Database) -> None:
    """Compares the stakes that are new with all others, and notes the claims that they share."""
    if repeated := _repeated_hashes(database):
        contested = _shared_claims(database, repeated)
        database.executemany("INSERT OR IGNORE INTO claims VALUES (?, ?, ?, ?)", contested)
        database.executemany("UPDATE sessions SET contested = 1 WHERE id = ?", {claim[:1] for claim in contested})
    database.execute("UPDATE sessions SET is_compared = 1 WHERE NOT is_compared")


def _shared_claims(database: Database, repeated: set[int]) -> list[tuple[int, str, int, str]]:
    """The rows for the ids with these hashes, less the ids that have only their hash in common."""
    rivals = defaultdict(list)
    for session, packed_hashes in database.execute("SELECT session, hashes FROM stakes"):
        hashes = _decode_hashes(packed_hashes)
        if repeated.isdisjoint(hashes):
            continue
        for hashed, (claimed, claim) in zip(hashes, _claims_of(database, session).items(), strict=True):
            if hashed in repeated:
                rivals[claimed].append((session, claimed, *claim))
    return [claim for claims in rivals.values() if len(claims) > 1 for claim in claims]


def _repeated_hashes(database: Database) -> set[int]:
    """Those of a new stake that are also in another."""
    query = "SELECT hashes FROM sessions CROSS JOIN stakes ON session = id WHERE is_compared = ?"
    new: set[int] = set()
    repeated: set[int] = set()
    for is_compared in (False, True):
        for (packed,) in database.execute(query, (is_compared,)):
            hashes = _decode_hashes(packed)
            repeated |= new.intersection(hashes)
            if not is_compared:
                new.update(hashes)
    return repeated


def _claims_of(database: Database, session: int) -> dict[str, _Claim]:
    rows = database.execute("SELECT claims FROM stakes WHERE session = ?", (session,)).fetchall()
    return _decode_claims(rows[0][0]) if rows else {}


def settle(database: Database) -> None:
    """Works out afresh what each session must leave out, so the order of import cannot matter."""
    claims = database.execute(
        """SELECT claims.id, session, strength, dependants
        FROM claims JOIN sessions ON sessions.id = session
        ORDER BY claims.id, strength DESC, first, forked, last, session_id, path"""
    )
    contests = [list(rivals) for _, rivals in groupby(claims, itemgetter(0))]
    lost: dict[int, set[str]] = defaultdict(set)
    # Claims with dependants go first, so that no session wins an id that it has already lost with a turn.
    for rivals in sorted(contests, key=lambda rivals: not any(dependants for *_, dependants in rivals)):
        _decide(rivals, lost)
    database.execute("DELETE FROM copies")
    database.execute("UPDATE sessions SET copies = '', is_settled = 1 WHERE contested")
    for session, ids in lost.items():
        if ids:
            ordered = sorted(ids)
            database.executemany("INSERT INTO copies VALUES (?, ?)", [(session, each) for each in ordered])
            database.execute("UPDATE sessions SET copies = ? WHERE id = ?", (digest("\n".join(ordered)), session))


def _decide(rivals: list[tuple[str, int, int, str]], lost: dict[int, set[str]]) -> None:
    """Notes who loses one id. The rivals come strongest first."""
    standing = [
        (session, strength) for id, session, strength, _ in rivals if id not in lost[session] or strength == LIVE
    ]
    if not standing:
        return
    winner, winning_strength = standing[0]
    for claimed, session, strength, dependants in rivals:
        must_yield = strength != ALIAS or winning_strength >= GOVERNOR
        if session != winner and strength < LIVE and must_yield:
            lost[session].update(filter(None, [claimed, *dependants.split("\n")]))


def is_past_its_history(database: Database, session: int) -> bool:
    """Whether the claims hold a history, and work that hooks saw after it. Nothing that it adds then is a copy.

    One live claim is not enough, as the hook of a fork's first prompt can run before its history is written.
    """
    strengths = [strength for strength, _ in _claims_of(database, session).values()]
    return 1 < strengths.count(LIVE) < len(strengths)
