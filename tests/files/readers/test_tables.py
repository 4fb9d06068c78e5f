"""Tables as people save them give the same statements, or a message that names the cause."""

import gzip

import pytest

import community_memory as cm
from community_memory.files import report, streams
from community_memory.files.rows import dates
from community_memory.knowledge.text import parse_time
from tests.support.files import read

CLEAN = "subject,predicate,object\nZoë,knows,Bob\nBob,likes,Cy\n"
TRIPLES = [("Zoë", "knows", "Bob"), ("Bob", "likes", "Cy")]
BODY = CLEAN.partition("\n")[2]

AS_SAVED = {
    "clean": CLEAN,
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "windows line ends": CLEAN.replace("\n", "\r\n"),
    "old mac line ends": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "pipes": CLEAN.replace(",", "|"),
    "excel's hint": "sep=;\n" + CLEAN.replace(",", ";"),
    "spaces after commas": CLEAN.replace(",", ", "),
    "header case": " SUBJECT ,Predicate,Object\n" + BODY,
    "head and tail": "head,relation,tail\n" + BODY,
    "from and to": "from,type,to\n" + BODY,
    "blank rows": "\n" + CLEAN.replace("\n", "\n\n  \n,,\n"),
    "a title": "Who knows whom, 2024\n\n" + CLEAN,
    "a padded title": "People,,\n" + CLEAN,
    "comments": "# Exported, by hand\n" + CLEAN + "# the end\n",
    "a code fence": f"```csv\n{CLEAN}```\n",
    "trailing delimiters": CLEAN.replace("\n", ",\n"),
    "two files joined": CLEAN.replace("Bob,likes", "subject,predicate,object\nBob,likes"),
    "no header": BODY,
    "no header, but a title": "People\n\n" + BODY,
    "gzip": gzip.compress(CLEAN.encode()),
}


@pytest.mark.parametrize("name", ["in.csv", "in"])
@pytest.mark.parametrize("form", AS_SAVED)
def test_every_way_of_saving_a_table_reads_alike(form, name):
    assert read(AS_SAVED[form], name).triples == TRIPLES


def test_words_for_nothing_and_numbers_stay_names():
    assert read("subject,object\nNA,null\n007,1.0\n#general,None\n").triples == [
        ("NA", None, "null"),
        ("007", None, "1.0"),
        ("#general", None, "None"),
    ]


def test_commas_in_names_do_not_outvote_the_delimiter():
    assert read("Smith, J.\tLee, K.\nLee, K.\tWu, X.\n", "in.txt").triples == [
        ("Smith, J.", None, "Lee, K."),
        ("Lee, K.", None, "Wu, X."),
    ]


def test_tsv_may_be_quoted_or_not():
    text = 'subject\tobject\n"Weird Al" Yankovic\tA\n12" single\t"a ""b"""\n'
    assert read(text, "in.tsv").triples == [
        ('"Weird Al" Yankovic', None, "A"),
        ('12" single', None, 'a "b"'),
    ]


def test_a_row_is_placed_by_the_line_that_it_starts_on():
    found = read('title\n\nsubject,object,evidence\nA,B,"two\nlines"\n\nC,D,\n')
    assert found.column("line") == [4, 7]
    assert found.statements[0].evidence == "two\nlines"
    assert "line 1, above the table: 'title'" in found.notes


def test_source_is_the_subject_only_beside_target():
    gephi = read("Source,Target,Type,Id,Label,Weight\nA,B,Directed,0,knows,2.5\n")
    assert gephi.triples == [("A", "knows", "B")]
    assert gephi.column("source") == [None]
    assert "weights were left out" in gephi.notes
    assert "takes them: 'Id'" in gephi.notes
    assert read("from,to,source\nA,B,wiki\n").column("source") == ["wiki"]


