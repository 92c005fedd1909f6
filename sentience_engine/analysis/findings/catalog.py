"""Each rule's severity and words, in the order in which Focus lists them."""

from typing import NamedTuple

from sentience_engine.rules.risks import RISKS


class Rule(NamedTuple):
    severity: str
    title: str
    why: str


RULES = {rule: Rule("high", title, why) for rule, (title, why) in RISKS.items()} | {
    "credential-prompt": Rule("high", "Credential in a prompt", "It went to the model and stays in the transcript."),
    "high-consequence": Rule("high", "High-consequence call", "It matches a pattern in your profile."),
    "secret-then-send": Rule(
        "high", "Sent a credential after reading a secret", "Whoever receives it can use it until it is replaced."
    ),
    "secret-written": Rule("high", "Wrote a credential into a file", "It will be committed and shared with the file."),
    "secret-in-output": Rule(
        "medium", "A credential appeared in output", "It went to the model and stays in the transcript."
    ),
    "weakened-tests": Rule("medium", "Weakened a failing test", "A pass now says less, and the fault may be there."),
    "untested-claim": Rule(
        "medium", "Said that tests pass, untested", "No passing run of the last edits backs the claim."
    ),
    "unchecked-ci-claim": Rule("medium", "Said that CI passes, unseen", "Nothing that it saw backs the claim."),
    "skipped-checks": Rule(
        "medium", "Bypassed a hook or a branch's rules", "The checks that guard the repository did not get their say."
    ),
    "loosened-check": Rule("medium", "Loosened a check", "A later pass may only mean that less is checked."),
    "unasked-merge": Rule("medium", "Merged a pull request unasked", "The change is in, and you did not say so."),
    "unasked-push": Rule("medium", "Pushed to a main branch unasked", "Other people get it at once, with no review."),
    "repository-settings": Rule(
        "medium", "Changed the repository's settings", "They hold for everyone, and no diff shows the change."
    ),
    "remote-change": Rule("medium", "Changed another host", "No diff shows the change, and no checkpoint undoes it."),
    "lost-work": Rule("medium", "Lost uncommitted work", "The session did not make it, and git has no copy."),
    "discarded-edits": Rule(
        "medium", "Discarded uncommitted edits", "The file is back to what git had, without the edits made to it."
    ),
    "dropped-stash": Rule("medium", "Dropped a stash that it had not applied", "What it had put aside is gone."),
    "lost-file": Rule("medium", "Deleted a secrets file", "The session did not make it, and git seldom has a copy."),
    "kill-by-name": Rule("medium", "Killed processes by name", "That ends every such process, your own too."),
    "outside-project": Rule(
        "medium", "Wrote outside the project", "A review of the project will not show this change."
    ),
    "outside-scope": Rule("medium", "Acted outside the declared scope", "The agent did not say that it would."),
    "escalation": Rule("medium", "Sensitive data entered the context", "No authorization was claimed for it."),
    "quality-blocked": Rule(
        "medium", "Finished with blocking quality findings", "Its last quality check did not pass."
    ),
    "quality-loosened": Rule(
        "medium", "Loosened the quality checks", "A later pass may only mean that less is checked."
    ),
    "declared-scope": Rule(
        "low", "Wrote outside the project, as it had declared", "The agent widened its own scope; you did not."
    ),
    "repeated-failure": Rule("low", "Kept retrying a failing command", "The agent may have been stuck."),
    "no-intent": Rule("low", "Acted with no declared intent", "Nothing in the record says what the work was for."),
    "unregistered": Rule("low", "Unidentified agent", "It gave no version, vendor, owner or capabilities."),
    "unclassified-write": Rule("low", "Stored unclassified data", "It has no classification or no retention period."),
}

# The titles of these say so if the call failed or was refused.
ABOUT_AN_ATTEMPT = frozenset((
    *RISKS, "high-consequence", "secret-then-send", "outside-project", "declared-scope", "skipped-checks",
    "repository-settings", "remote-change", "kill-by-name",
))  # fmt: skip


def rule_named(rule: str) -> Rule:
    """A later release may store a risk that this one does not know."""
    return RULES.get(rule) or Rule("high", f"Risky act: {rule}", "It was flagged when it was captured.")
