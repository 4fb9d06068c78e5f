"""Split text into words, and give each the terms under which it is searched.

Case and accents are folded, and English is stemmed. A script that has no spaces is cut into
overlapping pairs of characters, which needs no dictionary.
"""

import re
import threading
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import Stemmer

MAX_TERM_CHARS = 64

_HAN = "\u3005-\u3007\u3400-\u9fff\uf900-\ufaff\U00020000-\U000323af"
_HANGUL = "\u1100-\u11ff\uac00-\ud7a3"  # It has spaces, but particles attach to its nouns.
_KANA = "\u3041-\u309f\u30a1-\u30fa\u30fc-\u30ff\uff66-\uff9f"
_THAI_LAO_TIBETAN_MYANMAR_KHMER = "\u0e01-\u0eff\u0f40-\u0fbc\u1000-\u1049\u1780-\u17d3"
_UNSPACED = _HAN + _HANGUL + _KANA + _THAI_LAO_TIBETAN_MYANMAR_KHMER
# Accents, Hebrew and Arabic vowel points, and invisible joiners: what people leave out in typing.
_OPTIONAL = "\u00ad\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u064b-\u065f\u0670\u200c\u200d"
_INDIC = "\u0900-\u0963\u0966-\u0df3"  # Their vowel signs are marks, which \w doesn't match.
_LETTER = rf"(?:[^\W_{_UNSPACED}]|[{_OPTIONAL}{_INDIC}])"
_EMOJI = "\u2600-\u27bf\U0001f300-\U0001faff"

_WORD = re.compile(
    rf"(?P<unspaced>[{_UNSPACED}]+)"
    rf"|{_LETTER}+(?:['’]{_LETTER}+)*(?:(?:\+\+|#)(?![^\W_]))?"  # With O'Brien, C++ and C#.
    rf"|[{_EMOJI}]"
)
_WORD_BY_ITSELF = re.compile(f"[{_HAN}]")
_OPTIONAL_MARK = re.compile(f"[{_OPTIONAL}]")
# Spaces too, as a few ligatures decompose into whole phrases.
_CLITIC = re.compile(r"['’](?:s|d|ll|re|ve|m)$|['’\s]")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
# Letters whose accent Unicode doesn't separate.
_PLAIN_LETTERS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th"}
)

_COMMON_WORDS = """
    a about all also am an and any anyone anything are arent as at be been being but by can cant
    could did didnt do does doesnt dont for from had has have he her him his how i if in into is
    isnt it its me my no not of on or our please she should so some than that the their them then
    there these they this those to us was wasnt we were what when where which who whom whose why
    will with would you your
"""
_COMMON = frozenset(_COMMON_WORDS.split())

# A stemmer only trims endings, so it can't see that "who wrote" asks about "written by".
_IRREGULAR_FORMS = """
    begin began begun, birth born, break broke broken, bring brought, build built, buy bought,
    child children, choose chose chosen, die death dead, draw drew drawn, drive drove driven,
    eat ate eaten, give gave given, go went gone goes, grow grew grown, hold held, keep kept,
    know knew known, lead led, lose lost, make made, meet met, pay paid, person people, run ran,
    sell sold, send sent, sing sang sung, speak spoke spoken, take took taken, teach taught,
    tell told, win won, write wrote written
"""
_REGULAR = {
    form: forms[0] for forms in map(str.split, _IRREGULAR_FORMS.split(",")) for form in forms[1:]
}


class Word(NamedTuple):
    """A word, and its place in the text."""

    start: int
    end: int
    term: str
    #: Pieces that find it too: the humps of ``wasBornIn``, or the ideographs in a pair.
    parts: tuple[str, ...]
    #: Too common to search by, as "the" is.
    common: bool


def words(text: str) -> Iterator[Word]:
    for found in _WORD.finditer(text):
        if found["unspaced"]:
            yield from _pairs(found[0], found.start())
        else:
            yield Word(found.start(), found.end(), *_analyse(found[0]))


def terms(text: str) -> set[str]:
    """Every term that should find ``text``: common words count only if it has no others."""
    found: set[str] = set()
    for piece in text.replace("_", " ").replace("-", " ").split():
        found.update(_telling_terms(piece))
    return found or {word.term for word in words(text) if word.term}


def _telling_terms(piece: str) -> tuple[str, ...]:
    # Imports come here for every name, so the usual piece, one plain word, takes a short cut.
    if piece.isascii() and piece.isalnum():
        term, parts, common = _analyse(piece)
        return () if common else (term, *parts)
    telling = (word for word in words(piece) if not word.common)
    return tuple(term for word in telling for term in (word.term, *word.parts) if term)


def _pairs(run: str, offset: int) -> Iterator[Word]:
    letters = unicodedata.normalize("NFKC", run).replace(" ", "")
    for index in range(max(len(letters) - 1, 1)):
        pair = letters[index : index + 2]
        parts = tuple(_WORD_BY_ITSELF.findall(pair)) if len(pair) > 1 else ()
        start = offset + min(index, len(run) - 1)
        yield Word(start, start + len(pair), pair, parts, False)


@lru_cache(maxsize=20_000)
def _analyse(word: str) -> tuple[str, tuple[str, ...], bool]:
    plain = _plain(word)
    # In capitals, IT, US and WHO are names.
    common = plain in _COMMON and not (len(word) > 1 and word.isupper())
    if word[1:] == word[1:].lower() or len(humps := _HUMP.split(word)) == 1:
        return _stem(plain), (), common
    parts = (_stem(part) for part in map(_plain, humps) if part not in _COMMON)
    return _stem(plain), tuple(parts), common


def _plain(word: str) -> str:
    if word.isascii() and word.isalnum():
        return word.lower()[:MAX_TERM_CHARS]
    bare = _OPTIONAL_MARK.sub("", unicodedata.normalize("NFKD", word)).casefold()
    return _CLITIC.sub("", bare).translate(_PLAIN_LETTERS)[:MAX_TERM_CHARS]


class _Stemmers(threading.local):
    """A stemmer keeps state as it works, so each thread has its own."""

    def __init__(self) -> None:
        self.english = Stemmer.Stemmer("english", 0)


_stemmers = _Stemmers()


def _stem(plain: str) -> str:
    if not plain.isalpha():
        return plain
    stem: str = _stemmers.english.stemWord(_REGULAR.get(plain, plain))
    return stem
