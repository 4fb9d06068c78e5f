"""NetworkX graphs, in and out."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from community_memory.database.scope import Team
from community_memory.files.imports import ImportReport, report
from community_memory.files.inputs import chosen_columns, with_columns_found
from community_memory.files.options import Columns, DateOrder, ReadOptions
from community_memory.files.report import Reading
from community_memory.files.rows.graphs import Edge, graph_statements
from community_memory.files.writers.contents import RunResults
from community_memory.knowledge.statements.imports import import_statements

if TYPE_CHECKING:
    import networkx


def import_networkx(
    team: Team,
    graph: networkx.Graph[Any],
    *,
    profile: str = "default",
    source: str | None = None,
    replace: bool = False,
    revive: bool = False,
    allow_mass_retraction: bool = False,
    dry_run: bool = False,
    columns: Columns | None = None,
    date_order: DateOrder | None = None,
) -> ImportReport:
    """Store a graph of any NetworkX class, as ``import_files`` would its GraphML."""
    options = ReadOptions(columns=chosen_columns(columns), date_order=date_order)
    reading = Reading("graph (counting edges as lines)", options, "NetworkX")
    nodes = {str(node): _named(attributes) for node, attributes in graph.nodes(data=True)}
    if len(nodes) < len(graph):
        raise reading.error("Two nodes, such as 1 and '1', are the same as text. Relabel one.")
    statements = with_columns_found(graph_statements(nodes, _edges(graph), reading), reading)
    result = import_statements(
        team,
        statements,
        profile=profile,
        source=source,
        replace=replace,
        revive=revive,
        allow_mass_retraction=allow_mass_retraction,
        dry_run=dry_run,
    )
    return report(result, [reading])


def to_networkx(team: Team, *, run_id: str | None = None) -> networkx.Graph[str]:
    """A run's graph, by default the current one's, with the attributes of the GraphML export."""
    import networkx  # Slow to load.

    graph: networkx.Graph[str] = networkx.Graph()
    with team.transaction(snapshot=True) as tx:
        results = RunResults(tx, run_id)
        graph.add_nodes_from((n.entity.entity_id, n.attributes()) for n in results.nodes())
        graph.add_edges_from(
            (edge.a.entity_id, edge.b.entity_id, edge.attributes()) for edge in results.edges()
        )
    return graph


def _edges(graph: networkx.Graph[Any]) -> Iterator[Edge]:
    for number, (a, b, attributes) in enumerate(graph.edges(data=True), 1):
        yield Edge(str(a), str(b), _named(attributes), number, not graph.is_directed())


def _named(attributes: dict[Any, Any]) -> dict[str, object]:
    return {str(name): value for name, value in attributes.items()}
