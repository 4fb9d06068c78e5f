"""Keys for blank nodes. The parser's are random, and a second import must change nothing.

A key holds the node's number, and teams have stored those keys, so the order must never change:
what stands inside ``[ ]`` or ``( )`` is numbered before the triple that it is the object of.
"""

from collections import defaultdict
from collections.abc import Container, Iterator
from itertools import chain, groupby

from community_memory.files.readers.rdf.triples import FIRST, REST, Term, Triple, is_blank_node

# Deeper nodes are numbered last, in the parser's order, which spares the stack.
_MAX_DEPTH = 200


def with_stable_keys(
    triples: list[Triple], document_id: str, bracketed: Container[Term]
) -> list[Triple]:
    """``bracketed`` are the nodes that the file spells out in place, and gives no label."""
    inner = {triple.object for triple in triples if triple.object in bracketed}
    contents: defaultdict[Term, list[Triple]] = defaultdict(list)
    outer: list[Triple] = []
    for triple in triples:
        (contents[triple.subject] if triple.subject in inner else outer).append(triple)
    keys: dict[Term, str] = {}
    for triple in chain(_inside_out(outer, contents, 0), triples):
        for end in (triple.subject, triple.object):
            if end not in keys and is_blank_node(end):
                keys[end] = f"_:{document_id}-{len(keys) + 1}"
    return [Triple(keys.get(s, s), p, keys.get(o, o), line) for s, p, o, line in triples]


def _inside_out(
    triples: list[Triple], contents: dict[Term, list[Triple]], depth: int
) -> Iterator[Triple]:
    """The objects of one predicate, or the items of one list, are opened together."""
    is_list = [triple.predicate for triple in triples] == [FIRST, REST]
    while is_list and (cell := contents.pop(triples[-1].object, None)):
        triples += cell
    groups = [triples] if is_list else (list(g) for _, g in groupby(triples, lambda t: t[:2]))
    for group in groups:
        for triple in group:
            if depth < _MAX_DEPTH and (inside := contents.pop(triple.object, None)):
                yield from _inside_out(inside, contents, depth + 1)
        yield from group
