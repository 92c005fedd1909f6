import os
import subprocess
import sys
import time
from pathlib import Path

import pytest
from hypothesis import settings

from tests.sessions import Client

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

SHARED = Path(__file__).parents[2] / "shared"
_DISPLAY = ("NO_COLOR", "FORCE_COLOR", "COLUMNS")
SCRIPTS = Path(sys.executable).parent


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """Every test gets a scratch HOME, UTC, and none of the user's own settings."""
    folder = tmp_path_factory.mktemp("home")
    for name in list(os.environ):
        if name.startswith(("SENTIENCE_", "CLAUDE_", "CODEX_", "GEMINI_", "OPENCODE_", "XDG_")) or name in _DISPLAY:
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("TZ", "UTC")
    time.tzset()
    return folder


@pytest.fixture
def project(home):
    folder = home / "shop"
    folder.mkdir()
    return folder


@pytest.fixture
def live(project):
    """A session that hooks are watching."""
    return Client(project)


@pytest.fixture
def past(project):
    """A session that only its transcript knows of."""
    return Client(project, hooked=False)


@pytest.fixture
def shell(project, home):
    """Runs a script in the project, where git knows who commits."""
    (home / ".gitconfig").write_text("[user]\nname = Test\nemail = test@example.com\n")
    return lambda script: subprocess.run(script, shell=True, cwd=project, check=True, capture_output=True)


@pytest.fixture
def shared():
    """Reference material beside the checkout. The tests that use it are extra."""
    if not SHARED.is_dir():
        pytest.skip("needs ../shared")
    return SHARED


@pytest.fixture
def run(home):
    """Runs an installed script as a user would: run("sentience", "list")."""

    def run(script, *arguments, input="", cwd=home, **options):
        command = [SCRIPTS / script, *map(str, arguments)]
        return subprocess.run(command, input=input, cwd=cwd, capture_output=True, text=True, timeout=120, **options)

    return run
