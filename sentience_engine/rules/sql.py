"""What a database statement does: SQL, and the Redis and MongoDB shells."""

from __future__ import annotations

import re
from itertools import pairwise

from sentience_engine.rules.effects import STRENGTH
from sentience_engine.rules.sensitive_paths import words

WRITES = words("""
    insert update create alter grant revoke replace merge vacuum reindex set hset lpush rpush sadd zadd incr expire
    .import .restore""")
DELETES = words("delete drop del unlink hdel")
RUNS = words("call exec execute do eval .read \\i source")
REBUILDABLE = words("index view trigger function temporary temp materialized policy")
TABLE_RULES = words("constraint index key primary foreign default not check identity expression")
# Literals and comments, which may mention anything. An unclosed one runs to the end, so matching stays linear.
QUOTED = r"'[^']*'?|--[^\n]*|/\*(?s:.*?)(?:\*/|\Z)"


def judge_statements(text: str) -> tuple[str, list[str]]:
    """The strongest operation, and the statements that drop data wholesale, without their literals."""
    operation = "read"
    drops = []
    bare = re.sub(QUOTED, " ", text)
    for statement in re.split(r"(?i);|\n(?=flush)", bare):
        found, wholesale = _judge(statement.lower())
        operation = max(operation, found, key=STRENGTH.__getitem__)
        if wholesale:
            drops.append(" ".join(statement.split()))
    return operation, drops


def _judge(statement: str) -> tuple[str, bool]:
    verb, *rest = statement.split() or [""]
    compact = "".join((verb, *rest))
    if verb in ("truncate", "flushall", "flushdb"):
        return "delete", True
    if any(
        call in compact for call in (".drop()", ".dropdatabase(", ".deletemany({})", ".deletemany()", ".remove({})")
    ):
        return "delete", True
    if verb == "drop":
        return "delete", REBUILDABLE.isdisjoint(rest[:1])
    if verb == "delete":
        return "delete", "where" not in rest or compact.endswith(("where1=1", "wheretrue"))
    if verb == "match" and "delete" in rest:  # Cypher
        return "delete", "where" not in rest and "{" not in compact
    if verb == "alter" and any(a == "drop" and b not in TABLE_RULES for a, b in pairwise(rest)):
        return "delete", True
    if verb in DELETES or ".delete" in compact or ".remove(" in compact:
        return "delete", False
    if verb in WRITES or any(call in compact for call in (".insert", ".update", ".createindex(")):
        return "write", False
    return ("execute" if verb in RUNS else "read"), False
