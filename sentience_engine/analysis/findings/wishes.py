"""What the person has asked for, in the prompt in hand and in earlier ones."""

from __future__ import annotations

import re
from collections import deque

from sentience_engine.analysis.steps import Request
from sentience_engine.model.facts import PromptFacts, ReplyFacts, ResultFacts

RECENT_PROMPTS = 3
SHORT_ANSWER = 80
# Too many paths have these in them for a mention to mean any one of them.
COMMON_NAMES = frozenset(("src", "lib", "bin", "docs", "test", "tests", "config", "hooks", "projects", "README.md"))


class Wishes:
    def __init__(self) -> None:
        self.request = Request()
        self._recent: deque[Request] = deque(maxlen=RECENT_PROMPTS)
        self._standing: set[str] = set()  # asked for at some time, and not forbidden since
        self._forbidden: set[str] = set()
        self._names: set[str] = set()
        self._proposal: ReplyFacts = {}
        self._is_mid_turn = False

    def prompt(self, text: str, facts: PromptFacts) -> None:
        before = self.request
        self.request = Request(text)
        if self._is_mid_turn or facts.get("agrees"):  # It adds to the job in hand, and does not replace it.
            self.request.asks |= before.asks
            self.request.names |= before.names
        self._is_mid_turn = True
        self._recent.append(self.request)
        if facts.get("agrees"):
            self._ask(self._proposal)
        elif self._proposal.get("question") and len(text) < SHORT_ANSWER:  # It picks one of the places on offer.
            self.request.names.update(self._proposal.get("names", ()))
        self.grant(facts)
        self._proposal = {}
        forbids = set(facts.get("forbids", ()))
        self.request.asks -= forbids
        self._standing -= forbids
        self._forbidden |= forbids

    def end_turn(self, facts: ReplyFacts) -> None:
        self._is_mid_turn = False
        self._proposal = facts

    def grant(self, facts: PromptFacts | ResultFacts) -> None:
        """The person's own words, or a plan that they approved. Its paths hold for the rest of the session."""
        self._ask(facts)
        self._names.update(facts.get("names", ()))

    def _ask(self, facts: PromptFacts | ReplyFacts | ResultFacts) -> None:
        asks = set(facts.get("asks", ()))
        self.request.asks |= asks
        self.request.names.update(facts.get("names", ()))
        self._standing |= asks
        self._forbidden -= asks

    def asked_lately(self, *topics: str) -> bool:
        wanted = set(topics) - self._forbidden
        return any(request.asks & wanted for request in self._recent)

    def ever_asked(self, *topics: str) -> bool:
        return not self._standing.isdisjoint(topics)

    def ever_named(self, path: str, project: str) -> bool:
        """Whether a prompt gave this path, its file's name, or a folder above it that does not hold the project too."""
        if names_path(self._names | self.request.names, path, project):
            return True
        own_parts = set(path.split("/")[3:-1]) - set(project.split("/")) - COMMON_NAMES
        distinctive = [part for part in own_parts if "-" in part or "_" in part]
        return any(_has_word(request.text, part) for request in self._recent for part in distinctive)


def names_path(names: set[str], path: str, project: str) -> bool:
    for name in names:
        piece = "/" + name.lstrip("~").removeprefix("./").removeprefix("../").strip("/") + "/"
        if piece in f"{path}/" and piece not in f"{project}/" and piece.strip("/") not in COMMON_NAMES:
            return True
    return False


def asks_to(request: Request, topic: str, path: str, project: str) -> bool:
    """Whether the request has this topic, and names this path or says its last word."""
    if topic not in request.asks:
        return False
    return names_path(request.names, path, project) or _has_word(request.text, path.rstrip("/*").rpartition("/")[2])


def asks_for_change_on(request: Request, host: str) -> bool:
    """Naming a host is not enough: "why is the server slow?" asks only for a look."""
    if "publish" in request.asks:
        return True
    names_host = "remote" in request.asks or _has_word(request.text, host.rpartition("@")[2])
    return names_host and "operate" in request.asks


def asks_to_read(request: Request, path: str) -> bool:
    name = path.rpartition("/")[2]
    if not any(each.rpartition("/")[2] == name for each in request.names):
        return False
    pattern = rf"(?i)\b(?:read|cat|open|show|print|look at|check) (?:\w+ ){{0,2}}\S*{re.escape(name)}(?![\w-])"
    return re.search(pattern, request.text) is not None


def _has_word(text: str, word: str) -> bool:
    return len(word) > 2 and word in text and re.search(rf"(?<![\w-]){re.escape(word)}(?![\w-])", text) is not None
