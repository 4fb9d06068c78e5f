"""Tell what a file or folder is, and hand it to its reader."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from community_memory.errors import BadInput
from community_memory.files.options import ImportFormat
from community_memory.files.readers.delimited import read_delimited
from community_memory.files.readers.graphml import read_graphml
from community_memory.files.readers.json_records import read_json
from community_memory.files.report import Reading
from community_memory.files.streams import Stream
from community_memory.knowledge.records import Statement

_BY_EXTENSION: dict[str, ImportFormat] = {
    ".csv": "csv",
    ".tsv": "tsv",
    ".json": "json",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".graphml": "graphml",
    ".xml": "graphml",
    ".ttl": "turtle",
    ".nt": "turtle",
}
_BY_MAGIC: dict[bytes, ImportFormat] = {b"PAR1\x15": "parquet", b"PK\x03\x04": "xlsx"}
_BY_OPENING: dict[str, ImportFormat] = {
    r"""\{\s*["}]|\[\s*(?:["\[\]{]|\Z)""": "json",
    r"<\?xml|<!|<graphml": "graphml",
    r"@prefix|@base|(?i:prefix\s+\S*:\s*<|base\s+<)|(?:<[^<>\s]*>|_:\S+)\s+(?:<|a\s)": "turtle",
}
_PREAMBLE = re.compile(r"(?:\s+|(?:#|```)[^\r\n]*)*+")
_OLD_EXCEL_MAGIC = b"\xd0\xcf\x11\xe0"
_BACKUP = re.compile(r'(?:[\s\[]|```\w*)*+\{[^{}]*"kind"\s*:\s*"community_memory_backup"')

_GRAPHRAG_TABLES = ("relationships.parquet", "create_final_relationships.parquet")
_LIGHTRAG_GRAPH = "graph_chunk_entity_relation.graphml"


def is_backup(stream: Stream) -> bool:
    with suppress(BadInput):  # It isn't text.
        return _BACKUP.match(stream.head_text()) is not None
    return False


def read(stream: Stream | Path, reading: Reading) -> Iterator[Statement]:
    """The statements in an open file, or in the folder of a GraphRAG table."""
    # Readers that need an extra are imported only when their format turns up.
    if isinstance(stream, Path):
        from community_memory.files.readers.graphrag import read_graphrag

        return read_graphrag(stream, reading)
    if not stream.head:
        raise reading.error("The file is empty.")
    if is_backup(stream):
        raise reading.error(
            "This is a backup. Import it on its own, without --profile, --source or --column."
        )
    match reading.options.format or _recognise(stream, reading):
        case "csv" | "tsv":
            return read_delimited(stream, reading)
        case "json" | "jsonl":
            return read_json(stream, reading)
        case "graphml":
            return read_graphml(stream, reading)
        case "xlsx":
            from community_memory.files.readers.workbook import read_workbook

            return read_workbook(stream, reading)
        case "parquet":
            from community_memory.files.readers.parquet import read_parquet

            return read_parquet(stream, reading)
        case "turtle":
            from community_memory.files.readers.rdf.statements import read_rdf

            return read_rdf(stream, reading)


def _recognise(stream: Stream, reading: Reading) -> ImportFormat:
    for magic, found in _BY_MAGIC.items():
        if stream.head.startswith(magic):
            return found
    if stream.head.startswith(_OLD_EXCEL_MAGIC):
        raise reading.error(
            "This is an old (.xls) or password-protected workbook. Save it as plain .xlsx or CSV."
        )
    extension = Path(reading.name.lower().removesuffix(".gz")).suffix
    if extension in (".xlsx", ".parquet"):
        raise reading.error(
            f"This is not a {extension} file, despite its name. Name its format with --format."
        )
    if extension in _BY_EXTENSION:
        return _BY_EXTENSION[extension]
    opening = _PREAMBLE.sub("", stream.head_text(), count=1)
    return next((found for start, found in _BY_OPENING.items() if re.match(start, opening)), "csv")


def main_file(folder: Path, reading: Reading) -> Path:
    """The file that holds the graph, in a folder that GraphRAG or LightRAG wrote."""
    for place in (folder, folder / "output", folder / "artifacts"):
        for name in (*_GRAPHRAG_TABLES, _LIGHTRAG_GRAPH):
            if (place / name).is_file():
                return place / name
    raise reading.error(
        f"This folder has neither GraphRAG's {_GRAPHRAG_TABLES[0]} nor LightRAG's "
        f"{_LIGHTRAG_GRAPH}. To import other files, name them."
    )
