"""Other tools' graphs: GraphML, node-link JSON, GraphRAG and the memory server."""

import json

import pandas
import pyarrow
import pyarrow.parquet
import pytest

import community_memory as cm
from community_memory.search.chunks import without_chunks
from tests.support.files import read, read_path


def graphml(body, **keys):
    declared = "".join(f'<key id="{id_}" attr.name="{name}"/>' for id_, name in keys.items())
    return f"<graphml>{declared}<graph>\n{body}</graph></graphml>"


LIGHTRAG = graphml(
    """<edge source='"ADA"' target='"ENGINE"'>
      <data key="d">"She wrote its notes."&lt;SEP>"She saw its reach.</data>
      <data key="k">"author, vision"&lt;SEP>"author"</data>
      <data key="c">chunk-1&lt;SEP>chunk-2</data><data key="w">9</data></edge>
    <node id='"ADA"'><data key="t">"PERSON"</data>
      <data key="d">"A writer."&lt;SEP>"A countess."&lt;SEP>"A writer."</data></node>
    <node id='"ALONE"'/>""",
    d="description",
    k="keywords",
    c="source_id",
    t="entity_type",
    w="weight",
    f="file_path",
)


def test_lightrag_is_unwrapped_and_its_chunks_are_not_sources():
    found = read(LIGHTRAG, "in.graphml")
    assert found.triples == [
        ("ADA", "description", "A writer."),
        ("ADA", "description", "A countess."),
        ("ADA", "author", "ENGINE"),
        ("ADA", "vision", "ENGINE"),
    ]
    edge = found.statements[-1]
    assert edge.evidence == "She wrote its notes.\nShe saw its reach.\n[chunks: chunk-1, chunk-2]"
    assert (edge.subject_type, edge.subject_id, edge.line) == ("PERSON", None, 2)
    assert not any(found.column("source"))
    assert "weights were left out" in found.notes
    assert "nodes with no edge and no description: 1" in found.notes


def test_lightrag_documents_become_sources(tmp_path):
    paths = '<data key="f">a.txt&lt;SEP>unknown_source&lt;SEP>b.txt{}</data></edge>'
    paths = paths.format("&lt;SEP>...truncated...(KEEP 100/230)&lt;SEP>...truncated...")
    graph = tmp_path / "graph_chunk_entity_relation.graphml"
    graph.write_text(LIGHTRAG.replace("</edge>", paths))
    rows = read_path(tmp_path).statements
    assert [row.source for row in rows if row.predicate == "author"] == ["a.txt", "b.txt"]


def test_a_node_id_is_a_key_unless_it_is_only_a_position():
    labels = {"n0": "Ada", "n1": "Paris", "n2": "paris", "Q90": "Lyon"}
    nodes = "".join(f'<node id="{i}"><data key="l">{n}</data></node>' for i, n in labels.items())
    edges = "".join(f'<edge source="n0" target="{other}"/>' for other in ("n1", "n2", "Q90"))
    found = read(graphml(nodes + edges, l="label"), "in")
    assert found.column("object") == ["Paris", "paris", "Lyon"]
    assert found.column("object_id") == ["Paris (n1)", "paris (n2)", "Q90"]
    assert found.column("subject_id") == [None] * 3


def test_graphml_defaults_drawn_labels_and_chosen_attributes():
    text = """<?xml version="1.0" encoding="ISO-8859-1"?><graphml xmlns:y="y">
      <key id="g" for="node" yfiles.type="nodegraphics"/>
      <key id="r" for="edge" attr.name="how"><default>knows</default></key>
      <graph><node id="n0"><data key="g"><y:Shape><y:NodeLabel>Zoë</y:NodeLabel></y:Shape></data>
      </node><edge source="n0" target="B"/></graph></graphml>"""
    found = read(text.encode("latin-1"), "in.graphml", columns={"predicate": "how"})
    assert found.triples == [("Zoë", "knows", "B")]


