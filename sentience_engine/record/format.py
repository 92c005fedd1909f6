"""What all readers and writers of a record agree on: its version, its event types, its name and its hash chain."""

from __future__ import annotations

import os

from sentience_engine.system import paths
from sentience_engine.system.fast_imports import blake2b
from sentience_engine.system.hashing import digest

FORMAT_VERSION = 1

# Event types shared with sentience-governor.
REGISTERED = "AGENT_REGISTERED"
INTENT = "INTENT_DECLARED"
CALL = "SCOPE_ASSERTED"
SNAPSHOT = "CONTEXT_SNAPSHOT"
MEMORY_WRITE = "MEMORY_WRITE_ATTEMPT"
GAP = "GOVERNANCE_ERROR"

TURN_CORRECTED = "TURN_CORRECTED"
BACKGROUND_FINISHED = "BACKGROUND_FINISHED"
GAP_FILLED = "GAP_FILLED"
NOT_UNDERSTOOD = "LINE_NOT_UNDERSTOOD"
LOCATED = "SESSION_LOCATED"
TITLED = "SESSION_TITLED"
ENDED = "SESSION_ENDED"
STOPPED = "AGENT_STOPPED"
WAITING = "PERMISSION_REQUESTED"
SUBAGENT = "SUBAGENT_STARTED"
SUBAGENT_STOPPED = "SUBAGENT_STOPPED"
APPROVED = "CALL_APPROVED"
ATTACHED = "FILE_ATTACHED"
REMARKED = "USER_REMARKED"
COST_REPORTED = "COST_REPORTED"
COMPACTED = "CONTEXT_COMPACTED"
API_FAILED = "API_FAILED"
FILES_CHANGED = "FILES_CHANGED"
QUALITY = "QUALITY_CHECKED"

# The format began with one agent. These keep its name, whichever agent a record is of.
FROM_LOG = "claude_code_transcript"  # the provenance of a turn that was read from a log
FIRST_SOURCE = "claude-code"  # the source of a session that has a log and names none

HASH_KEY = b',"hash":"'
HASH_LENGTH = 32


def chain_hash(previous_hash: str, body: bytes) -> str:
    """An event's hash. `body` is its line up to the hash, which is always the last key."""
    return blake2b(previous_hash.encode() + body, digest_size=HASH_LENGTH // 2).hexdigest()


def seal(encoded_event: bytes, previous_hash: str) -> tuple[bytes, str]:
    """The event's line with its hash added, and that hash."""
    body = encoded_event[:-1]
    own_hash = chain_hash(previous_hash, body)
    return b"".join((body, HASH_KEY, own_hash.encode(), b'"}\n')), own_hash


def new_event_id() -> str:
    """A UUID4. Importing the uuid module would cost the hook more than the rest of this one."""
    text = os.urandom(16).hex()
    return f"{text[:8]}-{text[8:12]}-4{text[13:16]}-a{text[17:20]}-{text[20:]}"


def file_name(session_id: str) -> str:
    """The session id, made safe if it could leave a folder or break a file system."""
    if len(session_id) <= 100 and session_id.isascii() and session_id.replace("-", "").isalnum():
        return session_id
    safe = "".join(map(_safe_character, session_id[:100]))
    if safe == session_id and not safe.startswith("."):
        return session_id
    return f"{safe.replace('.', '_')}-{digest(session_id)}"


def record_path(session_id: str) -> str:
    return record_paths([session_id])[0]


def record_paths(session_ids: list[str]) -> list[str]:
    """The folder is worked out once, which takes ten times as long as naming a file."""
    shared, folder = paths.shared_record(), os.path.join(paths.records_folder(), "")
    return [shared or f"{folder}{file_name(session_id)}.jsonl" for session_id in session_ids]


def _safe_character(character: str) -> str:
    if character.isascii() and (character.isalnum() or character in "-_."):
        return character
    return "_"
