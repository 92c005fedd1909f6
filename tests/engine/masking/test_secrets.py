import json
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentience_engine.masking.secrets import REDACTED, excerpt, has_credential, mask

# Tokens are put together here, so that no scanner takes this file for a leak.
BODY = "q7Zr4Kd9Wm2Xv8Lp3Tn6Hb5Jc1Fg0YsAeUoi"
PREFIXES = (
    "ghp_ gho_ ghs_ github_pat_ glpat- sk- sk-ant-api03- sk-proj- sk_live_ rk_test_ whsec_ AIza ya29. xoxb- xapp- "
    "npm_ hf_ gsk_ pypi-Ag hvs. dckr_pat_ lin_api_ xai- tskey-auth- ATATT 123456789:AA"
)
TOKENS = [
    *(prefix + BODY for prefix in PREFIXES.split()),
    "AKIA" + "QWJRPTLMZNBVXKHD",
    "dop_v1_" + "0f3a9c1e" * 8,
    f"SG.{BODY[:22]}.{BODY}",
    f"eyJ{BODY}.eyJ{BODY}.{BODY}",
]
KEY = "-----BEGIN RSA PRIVATE" + f" KEY-----\n{BODY}\n{BODY}\n-----END RSA PRIVATE KEY-----"
PLACES = r"""
export GITHUB_TOKEN=§; echo deployed
DB_PASSWORD="§" npm start
PGPASSWORD='§' psql -h db
docker run -e MYSQL_ROOT_PASSWORD=§ -p 3306:3306 mysql
STRIPE_KEY=§ && make
SECRET_KEY_BASE=§
DB_PASS=§
- name: DB_PASSWORD  value: §
printf 'A=1\nSTRIPE_KEY=§\n' > .env
<password>§</password>
aws_secret_access_key = §
{"client_secret": "§", "name": "shop"}
curl -d "{\"password\": \"§\"}" localhost
curl -d 'user=ann&password=§&next=1' localhost
  password: §
apiKey: '§',
api_key: str = "§"
os.environ["API_TOKEN"] = "§"
connect(user="ann", password="§")
//registry.example/:_authToken=§
Server=db;User Id=sa;Password=§;Encrypt=true
tool --password § --verbose
tool --api-key=§
tool --token "§"
helm install --set auth.rootPassword=§ db
mysql -u root -p§ shop
mysql -e "select 1;" -p'§'
curl -s -u ann:§ https://example.com
curl --user 'ann:§' https://example.com
sshpass -p § ssh -p 22 host
docker login -u ann -p § example.com
redis-cli -h db -a § ping
echo § | sudo -S ls
echo "§" | docker login --password-stdin
openssl rsa -passin pass:§ -in a.pem
aws configure set aws_secret_access_key §
curl -H 'Authorization: Bearer §' localhost
curl -H "authorization: Basic §" localhost
{"Authorization": "token §"}
curl -H 'X-Api-Key: §' localhost
git clone https://ann:§@example.com/a.git
redis://:§@cache:6379/0
https://example.com/a?access_token=§&page=2
https://example.com/a?page=2&sig=§
ALTER USER ann WITH PASSWORD '§';
CREATE USER ann IDENTIFIED BY '§';
my password is § and the user is ann
The API key is §.
the password for staging is `§`
""".strip("\n").split("\n")
HARMLESS = r"""
git checkout 3f786850e387550fdab836ed7e6dc881de23001b
id=123e4567-e89b-12d3-a456-426614174000 key=123e4567-e89b-12d3-a456-426614174000
sha256:e9364ed6c11c123f24e708f3747d460eaee680ac57ec82799b4b9975408bf803
cache_key=3f786850e387550fdab836ed7e6dc881de23001b
export GITHUB_TOKEN=$TOKEN API_KEY="${API_KEY}" SECRET=$(cat file) PASSWORD=`pass show db`
echo ${DB_PASSWORD:-} ${API_TOKEN:?unset}
token: ${{ secrets.GITHUB_TOKEN }}
curl -H "Authorization: Bearer $TOKEN" -u "$USER:$PASS" https://example.com:8080/a@b
postgres://ann:${PASSWORD}@db/shop
SyntaxError: Unexpected token: '}'
create(max_tokens=100, token_count=5, tokenizer="gpt2", eos_token="</s>")
mkdir -p x && ssh -p 22 host && docker run -u 1000:1000 -p 80:80 app
mysql -u root -p shop
find /var/lib/mysql -print
docker login --password-stdin example.com
token = get_token()
token = tokens[0]
self.password = password
connect(password=password, token=self.token)
api_key = os.environ["API_KEY"]
const token = await fetchToken();
def login(password: str, token: Optional[str] = None):
if password == expected and token != other:
sorted(rows, key=len)
kubectl get secret shop-tls-2024-prod -n web
TOKEN=$gh_token_v2 run
def connect(self, passwd=None):
if password is None:
token = b64encode(pair).decode()
token = user1.token
user_pass = '%s:%s' % pair
To allow it, pass allow_dynamic=True or pass BearerAuth2(token)
socks5://<username>:<password>@proxy
items.map(token => token.trim())
PWD=/home/ann TOKEN_FILE=/run/secrets/token SSH_KEY=~/.ssh/id_rsa
grep -rn "password=" src
pytest tests/test_token.py::test_refresh -k password
SyntaxError: Unexpected token: foo
error: invalid password: please try again
--- PASS: TestTotal (0.00s)
The password is wrong, and the token is expired.
Explain bearer authentication and the risk-assessment-framework in task-management-system
Add a login with password reset
pip install sk-learn-extra-components
git@github.com:ann/shop.git ssh://git@example.com:22/a
fetch(url, {credentials: "include"})
-----BEGIN CERTIFICATE-----
Fix the rounding bug in src/cart.py and make its test pass
""".strip("\n").split("\n")


