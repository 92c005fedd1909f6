import pytest

from tests.engine.quality.workbench import bench, wait_until  # noqa: F401

# ruff: noqa: F811


@pytest.fixture
def said(bench):
    def lines(*arguments):
        return [" ".join(line.split()) for line in bench(*arguments, "--format", "text").stdout.splitlines()]

    return lines


def test_doctor_says_what_is_missing_and_keeps_its_exit_code(bench, said):
    bench.configure({"stryker": {}, "biome": {}, "deps-diff": {}})
    bench.answer("stryker", "9.6.1")
    bench.tool("biome", r"printf '[/red]\033]0;title' >&2; exit 1")
    assert said("doctor")[:3] == [
        "Not ready",
        "",
        "✗ stryker It has no config. Run `sentiness init-config --check stryker`.",
    ]
    assert "[/red]␛]0;title" in said("doctor")[3]
    assert bench("doctor", "--format", "text").code == bench("doctor", "--json").code == 1
    assert said("init-config") == [
        "✓ stryker wrote stryker.conf.json",
        "– biome has no first config to offer",
        "– deps-diff needs no config",
    ]
    bench.answer("biome", "2.6.12")
    assert said("doctor") == [
        "Ready",
        "",
        "✓ stryker 9.6.1 · stryker.conf.json",
        "✓ biome 2.6.12",
        "✓ deps-diff needs no tool",
    ]


def test_init_lists_its_steps(bench, said):
    bench.commit()
    assert said("init", "--yes", "--checks", "deps-diff", "--install", "--hooks", "--skill", "gemini")[:6] == [
        "✓ config written, with deps-diff",
        "✓ tools installed, and pinned in sentiness.lock",
        "✓ gemini wrote GEMINI.md",
        "✓ baseline stored 0 findings and 0 metrics",
        "✓ pre-commit wrote .git/hooks/pre-commit",
        "✓ pre-push wrote .git/hooks/pre-push",
    ]
    assert said("install-skill", "--agent", "gemini") == ["– gemini GEMINI.md is up to date"]
    assert said("install", "--frozen") == ["Installed the tools that sentiness.lock pins"]
    bench.write({".pre-commit-config.yaml": ""})
    assert said("install-hooks") == ["– pre-commit add its entry to .pre-commit-config.yaml"]


def test_each_change_to_the_baseline_is_put_in_words(bench, said):
    bench.lint({"a.py": "bad\n"})
    assert said("baseline", "init") == ["Stored 1 finding and 0 metrics · .sentiness/baseline.json"]
    bench.write({"a.py": "meh\n"})
    accept = ("accept", "--reason", "Later", "--fingerprint", bench("check").findings[0]["fingerprint"])
    assert [said("baseline", *verb)[0].partition(" · ")[0] for verb in (accept, accept, ["prune"], ["update"])] == [
        "Accepted the finding",
        "The finding was accepted already",
        "Dropped 1 finding and kept 1",
        "No metric is new or better",
    ]


@pytest.mark.parametrize(
    ("files", "headline", "evidence"),
    [
        ({"a.py": "bad\n"}, "Blocked", "result.json"),
        ({".sentiness/baseline.json": "{"}, "No report: the job failed", "stderr.log"),
    ],
)
def test_a_job_is_followed_in_words(bench, said, files, headline, evidence):
    bench.lint(files)
    job = said("check", "--background")[0].split()[-3]
    wait_until(lambda: said("status", job)[0] != "Running")
    assert said("status", job)[::2] == [headline, f"See .sentiness/jobs/{job}/{evidence}"]
    id = said("pending")[0].split()[0]
    assert bench("pending", "--format", "text", "ack", id).stdout == f"Acknowledged {id}\n"
    assert said("pending") == ["Nothing is pending"]