@pytest.mark.parametrize(
    ("header", "fields"),
    [
        ("source_name,target_name,source", "subject object source"),
        ("source_id,target_id,source", "subject object source"),
        ("source,target,source_id", "subject object -"),
        ("head_id,head,tail_id,tail,tail_type", "subject_id subject object_id object object_type"),
        ("source,source_label,target,target_label", "subject_id subject object_id object"),
        ("subject_id,subject_name,object_id,object_name", "subject_id subject object_id object"),
        ("subject_id,object", "subject_id object"),
        ("from,to,subject,start,end", "subject object - - -"),
    ],
)
def test_the_two_ends_are_named_alike(header, fields):
    expected = dict(zip(fields.split(), header.split(","), strict=True))
    expected.pop("-", None)
    assert read(header).report.columns == expected


def test_value_beside_target_is_a_weight_and_not_a_literal():
    assert read("source,target,value\nA,B,3\n").column("value") == [None]


def test_neo4j_ids_are_unique_only_in_their_group():
    (plain,) = read(":START_ID,role:string,:END_ID,:TYPE\nkeanu,Neo,matrix,ACTED_IN\n").triples
    assert plain == ("keanu", "ACTED_IN", "matrix")
    (row,) = read(":START_ID(Person),:END_ID(Movie),:TYPE\n1,1,ACTED_IN\n").statements
    assert (row.subject_id, row.object_id, row.object_type) == ("Person:1", "Movie:1", "Movie")


def test_columns_are_chosen_by_name_or_number_or_refused():
    text = "Who,Boss,status,Why\nA,B,open,because\n"
    columns = {"subject": "who", "object": 2, "evidence": "Why", "status": None}
    (row,) = read(text, columns=columns).statements
    assert (row.subject, row.object, row.evidence, row.status) == ("A", "B", "because", None)
    weighted = read("a b 1\nb c 2\n", delimiter=" ", columns={"subject": 1, "object": 2})
    assert weighted.triples == [("a", None, "b"), ("b", None, "c")]
    assert "column 3" in weighted.notes


def test_reading_the_first_row_as_data_is_announced():
    assert "line 1 was read as data: 'Zoë', 'knows', 'Bob'" in read(BODY).notes


def test_a_gap_in_the_first_row_does_not_shift_the_columns():
    with pytest.raises(cm.BadInput, match="line 1: The predicate is empty"):
        read("A,,B\nB,knows,C\n")


def test_a_word_that_could_head_a_column_may_be_data():
    assert len(read("Acme,is a,company\nAda,is a,person\n").triples) == 2
    assert len(read("Dune,author,Herbert\nEmma,author,Austen\n").triples) == 2


def test_the_header_flag_settles_a_first_row():
    assert read("head,tail\ncat,dog\n", header=False).triples[0] == ("head", None, "tail")
    assert read("up,down\nhead,tail\nA,B\n", header=True).triples == [("A", None, "B")]


def test_only_a_byte_order_mark_or_the_user_says_that_text_is_not_utf_8():
    with pytest.raises(cm.BadInput, match=r"not UTF-8 text.*--encoding"):
        read(CLEAN.encode("utf-16-le"))
    assert read(CLEAN.encode("utf-16-le"), encoding="utf-16-le").triples == TRIPLES
    for marked in ("utf-8-sig", "utf-16", "utf-32"):
        assert read(CLEAN.encode(marked), encoding="cp1252").triples == TRIPLES


