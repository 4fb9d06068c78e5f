import pytest

from community_memory.knowledge.redaction.names import Names, ascii_parts


def marked(names, text, others=(), **options):
    """With <…> around each certain match, and ?…? around each one in doubt."""
    for start, end, doubt in reversed(list(Names(names, others).find(text, **options))):
        left, right = "??" if doubt else "<>"
        text = f"{text[:start]}{left}{text[start:end]}{right}{text[end:]}"
    return text


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("Ann Lee", "Ask <Ann Lee>'s team, or <ANN\n LEE>, at <ann.lee>@example.org"),
        ("Ann Lee", "See <ann_lee>-cv.pdf and /people/<Ann%20Lee>"),
        ("Ann Lee", "Joann Lee, Ann Leeds, Ann and Lee. I told Ann. Lee agreed."),
        ("Ann Lee", "?Ann Lee?-Smith met Mary ?Ann Lee? and Dr <Ann Lee>"),
        ("Ann Lee", "我和<Ann Lee>说过"),
        ("José Núñez", "İ ß <Jose Nunez> and <JOSÉ NÚÑEZ>"),
        ("Sean O'Neil", "<Sean O’Neil>"),
        ("Okonkwo", "Ask <Okonkwo> or <okonkwo>. Chidi ?Okonkwo? works at ?Okonkwo? Labs."),
        ("May", "?May? ?may? leave in ?May?, to her dismay"),
        ("Go", "?Go? on, use ?Go?, not Google"),
        ("September", "In ?September?"),
        ("Sommer", "Im ?Sommer?"),
        ("Will Power", "<Will Power> has ?will power?. ?Will power? helps."),
        ("to do", "Much ?to do?"),
        ("Python 3", "<Python 3>, not Python 3.11 or Python 30"),
        ("2024", "In ?2024?"),
        ("田中", "?田中?さんと?田中?央"),
        ("a.*(b", "<a.*(b> but not axxb"),
    ],
)
def test_a_whole_name_is_found_and_is_in_doubt_where_it_could_mean_more(name, expected):
    assert marked([name], expected.translate(dict.fromkeys(b"<>?"))) == expected


def test_the_longest_of_several_names_is_taken():
    assert marked(["Ann", "Ann Lee"], "Ann Lee, or Ann") == "<Ann Lee>, or ?Ann?"


def test_other_entities_names_cast_doubt():
    assert marked(["Okonkwo"], "Okonkwo called", ["Chidi Okonkwo"]) == "?Okonkwo? called"
    assert marked(["Okonkwo"], "Okonkwo called", ["Okonkwos"]) == "<Okonkwo> called"
    assert marked(["Ann Lee"], "Ann Lee called", ["ann lee"]) == "?Ann Lee? called"
    both = marked(["Ann Lee"], "Ann Lee left the Ann Lee fund", ["Ann Lee fund"])
    assert both == "<Ann Lee> left the ?Ann Lee? fund"


def test_capitals_mean_nothing_in_a_title():
    assert marked(["Ann Lee"], "Ann Lee Interview", field="source") == "<Ann Lee> Interview"


def test_the_database_is_asked_for_a_part_that_every_spelling_has():
    assert ascii_parts(["José Núñez", "pydantic_core"]) == ["nunez", "pydantic"]
