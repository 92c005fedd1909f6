"""Prompts that an earlier release flagged are judged again from the conversation."""

import pytest

from sentience_engine.masking.secrets import REDACTED
from sentience_engine.model import events, messages
from sentience_engine.sessions.review import Review
from tests.engine.analysis.test_findings_in_context import TOKEN


@pytest.mark.parametrize(
    ("said", "stays"),
    [("--- PASS: TestRoundsHalves (0.00s)", False), (f"Use {TOKEN}", True), (f"Use {REDACTED}", True), (None, True)],
)
def test_a_credential_finding_goes_only_when_the_conversation_disproves_it(said, stays):
    recorded = events.Prompted(line_id="p1", text=REDACTED, risks=("credential-prompt",))
    conversation = [messages.Prompt(id="p1", text=said)] if said else []
    (reread,) = Review("s", "/work/shop", conversation, stores_text=True).apply([recorded])
    assert bool(reread.risks) == stays
