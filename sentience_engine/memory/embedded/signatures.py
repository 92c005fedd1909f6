"""The lines of an error that stay the same when the fault returns in another place."""

from __future__ import annotations

import re

from sentience_engine.masking.colours import without_colours
from sentience_engine.memory.topics import topic_words

_MOST = 5
_ENDS = 20_000
_LINE = 500
_LENGTH = 200

# Patterns stay as text until they are needed: the Stop hook imports this module and seldom calls it.
_MARKER = (
    r"\b(?:[A-Z]\w{1,60}(?:Error|Exception)(?=:| \(| in \w+#)|ERR_[A-Z_]{3,}|(?:TS|CS|ORA-|MSB|LNK|NU)\d{4,5}\b)"
    r"|\bE(?:ACCES|ADDR\w+|CONN\w+|EXIST|INTEGRITY|ISDIR|MFILE|NO(?:ENT|MEM|SPC|TFOUND)|PERM|PIPE|RESOLVE|TIMEDOUT)\b"
    r"|\b(?:CrashLoopBackOff|ImagePullBackOff|OOMKilled|SQLSTATE|FATAL|ERROR|SIG(?:SEGV|ABRT|BUS))\b|\[emerg\]"
    r"|(?i:\b(?:error|fatal|panic|exception)(?: ?\[\w+\]| [A-Z]{0,3}\d{3,5})?:)|\bnpm (?:ERR!|error)"
)
_PHRASE = (
    r"(?i)permission denied|command not found|no such file or directory|connection refused|segmentation fault"
    r"|undefined (?:reference to|symbol|method)|address already in use|out of memory|no space left on device"
    r"|cannot find (?:module|symbol|package)|no rule to make target|blocked by cors policy|deadline exceeded"
    r"|x509: |: not found|\bundefined: |curl: \(\d+\)|panicked at"
)
_STOCK = r"|errno|core dumped|\bassert(?:ion)?\b|\b(?:true|false|none|null|expected)\b"
# Frames, quoted source and closing summaries mention errors without saying which fault this is.
_NOT_A_FAULT = (
    r"(?:at \S+ ?\(|at \S+:\d|File \"|(?:raise|throw|except|catch|class|import|from|def|return|if)\b.*[(:;]|[>|+#] |//"
    r"|\d+ *\||(?:from \S+ )?import [\w., ]+$|(?i:warning\b)|.*\bPASSED\b)"
    r"|(?i:.*(?:exit(?:ed with)? (?:code|status)|returned \d+ exit|could not compile|aborting due to|complete log of"
    r"|command failed|test failed, to rerun|\] error \d+$))"
)
_VOLATILE = (
    (r"^(?:E\s+|(?:FAILED|ERROR) \S+ - )", ""),
    (r"\b\w+://\S+", ""),
    (r"\b\d{4}[-/]\d\d[-/]\d\d(?:T|\b)|\b\d\d:\d\d:\d\d(?:[.,]\d+)?Z?", ""),
    (r"(?<![\w.@~/\\-])(?:[A-Za-z]:\\|~?/|\.\.?/)[\w.@~/\\+-]+(?::\d+)*", ""),
    (r"(?<![\w.@/\\-])(?:[\w.@-]+[/\\])+[\w.-]+\.[A-Za-z]\w{0,4}\b(?::\d+|\(\d+,\d+\))*", ""),
    (r"(?<![\w.-])[\w.-]+\.(?:[A-Za-z]\w{0,4}(?::\d+|\(\d+,\d+\))+|[oc]:(?:\(\S+\))?)", ""),
    (r"\b\d{1,3}(?:\.\d{1,3}){3}(?::\d+)?|:::?\d+", ""),
    (r"\b0x[0-9a-fA-F]+\b|\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b|\b[0-9a-f]{12,}\b", ""),
    (r"(?i),? ?\b(?:(?:at|on) )?(?:line|column|position|pid)[ :=]\d+", ""),
    (r"\b\d+(?:\.\d+)? ?(?:ms|s|[KMG]i?B)\b", "N"),
    (r"''|\"\"|``|\[ ?\]", ""),
    (r"\s+", " "),
    (r"^[: ]*(?:(?:ba|z)?sh:+ )?(?:\d*: )*|: (?=:)", ""),
)


def error_signatures(text: str) -> list[str]:
    """Distinctive error lines, in order and once each, without paths, addresses and line numbers.

    Only the two ends of a long output are read, since that is where tools report what went wrong.
    """
    if len(text) > 2 * _ENDS:
        text = text[:_ENDS].rpartition("\n")[0] + "\n" + text[-_ENDS:]
    found: dict[str, None] = {}
    for line in without_colours(text).splitlines():
        if signature := _signature(line.strip("\ufeff \t")[:_LINE]):
            found[signature] = None
            if len(found) == _MOST:
                break
    return list(found)


def is_distinctive(signature: str) -> bool:
    """Unlike "Segmentation fault (core dumped)", which unrelated faults have in common."""
    return bool(topic_words(re.sub(_MARKER, " ", re.sub(_PHRASE + _STOCK, " ", signature))))


def _signature(line: str) -> str | None:
    if not (re.search(_MARKER, line) or re.search(_PHRASE, line)) or re.match(_NOT_A_FAULT, line):
        return None
    for pattern, replacement in _VOLATILE:
        line = re.sub(pattern, replacement, line)
    # What comes before the error is a log prefix, a package, or the developer's own words.
    marker = re.search(_MARKER, line)
    phrase = re.search(_PHRASE, line)
    if marker and not (phrase and phrase.start() < marker.start()):
        line = line[marker.start() :]
    line = line[:_LENGTH].strip(" :,.-")
    return line if len(line.split()) > 1 else None
