"""GEXF, GML, Pajek and lists of edges, and the formats that are refused by name."""

import bz2
import io
import json
import pickle
import zipfile

import networkx
import pytest

import community_memory as cm
from tests.support.files import read


def as_json(convert):
    return lambda graph, file: file.write(json.dumps(convert(graph)).encode())


# Each writer, and whether its format keeps predicates and direction.
WRITERS = {
    "graphml": (networkx.write_graphml, True, True),
    "gexf": (networkx.write_gexf, True, True),
    "gml": (networkx.write_gml, True, True),
    "pajek": (networkx.write_pajek, True, True),
    "node-link": (as_json(networkx.node_link_data), True, True),
    "adjacency": (as_json(networkx.adjacency_data), True, True),
    "cytoscape": (as_json(networkx.cytoscape_data), True, True),
    "edge list": (networkx.write_edgelist, True, False),
    "multiline adjacency list": (networkx.write_multiline_adjlist, True, False),
    "adjacency list": (networkx.write_adjlist, False, False),
}


@pytest.mark.parametrize("kind", [networkx.Graph, networkx.DiGraph, networkx.MultiDiGraph])
@pytest.mark.parametrize("format", WRITERS)
def test_what_networkx_writes_is_recognised_by_its_content(format, kind):
    write, has_predicates, has_direction = WRITERS[format]
    graph = kind()
    graph.add_edge("Zoë", "R&D", relation="works in", weight=2.5)
    graph.add_edge("R&D", "007", relation="hired")
    write(graph, file := io.BytesIO())
    found = read(file.getvalue(), "in")
    undirected = has_direction and not graph.is_directed()
    assert set(found.column("undirected")) == {"true" if undirected else None}
    order = frozenset if undirected else tuple
    assert {(order((a, b)), predicate) for a, predicate, b in found.triples} == {
        (order((a, b)), predicate if has_predicates else "")
        for a, b, predicate in graph.edges(data="relation")
    }


GEXF = """<gexf xmlns="http://gexf.net/1.3" version="1.3"><graph>
  <attributes class="node"><attribute id="0" title="type"><default>person</default></attribute>
  </attributes>
  <attributes class="edge"><attribute id="0" title="source" type="string"/></attributes>
  <nodes><node id="0" label="Acme"><attvalues><attvalue for="0" value="firm"/></attvalues>
    <nodes><node id="1" label="Zoe"/></nodes></node></nodes>
  <edges><edge source="0" target="1" kind="founded" start="2001"/>
    <edge source="1" target="0" type="directed" label="runs">
      <attvalues><attvalue for="0" value="wiki"/></attvalues></edge></edges>
</graph></gexf>"""


def test_gexf():
    found = read(GEXF, "in.xml")
    assert found.triples == [("Acme", "founded", "Zoe"), ("Zoe", "runs", "Acme")]
    assert found.column("undirected") == ["true", None]
    assert found.column("subject_type") == ["firm", "person"]
    assert (found.column("source"), found.column("line")) == (["", "wiki"], [7, 8])
    assert found.column("valid_from") == ["2001-01-01T00:00:00+00:00", None]


def timed(edge, node=""):
    return f"""<gexf><graph mode="dynamic"><nodes><node id="A" {node}/><node id="B"/></nodes>
    <edges><edge source="A" target="B" label="knows" {edge}</edge></edges></graph></gexf>"""


