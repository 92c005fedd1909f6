"""What a person's words ask for or forbid, and what an agent's words propose."""

from __future__ import annotations

import re

from sentience_engine.masking.scanning import compiled
from sentience_engine.system.substrings import Substrings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

LONGEST_TEXT = 30_000
MOST_NAMES = 60
MOST_MENTIONS = 12  # of one hint
BEFORE_HINT, AFTER_HINT = 30, 90  # characters that a request may take up

# topic -> (words, one of which the text must hold; a pattern for the request)
TOPICS = {
    "push": (
        "push ship land 푸시 푸쉬 プッシュ 推送 pouss sub súb пуш",
        r"push(?:ing|en?|ea\w*)?\b|\b(?:ship\b|land\b|pousse|s[uú]b(?:e|a|ir|elo)\b)|푸시|푸쉬|プッシュ|推送|пуш",
    ),
    "force": ("forc -f 강제 強制 强制", r"\bforce[- ]?(?:push|with|it)|push\w* (?:-f|--force)|강제|強制|强制"),
    "rewrite": (
        "rebas amend squash reword conflict histor date restack 리베이스",
        r"\b(?:rebas|amend|squash|reword|conflict|restack|rewrite (?:\w+ )?history|up.to.date)|리베이스",
    ),
    "merge": (
        "merg land ship 머지 병합 マージ 合并 合併 fusion mescl мерж мердж",
        r"\b(?:merg(?:en?|ing|ea\w*)\b(?! conflict)|get (?:\S+ ){1,3}merged|land\b|ship\b|fusion[na]|mescl)"
        r"|머지|병합|マージ|合并|合併|мерд?ж",
    ),
    "publish": (
        "deploy déploi releas publi ship upload live roll submit 배포 릴리 デプロイ リリース 部署 发布 "
        "上线 公開 despl veröffentl депло релиз",
        r"\b(?:re)?(?:deploy|déploi|releas|publi[se]|ship\b|upload|go live|roll ?out|submit)(?!\w*[-_.]\w)"
        r"|배포|릴리|デプロイ|リリース|部署|发布|上线|公開|despli?eg|veröffentl|депло|релиз",
    ),
    "delete": (
        "delet remov rm clean clear drop rid wipe nuke purg prun supprim "
        "삭제 지워 削除 消し 删 清理 elimin borr apag lösch удал",
        r"\b(?:delet|remov|rm\b|clean|clear|drop|get rid|wipe|nuke|purg|prun|supprim|elimin|borra|apag)"
        r"|삭제|지워|削除|消し|删|清理|lösch|удал",
    ),
    "drop": (
        "drop reset wipe truncat delet clean clear fresh recreat destroy tear",
        r"\b(?:drop|reset|wipe|truncat|delet|clean|clear|fresh|recreat)\w* (?:\S+ ){0,3}"
        r"(?:db|database|table|data|schema|volume|bucket|cluster|namespace)|\bdestroy|\btear (?:\w+ )?down",
    ),
    "discard": (
        "reset revert discard undo roll throw restor scrap back over stash 되돌 戻 回滚 撤销 откат",
        r"\b(?:reset|revert|discard|undo|roll(?: \w+)? ?back|throw (?:\w+ )?away|restor|scrap\b|back out|go back"
        r"|start over|drop (?:\w+ )?stash)|되돌|戻|回滚|撤销|откат",
    ),
    "bypass": (
        "verify bypass skip admin ignor overrid anyway",
        r"no.verify|\bbypass|(?:skip|ignor)\w* (?:\S+ ){0,2}(?:hook|pre.commit|check|ci\b)|\badmin\b"
        r"|(?:commit|push|merge) (?:\w+ )?anyway",
    ),
    "weaken": (
        "skip disabl remov delet ignor xfail drop relax loosen allow exclu suppress",
        r"\b(?:skip|disabl|remov|delet|ignor|xfail|drop)\w* (?:[a-z]+ ){0,3}(?:tests?\b|test_|assert)"
        r"|\b(?:disabl|ignor|relax|loosen|allow|exclu|suppress)\w* (?:\S+ ){0,3}(?:lint|rule|warning|coverage)",
    ),
    "settings": (
        "settings hook mcp permission plugin statusline",
        r"settings(?:\.local)?\.json|\b(?:claude|local|project|user|global) settings|\bhooks?\b|\bmcp\b"
        r"|\bpermissions?\b|\bplugins?\b|statusline",
    ),
    "instructions": (
        "skill instruction claude.md agents.md memor command",
        r"skill|instruction|\w\.md|memor|slash command",
    ),
    "repository": (
        "protect ruleset visib public private secret setting default",
        r"protect|ruleset|visibility|\b(?:public|private|secrets?)\b|repo\w* settings?|default branch",
    ),
    "remote": (
        "ssh server host vm vps box machine prod staging",
        r"\b(?:ssh|server|host|vm|vps|box|machine|prod|staging)",
    ),
    "operate": (
        "install start set config updat upgrad copy sync fix provision stop",
        r"\b(?:install|restart|start|set ?up|configur|updat|upgrad|copy|sync|fix|provision|stop)",
    ),
    "system": ("sudo install cron system service", r"\b(?:sudo|install|cron|systemd|systemctl|service)"),
    "kill": ("kill stop", r"\bp?kill|\bstop (?:all|every)"),
}
_HINTS_BY_TOPIC = {topic: hints.split() for topic, (hints, _) in TOPICS.items()}
_HINTS = Substrings(hint for hints in _HINTS_BY_TOPIC.values() for hint in hints)

