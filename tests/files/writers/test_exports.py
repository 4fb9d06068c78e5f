"""Every way out, read back by the library that would consume it."""

import csv
import io
import json
import os
import stat
from collections import Counter

import networkx
import pandas
import pyarrow.parquet
import pytest

import community_memory as cm
from community_memory.communities.labels import label_community
from community_memory.files.writers import lines
from community_memory.knowledge.write.restate import read_whole
from tests.support.knowledge import eligible, one, stored, triples

pytestmark = pytest.mark.slow

AWKWARD = ['=HYPERLINK("x")', "a;@b", '<&">\r\nend', "bell\x07\u2028", "-1"]


@pytest.fixture
def run(team):
    """A triangle, a pair of namesakes, and a ring of awkward names."""
    statements = [
        cm.Statement("A", "knows", "B", source="one", subject_type="person"),
        cm.Statement("B", "likes", "A", source="two", evidence="So B says."),
        cm.Statement("B", "knows", "C"),
        cm.Statement("C", "knows", "A"),
        cm.Statement("A", "description", value="The first."),
        cm.Statement("bank", "near", "bank", subject_id="river", object_id="money"),
        *(cm.Statement("hub", "holds", name + ".") for name in AWKWARD),
    ]
    cm.import_statements(team, statements)
    return cm.detect(team)


def exported(team, format, **options):
    file = io.BytesIO()
    cm.export(team, format, file, **options)
    return file.getvalue()


def documents(team, format, **options):
    return [json.loads(line) for line in exported(team, format, **options).decode().splitlines()]


def weights(edges):
    return {frozenset((e["a"]["name"], e["b"]["name"])): e["weight"] for e in edges}


def test_edges_are_todays_collapsed_graph_and_need_no_run(team, other_team):
    for source in ("s1", "s2", "s3", "s4"):
        one(team, "A", "knows", "B", source=source)
    repeats = [one(team, "B", "knows", "C", profile=profile) for profile in ("p", "q")]
    repeats.append(one(team, "C", "likes", "B", source="s1"))
    one(team, "C", "knows", "D", tier="candidate")
    one(team, "C", "knows", "E", polarity="negative")
    one(team, "C", "knows", "F", valid_to="2001-01-01")
    one(other_team, "X", "knows", "Y")
    edges = documents(team, "edges")
    assert weights(edges) == {frozenset("AB"): 3, frozenset("BC"): 1}
    assert edges[1]["relationship_ids"] == [r.relationship_id for r in repeats]
    assert set(edges[1]["a"]) == {"entity_id", "key", "name", "type"}
    assert cm.list_runs(team) == []


def test_a_run_s_edges_outlive_changes(team, run):
    before = documents(team, "edges")
    assert len(before) == run.edge_count
    cm.retract(team, before[0]["relationship_ids"][0])
    one(team, "new", "knows", "A")
    cm.detect(team)
    assert documents(team, "edges", run_id=run.run_id) == before != documents(team, "edges")


def test_communities_come_with_all_members_and_sources(team, run):
    found = documents(team, "communities")
    assert [c["size"] for c in found] == [6, 3, 2]
    triangle = found[1]
    assert [(m["name"], m["rank"]) for m in triangle["members"]] == [("A", 1), ("B", 2), ("C", 3)]
    assert [
        (s["relationship_id"], s["owner_profile_id"], s["relationship_version"])
        for s in triangle["sources"]
    ] == [
        (r.relationship_id, "default", 1) for r in stored(team) if r.predicate in ("knows", "likes")
    ]
    assert (triangle["run_id"], triangle["fresh"]) == (run.run_id, True)


@pytest.mark.parametrize("delimiter", [",", ";"])
def test_no_csv_cell_becomes_a_formula(team, run, tmp_path, delimiter):
    assert cm.export(team, "csv", tmp_path / "out.csv") == 11
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        cells = [cell for row in csv.reader(file, delimiter=delimiter) for cell in row]
    assert not [cell for cell in cells if cell.lstrip().startswith(("=", "+", "-", "@"))]
    assert delimiter == ";" or {"'-1.", "A", '<&">\r\nend.'} <= set(cells)


