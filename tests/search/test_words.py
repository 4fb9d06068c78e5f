import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from community_memory.search.words import MAX_TERM_CHARS, terms, words


@pytest.mark.parametrize(
    ("typed", "stored"),
    [
        ("reporting", "reports to"),
        ("wrote", "written by"),
        ("jose nandu", "José Ñandú"),
        ("Jose\u0301", "José"),
        ("lodz", "Łódź"),
        ("STRASSE", "Straße"),
        ("istanbul", "İstanbul"),
        ("ha noi", "Hà Nội"),
        ("αθηνα", "Αθήνα"),
        ("שלום", "שָׁלוֹם"),
        ("ｆｕｌｌ", "full"),
        ("Leaf's", "Leaf"),
        ("O’Brien", "O'Brien"),
        ("born", "wasBornIn"),
        ("github", "GitHub"),
        ("gateway", "api_gateway-v2"),
        ("東京", "東京タワー"),
        ("猫", "黑猫"),
        ("서울", "서울에서"),
        ("กรุงเทพ", "กรุงเทพมหานคร"),
        ("हिन्दी", "हिन्दी भाषा"),
        ("the who", "The Who"),
    ],
)
def test_what_is_typed_finds_what_is_stored(typed, stored):
    assert terms(typed) and terms(typed) <= terms(stored)


@pytest.mark.parametrize(("a", "b"), [("C++", "C#"), ("C", "C++"), ("कम", "काम"), ("ガス", "カス")])
def test_different_words_stay_apart(a, b):
    assert terms(a).isdisjoint(terms(b))


def test_common_words_count_only_alone_or_in_capitals():
    assert terms("the state of it") == {"state"}
    assert terms("the state of IT") == {"state", "it"}


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.text() | st.text("aB_-'’+# 東ー゛ｶﾞ\u0301\u00adﷺ¼ำ"))
def test_any_text_gives_terms_that_can_be_stored_and_asked_for(text):
    found = terms(text)
    assert all(0 < len(term) <= MAX_TERM_CHARS and term.split() == [term] for term in found)
    assert found <= {term for word in words(text) for term in (word.term, *word.parts)}


@given(st.text("中文字かなｶﾞー゛한\u1100\u1161กำ\uf900々 ab1.-，", max_size=14))
@settings(max_examples=500, derandomize=True, deadline=None)
def test_a_texts_terms_are_those_of_its_words(text):
    """Unspaced runs are indexed in bulk, and a question is read a word at a time."""
    telling = {term for word in words(text) if not word.common for term in (word.term, *word.parts)}

    assert terms(text) == (telling - {""} or {word.term for word in words(text)} - {""})
