"""What every command has in common."""

import shutil
import signal
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from sentience_engine import __version__
from sentience_tui.cli.main import command_parser
from tests.sessions import Client

SCRIPTS = tomllib.loads((Path(__file__).parents[3] / "pyproject.toml").read_text())["project"]["scripts"]


@pytest.mark.parametrize("script", SCRIPTS)
def test_every_script_gives_its_version(run, script):
    assert run(script, "--version").stdout == f"{script} {__version__}\n"


def test_off_a_terminal_the_bare_command_prints_a_guide(run):
    done = run("sentience")
    assert (done.returncode, "sentience init claude-code" in done.stdout) == (0, True)


@pytest.mark.parametrize("command", ["open", "pulse", "status", "verify", "export", "browse", "tail"])
def test_an_unknown_target_is_a_one_line_error(run, live, command):
    live.prompt("go")
    done = run("sentience", command, "nonesuch")
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)


def test_a_mistyped_command_gets_a_guess(run):
    done = run("sentience", "puls")
    assert (done.returncode, "Did you mean: sentience pulse?" in done.stderr) == (2, True)


@pytest.mark.parametrize(
    ("typed", "instead"),
    [("profile resolve --agent-id a", "pulse"), ("profile snapshots", "pulse")],
)
def test_a_command_of_the_governors_names_what_replaces_it(run, typed, instead):
    done = run("sentience", *typed.split())
    assert (done.returncode, done.stdout, f"run: sentience {instead}" in done.stderr) == (2, "", True)


@pytest.mark.parametrize(
    ("typed", "choice"),
    [("profile", "validate"), ("memory", "reindex"), ("memory review", "reject"), ("quality baseline", "prune")],
)
def test_a_missing_verb_lists_the_verbs(run, typed, choice):
    done = run("sentience", *typed.split())
    assert (done.returncode, choice in done.stderr) == (3 if "quality" in typed else 2, True)
    assert done.stderr.endswith(f"For examples, run: sentience {typed} --help\n")


@pytest.mark.parametrize("command", ["pulse", "open", "status", "verify", "export"])
def test_slow_reading_is_noted_on_a_terminal(sentience, live, monkeypatch, command):
    live.prompt("go")
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setattr(signal, "alarm", lambda seconds: seconds and signal.raise_signal(signal.SIGALRM))
    assert sentience(command).err.endswith("…\n")


def test_quality_takes_json_as_the_other_commands_do():
    parse = command_parser("quality", "sentiness").parse_args
    assert parse(["check"]).format == parse(["check", "--format", "text", "--json"]).format == "json"


def test_help_is_a_command_too(run):
    assert run("sentience", "help", "pulse").stdout == run("sentience", "pulse", "--help").stdout != ""


def test_a_system_error_names_the_path_and_the_next_step(run):
    done = run("sentience", "profile", "export", "nowhere/team.yaml")
    assert done.returncode == 1
    assert done.stderr.startswith("sentience profile: nowhere/team.yaml: no such file or directory; check the path")


@pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")
@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("sentience pu", "pulse"),
        ("sentience pulse --fail-on h", "high"),
        ("sentience memory review con", "confirm"),
        ("sentience profile validate te", "team.yaml"),
        ("sentience profile accept force", "force-push"),
        ("sentiness base", "baseline"),
        ("sentience open ab", "abc-1"),
        ("sentience analyze policy-violations ab", "abc-1"),
    ],
)
def test_bash_completes(run, home, project, monkeypatch, typed, offered):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=":")
    for session_id in ("abc-1", "xyz", "ab$(echo expanded)"):
        Client(project, session_id).prompt("go")
    (home / "team.yaml").touch()
    words = typed.split()
    script = run("sentience", "completion", "bash", "--script", words[0]).stdout
    ask = f'COMP_WORDS=({typed}); COMP_CWORD={len(words) - 1}; _shtab_{words[0]}; echo "${{COMPREPLY[@]}}"'
    done = subprocess.run(["bash"], input=f"{script}\n{ask}", cwd=home, capture_output=True, text=True)
    assert done.stdout.split() == [offered]
