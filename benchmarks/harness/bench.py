"""A scratch database, and the teams that several benchmarks use, each made once."""

import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import community_memory as cm
from benchmarks.harness import graphs, rows
from benchmarks.harness.processes import Measured, measure
from community_memory.database.embedded import server as embedded

MILLION = 1_000_000
REAL_GRAPHS = ("codex-s", "wn18rr", "yago11k")
CHECKOUT = Path(__file__).resolve().parents[2]


class Skipped(Exception):
    """A benchmark can't run here. The message says why."""


@dataclass(frozen=True, slots=True)
class Loaded:
    """A team, and what its import and its first run cost as commands."""

    team: cm.Team
    importing: Measured
    full_run: Measured


class Bench:
    def __init__(self, folder: Path, database: cm.Database, data: Path) -> None:
        #: For any files; it is removed at the end.
        self.folder = folder
        self.database = database
        self._data = data
        self._loaded: dict[str, Loaded] = {}

    @property
    def environment(self) -> dict[str, str]:
        """Points a command at the scratch database."""
        return {**os.environ, "COMMUNITY_MEMORY_DATABASE_URL": self.database.url}

    def command(self, *arguments: object, status: int = 0) -> Measured:
        """Run ``community-memory`` as a user would, in a process of its own."""
        program = [sys.executable, "-m", "community_memory"]
        return measure([*program, *arguments], self.environment, status)

    def public(self, name: str) -> Path:
        """A file among the public graphs."""
        if not (path := self._data / name).exists():
            raise Skipped(f"{path} is missing. Name the public graphs' folder with --data.")
        return path

    def csv(self, edge_count: int) -> Path:
        """The generated graph of that size, as a file to import."""
        if not (path := self.folder / f"planted-{edge_count}.csv").exists():
            rows.write_csv(graphs.planted(edge_count), path)
        return path

    def generated(self, edge_count: int) -> Loaded:
        """The generated graph, imported and detected. It is shared: change it only a little."""
        return self.load(self.csv(edge_count))

    def real(self, name: str) -> Loaded:
        """One of ``REAL_GRAPHS``, imported and detected. It is shared: don't change it."""
        return self.load(self.public(f"{name}.tsv"))

    def load(self, path: Path) -> Loaded:
        """Import a file into a team of the same name, and detect, unless that has been done."""
        name = path.stem
        if name not in self._loaded:
            importing = self.command("import", path, "--team", name, "--json")
            full_run = self.command("detect", "--full", "--team", name, "--json")
            self._loaded[name] = Loaded(self.database.team(name), importing, full_run)
        return self._loaded[name]

    @contextmanager
    def separate(self) -> Iterator["Bench"]:
        """Another server with no teams, for workers that would otherwise find the shared ones."""
        with scratch_bench(self._data) as bench:
            yield bench


@contextmanager
def scratch_bench(data: Path) -> Iterator[Bench]:
    """An embedded server as users get it, which is stopped and removed afterwards."""
    with tempfile.TemporaryDirectory(prefix="community-memory-bench-") as name:
        folder = Path(name)
        # Run as root, the server is another user's, and would otherwise keep its data elsewhere.
        folder.chmod(0o711)
        try:
            with cm.connect(home=folder / "home") as database:
                yield Bench(folder, database, data)
        finally:
            embedded.stop(folder / "home")
