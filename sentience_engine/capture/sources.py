"""Where Claude Code keeps a session's transcripts, and the folders that it was allowed to work in."""

from __future__ import annotations

import json
import os

from sentience_engine.capture.transcript import object_of, subagent_of
from sentience_engine.rules.scope import Places, home_of
from sentience_engine.sources.claude_code.own_files import ClaudeFiles
from sentience_engine.system import paths

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sentience_engine.capture.state import State
    from sentience_engine.sources.jsonl import Json


def project_roots() -> list[str]:
    if os.environ.get("CLAUDE_CONFIG_DIR"):
        return [paths.claude_home("projects")]
    return [paths.claude_home("projects"), os.path.expanduser("~/.config/claude/projects")]


def find_transcript(session_id: str, last_known: str = "") -> str | None:
    """Transcripts move with `/cd` and worktrees, and keep their names."""
    if os.path.exists(last_known):
        return last_known
    if os.path.basename(session_id) == session_id:
        for root in filter(os.path.isdir, project_roots()):
            for folder in os.listdir(root):
                if os.path.exists(path := os.path.join(root, folder, f"{session_id}.jsonl")):
                    return path
    return None


def subagent_files(transcript: str) -> list[str]:
    tree = os.walk(paths.subagent_folder(transcript))
    found = (os.path.join(folder, name) for folder, _, names in tree for name in names)
    return sorted(filter(subagent_of, found))


def subagent_details(subagent_file: str) -> Json:
    return _read_object(f"{subagent_file.removesuffix('.jsonl')}.meta.json")


def places_at(cwd: str, state: State) -> Places:
    project = state.project or cwd
    return Places(cwd, project, home_of(project), [*state.folders, *_folders_in_settings(project)], [ClaudeFiles()])


def _folders_in_settings(project: str) -> list[str]:
    files = [os.path.join(project, ".claude", name) for name in ("settings.json", "settings.local.json")]
    folders: list[str] = []
    for settings in map(_read_object, [*files, paths.claude_home("settings.json")]):
        listed = object_of(settings, "permissions").get("additionalDirectories")
        if isinstance(listed, list):
            folders += [os.path.join(project, os.path.expanduser(each)) for each in listed if isinstance(each, str)]
    return folders


def _read_object(path: str) -> Json:
    try:
        with open(path, "rb") as file:
            value = json.load(file)
    except (OSError, ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}
