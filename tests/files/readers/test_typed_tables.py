"""JSON, Excel and Parquet, whose cells have types."""

import gzip
import io
import json
import re
import subprocess
import sys
import zipfile
from datetime import date
from decimal import Decimal
from functools import partial
from pathlib import Path
from uuid import UUID

import numpy
import openpyxl
import pyarrow
import pyarrow.parquet
import pytest
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH

import community_memory as cm
from tests.support.files import read, read_path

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
    "pandas' split": json.dumps({"columns": ROWS[0][::-1], "data": [r[::-1] for r in ROWS[1:]]}),
    "lines of rows": "\n".join(map(json.dumps, ROWS[1:])),
    "a code fence": f"```json\n{json.dumps(RECORDS)}\n```",
    "gzip": gzip.compress(LINES.encode()),
}


@pytest.mark.parametrize("name", ["in.json", "in.jsonl", "in"])
@pytest.mark.parametrize("form", JSON_FORMS)
def test_json_reads_alike_in_any_layout_under_any_name(form, name):
    assert read(JSON_FORMS[form], name).triples == TRIPLES


def test_a_json_array_is_not_held_whole(monkeypatch):
    for module in ("streams", "readers.json_values"):
        monkeypatch.setattr(f"community_memory.files.{module}.MAX_DOCUMENT_BYTES", 100_000)
    records = RECORDS[:1] * 10_000
    assert len(read(json.dumps(records), "in.json").statements) == len(records)
    with pytest.raises(cm.BadInput, match="One JSON value is over the limit"):
        read(json.dumps({"edges": records}), "in.json")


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
    rows = [["subject", "object", "valid_from", "check"], [7, 12.0, date(2024, 1, 2), "#N/A"]]
    book = workbook(Data=rows)
    book["Data"]["A2"].number_format = "000"
    (row,) = read(saved(book), "in.xlsx").statements
    assert (row.subject, row.object, row.valid_from) == ("007", "12", "2024-01-02")


def test_a_remark_beside_a_sheet_s_table_is_left_out_and_said_to_be():
    found = read(saved(workbook(Data=[*ROWS[:2], [*ROWS[2], None, "check this"]])), "in.xlsx")
    assert found.triples == TRIPLES
    assert "'column 5'" in found.notes


def test_a_formula_error_is_not_a_name():
    with pytest.raises(cm.BadInput, match="line 4: The object's cell holds the error #N/A"):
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


def test_excels_escapes_are_read_as_their_characters():
    rows = [["subject", "object"], ["one_x000D_\ntwo", "_x005F_x000D_"]]
    assert read(saved(workbook(Data=rows)), "in.xlsx").triples == [("one\ntwo", None, "_x000D_")]


def test_a_long_number_in_a_sheet_keeps_its_digits():
    cell = b'<c r="C2"><v>1234567890123456789</v></c>'
    content = with_sheet_xml(lambda xml: re.sub(b'<c r="C2".*?</c>', cell, xml))
    assert read(content, "in.xlsx").column("object") == ["1234567890123456789", "Cy"]


@pytest.mark.parametrize("placed", [True, False])
def test_an_error_is_found_in_a_table_away_from_the_corner(placed):
    def shifted(xml):
        xml = re.sub(b'<c r="C3".*?</c>', b'<c r="C3" t="e"><f>A9/2</f><v>#REF!</v></c>', xml)
        if not placed:
            return re.sub(b' r="[A-C][1-3]"', b"", xml)
        return re.sub(
            b' r="([A-C]?)([1-3])"', lambda m: b' r="%s1%s"' % (m[1] and b"A" + m[1], m[2]), xml
        )

    with pytest.raises(cm.BadInput, match=f"line {13 if placed else 3}: .*error #REF!"):
        read(with_sheet_xml(shifted), "in.xlsx")


