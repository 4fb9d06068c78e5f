"""Share a recall's slots among its chains and its single statements."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

from community_memory.retrieval.recall.chains.steps import Chain
from community_memory.retrieval.recall.rank import Ranked
from community_memory.retrieval.recall.view import Candidate

#: At most this share of the slots goes to other readings of the question.
_FOR_OTHER_READINGS = 0.3
# Another reading must score this share of the best, or less if it has a word that the best lacks.
_CLOSE = 0.8
_WITH_ANOTHER_WORD = 0.35

Path = Sequence[Candidate]


def allot(
    singles: list[Ranked], chains: list[Chain], limit: int
) -> tuple[list[Candidate], list[Path]]:
    """The results by score, and the paths among them. A chain comes whole, or not at all."""
    entries = [*(Chain((each.candidate,), each.score) for each in singles[:limit]), *chains]
    entries.sort(key=lambda entry: -entry.score)
    chosen, _ = _take(entries, limit)
    others = _other_readings(singles, {each.claim for each in chosen})
    kept = list(islice(others, int(_FOR_OTHER_READINGS * limit))) if len(chosen) == limit else []
    chosen, paths = _take(entries, limit - len(kept))
    return [*chosen, *kept], paths


def _take(entries: list[Chain], slots: int) -> tuple[list[Candidate], list[Path]]:
    chosen: dict[tuple[int, ...], Candidate] = {}
    paths: list[Path] = []
    for entry in entries:
        new = {step.claim: step for step in entry.steps if step.claim not in chosen}
        if len(chosen) + len(new) <= slots:
            chosen.update(new.items())
            paths += entry.paths
    return list(chosen.values()), paths


def _other_readings(singles: list[Ranked], chosen: set[tuple[int, ...]]) -> Iterator[Candidate]:
    """Ten links of one hub are ten copies of one guess at what was meant, and it may be wrong.

    "Who is from Paris?" may ask who was born there, or who lives there.
    """
    shown = [each for each in singles if each.candidate.claim in chosen]
    readings = set(map(_reading, shown))
    words = {term for each in shown for term in each.points}
    if len(readings) == len(chosen):
        return
    # At an equal score, the reading that an entity has most of is the likeliest.
    read = [(each, _reading(each)) for each in singles]
    counts = Counter(reading for _, reading in read)
    unshown = [(each, reading) for each, reading in read if reading not in readings]
    for each, reading in sorted(unshown, key=lambda pair: (-pair[0].score, -counts[pair[1]])):
        entities, _ = reading
        bar = _CLOSE if each.topics and each.points.keys() <= words else _WITH_ANOTHER_WORD
        if entities and reading not in readings and each.score >= bar * singles[0].score:
            readings.add(reading)
            yield each.candidate


def _reading(ranked: Ranked) -> tuple[tuple[int, ...], int]:
    """The entities that it takes the question to be about, and the predicate."""
    return ranked.topics or tuple(filter(None, [ranked.like_name])), ranked.candidate.predicate
