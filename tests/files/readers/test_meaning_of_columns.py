"""A table is read rightly or refused: no false or ended row becomes a current claim."""

import csv
import io
from datetime import datetime

import pandas
import pyarrow
import pytest

import community_memory as cm
from tests.files.readers.test_typed_tables import parquet, saved, workbook
from tests.support.files import read
from tests.support.knowledge import stored

HEADER = "subject,predicate,object"


def _rows(text):
    return list(csv.reader(io.StringIO(text)))


def _columns(text):
    return {name: cells for name, *cells in zip(*_rows(text), strict=True)}


SAVERS = {
    "csv": lambda text: text,
    "xlsx": lambda text: saved(workbook(Data=_rows(text))),
    "parquet": lambda text: parquet(_columns(text)),
}


@pytest.fixture(params=SAVERS)
def table(request):
    """Reads CSV text after saving it in each format."""
    save = SAVERS[request.param]
    return lambda text, **options: read(save(text), f"in.{request.param}", **options)


def with_column(name, *cells):
    return f"{HEADER},{name}\n" + "".join(f"A,knows,B{n},{c}\n" for n, c in enumerate(cells))


@pytest.mark.parametrize(
    ("name", "cells", "field", "meant"),
    [
        ("negated", ["TRUE", "no", ""], "polarity", ["negative", "positive", None]),
        ("Is Deleted", ["0", "1"], "status", ["active", "retracted"]),
        ("active", ["false", "t", ""], "status", ["retracted", "active", None]),
        ("end_date", ["2020-06-01", ""], "valid_to", ["2020-06-01", None]),
        ("deleted", ["1.0", "NULL"], "status", ["retracted", None]),
        ("end_date", ["Present", "2020-06-01"], "valid_to", [None, "2020-06-01"]),
        ("until", ["2020-06-01"], "valid_to", ["2020-06-01"]),
        ("expires", ["2020-06-01"], "valid_to", ["2020-06-01"]),
        ("Start date", ["2020-06-01"], "valid_from", ["2020-06-01"]),
        ("note", ["Said so", ""], "evidence", ["Said so", None]),
        ("revive", ["true"], "revive", ["true"]),
        ("replace", ["true"], "replace", ["true"]),
    ],
)
def test_plain_synonyms_are_read(table, name, cells, field, meant):
    found = table(with_column(name, *cells))
    assert [cell or None for cell in found.column(field)] == meant
    assert not any(found.column("note"))


@pytest.mark.parametrize(
    ("name", "cells", "holds"),
    [
        ("confidence", ["0.2"], "a confidence"),
        ("confidenceScore", ["high"], "a confidence"),
        ("is_current", ["true", "false"], "true or false"),
        ("valid", ["1", "0"], "true or false"),
        ("gone", ["1.0", "0.0", ""], "true or false"),
        ("obsolete", ["", "1"], "true or false"),
        ("left_on", ["present", "ongoing", "1/2/20"], "dates"),
        ("deleted_at", ["2020-01-01 10:00:00+00"], "dates"),
        ("end_year", ["2019", ""], "dates"),
        ("left", ["Jan 2019"], "dates"),
        ("end_ts", ["1700000000"], "dates"),
        ("state", ["active", "Deleted"], "'deleted'"),
        ("timeset", ['"<[2020.0, 2021.0]>"'], "Gephi's intervals"),
    ],
)
def test_a_column_that_may_undo_its_row_stops_until_it_is_declined(table, name, cells, holds):
    text = with_column(name, *cells)
    with pytest.raises(cm.BadInput, match=f"column '{name}' holds {holds}.*--column {name}="):
        table(text)
    assert len(table(text, columns={name: None}).statements) == len(cells)


def test_such_a_column_is_found_however_far_down_it_is_first_filled():
    with pytest.raises(cm.BadInput, match="'left_on' holds dates"):
        read(with_column("left_on", *["present"] * 20_000, "2020-01-01"))


def test_leaving_out_a_column_that_is_not_there_is_pointed_out():
    assert "no field or column 'undirectd'" in read(HEADER, columns={"undirectd": None}).notes
    assert "no field or" not in read(with_column("Left on", ""), columns={"lefton": None}).notes


def test_a_row_follows_its_file_s_flag_both_ways(team, tmp_path):
    for deleted, status in (("no", "active"), ("yes", "retracted"), ("no", "active")):
        (path := tmp_path / "a.csv").write_text(with_column("deleted", deleted))
        cm.import_files(team, path)
        assert [r.status for r in stored(team)] == [status]