def test_a_table_away_from_the_corner_keeps_its_lines_and_far_cells_are_bounded():
    book = workbook(Data=[[], [None, *ROWS[0]], [None, *ROWS[1]], [], [None, 7, "likes", "Cy"]])
    sheet = book["Data"]
    sheet["B5"].number_format = "000"
    sheet["XFD3"] = "check this"
    sheet["XFC1048575"].number_format = "0.0"
    found = read(saved(book), "in.xlsx")
    assert found.triples == [TRIPLES[0], ("007", "likes", "Cy")]
    assert found.column("line") == [3, 5]
    assert "'column 16384'" in found.notes
    sheet["Z1048576"] = " "
    with pytest.raises(cm.BadInput, match="scattered over 1,048,576 rows and 16,384 columns"):
        read(saved(book), "in.xlsx")


@pytest.mark.parametrize(("cells", "field"), [("B2:B3", "predicate"), ("D2:D3", "valid_to")])
def test_a_merged_cell_names_its_line(cells, field):
    book = workbook(Data=[[*ROWS[0], "until"], [*ROWS[1], "2020"], [*ROWS[2], "2020"]])
    book["Data"].merge_cells(cells)
    with pytest.raises(cm.BadInput, match=f"line 3: The {field}'s cell is merged"):
        read(saved(book), "in.xlsx")


def test_a_merged_title_is_only_a_title():
    book = workbook(Data=[["Team map"], [], *ROWS])
    book["Data"].merge_cells("A1:C2")
    assert read(saved(book), "in.xlsx").triples == TRIPLES


@pytest.mark.parametrize(
    ("cell", "text"),
    [
        ("><f>A9</f></c>", None),
        ("><f>A9</f><v/></c>", None),
        ("><f>A9</f><v>0</v></c>", None),  # As XlsxWriter saves it.
        ("><f>A9</f><v>7</v></c>", "7"),
        (' t="str"><f>A9</f><v>Cy</v></c>', "Cy"),
        (' t="str"><f>A9</f><v></v></c>', ""),
    ],
)
def test_a_formula_needs_its_saved_value(cell, text):
    new = f'<c r="C3"{cell}'.encode()
    content = with_sheet_xml(lambda xml: re.sub(b'<c r="C3".*?</c>', new, xml))
    if text is None:
        with pytest.raises(cm.BadInput, match=r"line 3: .* a formula with no saved value"):
            read(content, "in.xlsx")
    else:
        assert read(content, "in.xlsx").column("object") == ["Bob", text]


def test_a_sheet_of_scattered_cells_is_refused_unless_another_is_chosen(monkeypatch):
    monkeypatch.setattr("community_memory.files.readers.workbook.SPAN_ALLOWANCE_CELLS", 100)
    content = saved(workbook(Data=ROWS, Solver=[[None] * n + [1] for n in range(30)]))
    assert read(content, "in.xlsx", sheet="Data").triples == TRIPLES
    with pytest.raises(cm.BadInput, match=r"over 30 rows and 30 columns.*limit of 100.*--sheet"):
        read(content, "in.xlsx")


def test_a_remark_beside_a_sheet_with_no_header_is_not_a_third_column():
    rows = [["Ada", "Bob"], ["Cy", "Di", None, "check this"], ["Ada", "Flo"]]
    assert read(saved(workbook(Data=rows)), "in.xlsx").column("object") == ["Bob", "Di", "Flo"]


@pytest.mark.parametrize("epoch", [WINDOWS_EPOCH, MAC_EPOCH])
def test_a_date_before_the_workbook_s_first_day_is_kept(epoch):
    book = workbook(Data=[["subject", "value"], ["Ada", date(1815, 12, 10)], ["Bob", -3]])
    book.epoch = epoch
    book["Data"]["B3"].number_format = '[Red]0" days"'
    assert read(saved(book), "in.xlsx").column("value") == ["1815-12-10", "-3"]


def test_a_sheet_of_nodes_names_the_edges():
    book = workbook(
        Nodes=[["Id", "Label"], [1, "Ada"], [2, "Bob"]], Edges=[["Source", "Target"], [1, 2]]
    )
    assert read(saved(book), "in.xlsx").triples == [("Ada", None, "Bob")]


