"""Databases and deployment targets that exist to be thrown away, known by the words of the command."""

import re

_TEST_ENVIRONMENT = r"(?:\b[A-Z]+_ENV=|--env[= ])test(?:ing)?\b"
_TEST_DATABASE = r"(?i)(?:drop database(?: if exists)?|dropdb(?: --if-exists| -f| --force| -[Uhp] \S+)*) \W?(\w+)\W*$"
_LOCAL_TARGET = (
    r"--(?:kube-)?context[= ](?:kind-|k3d-|minikube|docker-desktop|orbstack|colima|rancher-desktop)"
    r"|--(?:network|registry)[= ](?:http://)?(?:localhost|127\.0\.0\.1|hardhat)(?![\w.-])"
    r"| push (?:localhost|127\.0\.0\.1):\d"
)


def is_test_database(act: str, script: str) -> bool:
    """Whether an act that drops data names a test database, or runs in the test environment wherever it comes."""
    named = re.search(_TEST_DATABASE, act)
    if named:
        return "test" in named[1].lower().split("_")
    arguments = act.partition(" (in ")[0].split()[1:]
    commands = [each for each in re.split(r"[;&|\n]", script) if all(word in each for word in arguments)]
    return bool(commands) and all(re.search(_TEST_ENVIRONMENT, each) for each in commands)


def is_local_target(act: str) -> bool:
    return re.search(_LOCAL_TARGET, act) is not None
