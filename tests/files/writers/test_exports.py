"""Every way out, read back by the library that would consume it."""

import csv
import io
import json
import os
import stat

import networkx
import pandas
import pyarrow.parquet
import pytest

import community_memory as cm
from community_memory.files.writers import lines
from tests.support.knowledge import one, stored, triples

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


def test_a_failed_export_leaves_the_old_file(team, run, tmp_path, monkeypatch):
    def disk_fills(edges):
        yield {"first": "line"}
        raise OSError(28, "No space left on device")

    path = tmp_path / "edges.jsonl"
    path.write_text("old")
    monkeypatch.setattr(lines, "edge_documents", disk_fills)
    with pytest.raises(cm.BadInput, match=r"Can't write .*edges\.jsonl: No space left"):
        cm.export(team, "edges", path)
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [(path.name, "old")]


def test_replacing_a_file_keeps_its_mode_and_any_link_to_it(team, run, tmp_path):
    path, link = tmp_path / "private", tmp_path / "link"
    path.touch(0o600)
    link.symlink_to(path)
    cm.export(team, "edges", link)
    assert link.is_symlink()
    assert (stat.S_IMODE(path.stat().st_mode), path.read_bytes()) == (
        0o600,
        exported(team, "edges"),
    )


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


def test_data_frames_out_and_back_in(team, other_team, run):
    assert list(cm.to_frame(team, "communities")["size"]) == [6, 3, 2]
    assert "-1." in set(cm.to_frame(team, "memberships")["name"])
    assert len(cm.to_frame(team, "edges")) == run.edge_count
    cm.import_frame(other_team, cm.to_frame(team, "relationships"))
    assert triples(other_team) == triples(team)
    assert weights(documents(other_team, "edges")) == weights(documents(team, "edges"))