def test_such_a_column_can_be_mapped(table):
    found = table(with_column("current", "Y", "N"), columns={"active": "current"})
    assert found.column("status") == ["active", "retracted"]
    found = table(with_column("left", "2020-01-01"), columns={"valid_to": "left"})
    assert found.column("valid_to") == ["2020-01-01"]
    assert table(with_column("until", "2020"), columns={"valid_to": None}).statements


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("weight", ["1", "0"]),
        ("edge_id", ["0", "1"]),
        ("count", ["2019"]),
        ("created_at", ["2020-01-01"]),
        ("Last Modified", ["2020-01-01"]),
        ("timestamp", ["1700000000"]),
        ("confidence", ["", ""]),
        ("timeset", [""]),
        ("level", ["0", "1"]),
        ("port", ["2049"]),
        ("first_seen", ["2020-01-01"]),
        ("started_at", ["2020-01-01"]),
        ("language", ["no", "sv"]),
        ("version", ["1.2.10"]),
    ],
)
def test_weights_times_of_creation_and_empty_columns_pass(table, name, cells):
    assert len(table(with_column(name, *cells)).statements) == len(cells)


def test_either_of_two_flags_retracts_a_row():
    found = read(with_column("deleted,active", "yes,yes", "no,no", "no,yes"))
    assert found.column("status") == ["retracted", "retracted", "active"]


def test_a_flag_that_is_neither_true_nor_false_names_its_line():
    with pytest.raises(cm.BadInput, match="line 3: deleted can't be 'soon'"):
        read(with_column("deleted", "no", "soon"))


def test_a_note_is_evidence_beside_a_triple_and_a_statement_without_one(table):
    found = table(f"{HEADER},evidence,note\nA,knows,B,Seen,Twice\nA,,,,Call back\n")
    assert [(s.evidence or None, s.note) for s in found.statements] == [
        ("Seen\nTwice", None),
        (None, "Call back"),
    ]
    assert table("note,source\nCall back,me\n").column("note") == ["Call back"]
    assert table("Text\nCall back\n", columns={"note": "text"}).column("note") == ["Call back"]


@pytest.mark.parametrize(
    "text",
    [
        "child,relation,parent\nAnn,reports to,Bo\n",
        "person,relation,company,from,to\nAnn,works at,Acme,2015,2019\n",
        "person,relation,company,from,to\nAnn,works at,Acme,spring,autumn\n",
        "target,relation,source\nAnn,reports to,Bo\n",
        "person,company,start,end\nAnn,Acme,Q1,Q3\n",
        "name,role,start,end\nAnn,CEO,2015-01-01,\n",
        "person,company,note\nAnn,Acme,Call back\n",
    ],
)
def test_columns_that_read_two_ways_must_be_named(table, text):
    with pytest.raises(cm.BadInput, match="--column subject="):
        table(text)


def test_from_and_to_are_a_period_beside_other_ends(table):
    text = "person,relation,company,from,to\nAnn,works at,Acme,2015,2019\n"
    (s,) = table(text, columns={"subject": "person", "object": "company"}).statements
    assert (*s[:3], s.valid_from[:4], s.valid_to[:4]) == ("Ann", "works at", "Acme", "2015", "2019")
    assert table("from,to,weight\n2015,2019,3\n").triples == [("2015", None, "2019")]
    assert table("parent,relation,child\nBo,manages,Ann\n").triples == [("Bo", "manages", "Ann")]


@pytest.mark.parametrize("roles", [":START_ID,:END_ID,:TYPE", "_start,_end,_type"])
@pytest.mark.parametrize(
    "properties", ["from,to", "source,target", "type,relation", "subject,value"]
)
@pytest.mark.parametrize("cells", ["Oslo,Rome", "7,8"])
def test_neo4js_role_columns_decide(roles, properties, cells):
    found = read(f"{properties},{roles}\n{cells},ann,acme,WORKS_AT\n")
    assert [s[:4] for s in found.statements] == [("ann", "WORKS_AT", "acme", None)]


@pytest.mark.parametrize(
    "text",
    [
        "Service,Depends on\nAPI,DB\nWeb,API\n",
        "0,1\nAPI,DB\nWeb,API\n",
        "Mitarbeiter,Beziehung,Firma\nAnn,arbeitet bei,Acme\nBo,arbeitet bei,Acme\n",
        "Service,Depends on\nAPI,DB\nService,Depends on\nWeb,API\n",
    ],
)
def test_a_first_row_of_which_nothing_recurs_may_be_a_header(text):
    with pytest.raises(cm.BadInput, match=r"line 1: .*looks like a header.*--column.*--no-header"):
        read(text)
    assert len(read(text, header=False).statements) == text.count("\n")


