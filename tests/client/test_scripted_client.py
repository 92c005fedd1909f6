"""The scripted client does what the other tests rely on."""


def shell(command):
    return [{"tool": "Bash", "input": {"command": command}}]


def test_an_api_error_ends_the_run(claude):
    turns = [shell("ls"), {"status": 400, "message": "Your credit balance is too low"}]
    ledger = claude({"prompt": "Look around", "turns": turns}, exit_code=1)
    assert ledger["client"]["is_error"]
    assert ledger["totals"]["turns"] == 1


def test_later_prompts_go_to_the_same_session(claude, project, home):
    claude({"prompt": "Make a", "turns": [shell("touch a"), "Made."], "then": {"Make b": [shell("touch b"), "Made."]}})
    assert {path.name for path in project.iterdir()} == {"a", "b"}
    assert len(list(home.glob(".claude/projects/*/*.jsonl"))) == 1


def test_a_person_allows_one_call_and_refuses_the_next(claude, project):
    terminal = claude.interactive(
        {"prompt": "Make two files", "turns": [shell("touch one"), shell("touch other"), "."]}
    )
    terminal.enter("Make two files")
    terminal.wait_for("Do you want to proceed?")
    assert not (project / "one").exists()
    terminal.answer("Do you want to proceed?", "Enter")
    terminal.wait_until((project / "one").exists)
    terminal.wait_for("touch other")
    terminal.answer("Do you want to proceed?", "Escape")
    terminal.wait_for("Interrupted")
    terminal.enter("/exit")
    terminal.wait_until(lambda: not terminal.is_running())
    assert not (project / "other").exists()
