"""A local chat endpoint that behaves, or misbehaves, as a test tells it to."""

import json
import threading
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

API_KEY = "sk-test-4f9d1c7e2b"
MODEL = "tiny-1"


@dataclass
class Request:
    path: str
    headers: dict
    body: dict
    at: float
    handler: BaseHTTPRequestHandler

    @property
    def data(self):
        return json.loads(self.body["messages"][-1]["content"])

    @property
    def names(self):
        return [member["name"] for member in self.data["members"]]

    def send(self, status, body, **headers):
        payload = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.start(status, content_length=len(payload), **headers)
        self.handler.wfile.write(payload)

    def start(self, status, **headers):
        self.handler.send_response(status)
        for name, value in {"content_type": "application/json", **headers}.items():
            self.handler.send_header(name.replace("_", "-"), str(value))
        self.handler.end_headers()

    def say(self, content, *, finish_reason="stop", refusal=None, tokens=100):
        message = {"role": "assistant", "content": content, "refusal": refusal}
        choice = {"index": 0, "message": message, "finish_reason": finish_reason}
        self.send(200, {"choices": [choice], "usage": {"total_tokens": tokens}})

    def refuse(self, status, **error):
        self.send(status, {"error": {"message": "Refused", "param": None, **error}})

    def answer(self, *, tokens=100, **changes):
        self.say(self.reply(**changes), tokens=tokens)

    def reply(self, **changes):
        reply = {
            "title": f"Around {self.names[0]}",
            "summary": f"The model on {' and '.join(self.names[:3])}.",
            "members": [1],
            "triples": [1],
        }
        return json.dumps(reply | changes)

    def hang(self):
        """Until the client gives up."""
        self.handler.rfile.read(1)

    def pour(self, status, chunk, pause=0):
        """A body that never ends."""
        self.start(status)
        while True:
            self.handler.wfile.write(chunk)
            time.sleep(pause)


class Provider(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests = []
        self.behave = Request.answer


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        headers = {name.lower(): value for name, value in self.headers.items()}
        request = Request(self.path, headers, body, time.monotonic(), self)
        self.server.requests.append(request)
        with suppress(ConnectionError):
            self.server.behave(request)

    def log_message(self, *_):
        pass


@contextmanager
def running_provider():
    """The server, named as the deployment's provider."""
    with Provider() as server, pytest.MonkeyPatch.context() as patch:
        patch.setenv("COMMUNITY_MEMORY_PROVIDER_URL", server.url)
        patch.setenv("COMMUNITY_MEMORY_PROVIDER_MODEL", MODEL)
        patch.setenv("COMMUNITY_MEMORY_PROVIDER_API_KEY", API_KEY)
        patch.setattr("community_memory.summaries.provider.calls.FIRST_RETRY_SECONDS", 0.001)
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield server
        finally:
            server.shutdown()
