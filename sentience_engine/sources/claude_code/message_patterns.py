"""What Claude Code's own wording tells: whether a person typed a prompt, and why a call did not succeed."""

from __future__ import annotations

import re

INTERRUPT = "[Request interrupted by user"
_INJECTED_SPANS = ("system-reminder", "ide_opened_file", "ide_selection")
_FROM_A_SESSION = (
    "Another Claude session sent a message:",
    "Another Claude session sent a message while you were working:",
)
OWN_OUTPUT = ("<bash-stdout>", "<bash-stderr>")  # of a `!` command
_NOT_TYPED = (
    "<local-command-",
    "<bash-input>",
    *OWN_OUTPUT,
    "<user-memory-input>",
    "<task-notification>",
    '{"task_id":"',  # some clients queue this when a task starts
    "<bash-notification>",
    "<agent-notification>",
    "<teammate-message",
    "<agent-message",
    "<cross-session-message",
    *_FROM_A_SESSION,
    INTERRUPT,
)
_SIGNS = {"bash-input": "!", "user-memory-input": "#"}
_REFUSALS = (
    "The user doesn't want to",
    "Claude requested permissions",
    "Permission to use",
    "Permission for this",
    "Permission denied by",
    "User rejected",
    "[Tool call refused",
    "PreToolUse:",
    "This command requires approval",
    "This Bash command contains multiple operations",
    "File is in a directory that is denied",
)
_INTERRUPTIONS = (INTERRUPT, "Interrupted by user", "Cancelled: ", "Sibling tool call errored", "[Tool call ")
_NEVER_RAN = "<tool_use_error>"


def human_prompt(text: str) -> str | None:
    """What the person typed, or None if the client wrote it. A slash command comes back as `/name arguments`."""
    for tag in _INJECTED_SPANS:
        if f"<{tag}>" in text:
            first, *rest = text.split(f"<{tag}>")
            text = first + "".join(part.partition(f"</{tag}>")[2] for part in rest)
    if "<pasted_content " in text:
        text = re.sub(r'</?pasted_content id="\w{1,40}">', "", text)
    text = text.strip()
    if is_expanded_command(text):
        name = between("command-name", text) or between("command-message", text)
        return f"/{name.lstrip('/')} {between('command-args', text)}".strip()
    return text if text and text != "(no content)" and not text.startswith(_NOT_TYPED) else None


def typed_with_approval(text: str) -> str | None:
    """What the person added when allowing a call, from the text beside its result. No hook reports it."""
    return None if text == "Tool loaded." else human_prompt(text)


def typed_for_the_client(text: str) -> str | None:
    """A shell command or a note that the person gave the client itself, with the sign that they typed before it."""
    for tag, sign in _SIGNS.items():
        if text.startswith(f"<{tag}>"):
            return f"{sign} {between(tag, text)}"
    return None


def reason_for_refusing(error: str) -> str:
    """What the person gave as one. The client writes its own there when they ask to talk a question over."""
    _, *said = re.split("[Tt]he user said:\n", error, maxsplit=1)
    reason = "".join(said).partition("<system-reminder>")[0].strip()
    return "" if reason.startswith("The user wants to clarify") else reason


def teammate_task(text: str) -> str | None:
    """What a teammate asks of this session. Notices between teammates, such as of being idle, are JSON."""
    if text.startswith(_FROM_A_SESSION) and '<teammate-message teammate_id="team-lead"' in text[:120]:
        text = text.partition("\n")[2]
    if not text.startswith("<teammate-message"):
        return None
    task = text.partition(">")[2].partition("</teammate-message>")[0].strip()
    return None if task[:1] in ("", "{") else task


def is_expanded_command(text: str) -> bool:
    return text.lstrip().startswith(("<command-name>", "<command-message>"))


def looks_like_command(prompt: str) -> bool:
    """A hook gets a slash command as it was typed. `/etc/hosts is wrong` is not one."""
    name = prompt[1:200].split(maxsplit=1)[:1]
    return prompt[:1] == "/" and bool(name) and all(char.isalnum() or char in "-_:" for char in name[0])


def is_own_report(skill: str, command: str) -> bool:
    """Whether one of Sentience's slash commands runs Sentience, and nothing else."""
    program = r"(?:'[^']*/sentience'|(?:[\w@%+=:,./-]*/)?sentience)"
    return skill.startswith("sentience-") and bool(re.fullmatch(rf"{program}[\w -]* 2>&1 \|\| true", command))


def never_ran(error: str) -> bool:
    """The client turned the call down before any hook could see it."""
    return error.startswith((_NEVER_RAN, *_INTERRUPTIONS, "The user doesn't want to take this action"))


def error_text(error: str) -> str:
    return error.removeprefix(_NEVER_RAN).removesuffix("</tool_use_error>")


def failure_outcome(error: str) -> str:
    error = error_text(error[:400])
    if error.startswith(_REFUSALS):
        return "refused"
    stopped_by_user = error.startswith(_INTERRUPTIONS) or f"\n{INTERRUPT}" in error
    return "interrupted" if stopped_by_user else "failed"


def between(tag: str, text: str) -> str:
    return text.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0].strip()
