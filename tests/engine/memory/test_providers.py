# ruff: noqa: F811
import io
import json
import os
import threading
from array import array
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from sentience_engine.errors import SentienceError
from sentience_engine.memory import diagnostics
from sentience_engine.memory.providers.choice import provider_for
from sentience_engine.memory.providers.language_model import INPUT_BYTES
from sentience_engine.memory.settings import load_settings
from tests.engine.memory.ollama_mock import DIGEST, ollama  # noqa: F401
from tests.engine.memory.sessions import (
    ERROR,
    GIVING_UP,
    INJECTED,
    NO_SUBCOMMAND,
    STUCK,
    TOKEN,
    Session,
    configure,
    confirm,
    drafts,
    experiences,
    learn,
    memory_store,
)


def chat(content, reason="stop"):
    return 200, {"message": {"role": "assistant", "content": content}, "done_reason": reason}


def test_ollama_summarises_recalls_and_judges(ollama):
    first = learn()
    assert (first.problem, first.lessons, first.summarised_by) == ("Mocks leak", ["Reset"], "ollama:qwen3:4b-instruct")
    with memory_store() as store:
        assert store.experiences.vectors("ollama:qwen3-embedding:0.6b") == {first.id: array("f", [0.6, 0.8]).tobytes()}
    ollama.answers |= {"Digest": DIGEST | {"solution": "Inject it"}, "BetterFix": {"new_is_better": True}}
    assert first.id in Session().struggle(fix=INJECTED)
    assert confirm().change == "evolved"
    assert diagnostics.faults() == []


def test_the_judge_can_turn_down_a_recall_and_a_match(ollama):
    learn()
    ollama.answers |= {"Relevance": {"number": 0}, "SameProblem": {"same_problem": False}}
    ollama.answers["Digest"] = DIGEST | {"problem": "Timers leak"}
    assert Session().struggle(error="RangeError: too many timers") == ""
    assert confirm().change == "stored"


