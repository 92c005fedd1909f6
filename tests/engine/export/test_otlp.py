import os
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from sentience_engine.history import sessions
from sentience_engine.record import catalog
from sentience_engine.system.times import seconds
from tests.sessions import Client

service = pytest.importorskip("opentelemetry.proto.collector.trace.v1.trace_service_pb2")


@pytest.fixture
def receiver():
    """An OTLP/HTTP receiver on the official protobuf definitions."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = service.ExportTraceServiceRequest.FromString(self.rfile.read(int(self.headers["Content-Length"])))
            server.requests.append((self.path, self.headers))
            server.spans += [s for each in request.resource_spans for scope in each.scope_spans for s in scope.spans]
            self.send_response(server.status)
            self.send_header("Content-Type", server.content_type)
            self.send_header("Location", "/elsewhere")
            self.end_headers()
            self.wfile.write(server.body or server.answer.SerializeToString())

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.spans, server.status, server.body = [], [], 200, b""
        server.answer, server.content_type = service.ExportTraceServiceResponse(), "application/x-protobuf"
        server.address = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


@pytest.fixture
def client(project):
    client = Client(project)
    client.prompt("Fix the cart")
    client.push = client.bash("git push --force # API_KEY=k7Qw2Zr9Lm4Xv8Tb1Nc6", error="Exit code 1")
    client.inner = client.bash("ls", agent="a1")
    client.finish()
    return client


@pytest.fixture
def send(run, receiver):
    def send(**variables):
        arguments = ("export", "--format", "otlp", "--endpoint", receiver.address)
        return run("sentience", *arguments, env=os.environ | variables)

    return send


def attributes(span):
    return {each.key: getattr(each.value, each.value.WhichOneof("value")) for each in span.attributes}


def test_a_session_is_one_trace_with_its_own_times_and_stable_ids(client, receiver, send):
    done = send(OTEL_EXPORTER_OTLP_TRACES_ENDPOINT=f"{receiver.address}/not-named", OTEL_EXPORTER_OTLP_HEADERS="a=b")
    assert (done.returncode, done.stderr) == (0, "Sent 7 spans.\n")
    assert [(path, headers["a"]) for path, headers in receiver.requests] == [("/v1/traces", "b")]
    spans = {span.span_id: span for span in receiver.spans}
    (root,) = (span for span in spans.values() if not span.parent_span_id)
    assert root.name == "invoke_agent claude-code" and len({span.trace_id for span in spans.values()}) == 1
    for span in spans.values():
        assert span is root or span.parent_span_id in spans
        assert root.start_time_unix_nano <= span.start_time_unix_nano <= span.end_time_unix_nano
        assert span.end_time_unix_nano <= root.end_time_unix_nano
    calls = {attributes(span).get("gen_ai.tool.call.id"): span for span in spans.values()}
    push, row = calls[client.push], next(row for row in client.rows() if row.id == client.push)
    assert push.start_time_unix_nano == round(seconds(row.time) * 1000) * 10**6
    assert push.end_time_unix_nano - push.start_time_unix_nano == 12 * 10**6
    assert (push.name, push.status.code) == ("execute_tool Bash", push.status.STATUS_CODE_ERROR)
    assert attributes(push)["sentience.target"].endswith("API_KEY=[redacted]")
    assert attributes(spans[calls[client.inner].parent_span_id])["gen_ai.agent.id"] == "a1"
    inputs = [attributes(span).get("gen_ai.usage.input_tokens", 0) for span in spans.values()]
    assert sum(inputs) == 3 * (10 + 300 + 4000)

    first, receiver.spans = receiver.spans, []
    send()
    assert receiver.spans == first


@pytest.mark.parametrize("status", [400, 401, 307])
def test_a_refusal_or_a_redirect_is_an_error(client, receiver, send, status):
    receiver.status = status
    done = send()
    assert (done.returncode, len(done.stderr.splitlines()), len(receiver.requests)) == (1, 1, 1)
    assert f"HTTP {status}" in done.stderr


def test_a_partial_refusal_is_an_error(client, receiver, send):
    receiver.answer.partial_success.rejected_spans = 2
    receiver.answer.partial_success.error_message = "too old"
    done = send()
    assert done.returncode == 1 and "rejected 2 of the spans ('too old')" in done.stderr


@pytest.mark.parametrize(
    ("body", "code"), [(b'{"partialSuccess": {"rejectedSpans": "2"}}', 1), (b'{"partialSuccess": {}}', 0), (b"OK", 0)]
)
def test_an_answer_in_json_is_understood(client, receiver, send, body, code):
    receiver.content_type, receiver.body = "application/json", body
    assert send().returncode == code


def test_a_missing_certificate_is_named(client, receiver, send, home):
    receiver.address = receiver.address.replace("http:", "https:")
    done = send(OTEL_EXPORTER_OTLP_CERTIFICATE=str(home / "absent.pem"))
    assert done.returncode == 1 and "absent.pem" in done.stderr


@pytest.mark.parametrize(
    ("provider", "model", "name"),
    [
        ("anthropic", "claude-opus-4-6", "anthropic"),
        ("anthropic", "us.anthropic.claude-opus-4-6-v1", "aws.bedrock"),
        ("anthropic", "claude-opus-4-5@20251101", "gcp.vertex_ai"),
        ("mistralai", "mistral-large-latest", "mistral_ai"),
        ("ollama", "qwen3:4b", "ollama"),
    ],
)
def test_a_turn_has_the_conventions_names(client, provider, model, name):
    from sentience_engine.export.spans import Trace

    reading = sessions.read(catalog.find(client.id), keep_rows=True)
    turn = next(iter(reading.state.turns.all()))
    turn.provider, turn.model = provider, model
    span = next(Trace(reading.state, reading.report()).spans())
    assert span.attributes["gen_ai.provider.name"] == name
    assert span.attributes["gen_ai.usage.cache_write.input_tokens"] == 4000


def test_a_web_page_is_no_receiver(client, receiver, send):
    receiver.content_type = "text/html"
    assert "not an OTLP receiver" in send().stderr


def test_an_address_needs_its_scheme(client, receiver, send):
    receiver.address = receiver.address.removeprefix("http://")
    assert "is not an OTLP/HTTP address" in send().stderr
