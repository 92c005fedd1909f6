"""Secrets that a sentence gives away with no English name before them."""

from __future__ import annotations

from sentience_engine.masking.scanning import Hints, Secret, compiled, positions
from sentience_engine.masking.values import API_KEY, JUDGED_LENGTH, PASSWORD, is_harmless, looks_like

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

HINTS = frozenset((" as the ", " as my ", " is the ", " is my ", " as password", " as token", " for the password"))

_NAME_AFTERWARDS = (
    r" [a-z]{2,3} (?:the |my )?(?:\w{1,20} )??(password|token|[Kk]ey|secret)(?![\w-]| (?!for|to|and|in)[a-z])"
)
_LAST_WORD = r"(?<![^\s`'\"])([^\s`'\"]{6,200})[`'\"]?$"
_OTHER_SCRIPTS = {
    PASSWORD: ("密码", "密碼", "口令", "パスワード", "비밀번호", "ароль"),
    API_KEY: ("密钥", "令牌", "トークン", "APIキー", "토큰"),
}
_NEXT_WORD = r"[^\s!-~]{0,6}(?:\s?[:=：]\s?|\s)?[`'\"]?([!#-&(-+\--_a-~]{6,200})"


def find(text: str, hints: Hints) -> Iterator[Secret]:
    """As in "use X as the password" and "X is my key"."""
    for hint in HINTS.intersection(hints):
        for end in hints[hint]:
            name = compiled(_NAME_AFTERWARDS).match(text, end)
            value = name and compiled(_LAST_WORD).search(text, max(end - JUDGED_LENGTH, 0), end)
            if name and value:
                yield from _if_secret(text, *value.span(1), PASSWORD if name[1] == PASSWORD else API_KEY)


def find_in_other_scripts(text: str) -> Iterator[Secret]:
    """Values after the word for a password or a key in Chinese, Japanese, Korean or Russian."""
    for kind, words in _OTHER_SCRIPTS.items():
        for word in words:
            if word[-1] not in text:  # one character is far quicker to look for
                continue
            for start in positions(word, text):
                if value := compiled(_NEXT_WORD).match(text, start + len(word)):
                    yield from _if_secret(text, *value.span(1), kind)


def _if_secret(text: str, start: int, end: int, kind: str) -> Iterator[Secret]:
    if looks_like(text[start:end], kind) and not is_harmless(text[start:end], kind):
        yield start, end, kind
