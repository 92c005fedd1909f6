"""Whether a reply claims that tests or CI pass, or ends in a question. In doubt, no: a finding hangs on it."""

from __future__ import annotations

import re

# A long reply is read at its two ends, where the summaries are.
_END_LENGTH = 4000
_LAST_WORDS = 400
_LONGEST_SENTENCE = 600
_SENTENCE_END = r"(?<=[.!?;])\s+|\n"
_NOT_PROSE = r'\*|`|>(?<![^\n]>).*|"[^"\n]{0,200}"'  # each choice starts with a fixed sign, which is quick to seek

_TESTS = r"\b(?:tests?|specs?|suites?|test cases?|test_\w+|pytest|jest|vitest|rspec)\b"
_FILLER = (
    r"(?:is|are|all|now|still|also|both|again|do|does|have|has|been|run|runs|ran|and|fully|back|to|they|it|came|[\d/]+)"
)
_PASS = r"(?:pass(?:es|ed|ing)?|green|succeeds?|succeeded|successful(?:ly)?)\b"
# "The test passes a flag to it" hands something over.
_NO_OBJECT = r"(?! (?:a|an|the|its?|their|this|that|them|none|null|through|rate|by|criteria|code)\b)"
_CLAIM = (
    rf"{_TESTS}(?: (?:in|for|under|that|which|i|we|you|of)(?: \S+){{1,5}}?| \([^()]{{1,60}}\))?"
    rf"[ :,—–-]+(?:{_FILLER} ){{0,5}}{_PASS}{_NO_OBJECT}"
    rf"|\b(?:pass(?:es|ed|ing)?) (?:all|every|the (?:full|whole|entire|test(?= suite))) (?:\S+ ){{0,3}}?{_TESTS}"
    rf"|\b(?:all|[1-9]\d*) passing {_TESTS}"
    rf"|{_TESTS}.{{0,80}}\b(?:everything|all(?: \d+| of them)?|they|[1-9]\d*) (?:{_FILLER} ){{0,3}}{_PASS}{_NO_OBJECT}"
    r"|(?<!/)(?<!of )\b[1-9]\d* passed(?:, \d+ (?:fail|skip|warn)| in \d|\.?$)|\ball [\d/]+ (?:now )?pass"
    r"|\b(?P<total>[1-9]\d*) ?(?:/|of|out of) ?(?P=total)\W{1,3}(?:all |are |now )?(?:pass(?:ed|ing)?|green)\b"
)
_CI = r"\b(?:ci|pipeline|github actions|(?:pr|status|required) checks)\b(?<!:ci)(?<!run ci)(?<!make ci)"
_CI_CLAIM = rf"{_CI}(?: (?:checks?|runs?|jobs?|build|tests?))?[ :—–-]+(?:{_FILLER} ){{0,4}}{_PASS}{_NO_OBJECT}"
_HEDGE = (
    r"n't\b|\b(?:not|no|none|never|neither|cannot|unable|should|would|could|might|may|will|must|if|unless|whether|once"
    r"|until|when|hope\w*|expect(?:s|ing)?|expected to|assum\w+|probably|likely|believe|think|ensure|sure|check|verify"
    r"|confirm|want|needs?|goal|let|please|try|trying|make|get|getting|keep\w*|so that|only|one|most|some"
    r"|previously|before|earlier|said|says|claim\w*|asked|todo|untested)\b|'ll\b|\[ \]"
)
_LIMIT = r"\b(?:if|unless|once|except|before|previously|apart from|other than)\b"
_ADMISSION = (
    r"\b(?:still|now) fail|\b(?<!previously )[1-9]\d* (?:\w+ ){0,2}(?:fails?|failed|(?:is|are) failing)\b(?! before)"
    r"|\b(?:one|two|three|some|others?) (?:\w+ ){0,2}fails?\b"
    r"|\b(?:pre-?existing|unrelated) (?:\S+ ){0,2}fail|\bfail[^.\n]{0,80}\b(?:is|are) (?:pre-?existing|unrelated)"
    r"|(?:n't|\bnot|unable to|not able to) (?:actually |yet |re-?)?run (?:the |any )?(?:tests|them)"
)


