"""Split text into words, and give each the terms under which it is searched.

Case and accents are folded, and English is stemmed. A script that has no spaces is cut into
overlapping pairs of characters, which needs no dictionary.
"""

import operator
import re
import threading
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import Stemmer

from community_memory.search.letters import OPTIONAL, in_one_script, simplified
from community_memory.search.letters import plain as plain

MAX_TERM_CHARS = 64

_HAN = "\u3005-\u3007\u3400-\u9fff\uf900-\ufaff\U00020000-\U000323af"
_HANGUL = "\u1100-\u11ff\uac00-\ud7a3"  # It has spaces, but particles attach to its nouns.
_KANA = "\u3041-\u309f\u30a1-\u30fa\u30fc-\u30ff\uff66-\uff9f"
_THAI_LAO_TIBETAN_MYANMAR_KHMER = "\u0e01-\u0eff\u0f40-\u0fbc\u1000-\u1049\u1780-\u17d3"
_UNSPACED = _HAN + _HANGUL + _KANA + _THAI_LAO_TIBETAN_MYANMAR_KHMER
_INDIC = "\u0900-\u0963\u0966-\u0df3"  # Their vowel signs are marks, which \w doesn't match.
LETTER = rf"(?:[^\W_{_UNSPACED}]|[{OPTIONAL}{_INDIC}])"
_EMOJI = "\u2600-\u27bf\U0001f300-\U0001faff"

_WORD = re.compile(
    rf"(?P<unspaced>[{_UNSPACED}]+)"
    # With O'Brien, 2.4.10, C++ and C#.
    rf"|{LETTER}+(?:(?:'|(?<=[0-9])\.(?=[0-9])){LETTER}+)*(?:(?:\+\+|#)(?![^\W_]))?"
    rf"|[{_EMOJI}]"
)
_WORD_BY_ITSELF = re.compile(f"[{_HAN}]")
_UNSPACED_RUN = re.compile(f"[{_UNSPACED}]+")
# Spaces too, as a few ligatures decompose into whole phrases.
_CLITIC = re.compile(r"'(?:s|d|ll|re|ve|m)$|['\s]")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_VERSION = re.compile(r"v([0-9]+\.[0-9].*)")
_NUMBERED = re.compile(r"([a-z].*[a-z])([0-9][0-9.]*)")
_JOINERS = ("-", "_", ".", "/", "\u2010", "\u2011", "\u2013")
_MOST_JOINED = 4

_COMMON_WORDS = """
    a about all also am an and any anyone anything are arent as at be been being but by can cant
    could did didnt do does doesnt dont for from had has have he her him his how i if in into is
    isnt it its me my no not of on or our please she should so some than that the their them then
    there these they this those to us was wasnt we were what when where which who whom whose why
    will with would you your
"""
COMMON = frozenset(_COMMON_WORDS.split())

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


# Capitals make any other common word a possible name, such as Will or An.
_NEVER_NAMES = frozenset(("the", "a", "i", "of", "and", "this", "that", "what", "when", "they"))


class Word(NamedTuple):
    """A word, and its place in the text."""

    start: int
    end: int
    term: str
    #: Pieces that find it too: the humps of ``wasBornIn``, or the ideographs in a pair.
    parts: tuple[str, ...]
    #: Too common to search by, as "the" is.
    common: bool
    #: Folded, but not stemmed.
    plain: str


def words(text: str, *, inner_pairs: bool = True) -> Iterator[Word]:
    """Without ``inner_pairs``, a run of unspaced letters gives only its first and last pair."""
    for found in _WORD.finditer(simplified(text)):
        if found["unspaced"]:
            yield from _pairs(found[0], found.start(), inner_pairs)
        else:
            yield Word(found.start(), found.end(), *_analyse(found[0]))


def terms(text: str) -> set[str]:
    """Every term that should find ``text``: common words count only if it has no others."""
    return index_terms(text)[0]


def index_terms(text: str) -> tuple[set[str], set[str]]:
    """A text's terms, and the other forms that find it without making it any longer."""
    found: set[str] = set()
    others: set[str] = set()
    for piece in text.split():
        telling, forms = (
            _piece(piece) if len(piece) <= MAX_TERM_CHARS else _piece.__wrapped__(piece)
        )
        found.update(telling)
        others.update(forms)
    found = found or {word.term for word in words(text) if word.term}
    return found, others - found


def squashed(text: str) -> str:
    """What Node.js, "node js" and NodeJS have in common."""
    return "".join(word.plain for word in words(text))


def spaced(name: str) -> str:
    """``wasBornIn`` and ``was_born_in`` as the words that they are made of."""
    return _HUMP.sub(" ", name).replace("_", " ")