def test_what_is_sent_is_masked_and_fits_the_context(ollama, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", ollama.llm["ollama"]["baseUrl"])  # through it, /api/embed would not be recognised
    session = Session()
    session.say(f"Use the token {TOKEN}")
    for _ in range(100):
        session.call("Bash", f"{TOKEN} 失敗 " * 300, failed=True, command="make")
    session.reply("I rebuilt it.")
    session.say(STUCK)
    session.say(GIVING_UP)
    assert confirm().experience.solution is None
    [request] = [each for each in ollama.requests if each.get("format", {}).get("title") == "Digest"]
    assert (request["stream"], request["think"], request["options"]["temperature"]) == (False, False, 0)
    assert len(request["messages"][1]["content"].encode()) < INPUT_BYTES + 10 < 2 * request["options"]["num_ctx"]
    assert TOKEN not in json.dumps(ollama.requests)


@pytest.mark.parametrize(
    ("forced", "said"),
    [
        ((404, {"error": "model 'qwen3:4b' not found"}), "not found"),
        ((503, {"error": "queue is full"}), "queue is full"),
        (chat('{"problem": "Mo', "length"), "cut off"),
        (chat("Sure! Here it is"), "unusable"),
        (chat(json.dumps(DIGEST | {"solution": None})), "left out the solution"),
        (chat(json.dumps(DIGEST | {"problem": ""})), "what the problem was"),
        (chat(json.dumps(DIGEST)), "ollama"),  # and so no embedding
    ],
)
def test_a_failed_summary_keeps_the_draft(ollama, forced, said):
    Session().struggle()
    ollama.forced = forced
    with pytest.raises(SentienceError, match=said):
        confirm()
    assert (len(drafts()), experiences()) == (1, [])


@pytest.mark.parametrize("is_hanging", [False, True])
def test_hooks_do_without_a_provider_that_fails_or_hangs(ollama, is_hanging):
    configure()
    experience = learn()
    configure(llm=ollama.llm | {"hookDeadlineSeconds": 0.1})
    ollama.forced, ollama.is_hanging = (500, {"error": "no model"}), is_hanging
    assert experience.id in Session().struggle(ending=GIVING_UP)
    assert [draft.outcome for draft in drafts()] == ["abandoned"]
    assert [fault.component for fault in diagnostics.faults()] == ["ollama"]


@pytest.mark.skipif("TEST_OLLAMA_URL" not in os.environ, reason="set TEST_OLLAMA_URL and TEST_OLLAMA_MODEL")
def test_a_real_ollama_speaks_the_protocol():
    model = os.environ["TEST_OLLAMA_MODEL"]
    server = {"baseUrl": os.environ["TEST_OLLAMA_URL"], "completionModel": model, "embeddingModel": model}
    Session().struggle(ending=GIVING_UP)
    configure(llm={"provider": "ollama", "ollama": server})
    provider = provider_for(load_settings())
    provider.check()
    experience = confirm().experience
    with memory_store() as store:
        [hit] = provider.rank(experience.text, [experience], store.experiences.vectors(f"ollama:{model}"))
    assert hit.score == pytest.approx(1, abs=0.01)
    configure(llm={"provider": "ollama", "ollama": server | {"completionModel": "never-pulled"}})
    with pytest.raises(SentienceError, match="not found"):
        provider_for(load_settings()).check()


@pytest.fixture
def aws(monkeypatch, tmp_path):
    """Dummy credentials, no region, and two profiles."""
    pytest.importorskip("boto3")
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"):
        monkeypatch.setenv(name, "testing")
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    keys = "aws_access_key_id = testing\naws_secret_access_key = testing\n"
    config = tmp_path / "aws-config"
    config.write_text(f"[profile work]\nregion = eu-west-3\n{keys}[profile home]\nregion = ap-south-1\n{keys}")
    monkeypatch.setenv("AWS_CONFIG_FILE", str(config))
    monkeypatch.setenv("AWS_SHARED_CREDENTIALS_FILE", os.devnull)


@pytest.mark.parametrize(
    ("settings", "variables", "region"),
    [
        ({}, {"AWS_REGION": "eu-central-1", "AWS_DEFAULT_REGION": "us-west-2"}, "eu-central-1"),
        ({}, {"AWS_REGION": "", "AWS_DEFAULT_REGION": "us-west-2", "AWS_PROFILE": "work"}, "us-west-2"),
        ({}, {"AWS_PROFILE": "work"}, "eu-west-3"),
        ({"profile": "home"}, {"AWS_PROFILE": "work"}, "ap-south-1"),
        ({"region": "ca-central-1"}, {"AWS_REGION": "eu-central-1", "AWS_PROFILE": "work"}, "ca-central-1"),
    ],
)
def test_bedrock_uses_the_region_that_the_user_chose(aws, monkeypatch, settings, variables, region):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    configure(llm={"provider": "bedrock", "bedrock": settings})
    assert provider_for(load_settings()).runtime.meta.endpoint_url == f"https://bedrock-runtime.{region}.amazonaws.com"


def test_bedrock_guesses_no_region(aws):
    configure(llm={"provider": "bedrock"})
    with pytest.raises(SentienceError, match="no AWS region is set"):
        provider_for(load_settings()).embed("A test.")


@pytest.fixture
def bedrock(aws):
    from botocore import stub

    configure(llm={"provider": "bedrock", "bedrock": {"completionModel": "a-model", "region": "eu-west-1"}})
    provider = provider_for(load_settings())
    sent = []
    provider.runtime.meta.events.register("provide-client-params.*.*", lambda params, **_: sent.append(dict(params)))
    with stub.Stubber(provider.runtime) as stubber:
        yield provider, stubber, sent
        stubber.assert_no_pending_responses()


def converse(block, reason):
    usage = {"inputTokens": 1, "outputTokens": 1, "totalTokens": 2}
    message = {"role": "assistant", "content": [block]}
    return {"output": {"message": message}, "stopReason": reason, "usage": usage, "metrics": {"latencyMs": 1}}


def test_bedrock_answers_under_a_schema_and_embeds(bedrock):
    provider, stubber, sent = bedrock
    stubber.add_response("converse", converse({"text": json.dumps(DIGEST)}, "end_turn"))
    stubber.add_response(
        "invoke_model", {"body": io.BytesIO(b'{"embedding": [0, 2]}'), "contentType": "application/json"}
    )
    assert provider.read_note(ERROR).solution == "Isolate"
    assert provider.embed(ERROR) == array("f", [0, 1]).tobytes()
    schema = json.loads(sent[0]["outputConfig"]["textFormat"]["structure"]["jsonSchema"]["schema"])
    assert (schema["required"], schema["additionalProperties"]) == (list(DIGEST), False)
    assert json.loads(sent[1]["body"]) == {"inputText": ERROR}
    assert "temperature" not in sent[0]["inferenceConfig"]


def test_bedrock_forces_a_tool_when_the_model_has_no_structured_output(bedrock):
    provider, stubber, sent = bedrock
    call = {"toolUseId": "1", "name": "answer", "input": DIGEST}
    stubber.add_client_error("converse", "ValidationException")
    stubber.add_response("converse", converse({"toolUse": call}, "tool_use"))
    assert provider.read_note(ERROR).solution == "Isolate"
    assert sent[1]["toolConfig"]["toolChoice"] == {"tool": {"name": "answer"}}


def test_bedrock_asks_in_words_when_the_model_takes_no_constraint(bedrock):
    provider, stubber, sent = bedrock
    for _ in range(2):
        stubber.add_client_error("converse", "ValidationException")
    stubber.add_response("converse", converse({"text": f"```json\n{json.dumps(DIGEST)}\n```"}, "end_turn"))
    assert provider.read_note(ERROR).solution == "Isolate"
    assert not sent[2].keys() & {"outputConfig", "toolConfig"}


def test_bedrock_failures_are_named(bedrock):
    provider, stubber, _ = bedrock
    stubber.add_response("converse", converse({"text": json.dumps(DIGEST)}, "max_tokens"))
    stubber.add_client_error("converse", "AccessDeniedException", http_status_code=403)
    for _ in range(3):
        stubber.add_client_error("converse", "ValidationException", "The provided model identifier is invalid.")
    for said in ("max_tokens", "AccessDenied", "identifier is invalid"):
        with pytest.raises(SentienceError, match=said):
            provider.read_note(ERROR)


def test_bedrock_makes_one_short_attempt_in_a_hook(bedrock):
    config = provider_for(load_settings(), deadline=0).runtime.meta.config
    assert (config.retries["total_max_attempts"], config.read_timeout < 1) == (1, True)


class BedrockHandler(BaseHTTPRequestHandler):
    """Speaks the two calls of bedrock-runtime, and answers each question by its schema's title."""

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        answer = {"embedding": [3, 4]}
        if self.path.endswith("/converse"):
            schema = json.loads(request["outputConfig"]["textFormat"]["structure"]["jsonSchema"]["schema"])
            answer = converse({"text": json.dumps(self.server.answers[schema["title"]])}, "end_turn")
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def bedrock_server(aws, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), BedrockHandler) as server:
        server.answers = {"Digest": DIGEST}
        monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        configure(llm={"provider": "bedrock", "bedrock": {"completionModel": "a-model", "region": "eu-west-1"}})
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize("provider", ["ollama", "bedrock_server"])
def test_the_confirm_command_stores_then_evolves_with_either_provider(request, run, provider):
    server = request.getfixturevalue(provider)

    def confirmed(fix, code=0):
        Session().mend(fix)
        done = run("sentinel", "review", "confirm", "--recent", "--json")
        assert done.returncode == code, done.stderr
        return json.loads(done.stdout)[0]["result"]

    assert confirmed("bun run test") == "stored"
    server.answers |= {"Digest": DIGEST | {"solution": "Inject it"}, "BetterFix": {"new_is_better": True}}
    assert confirmed("env wrap bun run test") == "evolved"
    server.answers["Digest"] = {"problem": 7}
    assert confirmed("sudo wrap bun run test", code=1) == "failed"
    [experience] = experiences()
    assert (experience.solution, experience.summarised_by.split(":")[0] in provider, len(drafts())) == (
        "Inject it",
        True,
        1,
    )
    assert experience.error_signatures == [NO_SUBCOMMAND]