def parquet(table, **options):
    file = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.table(table), file, **options)
    return file.getvalue()


ID = UUID("12345678-1234-5678-1234-567812345678")


@pytest.mark.parametrize(
    ("cells", "kind", "texts"),
    [
        ([0.1, 16777216.0, None], pyarrow.float32(), ["0.1", "16777216", None]),
        (numpy.array([0.1], "f2"), pyarrow.float16(), ["0.1"]),
        ([Decimal("1.5"), Decimal(0)], pyarrow.decimal128(9, 2), ["1.50", "0.00"]),
        ([Decimal("1e-8"), Decimal(0)], pyarrow.decimal128(9, 8), ["0.00000001", "0.00000000"]),
        ([ID.bytes], pyarrow.uuid(), [str(ID)]),
    ],
)
def test_parquet_numbers_and_uuids_read_as_they_were_written(cells, kind, texts):
    table = {"subject": ["a"] * len(cells), "value": pyarrow.array(cells, kind)}
    assert read(parquet(table), "in").column("value") == texts


def test_a_uuid_reads_alike_where_the_library_gives_bytes(monkeypatch):
    content = parquet(
        {"subject": pyarrow.array([ID.bytes], pyarrow.uuid()), "value": ["x"]}, store_schema=False
    )
    older = partial(pyarrow.parquet.ParquetFile, arrow_extensions_enabled=False)
    monkeypatch.setattr(pyarrow.parquet, "ParquetFile", older)
    assert read(content, "in").column("subject") == [str(ID)]


@pytest.mark.parametrize(
    ("text_bytes", "rows", "message"),
    [
        (1_000_000, 5_000, "more than 1,000 times the file's size"),
        (30_000_000, 1, "unpacks to more than 200 times"),
        (1, 1_200_000, "more than 1,000,000 rows"),
    ],
)
def test_a_tiny_parquet_file_of_huge_rows_is_refused_by_its_limit(text_bytes, rows, message):
    column = pyarrow.DictionaryArray.from_arrays(numpy.zeros(rows, "i4"), ["x" * text_bytes])
    content = parquet({"subject": column, "value": column}, compression="zstd", store_schema=False)
    assert len(content) < 20_000
    with pytest.raises(cm.BadInput, match=message):
        read(content, "in.parquet")


def test_a_folder_of_parts_is_one_table_with_its_partitions_as_columns(tmp_path):
    for folder, row in [
        ("label=reports%20to", "AB"),
        ("label=__HIVE_DEFAULT_PARTITION__", "CD"),
    ]:
        (tmp_path / folder).mkdir()
        part = tmp_path / folder / "part-00000.snappy.parquet"
        part.write_bytes(parquet({"src": [row[0]], "dst": [row[1]]}))
        part.with_name(f".{part.name}.crc").write_bytes(b"crc")
    (tmp_path / "_SUCCESS").touch()
    found = read_path(tmp_path)
    assert (found.triples, found.notes) == ([("C", None, "D"), ("A", "reports to", "B")], "")
    assert found.statements[1].file.endswith("to/part-00000.snappy.parquet")
    (tmp_path / "_delta_log").mkdir()
    with pytest.raises(cm.BadInput, match=r"Delta Lake table.*rows that were deleted"):
        read_path(tmp_path)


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
    assert found.column("undirected") == ["true", "true"]
    assert "takes them: 'embedding'" in found.notes
    with pytest.raises(cm.BadInput, match="not a Parquet file, or it is damaged"):
        read(file.getvalue()[:-20], "in.parquet")


def test_a_missing_extra_gives_its_install_command():
    script = """
import sys
sys.modules.update(python_calamine=None, pyarrow=None, pyoxigraph=None)
import community_memory as cm
from tests.support.files import read
assert read("A,B", header=False).triples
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
    packages = ("python-calamine", "pyarrow", "pyoxigraph")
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
    assert "blank rows: 2" in found.notes
