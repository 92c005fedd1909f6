import subprocess
import sys
from datetime import UTC, datetime

import pytest
from genai_prices import Usage, calc_price
from genai_prices.data import providers
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from sentience_engine.pricing.prices import Prices
from sentience_engine.pricing.rates import cost_at

NOW = "2026-12-20T10:00:00.000Z"
MILLION = (1_000_000, 0, 0, 0)
OWN = "my-model:\n  input: 3\n  output: 15\n  cache_read: 0.3\n  cache_write: 3.75\n"

# The name as recorded, the provider as recorded, and the provider that the library must be asked about.
MODELS = [
    *(
        (model.id, provider.id, provider.id)
        for provider in providers
        if provider.id in ("anthropic", "openai", "deepseek")
        for model in provider.models
        if model.is_match(model.id)
    ),
    ("claude-opus-4-20250514", "anthropic", "anthropic"),
    ("claude-haiku-4-5-20251001", "anthropic", "anthropic"),
    ("claude-3-5-haiku-20241022", "anthropic", "anthropic"),
    ("claude-sonnet-4-20250514[1m]", "anthropic", "anthropic"),
    ("Claude-Opus-4-6[1M]", "anthropic", "anthropic"),
    ("us.anthropic.claude-sonnet-4-5-20250929-v1:0", "anthropic", "aws"),
    ("anthropic.claude-3-5-sonnet-20241022-v2:0", "anthropic", "aws"),
    ("global.anthropic.claude-opus-4-6-v1[1m]", "anthropic", "aws"),
    ("eu.anthropic.claude-opus-4-5-20251101-v1:0", "amazon_bedrock", "aws"),
    ("claude-opus-4-5@20251101", "anthropic", "google"),
    ("claude-3-5-sonnet-v2@20241022", "anthropic", "google"),
    ("claude-opus-4-1@20250805", "anthropic", "google"),
    ("us.anthropic.claude-opus-4-6-v1", "anthropic-bedrock", "aws"),
    ("claude-sonnet-4-5", "google_anthropic_vertex", "google"),
    ("deepseek-v4-pro", "anthropic", "deepseek"),
    ("kimi-k2.5", "anthropic", "moonshotai"),
    ("gemini-2.0-flash-001", "google_genai", "google"),
    ("gemini-2.5-flash-preview-05-20", "google_vertexai", "google"),
    ("gpt-4o-2024-08-06", "openai", "openai"),
    ("gpt-5.4", "anthropic", "openai"),
    ("gemini-2.5-flash", "unknown", "google"),
    ("us.amazon.nova-pro-v1:0", "bedrock", "aws"),
    ("gemini-2.5-pro", "google_genai", "google"),
]
tokens = st.sampled_from([0, 1, 99_999, 100_000, 200_000, 272_000]) | st.integers(0, 300_000)
times = st.datetimes(datetime(2024, 1, 1), datetime(2027, 6, 1), timezones=st.just(UTC))


def cost(prices, model, time, prompt, completion, read, write, hour=0, searches=0, speed="", provider="anthropic"):
    return cost_at(prices.tiers(model, time, speed, provider), (prompt, completion, read, write), hour, searches)


def library_price(model, seller, time, counts, speed):
    prompt, completion, read, write, hour, searches = counts
    usage = Usage(
        input_tokens=prompt + read + write,
        output_tokens=completion,
        cache_read_tokens=read,
        cache_write_tokens=write,
        cache_write_1h_tokens=min(hour, write),
        web_searches=searches,
    )
    name = model.lower().removesuffix("[1m]")
    return calc_price(usage, name, provider_id=seller, genai_request_timestamp=time, price_context={"speed": speed})


def assert_equal_to_library(names, time, counts, speed):
    model, provider, seller = names
    ours = cost(Prices(), model, time.isoformat(), *counts, speed, provider)
    theirs = library_price(model, seller, time, counts, speed)
    if speed == "fast" and theirs.model_price == library_price(model, seller, time, counts, "").model_price:
        assert ours is None
    else:
        assert ours == pytest.approx(float(theirs.total_price), rel=1e-12), model


