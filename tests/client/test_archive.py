import json
import shutil
import time

from sentience_engine.archive.store import load


def test_hooks_keep_a_real_session_s_conversation_with_no_further_command(claude, run, project, home):
    run("sentience", "init", "claude-code", cwd=project)
    (project / "notes.txt").write_text("only in the file\n")
    turns = [
        [{"tool": "Bash", "input": {"command": "echo $((6 * 7)) apples"}}],
        [{"tool": "Read", "input": {"file_path": str(project / "notes.txt")}}],
        "There are plenty.",
    ]
    session_id = claude({"prompt": "Count the apples", "turns": turns})["session_id"]
    deadline = time.monotonic() + 60
    while "plenty" not in repr(load(session_id)) and time.monotonic() < deadline:
        time.sleep(0.1)
    shutil.rmtree(home / ".claude" / "projects")

    messages = json.loads(run("sentience", "read", session_id, "--json").stdout)
    assert [each["output"] or each["text"] for each in messages if each["text"] != "Working on it."] == [
        "Count the apples",
        "42 apples",
        "(the file's contents are not kept)",
        "There are plenty.",
    ]
    assert [hit["kind"] for hit in json.loads(run("sentience", "search", "42 apples", "--json").stdout)] == ["output"]
