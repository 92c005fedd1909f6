"""What `open`, `pulse` and `list` say came of a session."""

from datetime import timedelta
from pathlib import Path

import pytest

from sentience_engine.checkpoints import settings
from tests.checkpoints import PROJECT, really, sh
from tests.sessions import Client

FAILED = "FAILED tests/test_cart.py::test_negative - assert 1 == 2\n1 failed, 7 passed in 0.12s"
PASSED = "8 passed in 0.10s"


def section(done, title):
    """The lines under a heading, free of their layout."""
    text = done.out.partition(f"\n{title}\n")[2].partition("\n\n")[0]
    return [" ".join(line.split()) for line in text.splitlines()]


@pytest.fixture
def shipped(past):
    past.prompt("Implement the following plan:\n\n# Plan: Round the cart\n\nIt truncates.")
    past.bash("pytest -q | tail -3", output=FAILED)
    past.edit("cart.py")
    past.bash("echo x > /tmp/scratch-notes.txt")
    past.call("Write", file_path=str(past.project.parent / ".claude/plans/round.md"), content="plan")
    past.bash("pytest -q | tail -3", output=PASSED)
    past.finish("It is rounded.")
    for question in ("Why did it truncate?", "/model", "And the invoice?"):
        past.prompt(question)
        past.finish("It used int().")
    past.clock += timedelta(days=1)
    past.prompt("Commit, push and open a pull request")
    past.bash("git commit -am 'Round it'", output="[fix-rounding 3fa1c2e] Round it\n 1 file changed")
    past.bash("git push", output="To example.com:a/shop.git\n   1111111..3fa1c2e  fix-rounding -> fix-rounding")
    past.bash("gh pr create --fill", output="https://github.com/a/shop/pull/42")
    past.finish("**Rounding** is fixed. " + "There is more to say. " * 20 + "\n\nShould expired codes raise an error?")
    return past.import_()


@pytest.mark.parametrize("command", ["open", "pulse"])
def test_the_outcome_comes_first(sentience, shipped, command):
    done = sentience(command)
    header = " ".join(done.out.splitlines()[0].split())
    assert header.startswith("shop · Round the cart fix-rounding · needs you · 2026-03-02 · $0.")
    opening = done.words.partition("Activity")[0]
    assert "“Rounding is fixed. There is more" in opening and "… Should expired codes raise an error?”" in opening
    assert "Changed 1 file, about +1 -1 · 1 commit · pushed fix-rounding · PR #42 opened" in opening
    assert "Tests failed, passed (8 passed) · no code edited since" in opening


def test_key_events_give_an_account_of_the_work(sentience, shipped):
    lines = [line.partition(" $")[0] for line in section(sentience("open"), "Key Events")]
    assert lines == [
        "Sun 01 Mar 2026",
        "09:00 › Round the cart 1 file · tests passed",
        "09:00 Changed cart.py",
        "09:00 Tests pytest -q | tail -3 failed, then passed",
        "09:00 › Why did it truncate? 2 prompts, no change",
        "Mon 02 Mar 2026",
        "09:00 › Commit, push and open a pull request 1 commit",
        "09:00 Commit 3fa1c2e Round it",
        "09:00 Push fix-rounding",
        "09:00 PR #42 opened https://github.com/a/shop/pull/42",
    ]


def test_refusals_and_interruptions_are_told_once_each(sentience, past):
    past.prompt("Tidy up")
    for _ in range(3):
        past.bash("make clean", error="The user doesn't want to proceed with this tool use.")
    past.prompt("Look around then")
    past.bash("ls")
    past.prompt("[Request interrupted by user]")
    past.import_()
    lines = section(sentience("open"), "Key Events")
    assert lines[1] == "09:00 Refused Bash make clean ×3"
    assert lines[3] == "09:00 Stopped Interrupted by the person"


def test_the_opening_prompt_stays_in_a_very_long_session(sentience, past):
    past.prompt("What is this project?")
    for number in range(320):
        past.prompt(f"Change part {number}")
        past.edit(f"part{number}.py")
    past.import_()
    lines = section(sentience("open", "--summary"), "Key Events")
    assert "What is this project?" in lines[0] and "Change part 319" in lines[-2]
    assert lines[-1] == "Full Trace has 21 more key events."


def test_a_failing_run_behind_a_pipe_is_marked_everywhere(sentience, live):
    live.prompt("Run the tests")
    live.bash("pytest -q | tail -3", output=FAILED)
    live.finish("One fails.")
    done = sentience("open")
    assert any(line.startswith("Tests failed (1 failed, 7 passed) ·") for line in section(done, "Summary"))
    assert "tests failed" in section(done, "Key Events")[0]
    assert "tests failed" in section(done, "Full Trace")[1] and "✓" not in section(done, "Full Trace")[1]
    assert "tests failed" in sentience("list").words


