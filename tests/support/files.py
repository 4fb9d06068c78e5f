"""Read files as an import does, without a database."""

import tempfile
from dataclasses import dataclass
from pathlib import Path

from community_memory.files.inputs import read_inputs
from community_memory.files.options import ReadOptions
from community_memory.files.report import FileReport, Reading
from community_memory.knowledge.write.blocks import one_by_one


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
    return read_paths([path], **options)


def read_paths(paths, **options):
    """The report is the first path's."""
    inputs = [(str(path), Reading(Path(path).name, ReadOptions(**options))) for path in paths]
    statements = list(one_by_one(read_inputs(inputs, lambda _: None)))
    return Read(statements, inputs[0][1].report())


def read(content, name="in.csv", **options):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, name)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_path(path, **options)
