"""Small requests

What an agent sends all day, beside the last release. Each serves codex-s from its own database,
with no worker, and the questions are those of `facts`. The two take turns, and each figure is the
median of three turns. The quiet team holds codex-s too, and asks one question at a time.
"""

import http.client
import itertools
import json
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path
from statistics import median
from urllib.parse import urlsplit

import psycopg

from benchmarks.harness import Bench, Figure
from benchmarks.harness.baseline import COMMIT, home_environment, released_source
from community_memory.database.embedded import server as embedded

_TURNS = 3
_REQUESTS = 60
_CLIENTS = 16
_BUSY_CLIENTS = 64
_QUIET_REQUESTS = 5
_START_SECONDS = 60
_READS_TO_A_WRITE = 9
_PROGRAM = [sys.executable, "-P", "-m", "community_memory"]
_CATALOGUES = """
    SELECT sum(pg_relation_size(oid)) FROM pg_class
    WHERE relname IN ('pg_class', 'pg_attribute', 'pg_type', 'pg_depend')
"""
_HELLO = {
    "protocolVersion": "2025-06-18",
    "capabilities": {},
    "clientInfo": {"name": "benchmark", "version": "1"},
}


class Server:
    def __init__(self, environment: Mapping[str, str], address: str, questions: list[str]) -> None:
        self._environment, self._address = environment, address
        self._key = _command(environment, "key", "create")
        self._quiet_key = _command(environment, "key", "create", "--team", "quiet")
        self._questions = itertools.cycle(questions)
        self._numbers = itertools.count()

    def remember_seconds(self) -> float:
        return median(self._timed([self._write() for _ in range(_REQUESTS)]))

    def recall_seconds(self) -> float:
        return median(self._timed([self._read() for _ in range(_REQUESTS)]))

    def seconds_a_request(self) -> float:
        """With every client sending at once. Each makes its write at a different point."""
        each = _READS_TO_A_WRITE + 1
        plans = [
            [self._write() if n == client % each else self._read() for n in range(each)]
            for client in range(_CLIENTS)
        ]
        with ThreadPoolExecutor(_CLIENTS) as pool:
            started = time.perf_counter()
            list(pool.map(self._timed, plans))
            return (time.perf_counter() - started) / (_CLIENTS * each)

    def quiet_recall_seconds(self) -> float:
        """While another team's clients ask as fast as they are answered."""
        under_way, over = threading.Barrier(_BUSY_CLIENTS + 1), threading.Event()

        def keep_asking() -> None:
            self._timed([self._read()])
            under_way.wait(_START_SECONDS)
            while not over.is_set():
                self._timed([self._read()])

        with ThreadPoolExecutor(_BUSY_CLIENTS) as pool:
            busy = [pool.submit(keep_asking) for _ in range(_BUSY_CLIENTS)]
            try:
                under_way.wait(_START_SECONDS)
                # The first warms the team's caches, and lets the opening burst pass.
                requests = [self._read() for _ in range(1 + _QUIET_REQUESTS)]
                _, *seconds = self._timed(requests, self._quiet_key)
            finally:
                over.set()
        for client in busy:
            client.result()
        return median(seconds)

    def catalogue_bytes_a_write(self) -> float:
        """While a snapshot is open, as during a run or an export, nothing is vacuumed away."""
        url = _command(self._environment, "db", "url")
        with psycopg.connect(url) as connection:
            connection.isolation_level = psycopg.IsolationLevel.REPEATABLE_READ
            [(before,)] = connection.execute(_CATALOGUES)
            self.remember_seconds()
            [(after,)] = connection.execute(_CATALOGUES)
        return float(after - before) / _REQUESTS

    def tool_list_seconds(self) -> float:
        messages = [
            {"id": 1, "method": "initialize", "params": _HELLO},
            {"method": "notifications/initialized"},
            {"id": 2, "method": "tools/list"},
        ]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        started = time.perf_counter()
        with subprocess.Popen(
            [*_PROGRAM, "mcp"], env=self._environment, text=True, **pipes
        ) as process:
            for message in messages:
                print(json.dumps({"jsonrpc": "2.0", **message}), file=process.stdin, flush=True)
                reply = json.loads(process.stdout.readline()) if "id" in message else {}
            seconds = time.perf_counter() - started
        if not reply["result"]["tools"]:
            raise RuntimeError("The tool list is empty.")
        return seconds

    def _read(self) -> tuple[str, object]:
        return "/v1/recall", {"query": next(self._questions)}

    def _write(self) -> tuple[str, object]:
        new = {"subject": f"Visitor {next(self._numbers)}", "predicate": "met", "object": "Host"}
        return "/v1/remember", {"relationships": [new]}

    def _timed(self, requests: list[tuple[str, object]], key: str = "") -> list[float]:
        bearer = f"Bearer {key or self._key}"
        headers = {"Authorization": bearer, "Content-Type": "application/json"}
        seconds = []
        with closing(http.client.HTTPConnection(self._address)) as connection:
            for path, body in requests:
                started = time.perf_counter()
                connection.request("POST", path, json.dumps(body), headers)
                reply = connection.getresponse()
                text = reply.read()
                seconds.append(time.perf_counter() - started)
                if reply.status != 200 or b"meaning_unavailable" in text:
                    raise RuntimeError(f"{path} gave {reply.status}: {text[:500]!r}")
        return seconds


