"""Pick the part of a relationship's evidence that matches a query."""

from collections import Counter
from collections.abc import Iterable

from community_memory.search.words import Word, words

EXCERPT_CHARS = 240
_LEAD_IN_CHARS = 60


def best_excerpt(texts: Iterable[str], terms: set[str]) -> str | None:
    """The stretch of any of the texts that holds the most of the terms, if one holds any."""
    most, excerpt = 0, None
    for text in texts:
        found = [word for word in words(text) if not terms.isdisjoint((word.term, *word.parts))]
        count, start = _densest(found)
        if count > most:
            most, excerpt = count, _cut(text, start)
    return excerpt


def _densest(found: list[Word]) -> tuple[int, int]:
    """The most distinct words that fit one excerpt, and where the first of them starts."""
    best, first = (0, 0), 0
    inside: Counter[str] = Counter()
    for word in found:
        inside[word.term] += 1
        while found[first] != word and word.end - found[first].start > (
            EXCERPT_CHARS - _LEAD_IN_CHARS
        ):
            inside -= Counter([found[first].term])
            first += 1
        if len(inside) > best[0]:
            best = len(inside), found[first].start
    return best


def _cut(text: str, first_match: int) -> str:
    start = max(min(first_match - _LEAD_IN_CHARS, len(text) - EXCERPT_CHARS), 0)
    end = start + EXCERPT_CHARS
    # Cut at spaces, where the script has them.
    if start > 0:
        start = max(start, text.find(" ", start, first_match) + 1)
    if end < len(text) and (space := text.find(" ", end, end + _LEAD_IN_CHARS)) > 0:
        end = space
    return "…" * (start > 0) + text[start:end].strip() + "…" * (end < len(text))