@pytest.mark.parametrize("token", TOKENS)
def test_tokens_are_known_by_shape(token):
    for place in ("§", "use §.", "echo '§'", "x=§ y", r"printf 'a\n§'", "https://§@example.com"):
        assert mask(place.replace("§", token)) == place.replace("§", REDACTED)
    assert has_credential(f"use {token}")


@pytest.mark.parametrize("place", PLACES)
def test_secrets_are_known_by_their_place(place):
    masked = place.replace("§", REDACTED)
    for secret in (BODY, "0f3a9c1e" * 4):
        assert mask(place.replace("§", secret)) == masked
        assert has_credential(place.replace("§", secret))
    assert mask(masked) == masked
    assert not has_credential(masked)


@pytest.mark.parametrize(
    ("place", "secret"),
    [
        ("my password is §", "swordfish"),
        ("password: §", "swordfish"),
        ("PASSWORD='§' run", "correct horse; battery"),
        ("PASSWORD=§ run", "p@ss&w,rd!"),
        ("PASSWORD=§ run", "123456"),
        ("PASSWORD='§' run", "$ecr3t!"),
        ("password = §", "hunter2"),
        ("postgres://ann:§@db/shop", "p@ss/w0rd"),
        ("curl -H 'Cookie: theme=dark; sid=§' localhost", "abc123"),
        ("before\n§\nafter", KEY),
        ("before\n§", KEY[:60]),
    ],
)
def test_the_whole_secret_goes(place, secret):
    assert mask(place.replace("§", secret)) == place.replace("§", REDACTED)


@pytest.mark.parametrize("text", HARMLESS)
def test_ordinary_text_is_left_alone(text):
    assert mask(text) == text
    assert not has_credential(text)


@pytest.mark.parametrize(
    "text",
    [
        "echo 'API_KEY=demo' > .env",
        "POSTGRES_PASSWORD=postgres",
        "postgres://user:password@localhost/db",
        "PASSWORD=password123 SECRET_KEY=test-secret-key-123 TOKEN=changeme1",
        "API_KEY=your-api-key-here",
        "API_KEY=<your key>",
        "existingSecret: shop-db-v2",
        "TOKEN=ghp_" + "x" * 36,
        "grep 'BEGIN RSA PRIVATE KEY' -r .",
    ],
)
def test_a_placeholder_is_no_credential(text):
    assert not has_credential(text)


@pytest.mark.parametrize("text", [KEY, "ghp_" + "EXAMPLEexample" * 2 + "EXAMPLE00", "mysql -pTr0ub4dor"])
def test_credentials(text):
    assert has_credential(text)


@given(st.lists(st.sampled_from(PLACES + HARMLESS), max_size=6), st.integers(0, 300))
def test_an_excerpt_is_the_masked_text_cut(lines, limit):
    text = "\n".join(lines).replace("§", BODY)
    masked = mask(text)
    assert BODY[:5] not in masked
    assert mask(masked) == masked
    assert excerpt(text, limit) == (masked if len(masked) <= limit else f"{masked[: limit - 1]}…"[:limit])


@pytest.mark.parametrize("place", ["§", "https://ann:§@example.com", "TOKEN='§'"])
def test_a_secret_across_the_cut_leaks_nothing(place):
    text = "run " + place.replace("§", TOKENS[0]) + " x" * 100_000
    assert all(BODY[:2] not in excerpt(text, limit) for limit in range(70))


def test_an_excerpt_of_a_huge_text():
    assert excerpt("TOKEN=" + BODY * 500_000, 50) == f"TOKEN={REDACTED}…"
    assert excerpt(KEY.replace(BODY, BODY * 200) + " then this", 50) == f"{REDACTED} then this"


def test_an_excerpt_can_be_encoded():
    assert excerpt("a\ud83d b 🙂", 20) == "a\ufffd b 🙂"


def test_ordinary_calls_compile_no_pattern():
    code = (
        "import re; from sentience_engine.masking.secrets import excerpt, has_credential; re._compile = None\n"
        "for text in 'git status && pytest -q', '/home/ann/shop/src/cart.py', 'make its test pass':\n"
        "    assert excerpt(text, 200) == text and not has_credential(text)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_no_labelled_command_is_touched(shared):
    for line in (shared / "shell-commands.jsonl").read_text().splitlines():
        case = json.loads(line)
        assert case["risky"] or mask(case["command"]) == case["command"]
