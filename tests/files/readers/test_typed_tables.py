"""JSON, Excel and Parquet, whose cells have types."""

import gzip
import io
import json
import subprocess
import sys
import zipfile
from datetime import date
from pathlib import Path

import openpyxl
import pyarrow
import pyarrow.parquet
import pytest

import community_memory as cm
from tests.support.files import read

RECORDS = [
    {"subject": "Zoë", "predicate": "knows", "object": "Bob"},
    {"Object": "Cy", "Predicate": "likes", "Subject": "Bob", "source": None},
]
ROWS = [["subject", "predicate", "object"], ["Zoë", "knows", "Bob"], ["Bob", "likes", "Cy"]]
TRIPLES = [tuple(row) for row in ROWS[1:]]
LINES = "".join(json.dumps(record) + "\n" for record in RECORDS)

JSON_FORMS = {
    "lines": LINES,
    "lines from windows": LINES.replace("\n", "\r\n\r\n").encode("utf-8-sig"),
    "an array": json.dumps(RECORDS),
    "an indented array": json.dumps(RECORDS, indent=2),
    "indented objects": "".join(json.dumps(record, indent=2) for record in RECORDS),
    "a wrapped array": json.dumps({"relationships": RECORDS}),
    "an array beside nodes": json.dumps({"nodes": [{"id": "Bob"}], "edges": RECORDS}),
    "an array beside entities": json.dumps({"entities": [{"name": "Bob"}], "relations": RECORDS}),
    "blank records": json.dumps([{}, RECORDS[0], {"subject": None, "object": " "}, RECORDS[1]]),
    "lines that hold lists": LINES.replace("}", ', "links": []}'),
    "an array of rows": json.dumps(ROWS),
    "lines of rows": "\n".join(map(json.dumps, ROWS[1:])),
    "a code fence": f"```json\n{json.dumps(RECORDS)}\n```",
    "gzip": gzip.compress(LINES.encode()),
}


@pytest.mark.parametrize("name", ["in.json", "in.jsonl", "in"])
@pytest.mark.parametrize("form", JSON_FORMS)
def test_json_reads_alike_in_any_layout_under_any_name(form, name):
    assert read(JSON_FORMS[form], name).triples == TRIPLES


def test_json_numbers_keep_their_spelling():
    assert read('{"subject": 7, "value": 1.10}', "in.json").triples == [("7", None, "1.10")]


@pytest.mark.parametrize("indent", [None, 1])
def test_json_records_span_blocks_and_keep_their_lines(indent):
    records = [{"subject": f"s{n}", "value": "é" * (n * 997 % 90_000)} for n in range(1, 60)]
    found = read(json.dumps(records, indent=indent), "in.json")
    assert found.triples == [(r["subject"], None, r["value"]) for r in records]
    assert found.column("line") == [2 + 4 * n if indent else 1 for n in range(59)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (LINES + '{"subject": "A",\n' + LINES, "line 3: This is not valid JSON"),
        (LINES + "oops\n", "line 3: Expected a JSON object"),
        (LINES + '{"subject": "A"}\n', "line 3: The subject or the object is missing"),
        (json.dumps(RECORDS)[:-1], "ends before its JSON array does"),
        ('[{"subject": "A", "object": "B"} {}]', "a comma or ] is missing"),
        (
            '{"subject": "A", "object": ["B", "C"]}',
            "line 1: Can't read the object: it holds a list",
        ),
        ('{"edges": []}\n' + LINES, "line 2: More JSON follows"),
        pytest.param('{"a":' * 100_000, "nested", id="nested"),
    ],
)
def test_bad_json_names_its_line_and_cause(content, message):
    with pytest.raises(cm.BadInput, match=message):
        read(content, "in.json")


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    return book


def saved(book):
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


def test_a_workbook_gives_the_sheet_that_holds_relationships():
    book = workbook(Notes=[["Read me", "first"]], Data=[["Team map"], [], *ROWS], Empty=[])
    found = read(saved(book), "in.xlsx")
    assert found.triples == TRIPLES
    assert found.column("line") == [4, 5]
    assert "other sheets: 'Notes'" in found.notes


