"""A conversation as version 1 of the archive stored it. It must open whole in every later release."""

from pathlib import Path

from sentience_engine.archive.outline import outline
from sentience_engine.archive.store import load_file

SAMPLE = Path(__file__).parent / "v1-archive" / "conversation.jsonl.zst"


def test_the_conversation_reads_as_it_did():
    conversation = load_file(str(SAMPLE))
    assert (conversation.header.session_id, conversation.header.project) == ("format-v1", "/home/dev/shop")
    assert [(each.kind, each.whole_text, each.outcome, *each.parents) for each in outline(conversation.items)] == [
        ("prompt", "Fix the rounding", ""),
        ("call", "cart.py\n(the file's contents are not kept)", "ok"),
        ("call", "cart.py\n@@ -2,1 +2,1 @@\n-sum(xs)\n+round(sum(xs), 2)\n(the file's contents are not kept)", "ok"),
        ("call", "pytest\n1 failed", "failed"),
        ("call", "Found it", "ok"),
        ("task", "Look", "", "c4"),
        ("call", "cart.py", "ok", "c4"),
        ("call", "A page", "ok"),
        ("call", "ids: [1]\nA row", "ok"),
        ("call", "", "refused"),
        ("compaction", "The context was compacted.", ""),
        ("reply", "直しました", ""),
    ]


def test_every_stored_field_is_still_one_of_the_model():
    """If not, the model has renamed it, and the archive needs a migration."""
    items = load_file(str(SAMPLE)).items
    tools = [item.tool for item in items if hasattr(item, "tool")]
    edits = [edit for each in (*items, *tools) for edit in getattr(each, "edits", ())]
    for value in (*items, *tools, *edits):
        declared = {name for cls in type(value).__mro__ for name in vars(cls).get("__annotations__", ())}
        assert set(vars(value)) <= declared
