"""Importing tables

Each figure is one `import` command into a new team, from its start to its exit, on the generated
graph at 100,000 and at a million rows. Memory is the command's peak; the database server's is not
counted. The JSON Lines and Parquet files hold the same rows as the CSV.
"""

import csv
import json
from collections.abc import Iterator
from pathlib import Path

import pyarrow.csv
import pyarrow.parquet

from benchmarks.harness import MILLION, Bench, Figure

SIZES = (100_000, MILLION)


def run(bench: Bench) -> Iterator[Figure]:
    for name, convert in (("CSV", Path), ("JSON Lines", _json_lines), ("Parquet", _parquet)):
        with bench.separate() as empty:
            small, large = (
                empty.command("import", convert(bench.csv(rows)), "--team", rows, "--json")
                for rows in SIZES
            )
        yield Figure(
            f"{name}: time at a million rows, against 100,000",
            large.seconds / small.seconds,
            "×",
            at_most=12,
            note=f"{large.seconds:.1f} s and {small.seconds:.1f} s",
        )
        yield Figure(
            f"{name}: memory at a million rows, against 100,000",
            large.peak_mb / small.peak_mb,
            "×",
            at_most=2,
            note=f"{large.peak_mb:.0f} MB and {small.peak_mb:.0f} MB",
        )


def _json_lines(table: Path) -> Path:
    path = table.with_suffix(".jsonl")
    with table.open(encoding="utf-8", newline="") as rows, path.open("w", encoding="utf-8") as out:
        out.writelines(json.dumps(row) + "\n" for row in csv.DictReader(rows))
    return path


def _parquet(table: Path) -> Path:
    path = table.with_suffix(".parquet")
    pyarrow.parquet.write_table(pyarrow.csv.read_csv(table), path)
    return path
