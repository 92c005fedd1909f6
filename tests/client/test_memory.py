import json

from tests.engine.memory.sessions import SOLVED, STUCK

ERROR = "ModuleNotFoundError: No module named 'settings_loader'"


def shell(*commands):
    return [[{"tool": "Bash", "input": {"command": command}}] for command in commands]


def attached(home, session_id, kind):
    """What the client did with the hooks' answers: additional_context went to the model, system_message to the user."""
    [transcript] = home.glob(f".claude/projects/*/{session_id}.jsonl")
    attachments = [json.loads(line).get("attachment", {}) for line in transcript.read_text().splitlines()]
    return [str(each["content"]) for each in attachments if each.get("type") == f"hook_{kind}"]


def memory(run, *arguments):
    return json.loads(run("sentience", "memory", *arguments, "--json", check=True).stdout)


def test_a_fix_from_two_sessions_reaches_the_model_in_a_third(claude, run, home, project):
    def session(failing="python3 app.py"):
        turns = [*shell(failing, "PYTHONPATH=lib python3 app.py"), "It runs."]
        session_id = claude({"prompt": "Run the app", "turns": turns})["session_id"]
        return attached(home, session_id, "additional_context")

    (project / "lib").mkdir()
    (project / "lib" / "settings_loader.py").touch()
    (project / "app.py").write_text("import settings_loader")
    run("sentience", "memory", "init", "--scope", "user", "--no-model", check=True)
    assert session() == session() == []
    [draft] = memory(run, "review", "list")
    assert (draft["problem"], draft["sessions"], draft["cost_usd"] > 0) == (f"`python3 app.py` fails: {ERROR}", 2, True)
    memory(run, "review", "confirm", draft["id"])

    for failing in ("python3 app.py", "python3 app.py 2>&1 | tail -3"):
        [told] = session(failing)
        assert "A past note" in told
        assert "Worked: Added `PYTHONPATH=lib`" in told
    assert memory(run, "review", "list") == []
    assert memory(run, "status")["last_error"] is None


def test_a_struggle_is_learnt_and_shown_to_the_user_alone_in_another_project(claude, run, home):
    def attempt(code, words):
        return [*shell(f"echo '{code}' > app.py", "python3 app.py"), words]

    run("sentience", "memory", "init", "--scope", "user", "--no-model", check=True)
    then = {STUCK: attempt("import tomllib", "I used tomllib."), SOLVED: ["Good."]}
    claude({"prompt": "Load the settings", "turns": attempt("import settings_loader", "I imported it."), "then": then})
    [stored] = memory(run, "review", "confirm", "--all")

    (home / "billing").mkdir()
    session_id = claude({"prompt": f"I get {ERROR}", "turns": ["I see."]}, project=home / "billing")["session_id"]
    [shown] = attached(home, session_id, "system_message")
    assert f"possibly related ({stored['id']})" in shown
    assert "Did not work: I imported it." in shown
    assert "Worked: I used tomllib." in shown
    assert attached(home, session_id, "additional_context") == []
