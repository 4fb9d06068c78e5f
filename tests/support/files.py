"""Read files as an import does, without a database."""

import tempfile
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from community_memory.files.inputs import open_each, read_opened
from community_memory.files.options import ReadOptions
from community_memory.files.report import FileReport, Reading


@dataclass
class Read:
    statements: list
    report: FileReport

    @property
    def triples(self):
        return [(s.subject, s.predicate, s.object or s.value) for s in self.statements]

    @property
    def notes(self):
        return " ".join(self.report.notes)

    def column(self, field):
        return [getattr(statement, field) for statement in self.statements]


def read_path(path, **options):
    reading = Reading(Path(path).name, ReadOptions(**options))
    with closing(open_each([str(path)], [reading], lambda _: None)) as inputs:
        statements = list(read_opened(*next(inputs)))
    return Read(statements, reading.report())


def read(content, name="in.csv", **options):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, name)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_path(path, **options)
