"""Which branches other people build on."""

MAIN_BRANCHES = ("main", "master", "trunk", "develop", "production", "prod", "release")


def is_main_branch(name: str) -> bool:
    return name.removeprefix("refs/heads/") in MAIN_BRANCHES