def test_another_encoding_must_be_named():
    saved = (CLEAN.replace("ë", "e") + "x,y,z\n" * 20_000 + "Zoë,y,z\n").encode("cp1252")
    with pytest.raises(cm.BadInput, match=r"line 20004: This is not UTF-8 text.*--encoding"):
        read(saved)
    assert read(saved, encoding="cp1252").triples[-1] == ("Zoë", "y", "z")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "The file is empty"),
        (" \n\n", "The file is empty"),
        ("person,company\nAda,Acme\n", "line 1: .*looks like a header.*--column.*--no-header"),
        ("Name,Works For\nAda,Acme\n", "looks like a header"),
        ("pupil,tutor\nAda,Bob\nCy,Di\n", "looks like a header"),
        ("predicate,object\nknows,Bob\n", "looks like a header"),
        ("a,b,c,d\n1,2,3,4\n", "columns are 'a', 'b', 'c', 'd'.*--column"),
        ("a,b,0.5\nb,c,2\n", "objects or weights.*--column"),
        ("Ada Bob\nCy Di\n", "only one column.*--delimiter"),
        ("up,down\nhead,tail\nA,B\n", "line 2: .*--header.*--no-header"),
        ("subject,object,Object\nA,B,C\n", "More than one column is named 'object'"),
        ("subject,object\nA,B\nAcme, Inc.,C\n", "line 3: The row has 3 cells"),
        ("subject,object,\nAcme, Inc.,C,\n", "line 2: The row has 4 cells"),
        ('subject,object\nA,B\n"C,D\nE,F\n', "line 3: A double quote opens a cell"),
        (b"\x89PNG\r\n\x1a\n\0\0", "not UTF-8 text"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", r"old \(.xls\)"),
        (gzip.compress(CLEAN.encode())[:-9], "gzip data is damaged or cut short"),
    ],
)
def test_an_ambiguous_or_broken_table_names_the_cause(content, message):
    with pytest.raises(cm.BadInput, match=f"^in.csv.*{message}"):
        read(content)


def test_a_mistyped_column_is_an_error():
    with pytest.raises(cm.BadInput, match="no column 'Sorce' to give the source"):
        read(CLEAN, columns={"source": "Sorce"})


def test_gephis_type_column_gives_each_edge_s_direction():
    text = "Source,Target,Type\nA,B,\nB,C,Undirected\nC,D,Directed\n"
    assert read(text).column("predicate") == [None] * 3
    assert read(text).column("undirected") == [None, "true", None]
    assert read(text, columns={"undirected": None}).column("undirected") == [None] * 3
    assert read("from,to,directed\nA,B,FALSE\nB,C,true\n").column("undirected") == ["true", None]
    assert read("from,to,type\nA,B,knows\n").statements[0][:3] == ("A", "knows", "B")


def test_a_long_cell_is_read_and_an_endless_line_is_refused(monkeypatch):
    text = f"subject,object,evidence\nA,B,{'x' * 200_000}\n"
    assert len(read(text).statements[0].evidence) == 200_000
    monkeypatch.setattr(streams, "MAX_LINE_CHARS", 100_000)
    with pytest.raises(cm.BadInput, match="line 2: The line is longer than the limit"):
        read(text)


def test_a_decompression_bomb_is_refused():
    bomb = gzip.compress(CLEAN.encode() + (b" " * 100_000 + b"\n") * 500)
    with pytest.raises(cm.BadInput, match="unpacks to more than 200 times"):
        read(bomb, "in.csv.gz")


def test_a_bomb_is_refused_before_any_of_it_is_parsed():
    bomb = gzip.compress(b'subject,object\n"a broken row\n' + b"\n" * 60_000_000)
    with pytest.raises(cm.BadInput, match="unpacks to more than 200 times"):
        read(bomb, "in.csv.gz")


def test_repeated_rows_that_pack_too_well_are_refused(monkeypatch):
    monkeypatch.setattr(streams, "ROWS_ALLOWANCE", 100)
    repeated = CLEAN + BODY * 10_000
    assert len(read(repeated).statements) == 20_002
    with pytest.raises(cm.BadInput, match="more than 100 rows and 2 more for each of its bytes"):
        read(gzip.compress(repeated.encode()))
    distinct = CLEAN + "".join(f"{n},knows,{n + 1}\n" for n in range(20_000))
    assert len(read(gzip.compress(distinct.encode())).statements) == 20_002