def test_graphml_opens_in_networkx_with_its_communities(team, run):
    graph = networkx.read_graphml(io.BytesIO(exported(team, "graphml")))
    assert (len(graph), graph.number_of_edges()) == (run.node_count, run.edge_count)
    for community in cm.list_communities(team):
        members = {member.entity_id for member in cm.list_members(team, community.community_id)}
        assert members == {n for n, c in graph.nodes("community_0") if c == community.community_id}
    ids = {label: node for node, label in graph.nodes("label")}
    assert {'<&">\r\nend.', "bell\ufffd\u2028."} <= set(ids)
    edge = graph.edges[ids["A"], ids["B"]]
    assert (edge["weight"], edge["description"]) == (2, "A knows B\nB likes A\nSo B says.")


def test_an_edge_s_description_shows_which_triples_have_no_direction(team):
    one(team, "Acme", "founded", "Zoe", undirected=True)
    one(team, "Zoe", "runs", "Acme")
    cm.detect(team)
    ((*_, description),) = cm.to_networkx(team).edges(data="description")
    assert description == "Acme — founded — Zoe\nZoe runs Acme"


def test_graphrag_tables_refer_to_each_other_and_import_back(team, other_team, run, tmp_path):
    cm.export(team, "graphrag", tmp_path / "out")
    entities, relationships, communities, reports = (
        pyarrow.parquet.read_table(tmp_path / "out" / f"{name}.parquet").to_pydict()
        for name in ("entities", "relationships", "communities", "community_reports")
    )
    assert {"bank (river)", "bank (money)"} <= set(entities["title"])
    assert set(entities["title"]) == {*relationships["source"], *relationships["target"]}
    assert entities["description"][entities["title"].index("A")] == "The first."
    assert sorted(i for ids in communities["entity_ids"] for i in ids) == sorted(entities["id"])
    cited = sorted(i for ids in communities["relationship_ids"] for i in ids)
    assert cited == sorted(relationships["id"])
    assert all(entities["text_unit_ids"]), "its global search divides by their number"
    assert communities["title"] == ["Community 0", "Community 1", "Community 2"]
    assert reports["title"] == [community.title for community in cm.list_communities(team)]
    cm.import_files(other_team, tmp_path / "out")
    assert len(documents(other_team, "edges")) == run.edge_count


def test_graphrag_keeps_an_entity_that_has_only_values(team, other_team, run, tmp_path):
    one(team, "Alone", "description", value="Has no edge.")
    cm.export(team, "graphrag", tmp_path / "out")
    cm.import_files(other_team, tmp_path / "out")
    assert ("Alone", "description", "Has no edge.") in triples(other_team)


def said(team):
    """The eligible statements, without what each team gives out afresh."""
    with team.transaction() as tx:
        numbers = [team.ids.parse("rel", id_) for id_ in eligible(team)]
        wholes = read_whole(tx, numbers, by_key=True)
    fresh = {"relationship_id", "version", "origin", "stated_tier", "stated_at", "changed_at"}
    dumps = (whole.model_dump(mode="json", exclude=fresh) for whole in wholes)
    return sorted(json.dumps(dump) for dump in dumps)


@pytest.mark.parametrize(
    ("format", "opened"),
    [("graphml-directed", networkx.read_graphml), ("gexf", networkx.read_gexf)],
)
def test_a_graph_of_statements_imports_back_whole(team, other_team, run, tmp_path, format, opened):
    one(team, "A", "knows", "B", source="unknown", evidence="a<SEP>b\r\n_x0041_", profile="p")
    one(team, "A", "knows", "B", source="two", profile="p")
    cm.import_statements(team, [cm.Statement("A", "borders", "C", undirected=True, tier="fact")])
    one(team, "C", "owns", "A", polarity="negative", scope="EU", valid_from="2020-01-01")
    one(team, "Alone", "says", value="bell\x07 \uffff", source="s", evidence="Heard.")
    one(team, "A", "may know", "Z", tier="candidate")
    cm.export(team, format, path := tmp_path / "out")
    graph = opened(path)
    labels = Counter(label for *_, label in graph.edges(data="label"))
    assert graph.is_directed()
    assert labels == {"knows": 4, "holds": 5, "likes": 1, "near": 1, "borders": 1, "not owns": 1}
    assert cm.import_files(other_team, path).files[0].notes == ()
    assert said(other_team) == said(team)
    again = cm.import_files(team, path)
    assert again.unchanged == again.read


