"""Tells the words that name a problem from those that only say that there is one."""

from __future__ import annotations

import re


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


_VAGUE = word_set("""
    about actually after again all already also and annoying another any anything are argh back because been before
    being breaking breaks broke broken bug but can cannot cant change changed christ come could crash crashes crashing
    crazy dammit damn did didn didnt does doesn doesnt don dont driving each either error errors even every everything
    exact exactly exception fail failed failing fails failure fifth file first fix fixed for fourth from frustrated
    frustrating fuck fucking get gets getting god going got had happen happening happens has hate have hell help
    helped here hour hours how into isn isnt issue its just keep keeps last line luck make more nah never new nope not
    nothing now nuts okay once one only other out over please problem really ridiculous run running runs same says
    second seriously shit should some something still stuff stupid sure than thanks that the their them then there
    they thing things third this time times told too tried tries try trying ugh under use used using was way were what
    when where which while why will with without won wont work working works wrong wtf yeah yes yet you your
    """)

# Words of any task or error message. They can tell two prompts apart, but name no area of work.
_GENERAL = word_set("""
    able above add added adding against allowed always argument around away bad between both call called cases
    check code command comes content correct correctly create created current day directory doing done down during
    empty end expected fatal files find flag following found full function give gives good instead invalid know
    let lets like lines look looks made main makes making many may message might missing most much must name named
    need needs next none null number off old open option our own pass passes passing print printed project
    properly put read returns right see seems set show shows since small stop stops such take takes these those
    through true false two type unable undefined unexpected unknown unrecognized until update users value very
    want well whole would write yesterday head tail users home tmp dev""")


def topic_words(text: str) -> list[str]:
    """Once each, in order. Chinese, Japanese and Korean are taken two characters at a time."""
    words = re.findall(r"[\u3040-\u9fff\uac00-\ud7af]{2}|[^\W\d]\w{2,}", text.lower())
    return [word for word in dict.fromkeys(words) if word not in _VAGUE]


def subject_words(text: str) -> list[str]:
    """The topic words that may name a tool or a part of a project."""
    without_paths = re.sub(r"\S*/\S*", " ", text)
    return [word for word in topic_words(without_paths) if word not in _GENERAL]


def is_bare(prompt: str) -> bool:
    """Like "ugh, still broken", which resembles every other complaint and would match them all."""
    return len(topic_words(prompt)) < 2