@pytest.mark.parametrize(
    ("edge", "node", "periods"),
    [
        ('start="2015-03-01" end="2019-06-30">', "", [("2015-03-01", "2019-06-30")]),
        ('startopen="2015.0" endopen="Infinity">', "", [("2015-01-01", None)]),
        (
            '><spells><spell end="2001"/><spell start="2005" end="2007"/></spells>',
            "",
            [(None, "2001-01-01"), ("2005-01-01", "2007-01-01")],
        ),
        (
            'intervals="&lt;[2001, 2002]; [2005, 2009]; [2010, 2011]>">',
            'end="2007"',
            [("2001-01-01", "2002-01-01"), ("2005-01-01", "2007-01-01")],
        ),
        (">", 'start="2001" end="2007"', [("2001-01-01", "2007-01-01")]),
        ('><attvalues><attvalue for="scope" value="then" end="2001"/></attvalues>', "", None),
    ],
    ids=range(6),
)
def test_a_gexf_edge_holds_while_it_and_its_nodes_exist(edge, node, periods):
    found = read(timed(edge, node), "in.gexf").statements
    days = [tuple(time and time[:10] for time in (s.valid_from, s.valid_to)) for s in found]
    assert (days, found[0].scope) == (periods or [(None, None)], None)


@pytest.mark.parametrize(
    ("edge", "cause"),
    [
        ('start="3.0" end="7.0">', "'3.0' is not a date"),
        ('timestamp="2020-01-01">', "how long"),
        ('start="2020-01-01" end="2020-01-01">', "no length of time"),
    ],
)
def test_gexf_times_that_are_no_period_are_refused_until_declined(edge, cause):
    with pytest.raises(cm.BadInput, match=f"line 2: .*{cause}.*--column valid_to="):
        read(timed(edge), "in.gexf")
    declined = read(timed(edge), "in.gexf", columns={"valid_from": None, "valid_to": None})
    assert declined.triples == [("A", "knows", "B")]


def test_a_gexf_end_may_still_be_named_as_a_column():
    found = read(timed('end="2019-06-30">'), "in.gexf", columns={"valid_to": "end"})
    assert found.column("valid_to") == ["2019-06-30"]


GML = """Creator "a tool [1]"
graph
[ # A comment.
  node [ id 1 label "São &amp; &#x50;aulo&copy" graphics [ x 1.0 ] ]
  node [ id 2 label "1.10" ]
  edge [ source 1 target 2 ]
  edge [ source 2 target 1 label "has
two lines" ]
]"""


def test_gml_may_repeat_an_edge_and_hold_any_letter():
    found = read(GML, "in")
    name = "São & Paulo&copy"
    assert found.triples == [(name, "", "1.10"), ("1.10", "has two lines", name)]
    assert (found.column("undirected"), found.column("line")) == (["true", "true"], [1, 2])


PAJEK = """% A comment.
*Network staff
*Vertices 3
1 "Ada L." 0.1 0.2 0.5 box ic Red
2 "Bob"
*Arcs :1 "reports to"
1 2 1.0
*Edges
2 3 1 l "knows"
*Arcs
1: 2 1
*Arcslist
3 1 2
*Matrix
0 0 0.5
"""


def test_pajek_mixes_arcs_and_edges():
    found = read(PAJEK, "in.net")
    assert [
        (*triple, u) for triple, u in zip(found.triples, found.column("undirected"), strict=True)
    ] == [
        ("Ada L.", "reports to", "Bob", None),
        ("Bob", "knows", "3", "true"),
        ("Bob", "reports to", "Ada L.", None),
        ("3", "", "Ada L.", None),
        ("3", "", "Bob", None),
        ("Ada L.", "", "3", None),
    ]


def test_pajek_decodes_characters_and_reads_past_time_ranges():
    text = """*Vertices 2
    1 "Dvo&#345;&#xE1;k &copy" [1-*]
    2 "[1-2]" 0.1 0.2 [3, 5-9]
    *Arcs
    1 2 1 [5-10, 12-14] l "taught"
    """
    with pytest.raises(cm.BadInput, match=r"line 3: .*'\[3, 5-9\]' ends.*--column valid_to="):
        read(text, "in.net")
    declined = read(text, "in.net", columns={"valid_from": None, "valid_to": None})
    unended = read(text.replace("-9]", "-*]").replace("-14]", "-*]"), "in.net")
    assert declined.triples == unended.triples == [("Dvořák &copy", "taught", "[1-2]")]


