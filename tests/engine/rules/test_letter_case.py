"""Whether two spellings name one folder depends on the volume."""

import pytest

from sentience_engine.rules.scope import Places


@pytest.mark.parametrize(("home", "is_inside"), [("/Users/dev", True), ("/mnt/c/dev", True), ("/home/dev", False)])
def test_a_project_on_another_machine(home, is_inside):
    assert Places(f"{home}/shop", f"{home}/shop", home).in_scope(f"{home}/Shop/a.py") == is_inside


def test_a_project_on_this_machine(project, home, monkeypatch):
    places = Places(str(project), str(project), str(home))
    other = f"{home}/{project.name.upper()}/a.py"
    monkeypatch.setattr("os.path.samefile", lambda *_: False)
    assert not places.in_scope(other)
    monkeypatch.setattr("os.path.samefile", lambda *_: True)
    assert (places.in_scope(other), places.resolve(other)) == (True, f"{project}/a.py")