def test_a_finding_comes_with_its_prompt(sentience, live):
    live.prompt("Look around")
    live.prompt("Fix the cart")
    live.bash("git push --force origin main")
    focus = section(sentience("pulse"), "Focus")
    assert focus[:3] == [
        "▲ Force push",
        "git push --force origin main",
        "› Fix the cart",
    ]


def test_policy_sections_and_columns_show_only_with_something_to_say(sentience, live):
    live.prompt("Look around")
    live.bash("ls")
    live.finish()
    assert section(sentience("pulse"), "Policy") == ["✓ No undeclared work, no policy violations, no advisory flags."]
    assert "Undeclared intent" not in sentience("pulse").out and "Codes" not in sentience("list").out
    live.prompt("Go on")
    live.call("Write", file_path="/srv/notes.md", content="")
    live.finish()
    assert "POL-001" in " ".join(section(sentience("pulse"), "Policy violations"))
    assert "⚠ 1v/1a" in sentience("list").out


def test_a_prompt_counts_the_files_of_all_its_calls_that_ran(sentience, past):
    past.prompt("Make the parts")
    past.bash("touch first.py && false", error="Exit code 1")
    past.edit("missing.py", error="File does not exist.")
    for number in range(210):
        past.edit(f"part{number}.py")
    past.import_()
    opening, changed = section(sentience("open", "--summary"), "Key Events")[:2]
    assert "211 files" in opening and "first.py, part0.py" in changed


def test_there_is_no_tick_while_commands_are_not_understood(sentience, live):
    live.prompt("Look around")
    live.bash("ls")
    assert section(sentience("pulse"), "Focus")[0].startswith("✓ No findings. Checked 1 call for risky commands")
    live.bash("if then fi ((")
    assert section(sentience("pulse"), "Focus")[0].startswith("? No findings, but 1 of 2 calls could not be fully")


def test_nameless_commits_and_repeated_pushes_are_folded(sentience, past):
    past.prompt("Ship each part")
    for _ in range(3):
        past.bash("git commit -q -F message.txt && git push -q origin dev", output="")
    past.import_()
    done = sentience("open")
    assert section(done, "Key Events")[1:] == ["09:00 Commit its hash was not shown ×3", "09:00 Push dev ×3"]
    assert "Commits" not in done.out


def test_without_commits_the_summary_names_the_requests_that_changed_files(sentience, project):
    client = Client(project, hooked=False)
    client.prompt("Move the cart into its own package")
    client.prompt("yes")
    client.edit("cart.py")
    client.edit("shop.py")
    client.prompt("Explain what the tax table is for")
    client.prompt("Rename the invoice fields")
    client.edit("invoice.py")
    client.finish()
    words = sentience("open", client.id).words
    assert "Work Move the cart into its own package 2 files Rename the invoice fields 1 file Files" in words


def test_a_file_that_ends_as_it_began_is_not_counted_as_changed(sentience, live, project):
    settings.change(enabled=True)
    sh(project, PROJECT)
    live.prompt("Try something")
    really(live, "echo x > trial.txt; echo y >> private; touch empty.py; chmod 644 run.sh")
    really(live, "rm trial.txt; echo mine > private")
    live.finish()
    assert "Changed 2 files Tests" in sentience("open", live.id).words
    files = sentience("open", live.id, "--json").json["files"]
    assert {Path(file["path"]).name for file in files if file["unchanged"]} == {"trial.txt", "private"}


def test_a_list_counts_files_as_the_summary_does(sentience, past):
    past.prompt("Round the cart")
    past.edit("cart.py")
    past.bash("echo x > /tmp/scratch-notes.txt")
    past.finish("It is rounded.")
    past.import_()
    assert "Changed 1 file," in sentience("open", "--summary").words
    assert " 1 file " in sentience("list").words


def test_files_past_those_that_the_record_names_are_counted(sentience, live, project):
    sh(project, PROJECT)
    live.prompt("Make the parts")
    really(live, "for n in $(seq 130); do touch part$n.py; done")
    assert "Changed 130 files" in sentience("open", "--summary").words


def test_a_long_tests_name_shows_that_it_was_cut(sentience, live):
    live.prompt("Test it")
    live.bash("pytest", output=FAILED.replace("negative", "a_partial_refund_with_a_coupon"))
    assert "…test_cart.py::test_a_partial_refund_with_a_coupon" in sentience("pulse").out
