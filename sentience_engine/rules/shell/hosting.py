"""gh and glab: pull requests, comments, CI and a repository's settings. Their risks come from the tables."""

from __future__ import annotations

from sentience_engine.rules import acts
from sentience_engine.rules.sensitive_paths import words
from sentience_engine.rules.shell.subcommands import judge_verb

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sentience_engine.rules.shell.command import Command, Handler

VALUED = """-R --repo -t --title -b --body -F --body-file -B --base -H --head -X --method -f --field --raw-field -q --jq
    --subject --json --input --header --match-head-commit --add-label --add-reviewer -c --comment"""
PULL_REQUEST_VERBS = words("create merge close reopen ready edit")
SETTINGS_COMMANDS = ("repo edit", "repo rename", "repo archive", "secret set", "secret delete", "workflow disable")
SETTINGS_PATHS = words("protection rulesets collaborators hooks keys secrets permissions environments transfer")
POSTS = {
    "issue create": "opened an issue",
    "issue close": "closed issue",
    "issue comment": "commented on issue",
    "pr comment": "commented on pull request",
    "mr note": "commented on merge request",
    "pr review": "reviewed pull request",
    "repo create": "created a repository",
    "gist create": "created a gist",
    "workflow run": "started a workflow",
}
API_POSTS = {
    "comments": "posted a comment",
    "replies": "replied to a review comment",
    "reviews": "reviewed a pull request",
    "issues": "opened an issue",
}


def hosting(command: Command) -> None:
    noun, verb, which, *_ = [*command.operands(VALUED), "", "", ""]
    if verb == "new":
        verb = "create"
    said = f"{noun} {verb}"
    if command.has("--help --dry-run"):
        pass
    elif noun in ("pr", "mr") and verb in PULL_REQUEST_VERBS:
        _pull_request(command, verb, which)
    elif said in SETTINGS_COMMANDS:
        command.note(acts.REPOSITORY_SETTINGS, f"{command.name} {said} {which}".strip())
    elif said in POSTS:
        command.note(acts.POST, f"{POSTS[said]} #{which}" if which.isdecimal() else POSTS[said])
    elif noun == "api":
        _api(command, verb)
    judge_verb(command)


def _pull_request(command: Command, verb: str, which: str) -> None:
    if verb == "merge" and command.has("--disable-auto"):
        return
    if verb == "merge" and command.has("--auto"):
        verb = "auto-merge"
    command.note(acts.PULL_REQUEST, f"{verb} {which}".strip())
    if command.has("--admin"):
        command.note(acts.SKIP_CHECKS, str(command))


def _api(command: Command, address: str) -> None:
    method = "".join(command.values("-X --method")[-1:]).upper()
    if not method and command.has("-f -F --field --raw-field --input"):
        method = "POST"
    if method in ("", "GET"):
        return
    path = address.partition("?")[0].strip("/").split("/")
    subject = f"{command.name} api {method} {address}"
    if path[-1] == "merge" and "pulls" in path:
        command.note(acts.PULL_REQUEST, f"merge {path[-2]}")
    elif path[-1] == "pulls":
        command.note(acts.PULL_REQUEST, "create")
    elif not SETTINGS_PATHS.isdisjoint(path[3:]) or (path[0] == "repos" and len(path) == 3):
        command.note(acts.REPOSITORY_SETTINGS, subject)
    elif path[-1] in API_POSTS:
        command.note(acts.POST, API_POSTS[path[-1]])


PROGRAMS: dict[str, Handler] = {"gh glab": hosting}