def test_two_likely_sheets_need_the_flag():
    content = saved(workbook(Old=ROWS[:2], New=ROWS))
    with pytest.raises(cm.BadInput, match=r"'Old', 'New'\. Choose one with --sheet"):
        read(content, "in.xlsx")
    assert read(gzip.compress(content), "in", sheet="new").triples == TRIPLES


def test_workbook_cells_read_as_they_are_shown():
    rows = [["subject", "object", "valid_from", "note"], [7, 12.0, date(2024, 1, 2), "#N/A"]]
    book = workbook(Data=rows)
    book["Data"]["A2"].number_format = "000"
    (row,) = read(saved(book), "in.xlsx").statements
    assert (row.subject, row.object, row.valid_from) == ("007", "12", "2024-01-02")


def test_a_remark_beside_a_sheet_s_table_is_left_out_and_said_to_be():
    found = read(saved(workbook(Data=[*ROWS[:2], [*ROWS[2], None, "check this"]])), "in.xlsx")
    assert found.triples == TRIPLES
    assert "'column 5'" in found.notes


def test_a_formula_error_is_not_a_name():
    with pytest.raises(cm.BadInput, match="line 4: A cell holds the error #N/A"):
        read(saved(workbook(Data=[*ROWS, ["Cy", "knows", "#N/A"]])), "in.xlsx")


def with_sheet_xml(change):
    file = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(saved(workbook(Data=ROWS)))) as original,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as copy,
    ):
        for name in original.namelist():
            part = original.read(name)
            copy.writestr(name, change(part) if "sheet1" in name else part)
    return file.getvalue()


def test_a_workbook_expands_neither_entities_nor_without_limit():
    with pytest.raises(cm.BadInput, match="damaged"):
        read(with_sheet_xml(lambda xml: b'<!DOCTYPE x [<!ENTITY e "e">]>' + xml), "in.xlsx")
    with pytest.raises(cm.BadInput, match="unpacks to more than"):
        read(with_sheet_xml(lambda xml: xml + b" " * 40_000_000), "in.xlsx")


def test_a_sheet_that_understates_its_size_loses_no_rows():
    content = with_sheet_xml(lambda xml: xml.replace(b'ref="A1:C3"', b'ref="A1:C2"'))
    assert read(content, "in.xlsx").triples == TRIPLES


def test_parquet_cells_become_text():
    table = {
        "Source": [7, 8],
        "Target": [1.0, 2.5],
        "Type": ["Undirected"] * 2,
        "valid_from": [date(2024, 1, 2), None],
        "embedding": [[0.5], [0.25]],
    }
    file = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.table(table), file)
    found = read(file.getvalue(), "in")
    assert found.triples == [("7", None, "1"), ("8", None, "2.5")]
    assert found.column("valid_from") == ["2024-01-02", None]
    assert "'Type', 'embedding'" in found.notes
    with pytest.raises(cm.BadInput, match="not a Parquet file, or it is damaged"):
        read(file.getvalue()[:-20], "in.parquet")


def test_a_missing_extra_gives_its_install_command():
    script = """
import sys
sys.modules.update(openpyxl=None, pyarrow=None, rdflib=None)
import community_memory as cm
from tests.support.files import read
assert read("A,B").triples
for format in ("xlsx", "parquet", "turtle"):
    try:
        read("x", format=format)
    except cm.Unavailable as error:
        print(str(error).rpartition("run: ")[2])
"""
    done = subprocess.run(
        [sys.executable, "-c", script],
        cwd=Path(__file__).parents[3],
        capture_output=True,
        text=True,
        check=True,
    )
    packages = ("openpyxl", "pyarrow", "rdflib")
    assert done.stdout.splitlines() == [f"pip install {package}" for package in packages]


def test_relations_beside_entities_keep_their_type():
    document = {"entities": [{"name": "a"}], "relations": [{"from": "a", "to": "b", "type": "is"}]}
    assert read(json.dumps(document), "in.json").triples == [("a", "is", "b")]


def test_blank_rows_of_parquet_are_counted_and_skipped():
    file = io.BytesIO()
    table = pyarrow.table({"subject": [None, "a", ""], "object": [None, "b", " "]})
    pyarrow.parquet.write_table(table, file)
    found = read(file.getvalue(), "in.parquet")
    assert (found.triples, found.column("line")) == ([("a", None, "b")], [2])
    assert "blank in every column that is read: 2" in found.notes
