import json
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentience_engine.masking.scanning import HintFinder
from sentience_engine.masking.secrets import REDACTED, credential_kinds, excerpt, has_credential, mask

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
UNSPACED = ("请用§登录", "これ§です", "İİ é§", "\x1b[32m§\x1b[0m", r"\u001b[1m§\033[0m", "a%3D§")
PASSWORD = "Heron" + "vqk41x"


def forms(name):
    """One model-labelled form a line, with § for the secret and ⏎ for a line break."""
    lines = (Path(__file__).parent / "forms" / f"{name}.txt").read_text("utf-8").splitlines()
    return [line.replace("⏎", "\n") for line in lines]


PLACES = forms("keys")
HARMLESS = forms("harmless")


@pytest.mark.parametrize("token", TOKENS)
def test_tokens_are_known_by_shape(token):
    for place in ("§", "use §.", "echo '§'", "x=§ y", r"printf 'a\n§'", "https://§@example.com", *UNSPACED):
        assert mask(place.replace("§", token)) == place.replace("§", REDACTED)
        assert has_credential(place.replace("§", token))


def test_colours_hide_nothing():
    token = TOKENS[0]
    assert mask(f"\x1b[01;31m{token[:4]}\x1b[m\x1b[K{token[4:]}\x1b[0m ok") == f"\x1b[01;31m{REDACTED}\x1b[0m ok"
    json_line = '\x1b[34m"password"\x1b[0m: \x1b[32m"§"\x1b[0m'
    assert mask(json_line.replace("§", PASSWORD)) == json_line.replace("§", REDACTED)


@pytest.mark.parametrize(("name", "secret"), [("keys", BODY), ("passwords", PASSWORD)])
def test_secrets_are_known_by_their_place(name, secret):
    for place in forms(name):
        masked = place.replace("§", REDACTED)
        assert mask(place.replace("§", secret)) == masked
        assert has_credential(place.replace("§", secret)), place
        assert mask(masked) == masked
        assert not has_credential(masked), place


@pytest.mark.parametrize("secret", ["0f3a9c1e" * 4, "c6832855-c30d-4b34-a795-a8cd1e6a64df", f"a+{BODY}/b=="])
@pytest.mark.parametrize("place", ["STRIPE_KEY=§", "api_key: §", "the token is § now", "Bearer §", "x-shop-key: §"])
def test_keys_come_in_many_alphabets(place, secret):
    assert mask(place.replace("§", secret)) == place.replace("§", REDACTED)


def test_the_shared_forms(shared):
    for line in (shared / "secrets.jsonl").read_text("utf-8").splitlines():
        case = json.loads(line)
        secret = "".join(case["secret"] or ())
        text = case["text"].replace("@@", secret, 1)
        assert has_credential(text) == bool(secret), text
        assert secret[:8] not in mask(text) if secret else mask(text) == text


def test_a_key_header_swallows_nothing_else():
    header, *_, footer = KEY.split("\n")
    command = f"grep -c -e {header} /Users/ann/projects/keys && git push --force && grep -e '{footer}' a"
    assert mask(command) == command
    assert mask(f"echo '{KEY[:70]}' > k && git push") == f"echo '{REDACTED}' > k && git push"


@pytest.mark.parametrize("between", ["\n", "\r\n", "\\n", "\n    12→", '\\n" +\n  "', "\n+", "\nid_rsa:3:", " "])
def test_a_key_goes_however_its_lines_are_shown(between):
    lines = KEY.replace(BODY, BODY * 2).split("\n")
    for shown in (lines, lines[1:]):
        assert BODY[:8] not in mask(between.join(shown))


def test_each_credential_is_named_once():
    text = f"GITHUB_TOKEN={TOKENS[0]} mysql -p{PASSWORD} && PASSWORD={PASSWORD}\n{KEY}"
    assert credential_kinds(text) == ["GitHub token", "password", "private key"]


def test_a_long_value_goes_whole():
    assert mask(f"Authorization: Bearer {BODY * 200} then") == f"Authorization: Bearer {REDACTED} then"


@given(st.text("abAB é密"))
def test_hints_are_the_same_with_and_without_the_automaton(text):
    finder = HintFinder(["ab", "aba", "b ", "aa"], {})
    before = finder.find(text)
    finder.find(" " * 100_000)
    assert finder.find(text) == before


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
        ("password: §", "qWxKpLmZrTbN"),
        ("A=1\nPASSWORD=§\nB=2", "k9;(x>y;z)"),
        ("postgres://ann:§@db/shop", "p@ss/w0rd"),
        ("curl -H 'Cookie: theme=dark; sid=§' localhost", "abc123"),
        ("before\n§\nafter", KEY),
        ("before\n§", KEY[:60]),
    ],
)
def test_the_whole_secret_goes(place, secret):
    assert mask(place.replace("§", secret)) == place.replace("§", REDACTED)


def test_ordinary_text_is_left_alone():
    for text in HARMLESS:
        assert mask(text) == text
        assert not has_credential(text), text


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
        "AKIA" + "IOSFODNN7EXAMPLE",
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
        "    assert excerpt(text, 200) == text and not has_credential(text)\n"
        "import sys; assert not {'ahocorasick_rs', 'sentience_engine.masking.searches.places'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_no_labelled_command_is_touched(shared):
    for line in (shared / "shell-commands.jsonl").read_text().splitlines():
        case = json.loads(line)
        assert case["risky"] or mask(case["command"]) == case["command"]
