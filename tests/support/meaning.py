"""The real model, and an endpoint that serves it as OpenAI's API would."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from community_memory.errors import Unavailable
from community_memory.search.meaning import choice, local, models


@pytest.fixture
def model(monkeypatch):
    """Turns meaning on, with the default model."""
    monkeypatch.delenv(choice.MODEL)
    try:
        return models.load_model()
    except Unavailable as error:
        pytest.skip(str(error))


def vector_count(team):
    with team.transaction() as tx:
        return tx.value("SELECT count(*) FROM text_vector")


class Endpoint(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.encoder = local.LocalEncoder(local.downloaded(choice.DEFAULT), choice.DEFAULT.weights)
        self.requests = []
        self.status = 200
        #: Called with each request's texts, before it is answered.
        self.meanwhile = lambda texts: None

    @property
    def texts(self):
        return [text for _, body in self.requests for text in body["input"]]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append((self.headers, body))
        self.server.meanwhile(body["input"])
        vectors = self.server.encoder.encode(body["input"], urgent=False)
        # Another model: shifted, so that unrelated texts look alike, and out of order.
        shifted = models.unit(vectors)[:, ::-1] + 0.08
        data = [{"index": n, "embedding": row} for n, row in enumerate(shifted.tolist())]
        reply = json.dumps({"data": data[::-1]}).encode()
        self.send_response(self.server.status if self.path == "/v1/embeddings" else 404)
        self.send_header("Content-Length", str(len(reply)))
        self.end_headers()
        self.wfile.write(reply)

    def log_message(self, *_):
        pass


@contextmanager
def running_endpoint(monkeypatch, name="shifted"):
    with Endpoint() as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv(choice.URL, server.url)
        monkeypatch.setenv(choice.MODEL, name)
        monkeypatch.setattr(models, "REST_SECONDS", 0)
        yield server
        server.shutdown()