@settings(max_examples=300, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.sampled_from(MODELS),
    times,
    st.tuples(tokens, tokens, tokens, tokens, tokens, st.integers(0, 3)),
    st.sampled_from(["", "standard", "fast"]),
)
@example(("claude-opus-4-6",) + ("anthropic",) * 2, datetime(2026, 3, 12, 23, 59), (1, 9, 200_000, 0, 0, 0), "")
@example(("claude-opus-4-6",) + ("anthropic",) * 2, datetime(2026, 3, 12, 23, 59), (0, 9, 200_000, 0, 0, 0), "")
@example(("claude-opus-4-6",) + ("anthropic",) * 2, datetime(2026, 3, 13), (1, 9, 200_000, 0, 0, 0), "")
@example(("claude-opus-5-6",) + ("anthropic",) * 2, datetime(2026, 12, 1), (1, 9, 5, 7, 3, 1), "fast")
def test_a_turn_costs_what_the_library_says(names, time, counts, speed):
    assert_equal_to_library(names, time, counts, speed)


def test_every_spelling_of_a_known_model_is_priced():
    for names in MODELS:
        assert_equal_to_library(names, datetime(2026, 12, 1), (10, 500, 250_000, 3000, 2000, 1), "")


def test_prices_that_depend_on_the_hour_change_within_a_day():
    prices = Prices()
    clocks = ["00:29:59.999Z", "00:30:00.000Z", "16:29:59.999Z", "16:30:00.000Z", "18:00:00+02:00"]
    costs = [cost(prices, "deepseek-chat", f"2025-06-01T{clock}", *MILLION) for clock in clocks]
    assert costs == pytest.approx([0.135, 0.27, 0.27, 0.135, 0.27])


@pytest.mark.parametrize(
    ("path", "model"),
    [
        ("arn:aws:bedrock:us-east-1:123456789012:inference-profile", "us.anthropic.claude-opus-4-6-v1"),
        ("arn:aws:bedrock:us-east-1::foundation-model", "anthropic.claude-3-5-sonnet-20241022-v2:0"),
        ("models", "gemini-2.5-pro"),
    ],
)
def test_a_path_that_ends_with_a_model_has_its_price(path, model):
    assert cost(Prices(), f"{path}/{model}", NOW, *MILLION) == cost(Prices(), model, NOW, *MILLION) > 0


def test_a_worked_example():
    assert cost(Prices(), "claude-opus-5-6", NOW, 10, 500, 50_000, 3000, 2000, 1) == pytest.approx(0.05104)


@pytest.mark.parametrize(
    "model",
    [
        "",
        "<synthetic>",
        "claude-opus-9",
        "claude-opus-4-10",
        "claude-opus-4-10-20280101",
        "claude-sonnet-4-6-1",
        "claude-haiku-4-5-mini",
        "global.anthropic.claude-opus-4-55-v1:0",
        "claude-opus-4-50@20280101",
        "arn:aws:bedrock:us-east-1:123456789012:application-inference-profile/abc123",
        "claude-opus-4-10@20280101",
        "deepseek-r1:14b",
        "gpt-oss:20b",
        "odd \ud83d name",
    ],
)
def test_an_unknown_model_is_never_given_an_older_price(model):
    assert cost(Prices(), model, NOW, *MILLION) is None


def test_an_unknown_provider_is_unpriced():
    assert cost(Prices(), "gpt-4o", NOW, *MILLION, provider="my-laptop") is None


@pytest.mark.parametrize("time", ["", "yesterday", "1999", "2026-13-45T00:00:00Z"])
def test_a_turn_without_a_time_has_todays_price(time):
    today = datetime.now(UTC).isoformat()
    assert cost(Prices(), "claude-opus-4-6", time, *MILLION) == cost(Prices(), "claude-opus-4-6", today, *MILLION) > 0


