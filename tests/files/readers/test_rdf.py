"""RDF in each of its syntaxes, and OWL."""

import json

import pytest

import community_memory as cm
from tests.support.files import read

TURTLE = """@prefix : <http://example.org/> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
:q1 :birthPlace :New_York ; a :Person ; :code "007"^^<http://www.w3.org/2001/XMLSchema#int> .
:q1 rdfs:label "Adèle"@fr, "Ada"@en ; :age 36 ; :owns [ :colour "red" ] .
"""


@pytest.mark.parametrize("name", ["in.ttl", "in"])
def test_rdf_labels_are_names_iris_are_keys_and_literals_are_values(name):
    found = read(TURTLE, name)
    assert {(s.subject, s.predicate, s.object, s.value) for s in found.statements} == {
        ("Ada", "birth place", "New York", None),
        ("Ada", "type", None, "Person"),
        ("Ada", "code", None, "007"),
        ("Ada", "label", None, "Adèle"),
        ("Ada", "age", None, "36"),
        ("Ada", "owns", "unnamed node 1", None),
        ("unnamed node 1", "colour", None, "red"),
    }
    first = found.statements[0]
    assert (first.subject_id, first.subject_type) == ("http://example.org/q1", "Person")
    assert (first.object_id, first.line) == ("http://example.org/New_York", 3)
    assert read(TURTLE, name).statements == found.statements, "blank nodes keep their keys"


def test_nested_blank_nodes_keep_the_numbers_that_teams_have_stored():
    text = """<a> <p> [ <q> [ <n> 1 ], [ <n> 2 ] ; <n> 3 ; <r> ( [ <n> 4 ] [ <n> 5 ] ) ] .
    _:x <p> [ <n> 8 ] . _:x <n> 9 ."""
    numbered = {(s.subject, s.value) for s in read(text, "in.ttl").statements if s.value}
    assert numbered == {(f"unnamed node {n}", str(n)) for n in (1, 2, 3, 4, 5, 8, 9)}


def test_n_triples_quads_and_named_graphs():
    assert read('<urn:a> <urn:p> _:x .\n_:x <urn:q> "\\u00e9" .', "in").triples == [
        ("a", "p", "unnamed node 1"),
        ("unnamed node 1", "q", "é"),
    ]
    for text, name in [
        ("<urn:a> <urn:p> <urn:b> <urn:g> .", "in.nq"),
        ("<g> {<a> <p> <b>}", "in.trig"),
    ]:
        found = read(text, name)
        assert (found.triples, "Named graphs" in found.notes) == ([("a", "p", "b")], True)


def test_a_title_names_a_book_and_not_a_person():
    text = """@prefix foaf: <http://xmlns.com/foaf/0.1/> . @prefix : <http://example.org/> .
    :ada foaf:title "Dr" ; :wrote :b1 .  :bob a :Person ; :title "Clerk" .  :b1 :title "Notes" ."""
    assert set(read(text, "in").triples) == {
        ("ada", "title", "Dr"),
        ("ada", "wrote", "Notes"),
        ("bob", "type", "Person"),
        ("bob", "title", "Clerk"),
    }


def test_the_members_of_lists_and_bags_are_objects():
    text = """@prefix rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#> .
    <a> <p> ("x" <y>) ; <q> () ; <r> [ a rdf:Bag ; rdf:_1 <z> ] ; <s> _:loop .
    _:loop rdf:first <w> ; rdf:rest _:loop ."""
    found = read(text, "in")
    assert found.triples == [("a", "p", "x"), ("a", "p", "y"), ("a", "r", "z"), ("a", "s", "w")]
    assert found.notes == "Left out empty lists: 1."


PIZZA = """@prefix : <http://example.org/> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
:Margherita rdfs:subClassOf :Pizza,
    [ a owl:Restriction ; owl:onProperty :hasTopping ; owl:someValuesFrom :Tomato ],
    [ owl:onProperty :origin ; owl:hasValue :Italy ],
    [ owl:onProperty :slices ; owl:hasValue 8 ],
    [ owl:onProperty :hasBase ; owl:qualifiedCardinality 1 ; owl:onClass :Thin ],
    [ owl:onProperty :hasTopping ; owl:qualifiedCardinality 0 ; owl:onClass :Ham ],
    [ owl:onProperty :hasTopping ; owl:allValuesFrom [ owl:unionOf (:Tomato :Basil) ] ],
    [ owl:complementOf [ owl:onProperty :hasTopping ; owl:someValuesFrom :Fish ] ] .
:Cheesy owl:equivalentClass
    [ owl:intersectionOf (:Pizza [ owl:onProperty :hasTopping ; owl:someValuesFrom :Cheese ]) ] .
[] a owl:AllDisjointClasses ; owl:members (:Ham :Fish) .
"""


def test_owl_restrictions_give_only_what_they_promise():
    found = read(PIZZA, "in.owl")
    assert found.triples == [
        ("Margherita", "sub class of", "Pizza"),
        ("Margherita", "has topping", "Tomato"),
        ("Margherita", "origin", "Italy"),
        ("Margherita", "slices", "8"),
        ("Margherita", "has base", "Thin"),
        ("Cheesy", "sub class of", "Pizza"),
        ("Cheesy", "has topping", "Cheese"),
    ]
    assert found.notes.endswith("that state no plain relationship: 10.")