def run(bench: Bench) -> Iterator[Figure]:
    release = {"PYTHONPATH": str(released_source())}
    with _serving(bench, "before", release) as old, _serving(bench, "after", {}) as new:

        def ratio(measure: str, seconds: Callable[[Server], float], target: float | None) -> Figure:
            turns = [(seconds(old), seconds(new)) for _ in range(_TURNS)]
            before, after = map(median, zip(*turns, strict=True))
            note = f"{after * 1_000:,.1f} ms against {before * 1_000:,.1f}"
            return Figure(
                f"{measure}, beside {COMMIT}", before / after, "×", at_least=target, note=note
            )

        yield ratio("A recall over HTTP, with meaning and paths", Server.recall_seconds, 1.5)
        yield ratio("One-statement remember over HTTP", Server.remember_seconds, 4)
        before, after = (each.catalogue_bytes_a_write() / 1_000 for each in (old, new))
        note = f"{before:.0f} KB in {COMMIT}"
        yield Figure("Growth of the catalogues for each write", after, "KB", at_most=0, note=note)
        yield ratio(f"Requests a second from {_CLIENTS} clients", Server.seconds_a_request, 2)
        beside = f"A quiet team's recall while another has {_BUSY_CLIENTS} clients"
        yield ratio(beside, Server.quiet_recall_seconds, None)
        yield ratio("mcp, from its start to its tool list", Server.tool_list_seconds, 2)


@contextmanager
def _serving(bench: Bench, name: str, variables: Mapping[str, str]) -> Iterator[Server]:
    home = Path(bench.folder, f"requests-{name}")
    unlimited = {"COMMUNITY_MEMORY_REQUESTS_PER_SECOND": "1000000"}
    environment = {**home_environment(home), **unlimited, **variables}
    with bench.public("questions/facts/questions.jsonl").open(encoding="utf-8") as lines:
        questions = [json.loads(line)["question"] for line in lines]
    serve = [*_PROGRAM, "serve", "--port", "0", "--no-worker"]
    try:
        for team in ("default", "quiet"):
            _command(environment, "import", str(bench.public("codex-s.tsv")), "--team", team)
            _command(environment, "reindex", "--team", team)
            _command(environment, "detect", "--team", team)
        with subprocess.Popen(serve, env=environment, stderr=subprocess.PIPE, text=True) as process:
            try:
                banner = next(line for line in process.stderr if line.startswith("API:"))
                server = Server(environment, urlsplit(banner.split()[1]).netloc, questions)
                server.recall_seconds()  # Loads the model, and warms the caches.
                yield server
            finally:
                process.terminate()
    finally:
        embedded.stop(home)


def _command(environment: Mapping[str, str], *arguments: str) -> str:
    options = {"env": environment, "capture_output": True, "text": True}
    return subprocess.run([*_PROGRAM, *arguments], check=True, **options).stdout.strip()
