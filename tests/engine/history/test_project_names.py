import pytest

from sentience_engine.history.filters import project_name


@pytest.mark.parametrize(
    ("project", "name"),
    [
        ("/home/dev/shop/", "shop"),
        ("C:\\Users\\dev\\shop", "shop"),
        ("/home/dev/shop/.claude/worktrees/109/core", "shop/109"),
        ("/home/dev/shop/.worktrees/1", "shop/1"),
        ("/", "/"),
        (None, ""),
    ],
)
def test_a_project_is_named_as_its_user_knows_it(project, name):
    assert project_name(project) == name
