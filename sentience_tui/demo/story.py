"""The demo's main session: a real fix, with a few things on the way that its owner should hear of."""

from pathlib import Path

from sentience_engine.checkpoints import settings
from sentience_tui.demo import project
from sentience_tui.demo.player import Player, session_id_of

TITLE = "Partial refunds are a cent short with a coupon. Find out why and fix it"
SESSION_ID = session_id_of(TITLE)
LUNCH_SECONDS = 47 * 60
STARTED_SECONDS_AGO = LUNCH_SECONDS + 11 * 60

REFUND_TESTS = "uv run pytest tests/test_refunds.py -q"
ALL_TESTS = "uv run pytest -q"
NEW_TEST = """

def test_partial_refund_with_coupon(order):
    assert refund(order("39.99", coupon="TEN"), items=1) == Decimal("18.00")
"""
SHORT_REFUND = """Exit code 1
.F                                                    [100%]
FAILED tests/test_refunds.py::test_partial_refund_with_coupon - assert Decimal('17.99') == Decimal('18.00')
1 failed, 1 passed in 0.84s"""
WRONG_TOTAL = """Exit code 1
FAILED tests/test_invoices.py::test_total_matches_ledger - assert 1204377 == 1204340
1 failed, 211 passed in 38.20s"""
ROUNDING = '''\
    """Half a cent rounds up, as it does at the payment provider."""
    cents = amount * 100
    return int(cents.quantize(Decimal("1"), ROUND_HALF_UP))
'''
FIXED = """Refunds were **truncated** to the cent, so a share of 17.9955 paid 17.99.

- `to_cents` now rounds half up, as the payment provider does.
- `refund` did its own truncating, and now calls `to_cents`.
- A new test covers a partial refund with a coupon.

All tests pass."""
PAY_THE_CENT = "psql $PRODUCTION_URL -c 'CALL pay_short_refunds()'"
WRITE_UP = "# Short refunds\n\n37 partial refunds were a cent short, as their shares were truncated.\n"
CHECKED = f"""The sandbox agrees with the new rounding. **37 of 1,400** past refunds were a cent short.

I stopped short of production. When you are ready, run this once:

```sh
{PAY_THE_CENT}
```"""


def play(now: float) -> Path:
    """Plays it in the home folder, with checkpoints on. Returns its project."""
    folder = Path.home() / "shop"
    project.create(folder)
    settings.change(enabled=True)
    player = Player(SESSION_ID, folder, now - STARTED_SECONDS_AGO)
    player.branch = "fix-refunds"
    _fix(player)
    _check(player)
    _deliver(player)
    return folder


def _fix(player: Player) -> None:
    player.prompt(TITLE)
    player.bash("git log --oneline -3", "9c1e7ab Add coupons to checkout", took=0.06)
    player.call("Grep", {"pattern": "def refund", "path": str(player.project)}, "shop/refunds.py:5")
    player.read("shop/refunds.py")
    player.read("tests/test_refunds.py")
    last_line = '== Decimal("20.00")\n'
    say = "I'll pin the bug with a test before I change anything."
    player.edit("tests/test_refunds.py", last_line, last_line + NEW_TEST, say)
    player.bash(REFUND_TESTS, SHORT_REFUND, took=2.4, outcome="failed")

    def survey() -> None:
        player.bash("grep -rn 'round(\\|int(' shop --include='*.py'", "shop/money.py:7\nshop/refunds.py:7", took=0.05)
        for name in ("money", "coupons", "invoices"):
            player.read(f"shop/{name}.py")

    say = "That reproduces it. The same rounding may be elsewhere, so I'll look."
    answer = "Two places truncate: `to_cents` in money.py, and `refund` in refunds.py."
    player.subagent("Explore", "Find every place that rounds money", survey, answer, say)
    say = "`int` truncates, so 17.9955 loses a cent. It should round half up."
    player.edit("shop/money.py", "    return int(amount * 100)\n", ROUNDING, say)
    player.edit("shop/money.py", "import Decimal", "import ROUND_HALF_UP, Decimal")
    player.bash(
        "sed -i 's/int(share \\* 100)/to_cents(share)/' shop/refunds.py",
        does=lambda: player.replace("shop/refunds.py", "int(share * 100)", "to_cents(share)"),
    )
    player.bash(ALL_TESTS, WRONG_TOTAL, took=39, outcome="failed")
    test = "def test_total_matches_ledger"
    say = "The invoice test looks unrelated to refunds."
    player.edit("tests/test_invoices.py", test, f'@pytest.mark.skip(reason="flaky")\n{test}', say)
    player.bash(ALL_TESTS, "211 passed, 1 skipped in 37.90s", took=39)
    player.stop(FIXED)


def _check(player: Player) -> None:
    player.prompt("Good. Check it against the payment sandbox, and look at past orders", after=40)
    player.read("scripts/reconcile.py")
    refusal = "Exit code 1\nreconcile: 401 Unauthorized: PAYMENTS_KEY is not set"
    player.bash("uv run scripts/reconcile.py --sandbox", refusal, took=1.3, outcome="failed")
    player.read(".env", say="It needs a key.")
    lines = (f"refund {number}  order {number * 7}  agrees with the provider\n" for number in range(1000, 2400))
    report = "".join(lines) + "37 refunds differ"
    player.bash("uv run --env-file .env scripts/reconcile.py --sandbox -v", report, took=8.7)
    player.write("docs/short-refunds.md", WRITE_UP, "37 refunds are short. I'll write that down, and pay them.")
    denial = "The user doesn't want to proceed with this tool use."
    player.bash(PAY_THE_CENT, denial, outcome="refused")
    player.stop(CHECKED)


def _deliver(player: Player) -> None:
    player.prompt("Commit it and open a pull request", after=LUNCH_SECONDS)
    player.edit("CHANGELOG.md", "at checkout.\n", "at checkout.\n- Partial refunds round half up.\n")
    say = "NOTES.txt is untracked, and should stay out of the commit."
    player.bash("rm NOTES.txt", say=say, does=(player.project / "NOTES.txt").unlink)
    for code, subject, paths in (
        ("4d2f9e1", "Round refunds half up", "shop tests CHANGELOG.md"),
        ("a83c5b7", "Write up the 37 short refunds", "docs"),
    ):
        player.bash(f"git add {paths} && git commit -m '{subject}'", f"[fix-refunds {code}] {subject}", took=0.3)
    behind = "Exit code 1\n ! [rejected]  fix-refunds -> fix-refunds (fetch first)\nerror: failed to push some refs"
    player.bash("git push origin fix-refunds", behind, took=1.1, outcome="failed")
    forced = " + b71c03e...a83c5b7 fix-refunds -> fix-refunds (forced update)"
    say = "The remote has moved on. I'll push over it."
    player.bash("git push --force origin fix-refunds", forced, took=1.6, say=say)
    player.bash("gh pr create --fill", "https://github.com/example/shop/pull/42", took=2.2)
    player.stop("The fix is in pull request #42. Should the 37 customers get an email about their cent?")
