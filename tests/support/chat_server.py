"""A loopback server that speaks each hosted provider's protocol, chosen by the request's path."""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

DROP = object()
"""Close the connection without an answer."""
HANG = object()
"""Say nothing until the server is closed."""


@dataclass(frozen=True)
class Say:
    """A well-formed reply. `ending` is `stop`, `length` or `filter`."""

    text: str | None
    ending: str = "stop"
    input_tokens: int | None = None
    output_tokens: int | None = None


@dataclass(frozen=True)
class Raw:
    """Any response at all: a text is sent as HTML, anything else as JSON."""

    status: int
    body: object
    headers: dict = field(default_factory=dict)


@dataclass(frozen=True)
class Received:
    path: str
    headers: dict
    body: dict

    @property
    def text(self):
        """All that the request shows the model."""
        return "\n".join(_texts(self.body))


def refusal(status, message, code=None, headers=None):
    return Raw(status, {"error": {"message": message, "code": code}}, headers or {})


class ChatServer:
    """`with ChatServer("a", "b") as server:`, then `--model openai:x --base-url {server.url}`.

    An answer is a text, `Say`, `Raw`, `DROP`, `HANG`, or a function from `Received` to one of
    those. The last answer is repeated. `requests` keeps what came in.
    """

    def __init__(self, *answers):
        self.requests = []
        self.closing = threading.Event()
        self._answers = list(answers)
        self._lock = threading.Lock()
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.script = self
        self.origin = f"http://127.0.0.1:{self._server.server_port}"
        self.url = f"{self.origin}/v1"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()

    def answer(self, received):
        with self._lock:
            self.requests.append(received)
            answer = self._answers.pop(0) if len(self._answers) > 1 else self._answers[0]
        answer = answer(received) if callable(answer) else answer
        answer = Say(answer) if isinstance(answer, str) else answer
        return Raw(200, _completion(answer, received)) if isinstance(answer, Say) else answer


class _Server(ThreadingHTTPServer):
    request_queue_size = 256


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(ConnectionError):
            super().handle()

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        headers = {name.lower(): value for name, value in self.headers.items()}
        answer = self.server.script.answer(Received(self.path, headers, body))
        if answer is HANG:
            self.server.script.closing.wait()
        if answer is HANG or answer is DROP:
            self.close_connection = True
            return
        page = isinstance(answer.body, str)
        data = (answer.body if page else json.dumps(answer.body)).encode()
        self.send_response(answer.status)
        self.send_header("Content-Type", "text/html" if page else "application/json")
        self.send_header("Content-Length", str(len(data)))
        for name, value in answer.headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass


def _texts(node, key=""):
    if isinstance(node, dict):
        for name, child in node.items():
            yield from _texts(child, name)
    elif isinstance(node, list):
        for child in node:
            yield from _texts(child, key)
    elif isinstance(node, str) and key in ("content", "text", "system"):
        yield node


def _completion(say, received):
    read = say.input_tokens or len(received.text) // 4 + 1
    written = say.output_tokens or len(say.text or "") // 4 + 1
    if ":generateContent" in received.path:
        ending = {"stop": "STOP", "length": "MAX_TOKENS", "filter": "SAFETY"}[say.ending]
        content = {"role": "model", "parts": [{"text": say.text}] if say.text else []}
        return {
            "candidates": [{"content": content, "finishReason": ending}],
            "usageMetadata": {"promptTokenCount": read, "candidatesTokenCount": written},
        }
    named = {"id": "reply-1", "model": received.body.get("model")}
    if "/messages" in received.path:
        ending = {"stop": "end_turn", "length": "max_tokens", "filter": "refusal"}[say.ending]
        return named | {
            "type": "message",
            "role": "assistant",
            "content": [{"type": "text", "text": say.text}] if say.text else [],
            "stop_reason": ending,
            "usage": {"input_tokens": read, "output_tokens": written},
        }
    ending = "content_filter" if say.ending == "filter" else say.ending
    message = {"role": "assistant", "content": say.text}
    usage = {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}
    return named | {
        "object": "chat.completion",
        "created": 1,
        "choices": [{"index": 0, "message": message, "finish_reason": ending}],
        "usage": usage,
    }
