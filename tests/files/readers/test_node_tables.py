"""Gephi's and Neo4j's tables of nodes, and Neo4j's APOC exports."""

import json

import pytest

import community_memory as cm
from tests.support.files import read, read_path, read_paths

GEPHI = {
    "edges.csv": "Source,Target,Type\n84,73,Undirected\n73,72,Directed\n72,9,Directed\n",
    "nodes.csv": "Id;Label;description\n84;Ada;A writer.\n73;Paris;\n72;Paris;\n5;Alone;\n",
}


@pytest.fixture
def saved(tmp_path):
    def saved(files):
        for name, text in files.items():
            (tmp_path / name).write_text(text)
        return [tmp_path / name for name in files]

    return saved


def test_a_table_of_nodes_names_the_edges_in_any_order_or_in_a_folder(saved, tmp_path):
    paths = saved(GEPHI)
    for found in (read_paths(paths), read_paths(paths[::-1]), read_path(tmp_path)):
        assert found.triples == [
            ("Ada", None, "Paris"),
            ("Paris", None, "Paris"),
            ("Paris", None, "9"),
            ("Ada", "description", "A writer."),
        ]
        assert found.column("object_id") == ["Paris (73)", "Paris (72)", None, None]
    assert "Some IDs are in no table of nodes" in found.notes
    assert "nodes with no edge and no description: 1" in found.notes


def test_an_id_that_was_saved_as_a_float_still_matches(saved):
    found = read_paths(saved(GEPHI | {"edges.csv": "Source,Target\n84.0,5.0\n"}))
    assert found.triples[0] == ("Ada", None, "Alone")


def test_only_tables_take_their_names_from_it(saved):
    graph = '<graphml><graph><edge source="84" target="73"/></graph></graphml>'
    assert ("84", "", "73") in read_paths(saved(GEPHI | {"other.graphml": graph})).triples


def test_neo4js_node_files_keep_their_groups_apart(saved, tmp_path):
    files = {
        "actors.csv": "personId:ID(Actor),name,born:int,:LABEL\n1,Keanu,1964,Actor;Person\n",
        "movies.csv": ":ID(Movie),title:string,x:IGNORE\n1,The Matrix,\n2,,\n",
        "relationships.csv": ":START_ID(Actor),:END_ID(Movie),:TYPE\n1,1,ACTED_IN\n1,2,SAW\n",
    }
    saved(files)
    found = read_path(tmp_path)
    assert found.triples == [("Keanu", "ACTED_IN", "The Matrix"), ("Keanu", "SAW", "2")]
    assert found.statements[0][4:8] == ("Actor:1", "Movie:1", "Actor", "Movie")
    assert found.notes == "Left out, as no field takes them: 'born'."


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"nodes.csv": GEPHI["nodes.csv"]}, "table of nodes, but no table of edges"),
        (GEPHI | {"edges.csv": "from,to\nX,Y\n"}, "no table of edges in this import uses its IDs"),
        (GEPHI | {"more.csv": "id,name\n84,Zed\n"}, r"more\.csv, line 2: An earlier node .*'84'"),
        (GEPHI | {"more.csv": "id,name\n,Zed\n"}, "line 2: The node has no ID"),
        (GEPHI | {"more.csv": "id,name\n1,Acme, Inc.\n"}, "line 2: The row has 3 cells"),
    ],
    ids=range(5),
)
def test_a_table_of_nodes_that_does_not_fit_is_refused(saved, files, message):
    with pytest.raises(cm.BadInput, match=message):
        read_paths(saved(files))


def test_chosen_columns_still_read_such_a_table_as_relationships():
    columns = {"subject": "name", "object": "boss"}
    assert read("id,name,boss\n1,Ada,Bob\n", columns=columns).triples == [("Ada", None, "Bob")]


APOC_CSV = """"_id","_labels","name","id","type","_start","_end","_type","type","description"
"0",":Person:Admin","Ada","u7","x",,,,,
"1",":__Entity__:Firm","","Acme","",,,,,
,,,,,"0","1","FOUNDED","y","In 1843."
"""
NODES = [
    {"type": "node", "id": "0", "labels": ["Person"], "properties": {"name": "Ada", "id": "u7"}},
    {"type": "node", "id": "1", "labels": ["__Entity__", "Firm"], "properties": {"id": "Acme"}},
]
EDGE = {
    "id": "0",
    "type": "relationship",
    "label": "FOUNDED",
    "properties": {"type": "y", "description": "In 1843.", "place": {"x": 1}},
    "start": {"id": "0", "labels": ["Person"]},
    "end": {"id": "1", "labels": ["Firm"]},
}
APOC_LINES = "\n".join(map(json.dumps, [*NODES, EDGE]))


@pytest.mark.parametrize(
    "content",
    [
        APOC_CSV,
        APOC_LINES,
        json.dumps([EDGE, *NODES]),
        json.dumps({"nodes": NODES, "rels": [EDGE]}),
        json.dumps(EDGE | {"start": NODES[0], "end": NODES[1]}),
    ],
    ids=["csv", "lines", "an array", "one object", "relationships only"],
)
def test_apoc_exports(content):
    (row,) = read(content, "in").statements
    assert row[:3] == ("Ada", "FOUNDED", "Acme")
    assert (row.subject_type, row.object_type, row.evidence) == ("Person", "Firm", "In 1843.")
    assert read(content, "in", columns={"subject": "id"}).column("subject") == ["u7"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [('"1","FOUNDED"', '"9","FOUNDED"', "No node has the _id '9'"), ("FOUNDED", "", "a _type")],
)
def test_an_apoc_relationship_needs_its_nodes_and_its_type(old, new, message):
    with pytest.raises(cm.BadInput, match=f"line 4: .*{message}"):
        read(APOC_CSV.replace(old, new))
