"""A first download, in a process with a home of its own, from a hub on this machine."""

import hashlib
import json
import os
import socket
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from community_memory.search.meaning import choice
from community_memory.search.meaning.local.encoder import LocalEncoder
from tests.support.onnx_models import write_model

pytestmark = pytest.mark.slow

NAME, COMMIT = "acme/tiny", "c0" * 20
CONFIGS = {
    "1_Pooling/config.json": {"pooling_mode": "cls"},
    "config_sentence_transformers.json": {"prompts": {"query": "query: "}},
}
LOAD = """if True:
    from community_memory.errors import Unavailable
    from community_memory.search.meaning.models import load_model
    try:
        print(load_model().identity)
    except Unavailable as error:
        print(error)
"""


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        folder, path = self.server.folder, self.path.partition("?")[0]
        self.server.requests.append((path, self.headers["User-Agent"]))
        file = folder / path.removeprefix(f"/{NAME}/resolve/").partition("/")[2]
        if path == f"/api/models/{NAME}":
            files = [{"rfilename": str(each.relative_to(folder))} for each in folder.rglob("*.*")]
            self._send(200, json.dumps({"id": NAME, "sha": COMMIT, "siblings": files}).encode())
        elif NAME not in path:
            self._send(404, error="RepoNotFound")
        elif file.is_file():
            self._send(200, file.read_bytes())
        else:
            self._send(404, error="EntryNotFound")

    do_HEAD = do_GET

    def _send(self, status, body=b"", error=""):
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("ETag", f'"{hashlib.sha256(body).hexdigest()}"')
        self.send_header("X-Repo-Commit", COMMIT)
        self.send_header("X-Error-Code", error)
        self.end_headers()
        self.wfile.write(body if self.command == "GET" else b"")

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.folder = write_model(tmp_path / "hub", CONFIGS, data="model.onnx_data")
        server.requests = []
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def load(tmp_path):
    def run(port, name=NAME):
        environment = {
            "PATH": os.environ["PATH"],
            "HOME": str(tmp_path / "home"),
            "HF_ENDPOINT": f"http://127.0.0.1:{port}",
            "AI_AGENT": "some-agent",
            choice.MODEL: name,
        }
        command = [sys.executable, "-c", LOAD]
        return subprocess.run(command, env=environment, capture_output=True, text=True)

    (tmp_path / "home").mkdir()
    return run


def test_a_model_is_fetched_whole_and_once(hub, load, tmp_path):
    identity = LocalEncoder(hub.folder).identity
    assert load(hub.server_port).stdout.startswith(identity)
    hub.requests.clear()
    assert load(hub.server_port).stdout.startswith(identity) and not hub.requests

    # As an interrupted download, or an earlier release, would leave the cache.
    for name in ("model.onnx_data", "config_sentence_transformers.json"):
        next((tmp_path / "home").rglob(name)).unlink()
        assert load(hub.server_port).stdout.startswith(identity)


def test_no_library_reports_to_its_makers(hub, load, tmp_path):
    assert "can't" not in load(hub.server_port).stdout
    assert all(NAME in path and "agent/" not in agent for path, agent in hub.requests)
    # ONNX Runtime would keep a device ID here, and a queue of events.
    assert [each.name for each in (tmp_path / "home").glob("*/*")] == ["huggingface"]


def test_a_wrong_name_or_a_model_without_onnx_is_blamed(hub, load):
    assert "neither a folder nor a model" in load(hub.server_port, "acme/typo").stdout
    (hub.folder / "onnx/model.onnx").unlink()
    assert "has no onnx/model.onnx" in load(hub.server_port).stdout


@pytest.mark.parametrize("silent", [False, True])
def test_a_hub_that_is_out_of_reach_is_tried_once_and_blamed(load, silent):
    with socket.socket() as port:
        port.bind(("127.0.0.1", 0))
        if silent:
            port.listen()
        ended = load(port.getsockname()[1], name="")
    assert "the hub can't be reached" in ended.stdout
    assert ended.stderr == ""  # Each retry would be logged.