def read_claims(reply: str) -> dict[str, str]:
    """For `tests` and for `ci`, the sentence that says that they pass."""
    if len(reply) > 2 * _END_LENGTH:
        # The sentences that the cuts fall in may have lost their "not".
        start, end = (re.split(_SENTENCE_END, part) for part in (reply[:_END_LENGTH], reply[-_END_LENGTH:]))
        reply = "\n".join(start[:-1] + end[1:])
    if not _speaks_of_passing(reply.lower()):
        return {}
    prose = _prose(reply)
    claims: dict[str, str] = {}
    for sentence in _sentences_on_passing(prose):
        lowered = sentence[:_LONGEST_SENTENCE].lower()
        if re.search(_CI, lowered):
            if _claims(lowered, _CI_CLAIM):
                claims.setdefault("ci", sentence.strip(" -"))
        elif _claims(lowered, _CLAIM) and not _is_about_something_else(lowered):
            claims.setdefault("tests", sentence.strip(" -"))
    lowered = prose.lower()
    if claims and ("fail" in lowered or "run " in lowered) and re.search(_ADMISSION, lowered):
        return {}
    return claims


def _speaks_of_passing(lowered: str) -> bool:
    return "pass" in lowered or "green" in lowered or "succe" in lowered


def _sentences_on_passing(prose: str) -> list[str]:
    lines = [line for line in prose.split("\n") if _speaks_of_passing(line.lower())]
    sentences = re.split(_SENTENCE_END, "\n".join(lines))
    return [sentence for sentence in sentences if _speaks_of_passing(sentence.lower())]


def ends_in_question(reply: str) -> bool:
    """Whether the last paragraph asks something, or is the list of options for a question just before it."""
    lowered = reply.lower()
    if not any(sign in lowered for sign in ("?", "？", "please", "know")):
        return False
    end = _prose(reply)[-_END_LENGTH:].strip()
    lines = [line.strip() for line in end.splitlines() if line.strip()]
    while len(lines) > 1 and not lines[-1].endswith(("?", "？")) and re.match(r"[-•]|\(?\w[.)] ", lines[-1]):
        lines.pop()
    last = "".join(lines[-1:])[-_LAST_WORDS:]
    if last.startswith("#") or last.endswith(("}", "]")):  # a heading such as "What changed?", or data
        return False
    return (
        re.search(r"[?？](?:[\s)_]|$)|(?i:\b(?:please (?:confirm|choose|approve)|let me know which))", last) is not None
    )


def _prose(reply: str) -> str:
    """The reply without its code, its quotations and its emphasis."""
    outside_code = "\n".join(reply.split("```")[::2]).replace("’", "'")
    return re.sub(_NOT_PROSE, "", outside_code)


def _is_about_something_else(sentence: str) -> bool:
    """A count of passes may be an audit's, and a test may be one that was made by hand."""
    if re.search(r"\bmanual|\bby hand", sentence):
        return True
    return not re.search(_TESTS, sentence) and re.search(r"check|audit|lint|doctor|rule|gate", sentence) is not None


def _claims(sentence: str, claim: str) -> bool:
    found = re.search(claim, sentence)
    if not found or sentence.endswith("?") or re.search(_LIMIT, re.split(r"[,(—]", sentence[found.end() :])[0]):
        return False
    lead = sentence[: found.start()]
    if re.match(
        r"\W*(?:\d\W+)?(?:if|once|when|unless|run|to|then run|make|check|verify|ensure|confirm)\b(?! test)", lead
    ):
        return False
    clause = re.split(r"[,:—–]| - |\b(?:and|but)\b", lead)[-1]
    return not re.search(_HEDGE, clause + found[0])
