"""Try a word that the team doesn't hold as the nearest one that it does."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

from rapidfuzz.distance import OSA

from community_memory.database.statements import load_sql
from community_memory.retrieval.recall import newest
from community_memory.retrieval.recall.match.words import Matches
from community_memory.retrieval.recall.question import broad
from community_memory.retrieval.recall.question.grammar import Question
from community_memory.retrieval.recall.view import View
from community_memory.retrieval.records import Correction
from community_memory.search.letters import plain, script_of
from community_memory.search.words import (
    COMMON,
    is_spaced_script,
    name_and_number,
    spaced,
    stem,
    words,
)

SQL = load_sql(__file__)

#: In one question. The longest are tried.
MAX_WORDS = 6
MAX_WORD_CHARS = 32

# The kinds of slip, the likeliest first, and the shortest word in which each is looked for. Among
# shorter words, too many real ones are one such slip apart.
_SWAP, _LEFT_OUT, _EXTRA, _WRONG, _TWO_SLIPS = range(5)
_SHORTEST = {_SWAP: 4, _LEFT_OUT: 4, _EXTRA: 5, _WRONG: 6, _TWO_SLIPS: 9}
_SHORTEST_PIECE = 3
# No team need hold these for a recall to understand them.
_OF_REQUESTS = broad.VOCABULARY | newest.VOCABULARY
_ENDING = re.compile(r"(?:e|e?s|ed|ing)$")
_PREFIX_CHARS = (2, 4)
_TERMS_PER_PREFIX = 200
_RECORDS_SAMPLED = 50
# Beside a word, these make it part of a key, a path or a version.
_KEY_BEFORE = re.compile(r"[0-9_/:@#=]\S{0,32}\Z")
_KEY_AFTER = re.compile(r"\S{0,32}?(?:[0-9]|[_/:@#=]\w)")


class Respelt(NamedTuple):
    question: Question
    corrections: tuple[Correction, ...]


class _Guess(NamedTuple):
    slip: int
    spelling: str


def respell(view: View, matches: Matches, is_word: Callable[[str], bool] | None) -> Respelt:
    """``is_word`` tells a word of the language, in which only a swap of letters is looked for."""
    question = matches.question
    unheld = matches.unheld()
    # Two capitalised words that are both unheld are a stranger's name, and not two slips.
    strange = {p for p in unheld if question.is_capitalised(p)}
    strange = {p for p in strange if not strange.isdisjoint(question.beside(p))}
    places = [p for p in unheld if p not in strange and _may_be_slip(question, p)]
    places = sorted(places, key=lambda p: -len(question.words[p].plain))[:MAX_WORDS]
    if not places:
        return Respelt(question, ())
    typed = {place: question.words[place].plain for place in places}
    real = {place for place in places if is_word and is_word(typed[place])}
    guesses = {p: _guesses(typed[p], p in real) for p in places if typed[p].isalpha()}
    splits = {p: list(_splits(typed[p])) for p in places}
    sought = {term for each in guesses.values() for term in each}
    sought |= {stem(piece) for each in splits.values() for pair in each for piece in pair}
    held = set(view.tx.column(SQL["held"], terms=sorted(sought)))

    spellings, corrections = {}, []
    for place in sorted(places):
        near = {
            t: g for t, g in guesses.get(place, {}).items() if t in held or g.spelling in COMMON
        }
        halves = [pair for pair in splits[place] if held.issuperset(map(stem, pair))]
        if together := _held_together(view, halves):
            spellings[place] = " ".join(together)  # Only another way to write it, so not reported.
            continue
        numbered = name_and_number(question.words[place])
        if numbered and numbered[0] in held:
            spellings[place] = typed[place].removesuffix(numbered[1])
            continue
        if not near and place not in real and typed[place].isalpha():
            near = _two_slips_away(view, typed[place])
        if used := _likeliest(view, typed[place], near):
            spellings[place] = used
            corrections.append(Correction(question.spelling(place), used))
    respelt = Question(question.replacing(spellings)) if spellings else question
    return Respelt(respelt, tuple(dict.fromkeys(corrections)))


def _may_be_slip(question: Question, place: int) -> bool:
    word = question.words[place]
    if word.term in _OF_REQUESTS:
        return False
    if word.common or not is_spaced_script(word) or not 3 < len(word.plain) <= MAX_WORD_CHARS:
        return False
    before, after = question.text[: word.start], question.text[word.end :]
    return not (_KEY_BEFORE.search(before) or _KEY_AFTER.match(after))


def _guesses(word: str, real: bool) -> dict[str, _Guess]:
    """By term. The first letter is seldom the wrong one, unless it is swapped with the second."""
    cuts = [(word[:n], word[n:]) for n in range(1, len(word) + 1)]
    letters = "" if real else _alphabet(word[0])
    slips = {
        _SWAP: (a[:-1] + b[0] + a[-1] + b[1:] for a, b in cuts[:-1]),
        _LEFT_OUT: (a + letter + b for a, b in cuts for letter in letters),
        _EXTRA: (a + b[1:] for a, b in cuts[:-1] if not real),
        _WRONG: (a + letter + b[1:] for a, b in cuts[:-1] for letter in letters),
    }
    found: dict[str, _Guess] = {}
    for slip, spellings in slips.items():
        for spelling in spellings if len(word) >= _SHORTEST[slip] else ():
            if spelling not in COMMON:
                found.setdefault(stem(spelling), _Guess(slip, spelling))
            elif slip == _SWAP and not real:
                found[spelling] = _Guess(slip, spelling)
    return found


@cache
def _alphabet(letter: str) -> str:
    """The letters of the same script, as the index holds them."""
    block = range(ord(letter) & ~0x7F, (ord(letter) | 0x7F) + 1)
    alike = (chr(code) for code in block if script_of(chr(code)) == script_of(letter))
    return "".join(each for each in alike if each.isalpha() and plain(each) == each)


def _splits(word: str) -> Iterator[tuple[str, str]]:
    """``httpclient`` as "http client", and ``gpt4o`` as "gpt 4o"."""
    for cut in range(1, len(word)):
        left, right = word[:cut], word[cut:]
        if left[-1].isdigit() and right[0].isdigit():
            continue
        if max(len(left), len(right)) >= _SHORTEST_PIECE and COMMON.isdisjoint((left, right)):
            yield left, right


def _held_together(view: View, halves: list[tuple[str, str]]) -> tuple[str, str] | None:
    """The first split whose halves stand side by side in some text: "carpet" is no "car pet"."""
    for pair in halves:
        terms = [stem(half) for half in pair]
        for (text,) in view.rows(SQL["texts_with"], terms=terms, sampled=_RECORDS_SAMPLED):
            found = [term for word in words(text) for term in word.parts or (word.term,)]
            if any(found[n : n + 2] == terms for n in range(len(found))):
                return pair
    return None


def _two_slips_away(view: View, word: str) -> dict[str, _Guess]:
    if len(word) < _SHORTEST[_TWO_SLIPS]:
        return {}
    # In a large team the shorter prefix has too many terms to read, and the longer still works.
    prefixes = [word[:chars] for chars in _PREFIX_CHARS]
    terms = view.tx.column(SQL["starting"], prefixes=prefixes, most=_TERMS_PER_PREFIX)
    # A slip near the end can keep the stemmer from trimming it.
    near = (t for t in terms if min(OSA.distance(t, form) for form in (word, stem(word))) <= 2)
    return {t: _Guess(_TWO_SLIPS, t) for t in near if len(t) >= len(word) - 3 and t.isalpha()}


def _likeliest(view: View, typed: str, near: dict[str, _Guess]) -> str | None:
    """The likeliest slip, spelt as the team spells it. Only what the recall can see counts."""
    for term in sorted(near, key=lambda term: (near[term].slip, term not in COMMON, term)):
        slip, guess = near[term]
        if guess in COMMON:
            return guess
        for (text,) in view.rows(SQL["texts_with"], terms=[term], sampled=_RECORDS_SAMPLED):
            for word in (word for word in words(spaced(text)) if word.term == term):
                if slip == _TWO_SLIPS or OSA.distance(word.plain, typed) == 1:
                    return re.sub(r"['’]s$", "", spaced(text)[word.start : word.end])
                # A stemmer also trims what is no word, so only a likely form of one will do.
                inflected = _ENDING.sub("", guess) == _ENDING.sub("", word.plain)
                if slip == _SWAP or (slip == _LEFT_OUT and inflected and guess.endswith("s")):
                    return guess
            if plain(text).count(guess):
                return guess  # As in HttpClient, or Node.js.
    return None
