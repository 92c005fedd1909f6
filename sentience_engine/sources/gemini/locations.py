"""Finds Gemini CLI's chats, and the project that each belongs to."""

from __future__ import annotations

import os
import re
from glob import escape, glob

from sentience_engine.model.value import Value
from sentience_engine.sources.gemini.own_files import gemini_home
from sentience_engine.sources.interface import Discovery
from sentience_engine.sources.log_files import families, files_in, first_object, head_of
from sentience_engine.system.json_values import object_of, read_object, text_of

_FIRST_FIELDS = re.compile(rb'\{[^{\[]*?"sessionId":\s*"([^"\\]+)"')
# A tool that sorts keys puts the long list of messages before the id.
_REORDERED = re.compile(rb'\{[^{]*?"messages":\s*\[')
_FOLDER = re.compile(r"""(?:\b[A-Za-z]:\\|/)[^\n"'`:*?<>|]{1,300}""")
_MOST_FOLDERS_TRIED = 2000


class ChatFile(Value):
    path: str
    id: str
    parent: str = ""  # of a subagent


def sessions_in(place: str, found: Discovery) -> dict[str, list[ChatFile]]:
    """The files of each session, its own first. Resuming can leave several files with one id."""
    if os.path.isfile(place):
        return _session_of(place, found)
    folders = [place]
    if place == gemini_home("tmp"):
        folders = sorted(glob(os.path.join(escape(place), "*", "chats")))
    return _grouped([path for folder in folders for path in files_in(folder, found)], found)


def identify(path: str, found: Discovery) -> ChatFile | None:
    """None for a file that is no chat."""
    head = head_of(path, found)
    fields = _FIRST_FIELDS.match(head)
    if fields and b'"projectHash"' in head:
        chat_id = fields[1].decode(errors="replace")
        is_subagent = bool(re.match(rb'[^\[]*"kind":\s*"subagent"', head))
    elif _REORDERED.match(head):
        header = first_object(path)
        chat_id = text_of(header, "sessionId") if "projectHash" in header else ""
        is_subagent = header.get("kind") == "subagent"
    else:
        return None
    parent = os.path.basename(os.path.dirname(path)) if is_subagent else ""
    return ChatFile(path=path, id=chat_id, parent=parent) if chat_id else None


def files_beside(path: str, session_id: str) -> list[str]:
    """What a session can gain while it runs: its subagents' chats, and the lines that continue an old document."""
    others = [f"{path}l", *_subagent_files(os.path.dirname(path), session_id)]
    return [each for each in others if os.path.isfile(each) and identify(each, Discovery())]


def _subagent_files(folder: str, session_id: str) -> list[str]:
    if os.path.basename(session_id) != session_id or session_id.startswith("."):
        return []
    return list(files_in(os.path.join(folder, session_id), Discovery()))


def _session_of(path: str, found: Discovery) -> dict[str, list[ChatFile]]:
    chat = identify(path, found)
    if not chat:
        return {}
    folder = os.path.dirname(path)
    if chat.parent:
        folder = os.path.dirname(folder)
    main = chat.parent or chat.id
    relatives = glob(os.path.join(escape(folder), f"session-*-{escape(main[:8])}.json*"))
    relatives += _subagent_files(folder, main)
    sessions = _grouped(sorted({path, *relatives}), Discovery())
    return {main: files for main, files in sessions.items() if chat in files}


def _grouped(paths: list[str], found: Discovery) -> dict[str, list[ChatFile]]:
    chats: dict[str, list[ChatFile]] = {}
    for chat in filter(None, (identify(path, found) for path in paths)):
        chats.setdefault(chat.id, []).append(chat)
    parents = {chat_id: files[0].parent for chat_id, files in chats.items()}
    return {main: [file for each in ids for file in chats[each]] for main, ids in families(parents).items()}


def project_of(path: str, project_hash: str, texts: list[str]) -> str:
    """A chat has only the SHA-256 of its project's path. That is in a file nearby, or among the paths it mentions."""
    from hashlib import sha256

    above_chats = path.rpartition("/chats/")[0]
    marker = os.path.join(above_chats, ".project_root")
    if above_chats and os.path.isfile(marker):
        return head_of(marker, Discovery()).decode(errors="replace").strip()
    known = list(object_of(read_object(gemini_home("projects.json")), "projects"))
    mentioned = dict.fromkeys(folder.strip() for text in texts for folder in _FOLDER.findall(text))
    for candidate in known + list(mentioned)[:_MOST_FOLDERS_TRIED]:
        for end in re.finditer(r"[/\\ ]|$", candidate):
            folder = candidate[: end.start()]
            if sha256(folder.encode(errors="replace")).hexdigest() == project_hash:
                return folder
    return ""