def test_a_graph_of_statements_needs_no_run_and_keeps_namesakes_apart(cli, team, other_team):
    one(team, "Sam", "knows", "X")
    one(team, "Sam", "knows", "X", subject_id="u1")
    written = cli("export", "--format", "gexf")
    assert written.exit_code == 0
    for name in ("other", team.name):
        cli("import", "-", "--team", name, input=written.stdout_bytes)
    assert len(stored(other_team)) == len(stored(team)) == 2


def test_communities_are_colours_and_carry_their_labels(team, run):
    first = cm.list_communities(team)[0]
    label_community(team, first.community_id, "Holdings")
    nodes = [node for _, node in networkx.read_gexf(io.BytesIO(exported(team, "gexf"))).nodes(True)]
    pairs = {(node["community_0"], str(node["viz"]["color"])) for node in nodes}
    assert len(pairs) == len(dict(pairs)) == len(set(dict(pairs).values())) == 3
    assert sum(node.get("community_0_label") == "Holdings" for node in nodes) == first.size
    for format in ("graphml", "csv"):
        assert exported(team, format).count(b"Holdings") == first.size
    assert cm.to_frame(team, "communities")["label"][0] == "Holdings"


def test_a_failed_export_leaves_the_old_file(team, run, tmp_path, monkeypatch):
    def disk_fills(edges):
        yield b"{}\n"
        raise OSError(28, "No space left on device")

    path = tmp_path / "edges.jsonl"
    path.write_text("old")
    monkeypatch.setattr(lines, "edge_lines", disk_fills)
    with pytest.raises(cm.BadInput, match=r"Can't write .*edges\.jsonl: No space left"):
        cm.export(team, "edges", path)
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [(path.name, "old")]


def test_a_replaced_file_becomes_private_and_keeps_any_link_to_it(team, run, tmp_path):
    path, link = tmp_path / "private", tmp_path / "link"
    path.touch(0o644)
    link.symlink_to(path)
    cm.export(team, "edges", link)
    assert link.is_symlink()
    assert (stat.S_IMODE(path.stat().st_mode), path.read_bytes()) == (
        0o600,
        exported(team, "edges"),
    )


@pytest.mark.parametrize("format", ["relationships", "csv", "graphrag"])
def test_what_is_exported_is_private(team, run, tmp_path, format):
    cm.export(team, format, tmp_path / "new")

    for path in tmp_path.rglob("*"):
        assert stat.S_IMODE(path.stat().st_mode) == (0o700 if path.is_dir() else 0o600)


