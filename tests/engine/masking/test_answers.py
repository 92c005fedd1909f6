import pytest

from sentience_engine.masking.answers import as_assignments, asks_for_secret
from sentience_engine.masking.secrets import mask

PROSE = "Be careful, as the whole team shares that database. " * 8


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
        "DB 비밀번호를 알려주세요.",
        "배포하려면 **API 키**가 필요합니다.",
        "비밀번호가 무엇인가요?",
        "データベースのパスワードを教えてください。",
        "APIキーをここに入力していただけますか？",
        "请提供数据库密码。",
        "密碼是什麼？",
        "Пришлите, пожалуйста, пароль от базы.",
        "Wie lautet das Datenbankpasswort?",
        "Quel est le mot de passe de la base ?",
        "J’ai besoin de votre clé API.",
        "¿Cuál es la contraseña?",
        "Qual é a senha do banco?",
        "Qual è la password?",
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
        "비밀번호 검증을 추가했습니다. 문제가 있으면 알려주세요.",
        "토큰이 필요하지 않습니다.",
        "パスワードを入力すると、ログインできます。",
        "请提供密码重置页面的地址。",
        "Я добавил поле «пароль». Укажите ветку.",
        "Ich habe das Passwortfeld ergänzt. Wie lautet der Branch?",
        "J'ai ajouté le mot de passe au formulaire.",
        "Añadí la contraseña. ¿Cuál es la rama?",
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
        ("! echo plum42tree | python3 unlock.py", "plum42tree"),
        ("! gh secret set DB --body plum42tree", "plum42tree"),
        ("Kiwi42Box입니다", "Kiwi42Box"),
        ("はい、「Kiwi42Box」です。", "Kiwi42Box"),
        (f"It is plum42tree. {PROSE}", "plum42tree"),
        (f"{PROSE * 100} It is plum42tree.", "plum42tree"),
        (f"{PROSE} It is Kiwi42Box. {PROSE}", "Kiwi42Box"),
        ("Zq7mX2" * 100, "Zq7mX2" * 100),
    ],
    ids=lambda text: text[:20],
)
def test_the_secret_is_picked_out_of_an_answer(answer, secret):
    assert f'password="{secret}"' in as_assignments(answer).splitlines()


@pytest.mark.parametrize("answer", ["yes", "It is in config/app2.yml", "see https://example.com/v2", "use v1.2.3"])
def test_an_answer_may_hold_none(answer):
    assert as_assignments(answer) == ""


@pytest.mark.parametrize(
    "command",
    [
        "python3 login.py",
        "cd tools && saml2aws login",
        "aws sso login --profile prod2024",
        "gcloud auth login --project shop-123456",
        "git checkout feature/SHOP-1234",
    ],
)
def test_the_names_in_a_command_that_follows_a_request_are_left(command):
    assert as_assignments(f"! {command}") == ""


def test_the_ids_in_the_middle_of_a_long_answer_are_left():
    assert as_assignments(f"{PROSE} commit b8d967c, ticket ENT-221, src/H264Encoder.java {PROSE}") == ""


@pytest.mark.parametrize("form", ['"{}"="{}"', "{}\n→ {}"])
def test_an_answer_beside_its_question_is_masked(form):
    question = "What is the password of the test database?"
    assert mask(form.format(question, "Kiwi42Box")) == form.format(question, "[redacted]")
    assert mask(form.format(question, "Skip this")) == form.format(question, "Skip this")


@pytest.mark.parametrize("text", ["password?: PasswordV2Options", '"Where should the password be kept?"="1Password"'])
def test_what_only_looks_like_an_answer_is_left(text):
    assert mask(text) == text
