"""A record with the optional `*_facts` keys, from which the outcome and the findings are read with no other file."""

import json
from pathlib import Path

RECORD = str(Path(__file__).with_name("v1-facts") / "record.jsonl")


def test_the_outcome_and_the_findings_come_from_the_record_alone(run):
    session = json.loads(run("sentience", "open", RECORD, "--json").stdout)
    outcome = session["outcome"]
    assert [(commit["hash"], commit["subject"]) for commit in outcome["commits"]] == [("1234abc", "Fix the cart")]
    assert (outcome["tests"]["verdict"], outcome["last_reply"]) == ("failed", "All tests pass. Shall I push?")
    assert [finding["rule"] for finding in session["findings"]] == ["untested-claim"]
    assert session["spend"]["client_cost_usd"] == 0.05
    assert run("sentience", "verify", RECORD).returncode == 0
