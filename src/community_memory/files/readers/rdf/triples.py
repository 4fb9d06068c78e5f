"""A triple, whose resources are IRIs or blank nodes' keys."""

from typing import NamedTuple

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"
OWL = "http://www.w3.org/2002/07/owl#"
TYPE, FIRST, REST = (f"{RDF}{name}" for name in ("type", "first", "rest"))


class Text(NamedTuple):
    """A literal, as it is spelt."""

    text: str
    language: str


Term = str | Text


class Triple(NamedTuple):
    subject: str
    predicate: str
    object: Term
    line: int | None


def is_blank_node(term: Term | None) -> bool:
    return isinstance(term, str) and term.startswith("_:")