def test_a_first_row_is_data_however_far_down_it_recurs():
    text = "A,founded,B\n" + "".join(f"x{n},knows,y{n}\n" for n in range(20_000)) + "C,founded,D\n"
    assert read(text).triples[0] == ("A", "founded", "B")


def test_an_empty_predicate_is_an_error_except_in_an_optional_label(table):
    with pytest.raises(cm.BadInput, match=r"line [23]: The predicate is empty"):
        table(f"{HEADER}\nA,knows,B\nA,,C\n")
    assert len(table("Source,Target,Label\nA,B,knows\nA,C,\n").statements) == 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("from,to\nA,B\nGrand Total,12\n", "line 3: This row looks like a total"),
        (f"{HEADER}\nA,knows,B\nTotal,2,2\n", "line 3: This row looks like a total"),
        (f"{HEADER}\nA,cost,1\nTotal,cost,1\n", "line 3: This row looks like a total"),
        (f"{HEADER}\nA,cost,500\nB,cost,1500\nSum,cost,2000\n", "line 4: .* a total"),
        (f"{HEADER}\nA,knows,#N/A\n", "line 2: The object's cell holds the error #N/A"),
        (f"{HEADER}\n#REF!,knows,B\n", "line 2: The subject's cell holds the error #REF!"),
        (f'{HEADER}\nA,owns,"B\nC,owns,D\nE,owns,12"\n', "line 2: A double quote opens.* line 4"),
        ('from, to\nA, "B\nC, 12"\n', "line 2: A double quote opens"),
        ("from,to\nA,B\n#N/A,\n", "line 3: The subject's cell holds the error #N/A"),
        ("from,to\nA,B\nTotal:,2 rows\n", "line 3: This row looks like a total"),
        ('from\tto\n"A\tB\nC 12"\tD\n', "line 2: A double quote opens"),
    ],
)
def test_what_spreadsheets_and_stray_quotes_leave_behind_names_its_line(text, message):
    with pytest.raises(cm.BadInput, match=message):
        read(text)


def test_a_company_named_total_and_prose_over_several_lines_are_data():
    assert read(f"{HEADER}\nTotal,founded in,1924\n").triples == [("Total", "founded in", "1924")]
    assert len(read(f"{HEADER}\nTotal,staff,9\nTotal,based in,France\n").triples) == 2
    assert read('from,to,evidence\nA,B,"a, b, c\nd, e, f"\n').column("line") == [2]


def test_gephis_table_parted_by_spaces():
    text = 'Id Source Target timeset\n0 Mira Rui "[2020-01-01, 2020-06-01]"\n'
    with pytest.raises(cm.BadInput, match="'timeset' holds Gephi's intervals"):
        read(text)
    assert read(text, columns={"timeset": None}).triples == [("Mira", None, "Rui")]


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("# Team\n\nAnn, Bo and Cy\nAnn, Di and Ed\n", "in.md"),
        ("# Team\n\n- Ann, knows, Bo\n- Cy, knows, Di\n", "in"),
    ],
)
def test_a_markdown_page_is_refused(text, name):
    with pytest.raises(cm.BadInput, match="a Markdown page"):
        read(text, name)


def test_prose_under_a_heading_is_not_a_list_of_edges():
    with pytest.raises(cm.BadInput, match="only one column"):
        read("# Team\n\nSome prose here.\nMore prose here.\n", "in")


def test_the_rule_under_a_markdown_header_is_no_row():
    assert read("| from | to |\n|---|:---:|\n| A | B |\n", "in").column("line") == [3]


def test_sparks_timestamps_reach_the_year_9999():
    last = pyarrow.array([datetime.fromisoformat("9999-12-31")], pyarrow.timestamp("us"))
    content = parquet(
        {"subject": ["A"], "object": ["B"], "valid_to": last},
        use_deprecated_int96_timestamps=True,
        store_schema=False,
    )
    assert read(content, "in.parquet").column("valid_to") == ["9999-12-31"]


def test_a_data_frame_follows_the_same_rules(team):
    frame = pandas.DataFrame({"from": ["A", "A"], "to": ["B", "C"], "negated": [True, False]})
    with pytest.raises(cm.BadInput, match="'confidence' holds a confidence"):
        cm.import_frame(team, frame.assign(confidence=0.2))
    cm.import_frame(team, frame.assign(confidence=0.2), columns={"confidence": None})
    assert {r.object.name: r.polarity for r in stored(team)} == {"B": "negative", "C": "positive"}