def stem(plain_word: str) -> str:
    if not plain_word.isalpha():
        return plain_word[:MAX_TERM_CHARS]
    found: str = _stemmers.english.stemWord(_REGULAR.get(plain_word, plain_word)[:MAX_TERM_CHARS])
    return found


def stems(plain_words: str) -> frozenset[str]:
    return frozenset(map(stem, plain_words.split()))


def name_and_number(word: Word) -> tuple[str, ...]:
    """The terms of log4j and 2, for Log4j2. Empty for a word that ends in no number."""
    found = _NUMBERED.fullmatch(word.plain)
    return (stem(found[1]), found[2]) if found and len(found[1]) > 2 else ()


def may_be_name(word: Word) -> bool:
    return word.plain not in _NEVER_NAMES


def is_spaced_script(word: Word) -> bool:
    return not _UNSPACED_RUN.match(word.plain)


@lru_cache(maxsize=20_000)
def _piece(piece: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """As ``index_terms``, for text that has no spaces."""
    if piece.isascii() and piece.isalpha():
        # Imports come here for every name, so the usual piece, one plain word, takes a short cut.
        term, parts, common, _ = _analyse(piece)
        if not common:
            return (term, *parts), ()
    piece = simplified(piece)
    # Only the ends of an unspaced run can join other words. The rest is ten times quicker in bulk.
    found = [word for word in words(piece, inner_pairs=False) if word.term]
    telling = [term for word in found if not word.common for term in (word.term, *word.parts)]
    for letters in map(_letters, _UNSPACED_RUN.findall(piece)):
        telling += map(operator.add, letters, letters[1:])
        telling += _WORD_BY_ITSELF.findall(letters)
    others = [*_joined(piece, found), *(form for word in found for form in _shorter(word))]
    others += [w.term for w in found if w.common and piece[w.start].isupper() and may_be_name(w)]
    return tuple(filter(None, telling)), tuple(filter(None, others))


def _joined(piece: str, found: list[Word]) -> Iterator[str]:
    """``nodejs`` for Node.js."""
    run: list[Word] = []
    for word in [*found, None]:
        if word and run and piece[run[-1].end : word.start] in _JOINERS:
            run.append(word)
            continue
        if 1 < len(run) <= _MOST_JOINED and run[0].plain[0].isalpha():
            yield stem("".join(each.plain for each in run))
        run = [word] if word else []


def _shorter(word: Word) -> Iterator[str]:
    """``log4j`` for Log4j2, and ``2.4`` and each number alone for 2.4.10."""
    name_then_number = name_and_number(word)
    yield from name_then_number
    numbers = (name_then_number[1] if name_then_number else word.term).split(".")
    if len(numbers) > 1:
        yield from numbers
        yield from (".".join(numbers[:count]) for count in range(2, len(numbers)))


def _letters(run: str) -> str:
    return unicodedata.normalize("NFKC", run).replace(" ", "")


def _pairs(run: str, offset: int, inner: bool) -> Iterator[Word]:
    letters = _letters(run)
    last = max(len(letters) - 2, 0)
    for index in range(0, last + 1, 1 if inner else max(last, 1)):
        pair = letters[index : index + 2]
        parts = tuple(_WORD_BY_ITSELF.findall(pair)) if len(pair) > 1 else ()
        start = offset + min(index, len(run) - 1)
        yield Word(start, start + len(pair), pair, parts, False, pair)


@lru_cache(maxsize=20_000)
def _analyse(word: str) -> tuple[str, tuple[str, ...], bool, str]:
    word = word if word.isascii() else in_one_script(word)
    bare = _bare(word)
    # In capitals, IT, US and WHO are names.
    common = bare in COMMON and not (len(word) > 1 and word.isupper())
    if version := _VERSION.fullmatch(bare):
        return version[1], (), False, version[1]
    if word[1:] == word[1:].lower() or len(humps := _HUMP.split(word)) == 1:
        return stem(bare), (), common, bare
    parts = (stem(part) for part in map(_bare, humps) if part not in COMMON)
    return stem(bare), tuple(parts), common, bare


def _bare(word: str) -> str:
    if word.isascii() and word.isalnum():
        return word.lower()[:MAX_TERM_CHARS]
    return _CLITIC.sub("", plain(word))[:MAX_TERM_CHARS]


class _Stemmers(threading.local):
    """A stemmer keeps state as it works, so each thread has its own."""

    def __init__(self) -> None:
        self.english = Stemmer.Stemmer("english", 0)


_stemmers = _Stemmers()
