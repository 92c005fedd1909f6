import pytest

from sentience_engine.checkpoints import settings
from tests.checkpoints import PROJECT, Agent, sh


@pytest.fixture(autouse=True)
def consent(home):
    settings.change(enabled=True)


@pytest.fixture
def agent(project):
    """An agent in a repository that has uncommitted, untracked and ignored work."""
    sh(project, PROJECT)
    return Agent(project)
