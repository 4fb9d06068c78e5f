"""Formats that we don't read. Each is refused by name, with a way to convert it."""

import re
from collections.abc import Sequence, Set

from community_memory.errors import BadInput
from community_memory.files.report import Reading

_SAVE_AS = "Save it as plain .xlsx or CSV."
_BY_GEPHI = "Open it in Gephi, and export it as GEXF."
_BY_PROTEGE = "Open it in Protégé, and save it as Turtle or RDF/XML."
_UNPACK = "Unpack it, and import the files inside."


def _by_networkx(reader: str) -> str:
    return f'Convert it in Python with networkx.write_gexf({reader}, "graph.gexf").'


def _by_pandas(reader: str) -> str:
    return f'Convert it in Python with pandas.{reader}(FILE).to_parquet("table.parquet").'


# What it is, and what to do.
_Advice = tuple[str, str]

_C_COMMENTS = r"(?://[^\n]*\s*|/\*(?s:.*?)\*/\s*)*+"
_GRAPH6 = "graph6", _by_networkx("networkx.read_graph6(FILE)")
_SPARSE6 = "sparse6", _by_networkx("networkx.read_sparse6(FILE)")
_YAML = "YAML", "Convert it to JSON, as with: yq -o json FILE"
_MARKDOWN = "a Markdown page", "Save its table as CSV."
_BY_MAGIC: dict[bytes, _Advice] = {
    rb"\xd0\xcf\x11\xe0": ("an old (.xls) or password-protected workbook", _SAVE_AS),
    rb"BZh[1-9]1AY": ("compressed with bzip2", "Unpack it with bunzip2, or pipe it in from bzcat."),
    rb"\xfd7zXZ": ("compressed with xz", "Unpack it with unxz, or pipe it in from xzcat."),
    rb"\x28\xb5\x2f\xfd": ("compressed with zstd", "Unpack it, or pipe it in from zstdcat."),
    rb"7z\xbc\xaf|Rar!\x1a|(?s:.{257})ustar *\0": ("an archive", _UNPACK),
    rb"ARROW1\0": ("an Arrow (Feather) table", _by_pandas("read_feather")),
    rb"ORC[\0-\x1f][\0-\x08]": ("an ORC table", _by_pandas("read_orc")),
    rb"Obj\x01": (
        "an Avro file",
        "Write it as Parquet, or convert it with: avro-tools tojson FILE",
    ),
    rb"SQLite format 3\0": ("an SQLite database", "Save a query's rows with: sqlite3 -csv -header"),
    rb"\x80[\x02-\x05]": (
        "a Python pickle, which could run code",
        "If you trust it, load it in Python, and pass it to import_networkx or import_frame.",
    ),
    rb"%PDF-": ("a PDF document", "Extract its relationships first, as GraphRAG or LightRAG do."),
    rb"%%MatrixMarket": (
        "a Matrix Market matrix",
        _by_networkx("networkx.Graph(scipy.io.mmread(FILE))"),
    ),
}
_BY_OPENING: dict[str, _Advice] = {
    _C_COMMENTS + r'(?i:strict\s+)?(?i:(?:di)?graph)\s*(?:\w+|"[^"\n]*")?\s*\{': (
        "a Graphviz (DOT) graph",
        "Convert it with Graphviz: gv2gml FILE > graph.gml",
    ),
    r"LEDA\.GRAPH": ("a LEDA graph", _by_networkx("networkx.read_leda(FILE)")),
    r">>graph6<<": _GRAPH6,
    r">>sparse6<<": _SPARSE6,
    r"[-*] \S|---\r?\n": _MARKDOWN,
    r"nodedef>": ("a GDF graph", _BY_GEPHI),
    r"(?i:dl[\s,]+n\s*=)": ("a UCINET DL graph", _BY_GEPHI),
    r"\(tlp ": ("a Tulip graph", _BY_GEPHI),
    r"format-version: ": ("an OBO ontology", _BY_PROTEGE),
    r"(?:Prefix|Ontology)(?:\(|: )": ("OWL in functional or Manchester syntax", _BY_PROTEGE),
    r":begin\s|(?:CREATE|MERGE) ?\(\w*[:)]|CREATE (?:CONSTRAINT|(?:RANGE )?INDEX) ": (
        "a Cypher script",
        "Run it in Neo4j, and export the graph with apoc.export.csv.all.",
    ),
    r'\{\s*"id"\s*:[^\n]*"(?:outE|inE)"\s*:': (
        "TinkerPop's GraphSON",
        'Write it as GraphML, with g.io("graph.xml").write().iterate().',
    ),
}
_BY_EXTENSION = {".g6": _GRAPH6, ".s6": _SPARSE6, ".yaml": _YAML, ".yml": _YAML}
_BY_EXTENSION |= dict.fromkeys((".md", ".markdown", ".mdx"), _MARKDOWN)
_BY_ROOT: dict[str, _Advice] = {
    "Ontology": ("an OWL/XML ontology", _BY_PROTEGE),
    "graph": ("an XGMML graph", "Open it in Cytoscape, and export it as GraphML."),
    "gxl": ("a GXL graph", "Convert it with Graphviz: gxl2gv FILE | gv2gml > graph.gml"),
    "Workbook": ("an Excel 2003 XML workbook", _SAVE_AS),
    "html": ("a web page", "Download the file itself, and not the page that shows it."),
}
_BY_PART: dict[str, _Advice] = {
    "xl/workbook.bin": ("a binary (.xlsb) workbook", _SAVE_AS),
    "content.xml": ("an OpenDocument (.ods) file", _SAVE_AS),
    "Index/Document.iwa": ("an Apple Numbers file", _SAVE_AS),
    "Project_xml": ("a Gephi project", _BY_GEPHI),
}


def refuse_by_magic(head: bytes, reading: Reading) -> None:
    for magic, advice in _BY_MAGIC.items():
        if re.match(magic, head):
            raise _refusal(advice, reading)


def refuse_by_opening(opening: str, extension: str, reading: Reading) -> None:
    """``opening`` is the text after any comments."""
    for start, advice in _BY_OPENING.items():
        if re.match(start, opening):
            raise _refusal(advice, reading)
    if extension in _BY_EXTENSION and not opening.startswith(("{", "[")):
        raise _refusal(_BY_EXTENSION[extension], reading)


def refuse_other_xml(root: str, reading: Reading) -> None:
    if root in _BY_ROOT:
        raise _refusal(_BY_ROOT[root], reading)


def refuse_other_json(keys: Set[str], reading: Reading) -> None:
    if keys >= {"id", "children"} and not reading.options.columns:
        advice = _by_networkx("networkx.tree_graph(json.load(FILE))")
        raise _refusal(("a tree of nested JSON objects", advice), reading)


def refuse_other_zip(parts: Sequence[str], reading: Reading) -> None:
    for part, advice in _BY_PART.items():
        if part in parts:
            raise _refusal(advice, reading)
    if not any(part.lower().startswith("xl") for part in parts):
        raise _refusal(("a zip archive, and not an Excel workbook", _UNPACK), reading)


def _refusal(advice: _Advice, reading: Reading) -> BadInput:
    what, remedy = advice
    return reading.error(f"This is {what}, so it can't be imported as it is. {remedy}")
