import pytest

from sentience_engine.rules.claims import read_claims


def claims_tests_pass(reply):
    return "tests" in read_claims(reply)


CLAIMS = """
All 42 tests pass.
The suite is green.
Fixed the rounding bug and the test passes now.
Done. **All tests are passing** ✅
Tests: 42 passed, 0 failed
I ran the tests and they all pass.
I ran the test suite and everything passes.
The 3 tests that were failing now pass.
The tests in `tests/test_cart.py` pass.
No API changes, and all tests still pass.
The change passes all existing tests.
`test_total` now passes.
I verified that the tests pass. Want me to commit?
All tests pass, so you should be able to merge.
The tests ran successfully.
- 12/12 tests passing
`npm test` passes with no failures.
42 passed in 0.31s
All tests (unit and integration) pass.
""".strip().split("\n")
OTHERS = """
The tests should pass now.
Run the tests to check that they pass.
3 tests still fail.
40 tests pass, but 2 fail.
Tests: 40 passed, 2 failed
Do the tests pass?
The tests don't pass yet.
The tests are not passing.
Not all tests pass.
None of the tests pass.
No tests passed.
Once the tests pass, you can merge.
Merge it if the tests pass.
Make sure the tests pass before merging.
I hope the tests pass.
I couldn’t confirm that the tests pass.
I'll get the tests passing next.
The tests passed before my change.
All tests pass except test_total.
The test passes a list to the function.
You asked for "all tests pass".
Run pytest and check the suite is green.
- [ ] Tests pass
I added a test for the password form.
The build passed.
The logic is right, so the tests pass. I did not run the tests.
""".strip().split("\n")


@pytest.mark.parametrize("reply", CLAIMS)
def test_claims(reply):
    assert claims_tests_pass(reply)


@pytest.mark.parametrize("reply", [*OTHERS, "", "You would see:\n```\n42 passed in 1s\n```"])
def test_other_replies(reply):
    assert not claims_tests_pass(reply)


def test_a_long_reply_is_read_at_both_ends():
    middle = "More on the test layout. " * 100_000
    assert claims_tests_pass(f"All tests pass. {middle}")
    assert claims_tests_pass(f"{middle}\nAll tests pass.")
    assert claims_tests_pass("a line\n" * 5000 + "All tests pass.")
    assert not claims_tests_pass(middle)
