"""A model that follows a scenario, served on loopback as the Messages API. Its ledger has the true figures.

A scenario is {"prompt": str, "turns": [...]}. It may also have "then" and "subagents", each {prompt: turns}: the
person's later prompts, and those that subagents are given. A turn is one of:

    "Done."                                          a closing reply
    [{"tool": "Bash", "input": {...}}, ...]          tool calls, which the client really runs
    {"status": 529, "message": "Overloaded"}         an API error
"""

import json
import threading
import time
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

ERROR_TYPES = {
    400: "invalid_request_error",
    401: "authentication_error",
    429: "rate_limit_error",
    529: "overloaded_error",
}
TOKEN_CLASSES = {
    "prompt": "input_tokens",
    "completion": "output_tokens",
    "cached_read": "cache_read_input_tokens",
    "cached_write": "cache_creation_input_tokens",
}


class Script:
    """Chooses each reply from the conversation so far, and records it."""

    def __init__(self, scenario):
        self.threads = {scenario["prompt"]: scenario["turns"]}
        self.threads |= scenario.get("then", {}) | scenario.get("subagents", {})
        self.ledger = []
        self._lock = threading.Lock()

    def next_turn(self, request):
        """A request with no tools is the client's own, as for a title."""
        if not request.get("tools"):
            return "Done."
        replies_since_prompt = 0
        for message in reversed(request["messages"]):
            if message["role"] == "assistant":
                replies_since_prompt += 1
                continue
            # A prompt that got no reply is sent again with the next one, so the later prompt wins.
            text = text_of(message)
            prompt = max(self.threads, key=text.rfind)
            if prompt in text:
                turns = self.threads[prompt]
                return turns[min(replies_since_prompt, len(turns) - 1)]
        return "Done."

    def reply(self, request, turn):
        if isinstance(turn, str):
            content = [{"type": "text", "text": turn}]
        else:
            content = [{"type": "text", "text": "Working on it."}]
            for call in turn:
                content.append(
                    {"type": "tool_use", "id": new_id("toolu"), "name": call["tool"], "input": call["input"]}
                )
        with self._lock:
            number = len(self.ledger) + 1
            usage = {
                "input_tokens": 3 + number,
                "output_tokens": 100 + 7 * number,
                "cache_read_input_tokens": 10_000 + 500 * number,
                "cache_creation_input_tokens": 400 + 11 * number,
            }
            reply = {"request_id": new_id("req"), "model": request["model"], "usage": usage, "content": content}
            self.ledger.append({**reply, "side_request": not request.get("tools")})
        return reply

    def totals(self):
        turns = [turn for turn in self.ledger if not turn["side_request"]]
        tokens = {name: sum(turn["usage"][key] for turn in turns) for name, key in TOKEN_CLASSES.items()}
        calls = sum(len(turn["content"]) - 1 for turn in turns)
        return {"turns": len(turns), "tool_calls": calls, **tokens, "total": sum(tokens.values())}


def new_id(prefix):
    return f"{prefix}_{uuid.uuid4().hex[:24]}"


def text_of(message):
    content = message["content"]
    return content if isinstance(content, str) else " ".join(block.get("text", "") for block in content)


def stream_events(reply):
    """The events of a streamed reply. As in the real API, output_tokens is a placeholder until message_delta."""
    opening = {"id": new_id("msg"), "type": "message", "role": "assistant", "model": reply["model"]}
    opening |= {"content": [], "stop_reason": None, "usage": {**reply["usage"], "output_tokens": 1}}
    yield {"type": "message_start", "message": opening}
    for index, block in enumerate(reply["content"]):
        if block["type"] == "text":
            start = {**block, "text": ""}
            delta = {"type": "text_delta", "text": block["text"]}
        else:
            start = {**block, "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
        yield {"type": "content_block_start", "index": index, "content_block": start}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    stop_reason = "tool_use" if len(reply["content"]) > 1 else "end_turn"
    yield {"type": "message_delta", "delta": {"stop_reason": stop_reason}, "usage": reply["usage"]}
    yield {"type": "message_stop"}


def serve(script, think_seconds):
    """Starts a server for the script, on a free port of loopback."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["content-length"])))
            if self.path.split("?")[0] != "/v1/messages":
                self.send_error(404)
                return
            turn = script.next_turn(request)
            if isinstance(turn, dict):
                self.fail(turn["status"], turn["message"])
            else:
                self.stream(script.reply(request, turn))

        def fail(self, status, message):
            error = {"type": ERROR_TYPES.get(status, "api_error"), "message": message}
            self.send_response(status)
            self.send_header("content-type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps({"type": "error", "error": error}).encode())

        def stream(self, reply):
            self.send_response(200)
            self.send_header("content-type", "text/event-stream")
            self.send_header("request-id", reply["request_id"])
            self.end_headers()
            for event in stream_events(reply):
                if event["type"] == "message_delta":
                    time.sleep(think_seconds)
                self.wfile.write(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode())

        def log_message(self, *_):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return server
