"""A stand-in for Ollama on loopback, which answers each question as a test tells it to."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.engine.memory.sessions import configure

DIGEST = {
    "problem": "Mocks leak",
    "failed_approaches": ["Cleared the cache"],
    "solution": "Isolate",
    "lessons": ["Reset"],
}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.server.requests.append(request)
        if self.server.is_hanging:
            self.server.released.wait()
            return
        status, answer = self.server.forced or (200, self.answer(request))
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode())

    def answer(self, request):
        if self.path == "/api/embed":
            return {"embeddings": [[3, 4]]}
        content = json.dumps(self.server.answers[request["format"]["title"]])
        return {"message": {"role": "assistant", "content": content}, "done_reason": "stop"}

    def log_message(self, *_):
        pass


@pytest.fixture
def ollama():
    pytest.importorskip("ollama")
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.requests, server.forced, server.is_hanging, server.released = [], None, False, threading.Event()
    server.answers = {"Digest": DIGEST, "Relevance": {"number": 1}, "SameProblem": {"same_problem": True}}
    server.llm = {"provider": "ollama", "ollama": {"baseUrl": f"http://127.0.0.1:{server.server_port}"}}
    configure(llm=server.llm)
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    yield server
    server.released.set()
    server.shutdown()
    server.server_close()