def test_a_pipe_is_written_to_and_not_replaced(team, run, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        cm.export(team, "edges", pipe)
        assert reader.read() == exported(team, "edges")


def test_the_command(cli, team, other_team, run, tmp_path):
    assert cli("export", "--format", "edges").stdout_bytes == exported(team, "edges")
    written = cli("export", "--format", "csv", "--output", tmp_path / "a.csv", "--json")
    assert json.loads(written.stdout)["records"] == 11
    for arguments, status, message in [
        (["graphrag"], 2, "--output"),
        (["csv", "--output", tmp_path / "no" / "a.csv"], 1, "Can't write"),
        (["csv", "--team", "other"], 1, "Run detect first"),
        (["csv", "--team", "other", "--run", run.run_id], 1, "no run with that ID"),
    ]:
        result = cli("export", "--format", *arguments)
        assert (result.exit_code, message in result.stderr) == (status, True), result.stderr


def test_a_backup_imports_back_to_the_same_knowledge_policy_and_communities(
    cli, team, other_team, run, tmp_path
):
    cm.update_settings(team, max_community_size=7)
    cm.retract(team, one(team, "A", "knows", "Z", profile="p").relationship_id)
    backup = cli("export", "--format", "relationships").stdout_bytes
    assert cli("import", "-", "--team", "other", input=backup).exit_code == 0
    assert triples(other_team) == triples(team)
    assert triples(other_team, "retracted") == {("A", "knows", "Z")}
    assert cm.get_settings(other_team).max_community_size == 7
    cm.detect(other_team)
    assert [c.summary for c in cm.list_communities(other_team)] == [
        c.summary for c in cm.list_communities(team)
    ]
    (tmp_path / "backup.jsonl").write_bytes(backup)
    for extra in (["--profile", "p"], [tmp_path / "backup.jsonl"]):
        assert "on its own" in cli("import", tmp_path / "backup.jsonl", *extra).stderr


def test_networkx_in_and_out(team):
    graph = networkx.MultiDiGraph()
    graph.add_node(1, name="Ada", type="person", description="A writer.")
    graph.add_edge(1, "Bob", relation="knows", weight=0.5, source="diary")
    graph.add_edge(1, "Bob", relation="likes")
    (report,) = cm.import_networkx(team, graph).files
    assert "weights were left out" in report.notes[0]
    assert triples(team) == {
        ("Ada", "description", "A writer."),
        ("Ada", "knows", "Bob"),
        ("Ada", "likes", "Bob"),
    }
    cm.detect(team)
    (community,) = cm.list_communities(team)
    back = cm.to_networkx(team)
    assert [(d["label"], d.get("type"), d["community_0"]) for _, d in back.nodes(data=True)] == [
        ("Ada", "person", community.community_id),
        ("Bob", None, community.community_id),
    ]
    assert [weight for *_, weight in back.edges(data="weight")] == [1]


def test_a_data_frame_s_gaps_and_types(team):
    frame = pandas.DataFrame(
        {
            "From": [7, None, 8],
            "To": pandas.array(["NA", None, "B"], dtype="string"),
            "valid_from": pandas.to_datetime(["2024-01-02", None, None]),
        }
    )
    assert cm.import_frame(team, frame).created == 2
    assert triples(team) == {("7", "related to", "NA"), ("8", "related to", "B")}
    assert [r.valid_from and r.valid_from.day for r in stored(team)] == [2, None]
    with pytest.raises(cm.BadInput, match="data frame, line 3: The object is missing"):
        cm.import_frame(team, frame.assign(To=["A", None, None]))


def test_a_data_frame_s_narrow_floats_gain_no_digits(team):
    for kind in ("float32", "Float32", "float32[pyarrow]"):
        frame = pandas.DataFrame({"subject": ["A"], "value": pandas.array([0.1], dtype=kind)})
        cm.import_frame(team, frame)
    assert triples(team) == {("A", "related to", "0.1")}


def test_data_frames_out_and_back_in(team, other_team, run):
    assert list(cm.to_frame(team, "communities")["size"]) == [6, 3, 2]
    assert "-1." in set(cm.to_frame(team, "memberships")["name"])
    assert len(cm.to_frame(team, "edges")) == run.edge_count
    assert set(cm.to_frame(team, "edges")["evidence"]) == {(), ("So B says.",)}
    one(team, "B", "likes", "A", source="three", evidence="And again.")
    one(team, "A", "borders", "C", undirected=True)
    cm.import_frame(other_team, cm.to_frame(team, "relationships"))
    assert said(other_team) == said(team)
    assert triples(other_team) == triples(team)
    assert weights(documents(other_team, "edges")) == weights(documents(team, "edges"))


def test_evidence_adds_no_row_to_the_frame_of_relationships(team):
    for source, text in [("wiki", "One."), ("wiki", "Two."), ("chart", None), (None, "Hearsay.")]:
        one(team, "A", "likes", "B", source=source, evidence=text)
    frame = cm.to_frame(team, "relationships")[["source", "evidence", "other_evidence"]]
    assert frame.fillna("").to_numpy().tolist() == [
        ["chart", "", "Hearsay."],
        ["wiki", "One.\nTwo.", "Hearsay."],
    ]
