"""GraphML."""

from collections.abc import Iterator

from community_memory.files.readers.markup import graph_elements
from community_memory.files.report import Reading
from community_memory.files.rows.graphs import Edge, graph_statements
from community_memory.files.streams import Stream
from community_memory.knowledge.records import Statement


def read_graphml(stream: Stream, reading: Reading) -> Iterator[Statement]:
    reading.format = "GraphML"
    names: dict[str, str] = {}
    defaults: dict[str, dict[str, str]] = {"node": {}, "edge": {}}
    nodes: dict[str, dict[str, str]] = {}
    edges = []
    for line, element, graph in graph_elements(stream, reading, ("key", "hyperedge", *defaults)):
        own = element.attrib
        if element.tag == "hyperedge":
            reading.skip("hyperedges")
        elif element.tag == "key":
            # In yEd's drawings, the only text is the label.
            drawn = own.get("yfiles.type", "").endswith("graphics")
            name = names[own["id"]] = own.get("attr.name") or ("label" if drawn else own["id"])
            for kind, values in defaults.items():
                if own.get("for", "all") in (kind, "all") and (text := element.findtext("default")):
                    values[name] = text.strip()
        else:
            data = {
                names.get(key := item.attrib["key"], key): "".join(item.itertext()).strip()
                for item in element.findall("data")
            }
            if element.tag == "node":
                nodes.setdefault(own["id"], dict(defaults["node"])).update(data)
                continue
            direction = own.get("directed", graph.get("edgedefault", "")).strip().lower()
            undirected = direction in ("false", "0", "undirected")
            a, b = own["source"], own["target"]
            edges.append(Edge(a, b, defaults["edge"] | data, line, undirected))
    return graph_statements(nodes, edges, reading)
