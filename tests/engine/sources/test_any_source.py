"""What holds for Codex, Gemini CLI and OpenCode alike."""

import json
import os

import pytest

from sentience_engine.model.events import Gap, Unknown
from sentience_engine.rules.scope import Places
from sentience_engine.sources.codex.source import Codex
from sentience_engine.sources.gemini.source import Gemini
from sentience_engine.sources.opencode.source import OpenCode
from tests.agent_logs import START_MS, Chat, OpenCodeDatabase, Rollout, logs_of, only, read, tool_part

PLACES = Places("/home/ann/shop", "/home/ann/shop", "/home/ann")


def test_each_source_takes_only_its_own_files(home, past):
    Rollout(home), Chat(home), OpenCodeDatabase(home).session("ses_a")
    past.prompt('Explain "session_meta", "instructions" and "projectHash"')
    (home / "empty").touch()
    os.mkfifo(home / "pipe")
    assert [len(logs_of(source, home)) for source in (Codex(), Gemini(), OpenCode())] == [1, 1, 1]


@pytest.mark.parametrize(
    ("source", "note", "setting", "folder"),
    [
        (Codex(), "~/.codex/memories/a.md", "~/.codex/config.toml", "~/.codex"),
        (Codex(), "~/.codex/memories", ".codex/rules/default.rules", "~/.codex/*"),
        (Gemini(), "~/.gemini/tmp/shop/plans/a.md", ".gemini/settings.json", ".gemini"),
        (OpenCode(), "~/.local/share/opencode/plans/a.md", "opencode.json", "~/.config/opencode"),
    ],
)
def test_notes_are_in_scope_and_settings_are_protected(source, note, setting, folder):
    files = source.own_files
    note, setting, folder, code = map(PLACES.resolve, (note, setting, folder, "config.toml"))
    assert [files.is_note(path, PLACES) for path in (note, setting, folder)] == [True, False, False]
    assert [files.is_setting(path, PLACES, False) for path in (setting, note, code)] == [True, False, False]
    assert files.is_setting(folder, PLACES, removing=True)


def with_one_value_replaced(value, odd):
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from (value | {key: each} for each in (odd, *with_one_value_replaced(inner, odd)))
    elif isinstance(value, list):
        for at, inner in enumerate(value):
            yield from ([*value[:at], each, *value[at + 1 :]] for each in (odd, *with_one_value_replaced(inner, odd)))


def codex_lines(home):
    rollout = Rollout(home)
    rollout.prompt("Go")
    rollout.call("c", "exec_command", cmd="ls")
    rollout.usage("r")
    rollout.token_count(1, 1)
    rollout.ran("c", "ls")
    rollout.item("FileChange", id="f", changes={"a": {"type": "add", "content": "x"}})
    rollout.answer("c")
    rollout.finish("Done.")
    return [json.loads(line) for line in rollout.path.read_text().splitlines()]


def gemini_lines(home):
    chat = Chat(home)
    chat.respond("Hi", "write_file", {"file_path": "a", "content": "x"}, resultDisplay={"fileDiff": "@@"})
    return [json.loads(line) for line in chat.path.read_text().splitlines()]


def opencode_lines(home):
    info = {"id": "m", "role": "assistant", "time": {"created": START_MS}, "tokens": {"input": 1, "cache": {"read": 1}}}
    parts = [tool_part("bash", {"command": "ls", "workdir": "a"}, exit=1), {"type": "text", "text": "Hi"}]
    return [{"info": {"id": "ses_a", "title": "A"}, "messages": [{"info": info, "parts": parts}]}]


@pytest.mark.parametrize("odd", [None, 1e300, "\ud83d", [{}], {"a": []}])
@pytest.mark.parametrize(
    ("source", "lines_of"), [(Codex(), codex_lines), (Gemini(), gemini_lines), (OpenCode(), opencode_lines)]
)
def test_no_value_of_the_wrong_type_stops_the_reading(home, tmp_path, source, lines_of, odd):
    path, readings = tmp_path / "log", 0
    for lines in with_one_value_replaced(lines_of(home), odd):
        path.write_text("".join(json.dumps(line) + "\n" for line in lines))
        readings += sum(bool(list(source.read(log))) for log in logs_of(source, path))
    assert readings > 20


@pytest.mark.parametrize(
    ("source", "lines_of"), [(Codex(), codex_lines), (Gemini(), gemini_lines), (OpenCode(), opencode_lines)]
)
def test_a_file_as_windows_saves_it_reads_like_a_clean_one(home, tmp_path, source, lines_of):
    path, lines = tmp_path / "log", [json.dumps(line) for line in lines_of(home)]
    path.write_text("\n".join(lines) + "\n")
    clean = read(source, path)
    path.write_bytes(("\r\n\r\n".join(lines) + "\r\n").encode("utf-8-sig"))
    assert read(source, path) == clean


LONG = "x" * 5000  # more than the first bytes by which a file is usually known


def gemini_document(home):
    header, *messages = gemini_lines(home)
    return [header | {"messages": [*messages, {"id": "last", "type": "user", "content": LONG}]}]


def codex_with_instructions(home):
    header, *lines = codex_lines(home)
    header["payload"]["base_instructions"] = {"text": LONG}
    return [header, *lines]


def opencode_export(home):
    [export] = opencode_lines(home)
    export["info"]["a_model"] = {"id": "gpt-5.5"}
    return [export]


@pytest.mark.parametrize(
    ("source", "lines_of", "indent"),
    [
        (Codex(), codex_with_instructions, None),
        (Gemini(), gemini_document, None),
        (Gemini(), gemini_document, 2),
        (OpenCode(), opencode_export, None),
        (OpenCode(), opencode_export, 2),
    ],
)
def test_the_order_of_keys_does_not_matter(home, tmp_path, source, lines_of, indent):
    path, lines = tmp_path / "log", lines_of(home)
    path.write_text("".join(json.dumps(line, indent=indent) + "\n" for line in lines))
    clean = read(source, path)
    path.write_text("".join(json.dumps(line, indent=indent, sort_keys=True) + "\n" for line in lines))
    assert read(source, path) == clean


@pytest.mark.parametrize(("count", "gaps"), [('"many"', 1), ("-5", 1), ('"12"', 0), ("null", 0)])
@pytest.mark.parametrize(
    ("source", "lines_of", "field"),
    [
        (Codex(), codex_lines, '"output_tokens": 50'),
        (Gemini(), gemini_lines, '"output": 30'),
        (OpenCode(), opencode_lines, '"read": 1'),
    ],
)
def test_a_count_of_tokens_that_is_no_number_is_a_gap(home, tmp_path, source, lines_of, field, count, gaps):
    text = "".join(json.dumps(line) + "\n" for line in lines_of(home))
    path = tmp_path / "log"
    path.write_text(text.replace(field, f"{field.split()[0]} {count}"))
    assert len(only(Gap, read(source, path))) == gaps


def test_an_unknown_tool_is_counted_unless_it_is_a_servers(home):
    rollout, chat, database = Rollout(home), Chat(home), OpenCodeDatabase(home)
    rollout.call("a", "teleport")
    rollout.call("b", "mcp__wiki__search")
    chat.respond("", "teleport", {})
    chat.respond("", "mcp_wiki_search", {})
    database.session("ses_a")
    database.respond("ses_a", tool_part("teleport", {}), tool_part("wiki_search", {}))
    for source in (Codex(), Gemini(), OpenCode()):
        assert [each.type for each in only(Unknown, read(source))] == ["the tool teleport"]
