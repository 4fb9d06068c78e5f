"""Importing tables

Each figure is one `import` command into a new team, from its start to its exit, on the generated
graph at 100,000 and at a million rows. Memory is the command's peak; the database server's is not
counted. The JSON Lines and Parquet files hold the same rows as the CSV. Excel's rate is of
reading alone, from a workbook of the 100,000 rows to statements, with no database.
"""

import csv
import json
import time
from collections.abc import Iterator
from pathlib import Path

import openpyxl
import pyarrow.csv
import pyarrow.parquet

from benchmarks.harness import MILLION, Bench, Figure
from community_memory.files.inputs import read_inputs
from community_memory.files.options import ReadOptions
from community_memory.files.report import Reading
from community_memory.knowledge.write.blocks import one_by_one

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
    yield _excel_rate(bench.csv(SIZES[0]))


def _excel_rate(table: Path) -> Figure:
    book, path = openpyxl.Workbook(write_only=True), table.with_suffix(".xlsx")
    sheet = book.create_sheet()
    with table.open(encoding="utf-8", newline="") as rows:
        for row in csv.reader(rows):
            sheet.append(row)
    book.save(path)
    started = time.perf_counter()
    inputs = [(str(path), Reading(path.name, ReadOptions()))]
    count = sum(1 for _ in one_by_one(read_inputs(inputs, lambda _: None)))
    rate = count / (time.perf_counter() - started)
    return Figure("Excel: rows read in a second", rate, at_least=50_000)


def _json_lines(table: Path) -> Path:
    path = table.with_suffix(".jsonl")
    with table.open(encoding="utf-8", newline="") as rows, path.open("w", encoding="utf-8") as out:
        out.writelines(json.dumps(row) + "\n" for row in csv.DictReader(rows))
    return path


def _parquet(table: Path) -> Path:
    path = table.with_suffix(".parquet")
    pyarrow.parquet.write_table(pyarrow.csv.read_csv(table), path)
    return path
