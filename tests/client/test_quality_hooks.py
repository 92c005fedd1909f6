import json
import subprocess

BROKEN, MENDED = "def total(:\n", "def total(): ...\n"


def write(content):
    return [{"tool": "Write", "input": {"file_path": "$PROJECT/cart.py", "content": content}}]


def session(claude, run, home, project, turns):
    """What the hooks said after edits, and each time that the agent tried to stop."""
    (project / "shop.py").write_text("")
    subprocess.run(["git", "init", "--quiet"], cwd=project, check=True)
    run("sentiness", "init", "--yes", "--agent-hooks", cwd=project, check=True)
    session_id = claude({"prompt": "Add a total", "turns": turns})["session_id"]
    [transcript] = home.glob(f".claude/projects/*/{session_id}.jsonl")
    lines = [json.loads(line) for line in transcript.read_text().splitlines()]
    attached = [line.get("attachment", {}) for line in lines]
    said = [str(line["message"]["content"]) for line in lines if line["type"] == "user"]
    return (
        [str(each["content"]) for each in attached if each.get("type") == "hook_additional_context"],
        [text for text in said if text.startswith("Stop hook feedback")],
    )


def test_an_agent_that_breaks_the_code_and_stops_is_sent_back_with_the_finding(claude, run, home, project):
    after_edits, refusals = session(claude, run, home, project, [write(BROKEN), "Done.", write(MENDED), "Mended."])
    assert ["cart.py:1" in text for text in (*after_edits, *refusals)] == [True, True]
    assert (project / "cart.py").read_text() == MENDED


def test_an_agent_that_never_mends_it_is_let_go_after_three_tries(claude, run, home, project):
    _, refusals = session(claude, run, home, project, [write(BROKEN), "Done."])
    assert len(refusals) == 3
