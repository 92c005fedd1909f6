import pytest

from sentience_engine.checkpoints import settings
from tests.checkpoints import Agent, sh

PROJECT = r"""
git init -q -b main
mkdir -p src/deep empty build
seq 20 > src/a.py; echo b > src/deep/b.py; printf 'x\0y' > logo.bin; ln -s src/a.py link
echo run > run.sh; chmod 755 run.sh; echo mine > private; chmod 600 private; chmod 750 src/deep
printf '.env\nbuild/\ndata/\n*.pyc\n' > .gitignore
git add .; git commit -qm one
echo 'an idea that is not committed' >> src/a.py
echo 'my notes' > NOTES.txt; echo 'KEY=1' > .env; echo out > build/out.js
"""


@pytest.fixture(autouse=True)
def consent(home):
    settings.change(enabled=True)


@pytest.fixture
def agent(project):
    """An agent in a repository that has uncommitted, untracked and ignored work."""
    sh(project, PROJECT)
    return Agent(project)