def test_cached_rates_need_no_library_even_on_another_day():
    dear = cost(Prices(), "claude-opus-4-6", "2026-01-05", *MILLION)
    cost(Prices(), "claude-opus-9", NOW, *MILLION)
    script = (
        "import sys; from sentience_engine.pricing.prices import Prices; p = Prices();"
        "from sentience_engine.pricing.rates import cost_at;"
        "print([cost_at(p.tiers(m, t), (10**6, 0, 0, 0)) for m in ('claude-opus-4-6', 'claude-opus-9')"
        " for t in ('2025-12-01', '2026-04-01')], p.error,"
        " {'genai_prices', 'pydantic', 'importlib.metadata', 'yaml'} & set(sys.modules))"
    )
    printed = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert printed == f"{[dear, dear / 2, None, None]} None set()\n"


@pytest.mark.parametrize("damage", [b"", b"\xff\x00", b'[["claude-opus-5-6","","anthropic"],[["0001', b"[1]\n{}"])
def test_a_damaged_cache_mends_itself(home, damage):
    expected = cost(Prices(), "claude-opus-5-6", NOW, *MILLION)
    (cache,) = (home / ".sentience/cache").iterdir()
    cache.write_bytes(damage)
    assert cost(Prices(), "claude-opus-5-6", NOW, *MILLION) == expected == 4
    mended = cache.read_bytes()
    assert cost(Prices(), "claude-opus-5-6", NOW, *MILLION) == expected
    assert cache.read_bytes() == mended != damage


def test_a_cache_that_cannot_be_written_is_harmless(home):
    (home / ".sentience").write_text("not a folder")
    assert cost(Prices(), "claude-opus-5-6", NOW, *MILLION) == 4


def supply(home, text):
    (home / ".sentience").mkdir(exist_ok=True)
    (home / ".sentience/prices.yaml").write_text(text, encoding="utf-8")
    return Prices()


@pytest.mark.parametrize("text", [OWN, "\ufeff" + OWN.replace("\n", "\r\n"), OWN.replace("my-model", "My-Model")])
def test_own_rates_price_an_unknown_model_and_change_the_stamp(home, text):
    before = Prices().stamp
    prices = supply(home, text)
    assert cost(prices, "my-model[1m]", NOW, 10**6, 10**6, 10**6, 10**6) == pytest.approx(22.05)
    assert cost(prices, "my-model", NOW, *MILLION, speed="fast") is None
    assert prices.error is None
    assert before != prices.stamp == Prices().stamp


def test_own_rates_win_over_list_prices(home):
    fast = "  fast: {input: 30, output: 150, cache_read: 3, cache_write: 37.5, cache_write_1h: 60, searches: 10}\n"
    prices = supply(home, OWN.replace("my-model", "claude-opus-4-6") + fast)
    assert cost(prices, "claude-opus-4-6", NOW, *MILLION) == 3
    assert cost(prices, "claude-opus-4-6", NOW, 0, 0, 0, 10**6, 10**6, 1, "fast") == pytest.approx(60.01)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a: [", "cannot read"),
        ("- 1", "must map"),
        ("my-model: 3", "my-model"),
        ("my-model: {input: 1}", "output"),
        (OWN.replace("3\n", "-3\n", 1), "input"),
        (OWN.replace("15", ".nan"), "output"),
        (OWN + "  inptu: 1", "inptu"),
    ],
)
def test_bad_own_rates_are_named_and_list_prices_still_work(home, text, cause):
    prices = supply(home, text)
    assert "prices.yaml" in prices.error
    assert cause in prices.error
    assert "\n" not in prices.error
    assert cost(prices, "my-model", NOW, *MILLION) is None
    assert cost(prices, "claude-opus-5-6", NOW, *MILLION) == 4


def test_openai_and_google_are_priced_with_their_service_tiers():
    def dollars(model, provider, speed=""):
        return cost(Prices(), model, "2027-01-01T00:00:00Z", 100_000, 0, 0, 0, speed=speed, provider=provider)

    standard = dollars("gpt-5.5", "openai")
    assert dollars("gpt-5.5", "openai", "flex") < standard < dollars("gpt-5.5", "openai", "priority")
    assert dollars("gemini-3.1-pro-preview-customtools", "google") == dollars("gemini-3.1-pro-preview", "google") > 0
    assert dollars("gpt-99-codex", "openai") is None
