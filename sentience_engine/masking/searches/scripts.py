"""Secrets after the word for a password or a key in Chinese, Japanese, Korean or Russian."""

from __future__ import annotations

from sentience_engine.masking.patterns import API_KEY, PASSWORD
from sentience_engine.masking.scanning import Hints, Secret, compiled
from sentience_engine.masking.values import could_be
from sentience_engine.system.substrings import holds_any, positions

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_NAMES = {
    PASSWORD: ("密码", "密碼", "口令", "パスワード", "비밀번호", "ароль"),
    API_KEY: ("密钥", "令牌", "トークン", "APIキー", "토큰"),
}
# One character of each name. Python seeks a wide one by its low byte, so the best is one that ASCII text seldom has.
_TELLING = {max(name, key=lambda character: ord(character) & 0xFF) for names in _NAMES.values() for name in names}
_NEXT_WORD = r"[^\s!-~]{0,6}(?:\s?[:=：]\s?|\s)?[`'\"]?([!#-&(-+\--_a-~]{6,200})"


def find(text: str, _: Hints) -> Iterator[Secret]:
    if not holds_any(text, _TELLING):
        return
    for kind, names in _NAMES.items():
        for name in names:
            for start in positions(name, text):
                value = compiled(_NEXT_WORD).match(text, start + len(name))
                if value and could_be(value[1], kind):
                    yield *value.span(1), kind
