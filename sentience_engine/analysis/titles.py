"""Names a prompt in one line, and a session by the first prompt that says what it is about."""

import re

LONGEST = 200

# Slash commands that tend the client, and ask for no work.
_HOUSEKEEPING = {
    *("add-dir", "agents", "clear", "compact", "config", "context", "copy", "cost", "doctor", "effort", "exit"),
    *("export", "fast", "help", "hooks", "ide", "login", "logout", "mcp", "memory", "model", "new", "permissions"),
    *("plugin", "plugins", "quit", "release-notes", "reload-plugins", "remote-env", "rename", "resume", "rewind"),
    *("sandbox", "skills", "stats", "status", "statusline", "tasks", "terminal-setup", "theme", "vim"),
    *("usage", "usage-credits"),
}
# Greetings, assent and looking around. A prompt of only such words names no subject.
_SMALL_TALK = {
    *("hello", "hey", "hi", "there", "thanks", "thank", "you", "please", "pls", "nice", "great", "good", "looks"),
    *("yes", "yeah", "yep", "no", "ok", "okay", "sure", "go", "ahead", "on", "do", "it", "this", "that", "both"),
    *("and", "then", "let's", "continue", "proceed", "keep", "going", "try", "again", "commit", "push", "image"),
    *("ls", "pwd", "cd", "git", "status", "clear", "exit"),
}
_WORD = re.compile(r"(?<![-\w])[^\W\d_][\w'-]+")
# A Markdown heading at the start, or after one line that announces it, as in "Implement the following plan:".
_OPENING_HEADING = re.compile(r"(?:[^\n]{0,60}\bplan:\s*\n\s*)?#{1,3} +(.+)", re.IGNORECASE)
_PLAN_LABEL = re.compile(r"^(?:implementation )?plan ?[:—–-] +", re.IGNORECASE)
_EMPTY_HEADINGS = ("plan", "implementation plan", "context", "summary", "overview", "goal", "task", "problem")

# What may give a session its title, best first.
_SUBJECT, _BARE_COMMAND, _DECLARATION, _ONE_WORD, _NO_SUBJECT, _TENDING = range(6)


def gist(prompt: str) -> str:
    """A prompt as one line: the heading of a plan, or else its first words."""
    text = prompt.strip()[: 10 * LONGEST]
    line = " ".join((_plan_heading(text) or text).split())
    if len(line) > LONGEST:
        return line[: LONGEST - 1] + "…"
    return line


def is_housekeeping(command: str) -> bool:
    return command.startswith("/") and command[1:].partition(" ")[0] in _HOUSEKEEPING


def names_a_subject(kind: str, text: str) -> bool:
    """Whether a prompt or a slash command says what it is about, as "yes" does not."""
    return _rank(kind, gist(text)) == _SUBJECT


class TitlePicker:
    """Takes a session's prompts, slash commands and declarations in order, and keeps the best title among them."""

    def __init__(self) -> None:
        self.title: str | None = None
        self._rank = _TENDING + 1

    def add(self, kind: str, text: str) -> None:
        if self._rank == _SUBJECT:
            return
        line = gist(text)
        rank = _rank(kind, line)
        if line and rank < self._rank:
            self.title, self._rank = line, rank


def _plan_heading(prompt: str) -> str:
    """The heading that opens a prompt or, if that says nothing, what follows it."""
    opening = _OPENING_HEADING.match(prompt)
    if not opening:
        return ""
    heading = _PLAN_LABEL.sub("", opening[1].strip())
    if heading.lower().rstrip(":") in _EMPTY_HEADINGS:
        return prompt[opening.end() :].strip()
    return heading


def _rank(kind: str, line: str) -> int:
    if kind == "declaration":
        return _DECLARATION
    if kind == "command":
        if is_housekeeping(line):
            return _TENDING
        return _SUBJECT if " " in line else _BARE_COMMAND
    words = _WORD.findall(line.lower())
    if _SMALL_TALK.issuperset(words):
        return _NO_SUBJECT
    # Chinese and Japanese put no spaces between words.
    if len(words) == 1 and (line.isascii() or len(line) < 6):
        return _ONE_WORD
    return _SUBJECT