def test_xml_entities_are_never_expanded(tmp_path):
    secret = tmp_path / "secret"
    secret.write_text("hidden")
    body = graphml('<node id="A"><data key="description">&e;</data></node>')
    for entity in ('"x"', f'SYSTEM "{secret.as_uri()}"'):
        with pytest.raises(cm.BadInput, match="declares XML entities"):
            read(f"<!DOCTYPE graphml [<!ENTITY e {entity}>]>{body}", "in.graphml")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (graphml('<edge source="A"/>'), "line 2: This <edge> has no target"),
        (graphml("<node id='A'>"), "line 2: This is not well-formed XML"),
        ("<svg/>", "not GraphML: it starts with 'svg'"),
        ("<graphml>" * 300, "nested over 200 levels"),
        ('<?xml version="1.0" encoding="shift_jis"?><graphml/>', "--encoding"),
    ],
    ids=range(5),
)
def test_bad_graphml_names_the_cause(content, message):
    with pytest.raises(cm.BadInput, match=message):
        read(content, "in.graphml")


def test_an_edge_takes_its_direction_from_itself_or_its_own_graph():
    text = """<graphml><graph edgedefault="undirected">
      <edge source="A" target="B"/><edge source="A" target="C" directed="true"/>
      <node id="N"><graph edgedefault="directed">
        <edge source="A" target="D"/><edge source="A" target="E" directed="false"/></graph></node>
      <edge source="A" target="F"/></graph></graphml>"""
    assert read(text, "in").column("undirected") == ["true", None, None, "true", "true"]
    assert not any(read(text, "in", columns={"undirected": None}).column("undirected"))


def test_tinkerpops_labels_are_the_predicate_and_the_type():
    body = """<node id="1"><data key="v">person</data><data key="n">marko</data></node>
      <edge source="1" target="lop"><data key="e">created</data><data key="t">x</data></edge>"""
    found = read(graphml(body, v="labelV", e="labelE", n="name", t="type"), "in.xml")
    assert (found.triples, found.column("subject_type")) == (
        [("marko", "created", "lop")],
        ["person"],
    )


def test_quotes_in_an_ordinary_graph_are_text():
    text = graphml("""<edge source='"A" and "B"' target="C"/>""")
    assert read(text, "in.graphml").column("subject") == ['"A" and "B"']


def test_node_link_json():
    document = {
        "nodes": [{"name": "Ada"}, {"name": "Bob"}],
        "links": [{"source": 0, "target": 1, "relation": "knows"}],
    }
    assert read(json.dumps(document), "in.json").triples == [("Ada", "knows", "Bob")]
    assert read(json.dumps(document), "in").column("undirected") == [None]
    for said in ({"directed": False}, {"options": {"type": "undirected"}}):
        for graph in (document, {"links": document["links"]}):
            assert read(json.dumps(graph | said), "in").column("undirected") == ["true"]


def owns(nodes, link, key="relationships"):
    return json.dumps({"nodes": nodes, key: [link]})


ANN, CAR = {"name": "Ann"}, {"name": "Car"}


@pytest.mark.parametrize(
    "content",
    [
        owns(
            [
                {"id": "n0", "caption": "Person", "labels": [], "properties": ANN, "style": {}},
                {"id": "n1", "caption": "Car", "position": {"x": 1}, "properties": {}},
            ],
            {"id": "n0", "fromId": "n0", "toId": "n1", "type": "owns", "properties": {"type": "x"}},
        ),
        owns(
            [{"key": "0", "attributes": ANN}, {"key": "1", "attributes": CAR}],
            {"source": "0", "target": "1", "attributes": {"label": "owns"}},
            "edges",
        ),
        owns({"a": ANN, "b": CAR}, {"source": "a", "target": "b", "relation": "owns"}),
        owns(["Ann", "Car"], {"source": 0, "target": 1, "relation": "owns"}),
        owns([ANN, CAR], {"source": "Ann", "target": "Car", "relation": "owns"}),
        owns(
            [ANN | {"id": "e1"}, CAR | {"id": "e2"}],
            {"subject": "e1", "verb": "owns", "object": "e2"},
        ).replace("nodes", "entities"),
    ],
    ids=["Arrows", "graphology", "by key", "by position", "by name", "entities"],
)
def test_links_take_their_names_from_the_nodes(content):
    found = read(content, "in.json")
    assert (found.triples, found.column("file")) == ([("Ann", "owns", "Car")], ["in.json"])


