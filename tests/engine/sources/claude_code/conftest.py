import subprocess

import pytest


@pytest.fixture
def shell(project, home):
    (home / ".gitconfig").write_text("[user]\nname = Test\nemail = test@example.com\n")
    return lambda script: subprocess.run(script, shell=True, cwd=project, check=True, capture_output=True)
