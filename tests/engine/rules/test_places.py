import pytest

from sentience_engine.rules.scope import Places, home_of, inside
from sentience_engine.sources.claude_code.own_files import ClaudeFiles


def places(project, home, *added):
    return Places(str(project), str(project), str(home), added, agents=[ClaudeFiles()])


def test_scope(project, home):
    here = places(project, home, "~/docs")
    for path in ("a", "~/docs/a", "/var/tmp/a", "/dev/null", "~/.claude/plans/a", "~/.claude/projects/p/memory/a"):
        assert here.in_scope(path), path
    for path in ("~/notes/a", "../shop2/a", "/etc/a", "~/.claude/projects/p/a.jsonl", "~/\0\ud83d"):
        assert not here.in_scope(path), path


def test_home_is_never_temporary():
    here = places("/tmp/p", "/tmp/a/home")
    assert [here.is_temporary(path) for path in ("~/x", "x", "/tmp/a", "/tmp/b")] == [False, False, False, True]


def test_links(project, home):
    (project / "out").symlink_to(home / "notes")
    (home / "alias").symlink_to(project)
    here = places(home / "alias", home)
    assert here.in_scope(str(project / "a"))
    assert not here.in_scope("out/a")
    assert here.in_scope("out", follow=False)


def test_worktrees(project, home):
    own = project / ".git/worktrees/fix"
    own.mkdir(parents=True)
    (home / "fix").mkdir()
    (own / "gitdir").write_text(f"{home}/fix/.git\r\n")
    (own / "commondir").write_text("../..\n")
    (home / "fix/.git").write_text(f"gitdir: {own}\n")
    assert places(project / "api", home).in_scope("~/fix/a")
    assert places(home / "fix", home).in_scope("~/shop/a")
    assert places("/Users/a/p/.claude/worktrees/x", "/Users/a").in_scope("/Users/a/p/b")


def test_repository_of_dotfiles_does_not_widen_the_scope(project, home):
    (home / ".git").mkdir()
    assert not places(project, home).in_scope("~/notes")


def test_removing_a_stale_socket_loses_nothing(project, home):
    here = places(project, home)
    assert here.in_scope("~/run/app.sock", follow=False)
    assert not here.in_scope("~/run/app.sock")
    assert not here.in_scope("~/run/app.db", follow=False)


def test_other_machines(project, home):
    here = places("C:\\Users\\x\\shop", home_of("C:\\Users\\x\\shop"))
    assert here.resolve("..\\a") == here.resolve("~/a") == here.resolve("/c/Users/x/a") == "C:/Users/x/a"
    assert here.in_scope("c:\\users\\x\\Shop\\a")
    assert [home_of(cwd) for cwd in ("/Users/a/b", "/root/a", str(project))] == ["/Users/a", "/root", str(home)]
    assert inside("/a", "/") and not inside("/ab", "/a")


@pytest.mark.parametrize("depth", [0, 3, 1500])
def test_a_link_is_followed_however_far_above_a_path_it_is(project, home, depth):
    (project / "out").symlink_to(home / "notes")
    rest = "a/" * depth + "file"
    assert places(project, home).real(f"{project}/out/{rest}") == f"{home}/notes/{rest}"
