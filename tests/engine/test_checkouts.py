import subprocess

from sentience_engine.system.git import checkouts


def git(folder, *arguments):
    identity = ["-c", "user.name=Dev", "-c", "user.email=dev@example.com"]
    subprocess.run(["git", *identity, *map(str, arguments)], cwd=folder, check=True, capture_output=True)


def test_from_any_working_tree_all_are_found_and_the_main_one_is_first(project, home):
    assert checkouts(str(project)) == []
    git(project, "init")
    git(project, "commit", "--allow-empty", "-m", "First")
    trees = [project, home / "fix", home / "my feature"]
    for number, tree in enumerate(trees[1:]):
        git(project, "worktree", "add", "-b", f"branch-{number}", tree)
    for tree in trees:
        found = checkouts(str(tree / "not" / "made"))
        assert (found[0], set(found)) == (str(project), set(map(str, trees)))


def test_a_repository_that_is_kept_elsewhere_has_its_one_tree(project, home):
    git(project, "init", "--separate-git-dir", home / "store")
    assert checkouts(str(project)) == [str(project)]


def test_a_damaged_pointer_leaves_the_tree_itself(project):
    (project / ".git").write_bytes(b"gitdir: \0\xff")
    assert checkouts(str(project)) == [str(project)]
