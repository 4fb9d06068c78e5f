"""Wikidata, and any other Wikibase, gives each claim twice: as a plain triple, and as a statement
node that also has its rank and its period. This keeps one triple, with the period.

    wd:Q1 wdt:P26 wd:Q2 ;  p:P26 [ ps:P26 wd:Q2 ; pq:P582 "2019-…" ]
        gives   wd:Q1 wd:P26 wd:Q2, until 2019
"""

import re
from collections import defaultdict
from collections.abc import Iterator

from community_memory.files.readers.rdf.triples import TYPE, Term, Text, Triple
from community_memory.files.report import Reading

#: A triple, and the start and end of its validity.
Claim = tuple[Triple, str | None, str | None]

_ONTOLOGY = "http://wikiba.se/ontology#"
# The site, the kind of use (none for the link to a statement node), and the property.
_PROPERTY = re.compile(r"(.*)/prop/(?:([a-z/-]+)/)?(P[0-9]+)")
_START, _END = (f"http://www.wikidata.org/prop/qualifier/{name}" for name in ("P580", "P582"))
_BOOKKEEPING = re.compile(
    rf"{_ONTOLOGY}|.*/(?:entity/P[0-9]+$|entity/statement/|(?:reference|value)/[0-9a-f]{{32}}"
    r"|prop/(?:[a-z/-]+/)?P[0-9]+$|Special:EntityData/|\.well-known/genid/)"
)
_DATE = re.compile(r"(?!0000)[0-9]{4}-[0-9]{2}-[0-9]{2}T.*")


def claims(triples: list[Triple], reading: Reading) -> Iterator[Claim]:
    """The triples of any other file are given back as they are."""
    uses = {p: use for p in {t.predicate for t in triples} if (use := _PROPERTY.fullmatch(p))}
    if not uses:
        yield from ((triple, None, None) for triple in triples)
        return
    links = [t for t in triples if t.predicate in uses and not uses[t.predicate][2]]
    nodes: dict[Term, defaultdict[str, list[Term]]] = {t.object: defaultdict(list) for t in links}
    for subject, predicate, target, _ in triples:
        if subject in nodes:
            nodes[subject][predicate].append(target)
    best = {t for t in links if f"{_ONTOLOGY}BestRank" in nodes[t.object][TYPE]}
    with_best = {link[:2] for link in best}
    stated = set()
    for link in links:
        node, (site, _, name) = nodes[link.object], uses[link.predicate].groups()
        start, end = (_date(node[qualifier]) for qualifier in (_START, _END))
        deprecated = f"{_ONTOLOGY}DeprecatedRank" in node[f"{_ONTOLOGY}rank"]
        # A lesser value with no end, such as an earlier census, may not hold now.
        outranked = link not in best and link[:2] in with_best and not end
        undated = node[_END] and not (end and (start or "") < end)
        for value in node[f"{site}/prop/statement/{name}"]:
            stated.add((link.subject, f"{site}/prop/direct/{name}", value))
            if deprecated or outranked or undated or _is_bookkeeping(value):
                reading.skip("Wikibase claims that are deprecated, outranked or partly unknown")
            else:
                yield link._replace(predicate=f"{site}/entity/{name}", object=value), start, end
    pages = {t.subject for t in triples if t.predicate == "http://schema.org/about"}
    for triple in triples:
        subject, predicate, target, _ = triple
        use = uses.get(predicate)
        if (use and use[2] != "direct") or subject in nodes or triple[:3] in stated:
            continue
        if subject in pages or any(map(_is_bookkeeping, (subject, target, use or predicate))):
            reading.skip("triples of Wikibase's own bookkeeping")
        else:
            named = f"{use[1]}/entity/{use[3]}" if use else predicate  # The label is on this one.
            yield triple._replace(predicate=named), None, None
    if any(use[2] in ("qualifier", "reference") for use in uses.values()):
        reading.note("References, and qualifiers other than start and end time, were left out.")


def _is_bookkeeping(term: object) -> bool:
    return isinstance(term, str) and _BOOKKEEPING.match(term) is not None


def _date(values: list[Term]) -> str | None:
    """None if it is unknown, or before the year 1."""
    return next((v.text for v in values if isinstance(v, Text) and _DATE.fullmatch(v.text)), None)
