"""The ways in which other tools say that an edge has no direction."""

from collections.abc import Iterator

from community_memory.files.report import Reading
from community_memory.knowledge.records import Statement
from community_memory.knowledge.text import quoted

_KINDS = {"directed": False, "mixed": False, "undirected": True}
_DIRECTED = {"true": False, "yes": False, "1": False, "false": True, "no": True, "0": True}
#: For a column or attribute of each name, whether each of its values means "undirected".
DIRECTION_WORDS = {"type": _KINDS, "directed": _DIRECTED}


def lacks_direction(column: str, cell: object) -> bool | None:
    """None if the cell says nothing of direction, as when ``type`` holds a predicate."""
    meanings = DIRECTION_WORDS.get(column)
    return meanings.get(str(cell).strip().lower()) if meanings else None


def all_undirected(statements: Iterator[Statement], reading: Reading) -> Iterator[Statement]:
    """For a file that says so of all its edges, unless the user has chosen otherwise."""
    if "undirected" in reading.options.columns:
        return statements
    reading.note("The edges have no direction, as the file says.")
    return (s if s.value else s._replace(undirected="true") for s in statements)


def directions(cells: list[str | None], name: str, reading: Reading) -> list[str | None]:
    """The cells of a column such as Gephi's ``Type``, as ``undirected`` spells them."""
    word = name.strip().lower()
    kind = "directed" if word == "directed" else "type"
    said = {cell: lacks_direction(kind, cell) for cell in set(cells)}
    if word in DIRECTION_WORDS:
        odd = sum(said[cell] is None for cell in cells if cell)
        reading.skip(f"cells under {quoted(name)} that name no direction", odd)
        return ["true" if said[cell] else None for cell in cells]
    return [cell if said[cell] is None else str(said[cell]).lower() for cell in cells]
