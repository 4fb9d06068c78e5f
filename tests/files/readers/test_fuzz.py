"""Every input gives a result or a clear error."""

import csv
import gzip
import io
import json
import os

import pyarrow
import pyarrow.parquet
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import community_memory as cm
from tests.files.readers.test_graph_files import ENTITY, LIGHTRAG, RELATION
from tests.files.readers.test_network_files import GEXF, GML, PAJEK
from tests.files.readers.test_node_tables import APOC_CSV, APOC_LINES
from tests.files.readers.test_rdf import JSON_LD, PIZZA, RDF_XML, TURTLE, WIKIDATA
from tests.files.readers.test_typed_tables import LINES, ROWS, saved, workbook
from tests.support.files import read

# Set FUZZ_EXAMPLES for a longer search.
seeded = settings(
    max_examples=int(os.environ.get("FUZZ_EXAMPLES", "40")),
    derandomize=True,
    deadline=None,
    database=None,
)


def parquet():
    file = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.table({"subject": ["A"], "object": [1]}), file)
    return file.getvalue()


TABLE = 'Title\n\nsubject,object,valid_from\n"A ""a""",B,01/02/2024\nC,D,13/2/2024 10:00\n'
SAMPLES = {
    "in.csv": TABLE.encode(),
    "in.tsv": b"A\tknows\tB\nB\tknows\tC\n",
    "in.gz": gzip.compress(TABLE.encode(), mtime=0),
    "in.jsonl": LINES.encode(),
    "in.json": json.dumps({"entities": [ENTITY], "relations": [RELATION]}).encode(),
    "in.graphml": b'<?xml version="1.0" encoding="utf-8"?>' + LIGHTRAG.encode(),
    "in.ttl": TURTLE.encode(),
    "in.wikidata.ttl": WIKIDATA.encode(),
    "in.owl": PIZZA.encode(),
    "in.rdf": RDF_XML.encode(),
    "in.jsonld": json.dumps(JSON_LD).encode(),
    "in.gexf": GEXF.encode(),
    "in.gml": GML.encode(),
    "in.net": PAJEK.encode(),
    "in.edgelist": b"a b {'relation': 'knows', 'weight': 2}\nb c {}\n",
    "in.adjlist": b"# x\n# GMT\na 2\nb {}\nc {'w': 1}\n",
    "in.txt": b'# Undirected graph\n1 2\n"a b" 3 # c\n',
    "in.apoc.csv": APOC_CSV.encode(),
    "in.apoc.json": APOC_LINES.encode(),
    "in.xlsx": saved(workbook(Data=ROWS)),
    "in.parquet": parquet(),
}
PIECES = st.sampled_from([bytes([b]) for b in b"\"',;\t\n\r{}[]<>&#\\:.()@^_ 09\0\xff"])
EDITS = st.lists(
    st.tuples(st.floats(0, 1), st.integers(0, 12), PIECES | st.binary(max_size=4)), max_size=4
)
WORDS = st.sampled_from(
    [
        *("subject", "object", "value", "source", "target", "from", "to", "type", "id", "name"),
        *("nodes", "links", "entities", "relations", "entity", "relation", "observations"),
        *("valid_from", "keywords", "description", ":START_ID(A)", ":END_ID", "#", "", "1/2/2024"),
        *("@context", "@id", "node", "relationship", "start", "end", "labels", "properties"),
        *("adjacency", "elements", "edges", "data", "directed", "literal_values", "sources"),
    ]
)
JSON = st.recursive(
    WORDS | st.none() | st.booleans() | st.floats() | st.integers(0, 2),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(WORDS, inner, max_size=5),
)


def reads_or_explains(content, name, **options):
    try:
        statements = read(content, name, **options).statements
    except cm.BadInput as error:
        assert name in str(error)
        assert len(str(error)) < 2000
    else:
        cells = [cell for statement in statements for cell in statement._replace(line=None)]
        assert all(cell is None or isinstance(cell, str) for cell in cells)


@pytest.mark.parametrize("name", SAMPLES)
@seeded
@given(edits=EDITS, named=st.booleans())
def test_a_damaged_file(name, edits, named):
    content = SAMPLES[name]
    for where, length, piece in edits:
        at = int(where * len(content))
        content = content[:at] + (piece if named else piece.ljust(length)) + content[at + length :]
    reads_or_explains(content, name if named else "in")


@seeded
@given(values=st.lists(JSON, max_size=3))
def test_any_json(values):
    reads_or_explains("\n".join(map(json.dumps, values)), "in.json")


@seeded
@given(
    rows=st.lists(st.lists(WORDS, max_size=5), max_size=5),
    columns=st.dictionaries(st.sampled_from(["subject", "object", "source"]), WORDS | st.just(2)),
    header=st.none() | st.booleans(),
)
def test_any_table_with_any_flags(rows, columns, header):
    reads_or_explains("\n".join(map(",".join, rows)), "in.csv", columns=columns, header=header)


@seeded
@given(
    parts=st.lists(st.sampled_from([*"0123/-.:+TZ ", "2024", "13", "99999", "May", "pm", "UTC"]))
)
def test_any_date(parts):
    reads_or_explains(f"subject,object,valid_to\nA,B,{''.join(parts)}", "in.csv")


NAMES = st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0\r"), min_size=1)


@seeded
@given(
    rows=st.lists(st.tuples(NAMES.filter(str.strip), NAMES.filter(str.strip)), max_size=5),
    delimiter=st.sampled_from(",;\t"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_whatever_a_csv_writer_writes_is_read_back(rows, delimiter, quoting):
    file = io.StringIO()
    csv.writer(file, delimiter=delimiter, quoting=quoting).writerows([("subject", "object"), *rows])
    found = [(s.subject.strip(), s.object.strip()) for s in read(file.getvalue()).statements]
    assert found == [(subject.strip(), target.strip()) for subject, target in rows]