def test_ids_are_not_stored_as_names_while_the_nodes_hold_others():
    link = {"source": "n0", "target": "n1"}
    content = owns([{"id": "n0", "text": "Ann"}, {"id": "n1", "text": "Car"}], link)
    with pytest.raises(cm.BadInput, match="'text' may hold their names"):
        read(content, "in.json")
    assert read(content, "in.json", columns={"subject": "text"}).triples == [("Ann", "", "Car")]
    assert read(content, "in.json", columns={"subject": None}).triples == [("n0", "", "n1")]
    with pytest.raises(cm.BadInput, match="No link gives a node's 'id' or name"):
        read(owns([ANN | {"uid": "n0"}, CAR | {"uid": "n1"}], link), "in.json")


def test_a_number_in_a_record_is_not_the_position_of_an_entity():
    content = owns([ANN, CAR], {"subject": "Ann", "predicate": "floor", "object": 1})
    assert read(content, "in.json").triples == [("Ann", "floor", "1")]


ENTITY = {"name": "Ada", "entityType": "person", "observations": ["Writes", ""]}
RELATION = {"from": "Ada", "to": "Nobody", "relationType": "knows"}


@pytest.mark.parametrize(
    "content",
    [
        json.dumps(RELATION | {"type": "relation"})
        + "\n"
        + json.dumps(ENTITY | {"type": "entity"}),
        json.dumps({"entities": [ENTITY], "relations": [RELATION]}, indent=2),
    ],
    ids=["its file", "its read_graph reply"],
)
def test_the_memory_server(content):
    found = read(content, "memory.json")
    assert found.triples == [("Ada", "observation", "Writes"), ("Ada", "knows", "Nobody")]
    assert found.column("subject_type") == ["person", "person"]
    assert found.column("value") == ["Writes", None]


@pytest.mark.parametrize("saved_as", ["parquet", "csv of lists", "csv of arrays", "retitled csv"])
def test_graphrag_documents_are_sources_and_its_chunks_are_not(tmp_path, saved_as):
    tables = {
        "entities": [{"title": "ADA", "type": "PERSON", "description": "A writer."}],
        "relationships": [
            {"source": "ADA", "target": "X", "description": "Why.", "text_unit_ids": list("abcd")}
        ],
        "text_units": [
            {"id": chunk, "document_id": document, "text": text}
            for chunk, document, text in ("a1.", "b1.", "c2.", ("d", "3", "title: b.txt.\n…"))
        ],
        "documents": [{"id": "1", "title": "notes.txt"}],
    }
    (tmp_path / "output").mkdir()
    for name, rows in tables.items():
        table, path = pyarrow.Table.from_pylist(rows), tmp_path / "output" / name
        if saved_as == "parquet":
            pyarrow.parquet.write_table(table, path.with_suffix(".parquet"))
        else:
            frame = table.to_pandas() if "arrays" in saved_as else pandas.DataFrame(rows)
            if "retitled" in saved_as:
                frame.columns = frame.columns.str.replace("_", " ").str.title()
            frame.to_csv(path.with_suffix(".csv"))
    described, *edges = read_path(tmp_path).statements
    assert (described.value, described.subject_type) == ("A writer.", "PERSON")
    assert [(edge.object, edge.source, edge.evidence) for edge in edges] == [
        ("X", "notes.txt", "Why.\n[chunks: a, b]"),
        ("X", "2", "Why.\n[chunks: c]"),
        ("X", "b.txt", "Why.\n[chunks: d]"),
    ]
    assert {without_chunks(edge.evidence) for edge in edges} == {"Why."}