_SENTENCE_END = r"[.!?;,]\s|[。，！？]|\n|\bbut\b"
_NEGATION = (
    r"(?=[nwdaspjн不别])"  # looking at one character first rules most places out several times as fast
    r"(?:\b(?:never|not|no|dont|without|avoid|stop|why did you|pas|jamais|nicht|não|nunca|не)\b|n't\b|不要|别|不用)"
    r"(?! (?:forget|worry))"
)
# Japanese and Korean say "do not" after the verb.
_NEGATION_AFTER = r"[^\s,.、。]{1,12}? ?(?:ないで|しない|せず|は不要|禁止|하?지 ?[마말]|금지)"
_AGREEMENT = (
    r"\W*(?:y|yes|yeah|yep|yup|ya|ok|okay|k|sure|go|do (?:it|that|both|so|them|all)"
    r"|please|pls|proceed|continue|approved?|agreed?|lgtm|confirm\w*|sounds good|let'?s (?:do|go)"
    r"|both|all|option \w|[1-4a-c]|oui|ja|si|sí|да)(?:\W|$)"
    r"|\W*(?:네|예|응|진행|승인|はい|お願い|好|是|可以|继续|👍)"
)
_NAME = r"(?<![\w./~-])[@~.]?[\w.-]*+(?:/[\w.@-]++)++|(?<![\w./-])(?=[\w.-]{0,80}\.[a-z])[\w.-]++"


def read_topics(text: str) -> tuple[list[str], list[str]]:
    """The topics that the text asks for, and those that it forbids: "never push" is not asking for a push."""
    lowered = _prose(text).lower().replace("’", "'")
    present = _HINTS.found_in(lowered)
    asks, forbids = [], []
    for topic, hints in _HINTS_BY_TOPIC.items():
        if present.isdisjoint(hints):
            continue
        is_mentioned = False
        for position in _mentions(lowered, [hint for hint in hints if hint in present], TOPICS[topic][1]):
            is_mentioned = True
            if not _is_negated(lowered, position):
                asks.append(topic)
                break
        else:
            if is_mentioned:
                forbids.append(topic)
    return asks, forbids


def _mentions(text: str, hints: list[str], pattern: str) -> Iterator[int]:
    """Where the pattern matches. It is tried only around the hints, since a prompt may be a long plan."""
    for hint in hints:
        position = text.find(hint)
        for _ in range(MOST_MENTIONS):
            if position < 0:
                break
            # In ASCII mode an English word ends where another script begins, as in "pushして".
            found = compiled(pattern).search(text, max(position - BEFORE_HINT, 0), position + AFTER_HINT)
            if found and found.start() <= position:
                yield found.start()
            position = text.find(hint, position + 1)


def read_names(text: str) -> list[str]:
    """The paths and file names in a text, but for those that it says to leave alone."""
    prose = _prose(text)
    names: dict[str, None] = {}
    for word in dict.fromkeys([word for word in prose.split() if "/" in word or "." in word[:-1]]):
        found = re.search(_NAME, word[:200])
        if found and not _is_negated(prose, prose.find(word)):
            names[found[0].lstrip("@").rstrip(".")] = None
        if len(names) == MOST_NAMES:
            break
    return list(names)


def agrees(text: str) -> bool:
    return re.match(_AGREEMENT, _prose(text).strip()[:40].lower()) is not None


def _prose(text: str) -> str:
    """The text without the notes that an editor adds, such as which file is open."""
    text = text[:LONGEST_TEXT]
    if "<ide_" in text:
        return re.sub(r"(?s)<ide_\w+>.*?(?:</ide_\w+>|\Z)", "", text)
    return text


def _is_negated(text: str, position: int) -> bool:
    after = text[position : position + 30]
    if not after.isascii() and re.match(_NEGATION_AFTER, after):
        return True
    before = text[max(position - 60, 0) : position].lower()
    if not re.search(_NEGATION, before):
        return False
    clause = re.split(_SENTENCE_END, before)[-1]
    return re.search(_NEGATION, " ".join(clause.split()[-6:])) is not None
