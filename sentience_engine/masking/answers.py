"""Secrets that only the agent's question gives away, as when the answer to "what is the password?" is one word."""

from __future__ import annotations

from sentience_engine.masking.patterns import API_KEY, PASSWORD
from sentience_engine.masking.scanning import compiled
from sentience_engine.system.substrings import holds_any

_QUESTION_LENGTH = 400  # at the end of a reply
_LONGEST_ANSWER = 300
_HINTS = ("pass", "token", "key", "secret", "credential")

_SECRET = r"(?:pass(?:word|phrase|code)s?|token|(?:api|access|secret|license)[ _-]key|secret|credentials)"
_ASKING = (
    r"\b(?:(?:i|we)(?:'ll|'d| will| would| just| still| also)? need|do you (?:have|know)|let me know)"
    r"|(?:^|[.:,!?—-] |\b(?:please|me) |\b(?:can|could|would|if) you )"
    r"(?:what(?:'s| is| are)?|which|provide|paste|enter|type|give|send|share|supply|tell)"
)
_QUALIFIER = r"(?!(?:the|an?|to|for|of|on|in|with|about|has|have)\b)[\w.'-]{1,30}"
_WORDS_BETWEEN = rf"(?: me| us| the value of)?(?: (?:the|your|an?|its|that))?(?: {_QUALIFIER}){{0,4}}? (?:\w{{1,30}}_)?"
# What follows shows that the secret itself is meant, and not "the token count".
_NOTHING_MORE = (
    r"[?.!:,\n]|$| \("
    r"| (?:for|of|to|on|in|at|from|so|and|or|that|you|should|do|does|did|is|here|below|when|before|please)\b"
)
_REQUEST = rf"(?m)(?:{_ASKING}){_WORDS_BETWEEN}{_SECRET}(?:{_NOTHING_MORE})|^{_SECRET}[?:]\Z"
# A word that is mixed as a sign-up form demands may hold any sign.
_MIXED = r"(?=.*[a-z])(?=.*[A-Z])(?=.*\d)(?![~./])(?!.*(?:://|\.[a-z]{1,4}$))[^\s\"]{7,}"


def asks_for_secret(reply: str) -> bool:
    """Whether a reply ends by asking the person for one."""
    end = reply[-_QUESTION_LENGTH:].lower()
    if not holds_any(end, _HINTS):
        return False
    plain = end.replace("’", "'").replace("*", "").replace("`", "").rstrip()
    return compiled(_REQUEST).search(plain) is not None


def as_assignments(answer: str) -> str:
    """The words of a short answer that could be the secret, written so that the searches will know them."""
    if len(answer) > _LONGEST_ANSWER:
        return ""
    words = [word.strip("`'\"()*.,;?") for word in answer.split()]
    words += [word.partition(":")[2] for word in words if "://" not in word]  # as in user:password
    return "\n".join(f'password="{word}"' for word in words if _could_be_secret(word))


def _could_be_secret(word: str) -> bool:
    from sentience_engine.masking.values import could_be  # slow to load, and most prompts answer no request

    return could_be(word, PASSWORD) or could_be(word, API_KEY) or compiled(_MIXED).fullmatch(word) is not None