WIKIDATA = """@prefix wd: <http://www.wikidata.org/entity/> .
@prefix s: <http://www.wikidata.org/entity/statement/> .
@prefix wdt: <http://www.wikidata.org/prop/direct/> . @prefix p: <http://www.wikidata.org/prop/> .
@prefix ps: <http://www.wikidata.org/prop/statement/> .
@prefix pq: <http://www.wikidata.org/prop/qualifier/> .
@prefix wikibase: <http://wikiba.se/ontology#> . @prefix schema: <http://schema.org/> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
wd:Q1 a wikibase:Item ; rdfs:label "Ada"@mul, "Ада"@be ; wdt:P19 wd:Q2 ; wdt:P26 wd:Q3 ;
    p:P19 s:a, s:b, s:c ; p:P26 s:d, s:e ; wdt:P22 <http://www.wikidata.org/.well-known/genid/1> .
s:a a wikibase:Statement, wikibase:BestRank ; ps:P19 wd:Q2 .
s:b ps:P19 wd:Q4 ; wikibase:rank wikibase:NormalRank .
s:c ps:P19 wd:Q5 ; wikibase:rank wikibase:DeprecatedRank ; pq:P582 "1900-01-01T00:00:00Z" .
s:d ps:P26 wd:Q3 ; pq:P580 "1835-07-08T00:00:00Z" ; pq:P582 "1852-11-27T00:00:00Z" .
s:e ps:P26 wd:Q6 ; pq:P582 <http://www.wikidata.org/.well-known/genid/2> .
wd:Q2 rdfs:label "London"@en . wd:Q3 rdfs:label "William"@en .
wd:P19 a wikibase:Property ; rdfs:label "place of birth"@en ; wikibase:directClaim wdt:P19 .
wd:P26 rdfs:label "spouse"@en ; schema:description "a partner"@en .
<https://en.wikipedia.org/wiki/Ada> schema:about wd:Q1 ; schema:name "Ada"@en .
"""


def test_wikidata_gives_each_claim_once_with_its_property_label_and_its_period():
    found = read(WIKIDATA, "in.ttl")
    assert found.triples == [
        ("Ada", "place of birth", "London"),
        ("Ada", "spouse", "William"),
        ("Ada", "label", "Ада"),
    ]
    assert found.column("valid_from") == [None, "1835-07-08T00:00:00Z", None]
    assert found.column("valid_to") == [None, "1852-11-27T00:00:00Z", None]
    assert "deprecated, outranked or partly unknown: 3." in found.notes
    truthy = "\n".join(line for line in WIKIDATA.splitlines() if not line.startswith("s:"))
    assert read(truthy, "in.ttl").triples == [found.triples[n] for n in (2, 0, 1)]


RDF_XML = """<?xml version="1.0" encoding="ISO-8859-1"?>
<!DOCTYPE rdf:RDF [ <!ENTITY ex "http://schema.org/"> ]>
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="&ex;">
  <Person rdf:about="&ex;p1"><name>Zoë &amp; co</name><height>1.10</height>
    <knows rdf:resource="&ex;Bob"/></Person>
</rdf:RDF>"""
JSON_LD = {
    "@context": "https://schema.org",
    "@id": "schema:p1",
    "@type": "Person",
    "name": "Zoë & co",
    "height": 1.25,
    "knows": {"@id": "schema:Bob"},
}


@pytest.mark.parametrize(
    ("content", "name"),
    [
        *((RDF_XML.encode("latin-1"), name) for name in ("in.owl", "in.xml", "in")),
        *((json.dumps(JSON_LD).replace("1.25", "1.10"), name) for name in ("in.jsonld", "in")),
    ],
    ids=range(5),
)
def test_rdf_xml_and_json_ld(content, name):
    found = read(content, name)
    assert set(found.triples) == {
        ("Zoë & co", "type", "Person"),
        ("Zoë & co", "height", "1.10"),
        ("Zoë & co", "knows", "Bob"),
    }
    assert set(found.column("subject_id")) == {"http://schema.org/p1"}


def test_json_ld_with_its_own_context_and_plain_records_with_an_id():
    context = {"@version": 1.1, "boss": {"@id": "urn:reportsTo", "@type": "@id"}}
    document = {"@context": context, "@graph": [{"@id": "urn:Ada", "boss": "urn:Bob"}]}
    assert read(json.dumps(document), "in.json").triples == [("Ada", "reports to", "Bob")]
    assert read('{"@id": "1", "from": "A", "to": "B"}', "in.json").triples == [("A", None, "B")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (TURTLE + ":a :b .\n", "line 5: This is not valid Turtle"),
        ("<a> <b> x:c .", "prefix x: has not been declared"),
        ("<a> <b> " + "<<( <a> <b> " * 2000, "triple terms than the limit"),
        (RDF_XML.removesuffix("</rdf:RDF>"), "not well-formed XML"),
        (RDF_XML.replace('org/">', 'org/"><!ENTITY two "&ex;&ex;">'), "never expanded"),
        (RDF_XML.replace('"http://schema.org/"', 'SYSTEM "beside.txt"'), "never expanded"),
        ('{"@context": "context.jsonld"}', r"at 'context\.jsonld', and an import fetches nothing"),
        ('{"@context": {"@import": "context.jsonld"}}', "fetches nothing"),
        ('{"@id": "a", "b": ' + '{"b": ' * 150 + "1" + "}" * 151, "nested over 100 levels"),
    ],
    ids=range(9),
)
def test_bad_rdf_names_the_cause(content, message):
    with pytest.raises(cm.BadInput, match=message):
        read(content, "in")