def as_records(attributes):
    return json.dumps({"subject": "A", "predicate": "knows", "object": "B"} | attributes)


def as_memory(attributes):
    return json.dumps(RELATION | {"type": "relation"} | attributes)


def as_links(attributes):
    return owns([], {"source": "A", "target": "B", "properties": attributes})


def as_graphml(attributes, node=""):
    data = "".join(f'<data key="{name}">{value}</data>' for name, value in attributes.items())
    return graphml(f'<node id="A">{node}</node><edge source="A" target="B">{data}</edge>')


def as_our_export(attributes):
    return as_graphml(attributes, '<data key="literal_values">[]</data>')


every_form = pytest.mark.parametrize(
    "form", [as_records, as_memory, as_links, as_graphml, as_our_export]
)


@every_form
@pytest.mark.parametrize(
    ("attributes", "field", "expected"),
    [
        ({"negated": True}, "polarity", "negative"),
        ({"negated": False}, "polarity", "positive"),
        ({"deleted": True}, "status", "retracted"),
        ({"isActive": False}, "status", "retracted"),
        ({"until": "31.01.2020"}, "valid_to", "2020-01-31T00:00:00+00:00"),
        ({"note": "Met in 1833"}, "evidence", "Met in 1833"),
        ({"replace": "true"}, "replace", "true"),
        ({"weight": 1, "created_at": "2020-01-31"}, "valid_to", None),
    ],
)
def test_keys_and_attributes_mean_what_columns_do(form, attributes, field, expected):
    found = read(form(attributes), "in")
    assert (found.column(field), found.column("file")) == ([expected], ["in"])


@every_form
@pytest.mark.parametrize(
    ("name", "value"), [("confidence", 0.2), ("verified", False), ("left", "2020-01-31")]
)
def test_an_unread_key_that_may_deny_or_end_a_claim_must_be_declined(form, name, value):
    with pytest.raises(cm.BadInput, match=f"'{name}' holds .*--column {name}="):
        read(form({name: value}), "in")
    assert len(read(form({name: value}), "in", columns={name: None}).statements) == 1


@every_form
def test_a_key_can_be_given_to_a_field(form):
    found = read(form({"left": "2020-01-31"}), "in", columns={"valid_to": "left"})
    assert (found.column("valid_to"), found.report.columns["valid_to"]) == (["2020-01-31"], "left")


def test_json_lines_may_hold_whatever_remember_takes():
    lines = [as_records({"replace": True}), '{"note": "Lunch is at noon"}', as_records({})]
    found = read("\n".join(lines), "in.jsonl")
    assert found.column("replace") == ["true", None, None]
    assert (found.column("note"), found.column("line")) == (
        [None, "Lunch is at noon", None],
        [1, 2, 3],
    )


def test_a_selected_edge_of_cytoscape_is_ordinary():
    edge = {"data": {"source": "A", "target": "B", "selected": False}}
    assert read(json.dumps({"elements": {"edges": [edge]}}), "in").triples == [("A", "", "B")]


def test_another_folder_is_refused(tmp_path):
    with pytest.raises(cm.BadInput, match="neither GraphRAG's"):
        read_path(tmp_path)


def test_a_label_outranks_an_interaction_and_a_type_a_node_type():
    nodes = [{"id": "A", "node_type": "leaf", "type": "Person"}]
    links = [{"source": "A", "target": "B", "interaction": "pp", "label": "knows"}]
    (row,) = read(json.dumps({"nodes": nodes, "links": links}), "in.json").statements
    assert (row.predicate, row.subject_type) == ("knows", "Person")
