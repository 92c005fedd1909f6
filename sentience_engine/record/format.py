"""The record's vocabulary, and how an event becomes a line chained to the one before."""

from __future__ import annotations

import os
from _blake2 import blake2b  # hashlib's own, without the OpenSSL that would add a tenth to the hook's time

from sentience_engine.system import paths

FORMAT_VERSION = 1

# Event types shared with sentience-governor.
REGISTERED = "AGENT_REGISTERED"
INTENT = "INTENT_DECLARED"
CALL = "SCOPE_ASSERTED"
SNAPSHOT = "CONTEXT_SNAPSHOT"
MEMORY_WRITE = "MEMORY_WRITE_ATTEMPT"
GAP = "GOVERNANCE_ERROR"

TURN_CORRECTED = "TURN_CORRECTED"
LOCATED = "SESSION_LOCATED"
TITLED = "SESSION_TITLED"
ENDED = "SESSION_ENDED"
STOPPED = "AGENT_STOPPED"
WAITING = "PERMISSION_REQUESTED"
SUBAGENT = "SUBAGENT_STARTED"
COMPACTED = "CONTEXT_COMPACTED"
API_FAILED = "API_FAILED"
FILES_CHANGED = "FILES_CHANGED"
QUALITY = "QUALITY_CHECKED"

LOCATING = (REGISTERED, LOCATED)  # they say where the session works
PRIMITIVES = {REGISTERED: "REGISTRATION", INTENT: "INTENT", CALL: "SCOPE", SNAPSHOT: "CONTEXT", MEMORY_WRITE: "MEMORY"}

# An event's origin.
CAPTURED = "captured"
RECONSTRUCTED = "reconstructed"
BEFORE_CAPTURE = "before_capture"

FROM_TRANSCRIPT = "claude_code_transcript"
NOT_STORED = "(not stored)"
TOKEN_FIELDS = ("llm_prompt_tokens", "llm_completion_tokens", "llm_cached_read_tokens", "llm_cached_write_tokens")

HASH_KEY = b',"hash":"'
HASH_LENGTH = 32


def chain_hash(previous_hash: str, body: bytes) -> str:
    """`body` is an event's line up to its hash, which is always the last key."""
    return blake2b(previous_hash.encode() + body, digest_size=HASH_LENGTH // 2).hexdigest()


def seal(encoded_event: bytes, previous_hash: str) -> tuple[bytes, str]:
    body = encoded_event[:-1]
    own_hash = chain_hash(previous_hash, body)
    return b'%s%s%s"}\n' % (body, HASH_KEY, own_hash.encode()), own_hash


def digest(data: bytes | str) -> str:
    """A short stand-in for something that is only ever compared."""
    return blake2b(data.encode(errors="replace") if isinstance(data, str) else data, digest_size=8).hexdigest()


def new_event_id() -> str:
    """A UUID4; the uuid module costs the hook more than the rest of this one."""
    text = os.urandom(16).hex()
    return f"{text[:8]}-{text[8:12]}-4{text[13:16]}-a{text[17:20]}-{text[20:]}"


def file_name(session_id: str) -> str:
    """The session id, unless it could leave a folder or break a file system."""
    if len(session_id) <= 100 and session_id.isascii() and session_id.replace("-", "").isalnum():
        return session_id
    safe = "".join(char if char.isascii() and (char.isalnum() or char in "-_.") else "_" for char in session_id[:100])
    return session_id if safe == session_id and safe[:1] != "." else f"{safe.replace('.', '_')}-{digest(session_id)}"


def record_path(session_id: str) -> str:
    return paths.shared_record() or os.path.join(paths.records_folder(), f"{file_name(session_id)}.jsonl")
