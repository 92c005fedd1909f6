import pytest

from sentience_engine.sources.claude_code import bare_replies
from sentience_engine.sources.claude_code.only_turns import only_turns
from sentience_engine.sources.interface import Source
from sentience_engine.sources.registry import default_source, discover
from tests.sessions import Client


@pytest.fixture
def log(project):
    client = Client(project, "one", hooked=False)
    client.prompt("Fix the total")
    client.bash("ls", output="x" * 5000)
    client.finish()
    client.transcript.write_bytes(client.transcript.read_bytes().rstrip())
    return discover().logs[0]


@pytest.mark.parametrize("piece_bytes", [1, 300, 1000, 1 << 18])
def test_the_turns_are_those_of_a_whole_reading_wherever_a_piece_ends(log, monkeypatch, piece_bytes):
    monkeypatch.setattr(bare_replies, "_PIECE_BYTES", piece_bytes)
    assert only_turns(log) == list(Source.turns(default_source(), log))


def test_a_line_that_is_too_long_is_left_to_a_whole_reading(log, monkeypatch):
    monkeypatch.setattr(bare_replies, "_PIECE_BYTES", 100)
    monkeypatch.setattr(bare_replies, "LINE_LIMIT", 2000)
    with pytest.raises(ValueError, match="too long"):
        only_turns(log)
