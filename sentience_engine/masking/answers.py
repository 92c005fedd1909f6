"""Secrets that only the agent's question gives away, as when the answer to "what is the password?" is one word."""

from __future__ import annotations

import re

from sentience_engine.masking.patterns import API_KEY, PASSWORD
from sentience_engine.masking.scanning import compiled
from sentience_engine.system.substrings import Substrings

_QUESTION_LENGTH = 400  # at the end of a reply
_ANSWER_END = 300  # at each end of an answer. What lies between is often a pasted log
_LONGEST_ANSWER = 20_000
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

# For each other language, its names for a secret, and a request in which NAME stands for one of those.
_OTHER_LANGUAGES = (
    (
        "비밀번호|암호|패스워드|토큰|api 키",
        r"NAME[을를이가은는]? (?:\S{1,9} )??"
        r"(?:(?:알려|입력해|제공해|공유해|보내|붙여 ?넣어) ?[주줘]|필요[합해]|무엇|뭐)",
    ),
    (
        "パスワード|パスフレーズ|トークン|apiキー|api キー",
        r"NAME(?:を\w{0,6}?(?:教えて|(?:入力|提供|共有)して(?:くだ|いただ|もらえ)|貼り付けてくだ)|が必要です|は何)",
    ),
    (
        "密码|密碼|口令|密钥|密鑰|金鑰|令牌",
        r"(?:[请請](?:提供|[输輸]入|粘贴|貼上)|告[诉訴]我|我需要)[\w ]{0,20}NAME(?!\w)|NAME是(?:什[么麼]|多少)",
    ),
    (
        "пароль|токен|api-ключ",
        r"\b(?:како[йв]|(?:введ|укаж|пришл|сообщ|скаж)ите|(?:вставь|предоставь)те|мне нужен),? WORDS NAME\b",
    ),
    (
        "passwort|kennwort|token|api-schlüssel",
        r"\b(?:wie lautet|welches|ich (?:brauche|benötige)|(?:gib|geben sie|nenne|nennen sie)) WORDS [\w-]{0,30}NAME\b",
    ),
    (
        "mot de passe|jeton|token|clé api|clé d'api",
        r"\b(?:quel(?:le)? est|j'ai besoin|(?:veuillez|pouvez-vous|peux-tu) (?:me )?(?:fournir|donner|saisir|entrer))"
        r" WORDS (?:l')?NAME\b",
    ),
    (
        "contraseña|token|clave",
        r"\b(?:cuál es|necesito|dime|proporci[oó]na(?:r?me)?|introduce|ingresa|darme) (?:la|el|tu|su) NAME\b",
    ),
    ("senha|token|chave d", r"\b(?:qual(?: é)?|preciso|informe|forneça|digite) d?[ao] (?:sua |seu )?NAME(?:e api)?\b"),
    ("password|token|chiave api", r"\b(?:qual è|mi serve|inserisci|fornisci|dimmi) (?:la|il) (?:tu[ao] )?NAME\b"),
)
_ALL_NAMES = Substrings([*_HINTS, *(name for names, _ in _OTHER_LANGUAGES for name in names.split("|"))])
_FEW_WORDS = r"(?:[\w'-]{1,30},? ){0,3}?"

# Chinese, Japanese and Korean put no space after a word in Latin letters.
_WORD = r"[^\s\u3000-\ud7a3\uff00-\uffef]+"
# A word that is mixed as a sign-up form demands may hold any sign.
_MIXED = r"(?=.*[a-z])(?=.*[A-Z])(?=.*\d)(?![~./]|[a-z]{3,}/)(?!.*(?:://|\.[a-z]{1,4}$))[^\s\"]{7,}"
# People often answer by signing in with a `!` command. Its programs, and whom or what it names, are no secrets.
_NAMES_IN_COMMAND = (
    r"(?:^!|&&|[;|]) +[a-z][a-z\d.-]*(?!\S)"
    r"| --(?:account|context|host|hostname|namespace|profile|project|region|username)[ =]\S+"
)


def asks_for_secret(reply: str) -> bool:
    """Whether a reply ends by asking the person for one."""
    end = reply[-_QUESTION_LENGTH:].lower().replace("’", "'").replace("*", "").replace("`", "").rstrip()
    named = _ALL_NAMES.found_in(end)
    if not named:
        return False
    if not named.isdisjoint(_HINTS) and compiled(_REQUEST).search(end):
        return True
    for names, request in _OTHER_LANGUAGES:
        if not named.isdisjoint(names.split("|")):
            pattern = request.replace("NAME", f"(?:{names})").replace("WORDS ", _FEW_WORDS)
            if re.search(pattern, end):  # `compiled` knows only ASCII letters
                return True
    return False


def as_assignments(answer: str) -> str:
    """The words of an answer that could be the secret, written so that the searches will know them."""
    if len(answer) > _LONGEST_ANSWER:
        answer = f"{answer[: _LONGEST_ANSWER // 2]} {answer[-_LONGEST_ANSWER // 2 :]}"
    if answer.startswith("! "):
        answer = compiled(_NAMES_IN_COMMAND).sub(" ", answer)
    secrets = []
    for found in compiled(_WORD).finditer(answer):
        is_near_an_end = found.start() < _ANSWER_END or found.end() > len(answer) - _ANSWER_END
        secrets += [word for word in _readings(found[0]) if _could_be_secret(word, is_near_an_end)]
    return "\n".join(f'password="{secret}"' for secret in dict.fromkeys(secrets))


def _readings(written: str) -> list[str]:
    """A word without the punctuation around it, and what follows its colon, as in user:password."""
    word = written.strip("`'\"()*.,;?«»“”")
    if "://" in word:
        return [word]
    return [word, word.partition(":")[2]]


def _could_be_secret(word: str, is_near_an_end: bool) -> bool:
    from sentience_engine.masking.values import could_be  # slow to load, and most prompts answer no request

    looks_right = could_be(word, PASSWORD) or could_be(word, API_KEY)
    is_mixed = compiled(_MIXED).fullmatch(word) is not None
    if is_near_an_end:
        return looks_right or is_mixed
    return looks_right and is_mixed