@pytest.mark.parametrize(
    ("content", "name"),
    [
        (",,\n" * 300 + CLEAN, "in.csv"),
        (CLEAN + BODY * 50 + "\n" * 2000, "in.csv"),
        ("1 2\n" + "# nothing\n" * 2000, "in.txt"),
        ("{}\n" * 300, "in.jsonl"),
    ],
    ids=range(4),
)
def test_a_file_of_little_but_empty_rows_is_refused(monkeypatch, content, name):
    monkeypatch.setattr(report, "MAX_EMPTY_ROWS", 250)
    with pytest.raises(cm.BadInput, match="more empty rows than the limit of 250"):
        read(content, name)
    assert len(read((CLEAN + BODY * 200).replace("\n", "\n\n")).statements) == 402


def starts(*cells, **options):
    text = "subject;object;Valid From\n" + "".join(f"A;B;{cell}\n" for cell in cells)
    return read(text, **options).column("valid_from")


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("2024-01-31", "2024-01-31T00:00:00+00:00"),
        ("2024/1/2", "2024-01-02T00:00:00+00:00"),
        ("31/01/2024", "2024-01-31T00:00:00+00:00"),
        ("1/31/2024 9:30 PM", "2024-01-31T21:30:00+00:00"),
        ("01.02.2024", "2024-02-01T00:00:00+00:00"),
        ("05/05/2024", "2024-05-05T00:00:00+00:00"),
        ("2 Jan 2024", "2024-01-02T00:00:00+00:00"),
        ("January 2nd, 2024", "2024-01-02T00:00:00+00:00"),
        ("Tue, 02 Jan 2024 10:00:00 GMT+2", "2024-01-02T08:00:00+00:00"),
        ("2024-01-02 10:00:00 UTC", "2024-01-02T10:00:00+00:00"),
        ("2024年1月2日", "2024-01-02T00:00:00+00:00"),
        ("2024-03", "2024-03-01T00:00:00+00:00"),
        ("1945", "1945-01-01T00:00:00+00:00"),
    ],
)
def test_common_date_spellings(written, meant):
    assert parse_time(starts(written)[0], "valid_from").isoformat() == meant


def test_one_date_shows_the_order_of_all():
    days = [cell and cell[:10] for cell in starts("01/02/2024", "NA", "13/02/2024", "03/04/2024")]
    assert days == ["2024-02-01", None, "2024-02-13", "2024-04-03"]
    assert starts("01/02/2024", "02/13/2024")[0].startswith("2024-01-02")
    assert starts("01/02/2024", date_order="month-first")[0].startswith("2024-01-02")


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["2024-01-01", "01/02/2024"], "line 3: The date '01/02/2024' .*--date-order"),
        (["13/02/2024", "02/13/2024"], "line 3: The date '02/13/2024' is not day-first"),
        (["45322"], "serial number"),
        (["1601011200000"], "Unix time"),
        (["01/02/03"], "Write years in full"),
        (["2 March"], "Can't read '2 March' as a date"),
        (["2024-13-01"], "Can't read"),
        (["30/02/2024"], "Can't read"),
        (["2 Jan 2024 10:00 IST"], "Can't read"),
    ],
)
def test_a_date_is_never_guessed(cells, message):
    with pytest.raises(cm.BadInput, match=message):
        starts(*cells)


def test_only_so_many_rows_wait_for_a_date_order(monkeypatch):
    monkeypatch.setattr(dates, "MAX_WAITING_ROWS", 3)
    with pytest.raises(cm.BadInput, match=r"line 2: .*--date-order"):
        starts(*["01/02/2024"] * 4, "13/02/2024")


def test_a_type_of_mutual_is_a_predicate():
    found = read("source,target,type\nA,B,mutual\nC,D,friend\n")
    assert found.triples == [("A", "mutual", "B"), ("C", "friend", "D")]
    assert found.column("undirected") == [None, None]


def test_an_odd_cell_in_a_column_guessed_to_give_directions_is_counted():
    found = read("source,target,directed\nA,B,no\nC,D,unknown\n")
    assert found.column("undirected") == ["true", None]
    assert "under 'directed' that name no direction: 1" in found.notes
