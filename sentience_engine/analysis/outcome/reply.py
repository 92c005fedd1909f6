"""An agent's reply in a few words: how it begins, and the question that it ends on."""

import re

_CODE_BLOCK = re.compile(r"^ *```.*?(?:^ *```|\Z)", re.MULTILINE | re.DOTALL)
_FENCE = re.compile(r"^ *```", re.MULTILINE)
_GAP = "\n…\n"
_WORD_BEFORE_GAP = re.compile(r"\s\S{0,40}\Z")
_WORD_AFTER_GAP = re.compile(r"\A[^\s`]{1,40}\s")
_TABLE_OR_RULE = re.compile(r"\|.*|[-*_─═]{3,}|`?★.*─+`?")
_LINE_MARK = re.compile(r"^(?:#{1,6}|[-*+>]) +")
_LINK = re.compile(r"\[([^\[\]]{1,200})\]\([^()\s]{1,500}\)")
_EMPHASIS = re.compile(r"(?<!\S)\*([^\s*.][^*`]{0,300})(?<!\s)\*(?![\w/])")
_SENTENCE_BREAK = re.compile(r"(?<=[^\d][.!?])\s+|(?<=[。！？])")
_WORD_BREAK = re.compile(" ")
_PUNCTUATION = (".", "!", "?", ":", ";", ",", "…", "。", "！", "？", "：")
_QUESTION_MARKS = ("?", "？")
_STANDS_ALONE = 30  # characters


def excerpt(reply: str, most: int, with_question: bool = False) -> str:
    """Plain text of at most `most` characters. An ellipsis stands wherever prose is left out."""
    sentences = _sentences(reply)
    whole = " ".join(sentences)
    if not whole.strip("… "):  # it was all code
        return ""
    if len(whole) <= most:
        return whole
    asked = [at for at, sentence in enumerate(sentences) if sentence.endswith(_QUESTION_MARKS)]
    if not (with_question and asked):
        return _cut(whole, most)
    question = sentences[asked[-1]]
    room = most - len(question) - 1
    if asked[-1] == 0 or room < most // 5:
        return _cut(question, most)
    return f"{_cut(' '.join(sentences[: asked[-1]]), room)} {question}"


def question_in(reply: str, most: int) -> str:
    """The last question in a reply, after the sentence before it if it is too short to stand alone."""
    sentences = _sentences(reply)
    asked = [at for at, sentence in enumerate(sentences) if sentence.endswith(_QUESTION_MARKS)]
    last = asked[-1] if asked else len(sentences) - 1  # a request need not have a question mark
    question = " ".join(sentences[last : last + 1])
    lead = sentences[last - 1] if last > 0 else "…"
    with_lead = f"{lead} {question}"
    if len(question) < _STANDS_ALONE and not lead.endswith("…") and len(with_lead) <= most:
        return with_lead
    return _cut(question, most)


def _sentences(markdown: str) -> list[str]:
    """The prose, without its markup, code blocks and tables."""
    sentences: list[str] = []
    for line in map(str.strip, _without_code(markdown).splitlines()):
        repeats_ellipsis = line == "…" and bool(sentences) and sentences[-1].endswith("…")
        if repeats_ellipsis or _TABLE_OR_RULE.fullmatch(line):
            continue
        text = _LINK.sub(r"\1", _LINE_MARK.sub("", line)).replace("**", "")
        text = _EMPHASIS.sub(r"\1", text).replace("`", "").strip()
        if text and not text.rstrip('"”').endswith(_PUNCTUATION):
            text += ":" if line.startswith("#") else "."
        sentences += filter(None, _SENTENCE_BREAK.split(" ".join(text.split())))
    return sentences


def _without_code(markdown: str) -> str:
    """A record keeps only the two ends of a long reply, and the second may begin inside a word, code or a table."""
    start, gap, end = markdown.partition(_GAP)
    if len(_FENCE.findall(end)) % 2:
        end = f"```\n{end}"
    elif end.partition("\n")[0].endswith("|"):
        end = f"|{end}"
    else:
        end = _WORD_AFTER_GAP.sub("", end)
    start = _CODE_BLOCK.sub("…", start)
    if gap:
        start = f"{_WORD_BEFORE_GAP.sub('', start)} …"
    return start + gap + _CODE_BLOCK.sub("…", end)


def _cut(text: str, most: int) -> str:
    if len(text) <= most:
        return text
    start = text[: most - 1]
    for gap in (_SENTENCE_BREAK, _WORD_BREAK):  # at the end of a sentence or a word, if one is near
        ends = [found.start() for found in gap.finditer(start, int(most * 0.6))]
        if ends:
            return f"{start[: ends[-1]]} …"
    return f"{start}…"
