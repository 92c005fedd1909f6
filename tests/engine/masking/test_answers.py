import pytest

from sentience_engine.masking.answers import as_assignments, asks_for_secret
from sentience_engine.masking.secrets import mask


@pytest.mark.parametrize(
    "reply",
    [
        "What’s the database password?",
        "The push failed. Please paste your **API key** here.",
        "I need the passphrase to unlock it.",
        "Could you share the token for the staging cluster?",
        "What password does the DB use?",
        "Please paste your GitHub personal access token.",
        "What is your Stripe test mode API key?",
        "What's the root user's password?",
        "I'd need the database password.",
        "Let me know the password and I will continue.",
        "What is the value of DB_PASSWORD?",
        "Please paste your GitHub token when ready.",
        "`sudo` is waiting.\n\nPassword:",
    ],
)
def test_a_request_for_a_secret_is_known(reply):
    assert asks_for_secret(reply)


@pytest.mark.parametrize(
    "reply",
    [
        "Which commit has the token fix?",
        "Which branch has the fix for the token?",
        "What is the token count on your side?",
        "I have fixed the code that refreshes the token.",
        "You don't need a password for this, and no need to rotate the secret.",
        "It now has a type check on the password.",
        "The parser now knows which token to skip.",
        "I added a password field. Shall I commit?",
        "What is the password? " + "Never mind, I found another way in. " * 20,
    ],
)
def test_talk_about_secrets_is_no_request(reply):
    assert not asks_for_secret(reply)


@pytest.mark.parametrize(
    ("answer", "secret"),
    [
        ("Tr0ub4dor&3", "Tr0ub4dor&3"),
        ("admin:Kiwi42Box", "Kiwi42Box"),
        ("Kiwi42/Box=", "Kiwi42/Box="),
        ("it is Pa:ss9Word!x", "Pa:ss9Word!x"),
        ("it's `Kiwi42Box!`, I think", "Kiwi42Box!"),
        ("use Zq7mPlumTree91.", "Zq7mPlumTree91"),
    ],
)
def test_the_secret_is_picked_out_of_an_answer(answer, secret):
    assert f'password="{secret}"' in as_assignments(answer).splitlines()


@pytest.mark.parametrize("answer", ["yes", "It is in config/app2.yml", "see https://example.com/v2", "use v1.2.3"])
def test_an_answer_may_hold_none(answer):
    assert as_assignments(answer) == ""


@pytest.mark.parametrize("form", ['"{}"="{}"', "{}\n→ {}"])
def test_an_answer_beside_its_question_is_masked(form):
    question = "What is the password of the test database?"
    assert mask(form.format(question, "Kiwi42Box")) == form.format(question, "[redacted]")
    assert mask(form.format(question, "Skip this")) == form.format(question, "Skip this")


@pytest.mark.parametrize("text", ["password?: PasswordV2Options", '"Where should the password be kept?"="1Password"'])
def test_what_only_looks_like_an_answer_is_left(text):
    assert mask(text) == text
