"""What a file is for, by its path: tests, the settings of a check, dependencies, or nothing that tests depend on."""

from functools import lru_cache

from sentience_engine.rules.sensitive_paths import words

TEST_FOLDERS = words("test tests spec specs __tests__ e2e testdata fixtures integration_test")
TEST_MARKS = (".test.", ".spec.", "_test.", "_spec.", "_tests.", "Test.", "Tests.", "Spec.")
MANIFESTS = words("package.json composer.json pyproject.toml Cargo.toml go.mod Gemfile pubspec.yaml mix.exs")
CHECK_SETTINGS = (
    *(".eslint", "eslint.config", "biome.json", ".golangci", "ruff.toml", ".ruff", ".flake8", ".pylintrc", "mypy.ini"),
    *("pyrightconfig", "tsconfig", ".rubocop", "clippy.toml", "phpstan", ".swiftlint", "detekt", "analysis_options"),
    *("jest.config", "vitest.config", "pytest.ini", "tox.ini", "setup.cfg", ".coveragerc", "codecov", ".stylelint"),
    *(".pre-commit-config", "lefthook", ".lintstaged", ".gitlab-ci", "pyproject.toml", "package.json", ".oxlint"),
)
HOOK_PLACES = ("/.husky/", "/.githooks/", "/.git/hooks/", "/.pre-commit-config.", "lefthook.y")
CHECK_FOLDERS = (*HOOK_PLACES, "/.github/workflows/", "/.circleci/")
INERT_SUFFIXES = (
    *(".md", ".mdx", ".rst", ".txt", ".adoc", ".log", ".pid", ".lock", "ignore", ".gitattributes", ".example", ".bak"),
    *(".png", ".jpg", ".jpeg", ".gif", ".svg", ".ico", ".pdf", ".css", ".scss", "LICENSE", "CHANGELOG", "CODEOWNERS"),
)


@lru_cache(256)
def is_test_file(path: str) -> bool:
    *folders, name = path.split("/")
    if name.startswith(("test_", "conftest.")) or any(mark in name for mark in TEST_MARKS):
        return True
    return not TEST_FOLDERS.isdisjoint(folders[-3:])


def is_manifest(path: str) -> bool:
    name = path.rpartition("/")[2]
    return name in MANIFESTS or (name.startswith("requirements") and name.endswith((".txt", ".in")))


def is_check_settings(path: str) -> bool:
    return path.rpartition("/")[2].startswith(CHECK_SETTINGS) or any(folder in path for folder in CHECK_FOLDERS)


def is_git_hook(path: str) -> bool:
    return any(place in path for place in HOOK_PLACES)


@lru_cache(256)
def can_affect_tests(path: str) -> bool:
    """Documents, pictures, and the dot folders of tools and of CI cannot."""
    folder, _, _ = path.rpartition("/")
    in_tool_folder = any(
        part in (".github", ".git", ".vscode", ".sentiness", ".idea", "docs") for part in folder.split("/")[-3:]
    )
    return not path.endswith(INERT_SUFFIXES) and not in_tool_folder and not folder.endswith("/.claude")
