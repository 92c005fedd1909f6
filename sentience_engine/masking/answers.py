"""Secrets that only the agent's question gives away, as when the answer to "what is the password?" is one word."""

from __future__ import annotations

from sentience_engine.masking.patterns import API_KEY, PASSWORD
from sentience_engine.masking.scanning import compiled
from sentience_engine.system.substrings import holds_any

_QUESTION_LENGTH = 400  # at the end of a reply
_LONGEST_ANSWER = 300
_HINTS = ("pass", "token", "key", "secret", "credential")
_SECRET = r"(?:pass(?:word|phrase|code)s?|token|(?:api|access|secret|license)[ _-]key|secret|credentials)"
_ASKING = r"\b(?:what(?:'s| is| are)?|which|provide|paste|enter|type|give|send|share|supply|tell|need|have|know)\b"
# What follows shows that the secret itself is meant, and not "the token count".
_NOTHING_MORE = r"[`*]{0,3}(?:[?.:,\n]|$| (?:\(|(?:for|of|to|so|here|and|or|that|you|should|do|from|before)\b))"
_REQUEST = rf"{_ASKING}[^.?!\n]{{0,80}}?{_SECRET}{_NOTHING_MORE}|{_SECRET}[`*]{{0,3}}[?:][`*]{{0,3}}$"


def asks_for_secret(reply: str) -> bool:
    """Whether a reply ends by asking the person for one."""
    end = reply[-_QUESTION_LENGTH:].rstrip().lower().replace("’", "'")
    return holds_any(end, _HINTS) and compiled(_REQUEST).search(end) is not None


def with_names(answer: str) -> str:
    """The words of a short answer that could be the secret, each after a name by which the searches will know it."""
    if len(answer) > _LONGEST_ANSWER:
        return ""
    from sentience_engine.masking.values import could_be

    words = [word.removesuffix(".").removesuffix(",").strip("`'\"") for word in answer.split()]
    secrets = [word for word in words if could_be(word, PASSWORD) or could_be(word, API_KEY)]
    return "\n".join(f'password="{secret}"' for secret in secrets)