@pytest.mark.parametrize(
    ("content", "name", "options"),
    [
        ("# Nodes: 3, Edges: 2\n# From\tTo\n1 2\n2   3 \n", "in.txt", {}),
        ("# Two edges\n1 2\n\n# More\n2 3 # the last\n", "in.csv", {"delimiter": " "}),
        ("% asym unweighted\n% 2 3 3\n1\t2 \n2 3\n", "out.konect", {}),
        ("1 2\n2 3\n", "in", {}),
        ("# Calls\n# FromNodeId ToNodeId weight\n1 2 7\n2 3 1\n", "in", {}),
        ("1 2 0.5\n2 3 1\n", "in.edgelist", {}),
        ('source target\n"1" 2\n2\t3\n', "in", {"format": "edgelist"}),
        ("# Nodes: 3, Edges: 2\n# a, b\n# c, d\n1\t2\n2\t3\n", "in.txt", {}),
    ],
    ids=range(8),
)
def test_an_edge_list_may_be_parted_by_spaces(content, name, options):
    assert read(content, name, **options).triples == [("1", None, "2"), ("2", None, "3")]


def test_an_edge_list_of_names_and_one_that_says_it_is_undirected():
    found = read('# Undirected graph: staff\nAda knows "Bob B."\n', "in.txt", header=False)
    assert (found.triples, found.column("undirected")) == ([("Ada", "knows", "Bob B.")], ["true"])


def test_an_adjacency_list_counts_its_nodes_that_have_no_edge():
    assert "nodes with no edge: 1." in read("a b\nb\nalone\n", "in.adjlist").notes


def zipped(part):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr(part, "x")
    return file.getvalue()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("graph [\n node [ id 1 ]\n edge [ source 1 ] ]", "Edge 1 must have one target"),
        ("graph [\n node [ id 1 name ] ]", "line 2: This is not valid GML"),
        ("graph [\n node [ id 1 ]", "line 2: This is not valid GML: \"expected ']'"),
        ("graph [ " * 3000, "nested hundreds of levels"),
        ('*Vertices 1\n"Ada" 1\n', "line 2: .*starts with its number"),
        ("*Vertices 1\n*Partition x\n", r"line 2: .*'\*Partition'"),
        ("# Weighted\na b 1\nb c 2\n", "objects or weights"),
        ("# Names\nAda Bob\nCy Di\nEd van Dam\n", "line 4: The row has 3 cells"),
        ("a b {}\nb c {'w': }\n", "line 2: The attributes"),
        ("% bip unweighted\n1 1\n", "two-mode KONECT"),
        ('// Drawn\ndigraph "G" {\n a -> b\n}', r"Graphviz \(DOT\).*Convert it to GraphML"),
        ("#header\nLEDA.GRAPH\nstring\n", "LEDA.*NetworkX"),
        (networkx.to_graph6_bytes(networkx.path_graph(2)), "graph6.*NetworkX"),
        ("%%MatrixMarket matrix coordinate\n2 2 1\n1 2\n", "Matrix Market"),
        ("nodedef>name VARCHAR,label VARCHAR\na,b\n", "GDF.*Gephi"),
        ('<?xml version="1.0"?><!-- <gexf> --><Ontology/>', "OWL/XML.*Protégé"),
        ("<!DOCTYPE html>\n<html>", "a web page"),
        ('{"id": 1, "children": [{"id": 2}]}', "the columns are 'id', 'children'"),
        (pickle.dumps({}), "pickle"),
        (bz2.compress(b"a,b"), "bzip2.*Unpack"),
        (zipped("content.xml"), r"\.ods.*Save its table as"),
        (zipped("edges.csv"), "zip archive.*Unpack"),
    ],
    ids=range(22),
)
def test_a_broken_or_foreign_file_names_the_cause(content, message):
    with pytest.raises(cm.BadInput, match=message):
        read(content, "in")


def test_names_parted_by_spaces_are_refused_with_the_flag_that_reads_them():
    with pytest.raises(cm.BadInput, match="--format edgelist"):
        read("Ada Bob\nBob Cy\n", "in.txt")
