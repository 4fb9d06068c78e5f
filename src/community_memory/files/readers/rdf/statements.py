"""Triples as statements. Labels are names, IRIs are keys, and literals are values."""

import re
from collections.abc import Iterator
from functools import lru_cache
from urllib.parse import unquote

from community_memory.files.readers.rdf.scaffolding import without_scaffolding
from community_memory.files.readers.rdf.triples import OWL, TYPE, Text, Triple, is_blank_node
from community_memory.files.readers.rdf.wikibase import claims
from community_memory.files.report import Reading
from community_memory.knowledge.records import Statement

# Predicates that name their subject, best first: skos:prefLabel, rdfs:label, foaf:name and so on.
_LABELS = ("prefLabel", "label", "name", "title")
# A book's title is its name, but a person's is "Dr" or a job. These vocabularies mean only that.
_PERSONAL_VOCABULARIES = re.compile(r"xmlns\.com/foaf/|/vcard|/pim/contact#")
_TYPES_OF_EVERYTHING = (f"{OWL}NamedIndividual", f"{OWL}Thing")
_PERSONAL_PROPERTIES = {"givenname", "familyname", "firstname", "lastname", "surname", "birthdate"}


def statements(triples: list[Triple], reading: Reading) -> Iterator[Statement]:
    triples = without_scaffolding(triples, reading)
    labels = _best_labels(triples)

    def name(iri: str) -> str:
        label = labels.get(iri)
        return label.object.text if label and isinstance(label.object, Text) else _local_name(iri)

    found = list(claims(triples, reading))
    # Of several types, the first by name, but "Country" before OWL's own "NamedIndividual".
    ranked: dict[str, tuple[bool, str]] = {}
    for (subject, predicate, target, _), _, _ in found:
        if predicate == TYPE and isinstance(target, str):
            rank = target in _TYPES_OF_EVERYTHING, name(target)
            ranked[subject] = min(rank, ranked.get(subject, rank))
    types = {subject: kind for subject, (_, kind) in ranked.items()}
    mentioned = {term for t, _, _ in found if labels.get(t.subject) != t for term in t[:3]}
    for triple, start, end in found:
        subject, predicate, target, line = triple
        # A resource that has only a label would make no statement, so its label becomes a value.
        if labels.get(subject) == triple and subject in mentioned:
            continue
        if isinstance(target, Text) and not target.text.strip():
            reading.skip("empty literals")
            continue
        statement = Statement(
            name(subject),
            name(predicate) if predicate in labels else _words(_local_name(predicate)),
            subject_id=subject,
            subject_type=types.get(subject),
            valid_from=start,
            valid_to=end,
            file=reading.name,
            line=line,
        )
        if isinstance(target, Text):
            yield statement._replace(value=target.text)
        elif predicate == TYPE:
            # As an edge, a class would pull all of its instances into one community.
            yield statement._replace(value=name(target))
        else:
            kind = types.get(target)
            yield statement._replace(object=name(target), object_id=target, object_type=kind)


def _best_labels(triples: list[Triple]) -> dict[str, Triple]:
    """Each subject's label, English or untagged if it has one, whatever the triples' order."""
    people = {triple.subject for triple in triples if _shows_a_person(triple)}
    best: dict[str, tuple[tuple[bool, int, Text], Triple]] = {}
    for triple in triples:
        subject, predicate, label, _ = triple
        if not isinstance(label, Text) or not label.text.strip():
            continue
        word = _local_name(predicate)
        if word == "title" and (subject in people or _PERSONAL_VOCABULARIES.search(predicate)):
            continue
        if word in _LABELS:
            foreign = label.language.partition("-")[0] not in ("", "en", "mul")
            rank = foreign, _LABELS.index(word), label
            if subject not in best or rank < best[subject][0]:
                best[subject] = rank, triple
    return {subject: triple for subject, (_, triple) in best.items()}


def _shows_a_person(triple: Triple) -> bool:
    if triple.predicate == TYPE and isinstance(triple.object, str):
        return _local_name(triple.object) == "Person"
    return _local_name(triple.predicate).lower().replace(" ", "") in _PERSONAL_PROPERTIES


@lru_cache(maxsize=4096)
def _local_name(iri: str) -> str:
    if is_blank_node(iri):
        return f"unnamed node {iri.rpartition('-')[2]}"
    last = re.split("[/#]" if "/" in iri else "[:#]", iri.rstrip("/#"))[-1]
    return unquote(last).replace("_", " ").strip() or iri


def _words(name: str) -> str:
    """``birthPlace`` as ``birth place``, which a question can match."""
    return re.sub("(?<=[a-z])[A-Z](?=[a-z])", lambda capital: f" {capital[0].lower()}", name)
