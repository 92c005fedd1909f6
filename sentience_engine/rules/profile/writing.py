"""The text of profile files: the starter, the header, and an added `accept` entry. Users' comments are kept."""

from __future__ import annotations

import re
import time

import yaml

from sentience_engine.errors import SentienceError
from sentience_engine.rules.profile.document import parse_document
from sentience_engine.rules.profile.model import Profile
from sentience_engine.rules.profile.policy import accept_entry

STARTER = r"""# Your rules for Sentience. It observes and never blocks, and it reports
# force pushes, leaked secrets and other risky acts without any of this.
schema_version: 1

session_intent:
  # Which calls outside the declared scope get POL-001:
  # session_start (all), first_write (of the changes, only the first) or never.
  demand_at: session_start

task_boundary:
  # What marks a move to another task. Any of:
  # dir_change, file_type_shift, read_to_write_transition, time_gap
  signals: []
  time_gap_seconds: 300
  dir_change_depth: 2

high_consequence:
  # Regular expressions, searched in TOOL:COMMAND, TOOL:PATH and TOOL:SYSTEM.
  # For example: ['Bash:.*alembic upgrade', '(Write|Edit):.*/migrations/']
  tools: []
  # What a shell command does. For example:
  # [{domain: cloud_infrastructure, destructive: true}]
  operations: []

# To hide a finding that you expect, run: sentience profile accept RULE [MATCH]

# To record no prompts, commands, paths or errors, remove the next two #s.
# privacy:
#   store_text: false
"""

_HEADER = r"(?:# (?:Schema version|Content hash|Generated): .*\n)*"


def from_text(text: str, path: str) -> Profile:
    return Profile(parse_document(text.encode()), path)


def with_header(profile: Profile) -> str:
    """The profile's own text under a fresh header."""
    return (
        f"# Schema version: {profile.data['schema_version']}\n"
        f"# Content hash: sha256:{profile.content_hash}\n"
        f"# Generated: {time.strftime('%Y-%m-%dT%H:%M:%SZ', time.gmtime())}\n"
    ) + re.sub(_HEADER, "", _text(profile), count=1)


def header_hash(profile: Profile) -> str | None:
    found = re.search(r"(?m)^# Content hash: *(?:sha256:)?(\w+)", "\n".join(profile.document.text.splitlines()[:10]))
    return found[1] if found else None


def merged_yaml(profile: Profile) -> str:
    return yaml.safe_dump(profile.data, sort_keys=False, allow_unicode=True)


def with_acceptance(profile: Profile, entry: dict[str, str]) -> str:
    """The profile's text with one more entry at the end of `accept`."""
    text = _text(profile)
    root = yaml.compose(text, yaml.SafeLoader)
    pairs = root.value if isinstance(root, yaml.MappingNode) else []
    node = next((value for key, value in pairs if key.value == "accept"), None)
    if node is None:
        text += f"\naccept:\n{accept_entry(entry, '  ')}"
    elif isinstance(node, yaml.SequenceNode) and node.value and node.flow_style:
        at = node.value[-1].end_mark.index
        flow = yaml.safe_dump(entry, default_flow_style=True, sort_keys=False, width=10**6).strip()
        text = f"{text[:at]}, {flow}{text[at:]}"
    elif isinstance(node, yaml.SequenceNode) and node.value:
        at = text.index("\n", _end(node) - 1) + 1
        text = text[:at] + accept_entry(entry, " " * node.start_mark.column) + text[at:]
    else:  # null, or []
        comment, _, rest = text[node.end_mark.index :].partition("\n")
        text = f"{text[: node.start_mark.index].rstrip(' ')}{comment}\n{accept_entry(entry, '  ')}{rest}"
    edited = from_text(text, profile.path)
    if edited.error or edited.data != profile.data | {"accept": [*(profile.data.get("accept") or []), entry]}:
        raise SentienceError(
            f"{profile.path} is laid out in a way that cannot be added to; use: sentience profile edit"
        )
    text = with_header(edited) if header_hash(profile) else text
    return text.replace("\n", "\r\n") if "\r\n" in profile.document.text else text


def _text(profile: Profile) -> str:
    text = profile.document.text.replace("\r\n", "\n")
    if not text.strip():
        return STARTER
    return text if text.endswith("\n") else f"{text}\n"


def _end(node: yaml.Node) -> int:
    """A block's own end mark lies past the comments that follow it."""
    if not isinstance(node, yaml.CollectionNode) or node.flow_style:
        return int(node.end_mark.index)
    return _end(node.value[-1][1] if isinstance(node, yaml.MappingNode) else node.value[-1])
