"""The filters that list, search and usage share, from what a user types to what they select."""

import os
import re
from collections.abc import Iterable
from datetime import date, datetime, time, timedelta
from typing import NamedTuple

from sentience_engine.system.times import timestamp

_HOURS = {"h": 1, "d": 24, "w": 7 * 24}
_DAYS_AGO = {"today": 0, "yesterday": 1}


class Filters(NamedTuple):
    """Times are in the record's shape, as `period` gives them; `until` is the first moment left out."""

    project: str | None = None
    since: str | None = None
    until: str | None = None
    tool: str | None = None
    file: str | None = None
    agent: str | None = None  # a source's name

    def overlaps(self, first: str, last: str) -> bool:
        return last >= (self.since or "") and (not self.until or first < self.until)

    def projects(self, known: Iterable[str | None]) -> set[str | None]:
        """A path takes what is inside it, and a name the folders called so. Failing those, a part of a name will do."""
        if not self.project:
            return set(known)
        wanted = path_pattern(self.project).casefold()
        folders = {each: listed((each,)).casefold() for each in known if each}
        whole: set[str | None] = {each for each, text in folders.items() if wanted in text}
        return whole or {each for each in folders if self.project.casefold() in project_name(each).casefold()}


def listed(paths: tuple[str, ...]) -> str:
    """Each path between a newline and a slash, so that one substring test finds a file or a folder."""
    if not paths:
        return ""
    return "".join([f"\n{path}/" for path in paths]).replace("\\", "/")


def path_pattern(path: str) -> str:
    """To be looked for in a path that has a newline before it and a slash after."""
    path = os.path.expanduser(path).replace("\\", "/")
    if path.split("/")[0] in (".", ".."):
        path = os.path.abspath(path)
    start = "\n" if re.match("/|[A-Za-z]:/", path) else "/"
    return f"{start}{os.path.normpath(path).rstrip('/')}/"


def project_name(project: str | None) -> str:
    """Its last folder, whichever system it was on. A worktree inside a repository is named after that too."""
    path = (project or "").replace("\\", "/").rstrip("/")
    repository, _, worktree = path.replace("/.claude/worktrees/", "/.worktrees/").partition("/.worktrees/")
    name = repository.rpartition("/")[2] or project or ""
    return f"{name}/{worktree.partition('/')[0]}" if worktree else name


def period(text: str) -> tuple[str, str]:
    """The start and the end of a local day or month; for a moment, that moment twice. Raises ValueError."""
    text = text.strip().lower()
    try:
        start, end = _period(text)
        return timestamp(start.timestamp()).zfill(24), timestamp(end.timestamp()).zfill(24)
    except (ValueError, OverflowError, OSError):
        forms = "2026-03-01, 2026-03, 2026-03-01T14:30, today, yesterday, 12h, 7d or 2w"
        raise ValueError(f"{text!r} is not a time like {forms}") from None


def _parsed(text: str) -> datetime:
    """People write 9999-12-31 for "no end", and the day after it does not exist."""
    moment = datetime.fromisoformat(text)
    return moment if 1970 <= moment.year < 9999 else datetime(min(max(moment.year, 1970), 9998), 1, 1)


def _period(text: str) -> tuple[datetime, datetime]:
    if ago := re.fullmatch(r"(\d+)([hdw])", text):
        moment = datetime.now().astimezone() - timedelta(hours=int(ago[1]) * _HOURS[ago[2]])
        return moment, moment
    if re.fullmatch(r"\d{4}-\d\d", text):
        start = _parsed(f"{text}-01")
        return start, (start + timedelta(days=31)).replace(day=1)
    if text in _DAYS_AGO:
        start = datetime.combine(date.today() - timedelta(days=_DAYS_AGO[text]), time())
    else:
        start = _parsed(text.upper())
    return start, start + timedelta(days=len(text) <= len("2026-03-01"))
