"""Tell what a folder is: GraphRAG's or LightRAG's output, a table in parts, or a graph's tables."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import IO
from urllib.parse import unquote

from community_memory.files.report import Reading, listed, shown_name
from community_memory.knowledge.records import Statement

LIGHTRAG_GRAPH = "graph_chunk_entity_relation.graphml"

_GRAPHRAG_TABLES = [
    f"{prefix}relationships.{extension}"
    for extension in ("parquet", "csv")
    for prefix in ("", "create_final_")
]
# Neo4j's files are often called relationships.csv too, but have none of these columns.
_GRAPHRAG_COLUMNS = (b"text_unit_ids", b"human_readable_id", b"combined_degree")
_TABLE_ENDINGS = (".csv", ".tsv", ".csv.gz", ".tsv.gz")
# These keep deleted and replaced rows in their files, and a log of which files count.
_LOGS = {"_delta_log": "Delta Lake", ".hoodie": "Hudi", "metadata/*.metadata.json": "Iceberg"}
_NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__"


def main_file(folder: Path) -> Path | None:
    """The file that holds the graph, in a folder that GraphRAG or LightRAG wrote."""
    for place in (folder, folder / "output", folder / "artifacts"):
        for name in (*_GRAPHRAG_TABLES, LIGHTRAG_GRAPH):
            if (path := place / name).is_file() and (path.suffix != ".csv" or _is_graphrags(path)):
                return path
    return None


def text_tables(folder: Path) -> list[Path]:
    return sorted(
        path
        for path in folder.iterdir()
        if path.name.lower().endswith(_TABLE_ENDINGS) and _is_data(path.name) and path.is_file()
    )


def parquet_parts(folder: Path, reading: Reading) -> list[Path]:
    """The Parquet files in the folder and in its partitions, such as ``year=2024/``."""
    for log, product in _LOGS.items():
        if any(folder.glob(log)):
            raise reading.error(
                f"This is a {product} table, whose files also hold rows that were deleted. Read "
                f"it with {product}'s own library or Spark, and write it as plain Parquet."
            )
    if (folder / "_temporary").is_dir():
        raise reading.error("The job that writes this folder hasn't finished: it has _temporary.")
    parts, others = [], []
    for place, folders, files in os.walk(folder, onerror=_fail):
        others += [name for name in folders if "=" not in name and _is_data(name)]
        folders[:] = [name for name in folders if "=" in name]
        for name in filter(_is_data, files):
            if name.lower().endswith((".parquet", ".parq", ".pq")):
                parts.append(Path(place, name))
            else:
                others.append(name)
    if parts and others:
        reading.note(f"Left out what is not a part of the table: {listed(sorted(others))}.")
    return sorted(parts)


def read_parquet_parts(folder: Path, parts: list[Path], reading: Reading) -> Iterator[Statement]:
    from community_memory.files.readers.parquet import read_parts

    def opened() -> Iterator[tuple[IO[bytes], dict[str, str | None]]]:
        for path in parts:
            reading.name = shown_name(path)
            pairs = (name.split("=", 1) for name in path.relative_to(folder).parts[:-1])
            with path.open("rb") as file:
                yield (
                    file,
                    {unquote(k): None if v == _NULL_PARTITION else unquote(v) for k, v in pairs},
                )

    name, reading.format = reading.name, "Parquet parts"
    yield from read_parts(opened(), reading)
    reading.name = name


def _is_data(name: str) -> bool:
    """Spark's own files, such as ``_SUCCESS`` and its checksums, start with these."""
    return not name.startswith(("_", "."))


def _is_graphrags(table: Path) -> bool:
    with table.open("rb") as file:
        head = file.read(4096).replace(b"\0", b"").lower()  # UTF-16 has a zero after each letter.
    return any(column in head for column in _GRAPHRAG_COLUMNS)


def _fail(error: OSError) -> None:
    raise error
