import pytest

from community_memory.summaries.deterministic.sentences import Phrase, clip, join


@pytest.mark.parametrize(
    ("predicate", "clause"),
    [
        ("depends on", "A depends on X, as do B and C"),
        ("DEPENDS_ON", "A depends on X, as do B and C"),
        ("worksAt", "A works at X, as do B and C"),
        ("uses", "A uses X, as do B and C"),
        ("was born in", "A was born in X, as were B and C"),
        ("has won prize", "A has won prize X, as have B and C"),
        ("has part", "A has part X, as do B and C"),
        ("married to", "A is married to X, as are B and C"),
        ("member of", "A is a member of X, as are B and C"),
        ("born in", "A was born in X, as were B and C"),
        ("died in", "A died in X, as did B and C"),
        ("wrote", "A wrote X, as did B and C"),
        ("occupation", "A, B and C have the same “occupation”: X"),
        ("status", "A, B and C have the same “status”: X"),
        ("languages spoken", "A, B and C have the same “languages spoken”: X"),
        ("arbeitet bei", "A, B and C have the same “arbeitet bei”: X"),
        ("属于", "A, B and C have the same “属于”: X"),
    ],
)
def test_a_predicate_reads_as_a_verb_only_if_it_is_one(predicate, clause):
    assert Phrase.of(predicate).inward("X", ["A", "B", "C"], None) == clause


def test_the_auxiliary_agrees_with_the_names_after_it():
    phrase = Phrase.of("is owned by")
    assert phrase.inward("X", ["A"], None) == "A is owned by X"
    assert phrase.inward("X", ["A", "B"], None) == "A is owned by X, as is B"
    assert phrase.inward("X", ["A", "B"], "4 others") == "A is owned by X, as are B and 4 others"


def test_names_with_commas_are_divided_by_semicolons():
    assert join(["Paris, Texas", "Rome", "Oslo"]) == "Paris, Texas; Rome; and Oslo"


def test_a_long_name_keeps_both_ends_on_one_line():
    assert clip("src/very/long\n" + "x" * 100 + "/main.py", 30) == "src/very/long xxxxx…xx/main.py"


@pytest.mark.parametrize(
    ("predicate", "heading", "clause"),
    [
        ("plays for", "plays for X or Y", "Many play for X or Y"),
        ("watches", "watches X or Y", "Many watch X or Y"),
        ("uses", "uses X or Y", "Many use X or Y"),
        ("relies on", "relies on X or Y", "Many rely on X or Y"),
        ("lies in", "lies in X or Y", "Many lie in X or Y"),
        ("was born in", "born in X or Y", "Many were born in X or Y"),
        ("has won", "has won X or Y", "Many have won X or Y"),
        ("subclass of", "subclass of X or Y", "Many are subclasses of X or Y"),
        ("died in", "died in X or Y", "Many died in X or Y"),
        ("genre", "genre: X or Y", "Many share “genre”: X or Y"),
    ],
)
def test_a_shared_trait_reads_in_a_title_and_in_the_plural(predicate, heading, clause):
    phrase = Phrase.of(predicate)
    assert (phrase.heading(["X", "Y"]), phrase.shared("Many", ["X", "Y"])) == (heading, clause)
