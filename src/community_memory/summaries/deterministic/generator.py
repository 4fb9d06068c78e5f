"""The default generator. What it writes depends on names and triples, never on IDs or row order."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import NamedTuple, TypeVar

from community_memory.summaries.deterministic.portraits import (
    CENTRAL_MEMBERS,
    FACTS,
    NAMES_IN_FACT,
)
from community_memory.summaries.deterministic.sentences import (
    MAX_NAME_CHARS,
    Phrase,
    clip,
    join,
    sentence,
)

#: Raise it with any change to what is chosen or how it is worded. Stored summaries of another
#: version are then rewritten by a run that clusters nothing.
VERSION = 1
GENERATOR = {"kind": "deterministic", "version": VERSION}

MAX_TITLE_CHARS = 120
MAX_SUMMARY_CHARS = 600

LEAVES_OF_PARENT = 3

_NAMES_IN_TITLE = 3
# A third name goes in a title only while the title stays this short.
_SHORT_TITLE_CHARS = 60

_Item = TypeVar("_Item")


class Outline(NamedTuple):
    """A community to describe."""

    size: int
    is_leaf: bool
    #: A leaf itself. For a parent, the leaves that hold the best-ranked of its children's anchors.
    leaves: Sequence[int]


class Text(NamedTuple):
    title: str
    summary: str


#: Stands where everything that a summary could name has been purged.
UNDESCRIBED = Text("Untitled", "What this community held has been purged.")


class Writer:
    """Writes one run's texts, so that no two of its titles are the same."""

    def __init__(
        self,
        central: Sequence[Sequence[int]],
        facts: Sequence[Sequence[Sequence[int]]],
        *,
        names: Mapping[int, str],
        keys: Mapping[int, str],
        phrases: Mapping[int, Phrase],
        taken_titles: Iterable[str],
    ) -> None:
        self._central = central
        self._facts = facts
        self._names = {number: clip(name, MAX_NAME_CHARS) for number, name in names.items()}
        self._keys = keys
        self._phrases = phrases
        self._taken = set(taken_titles)
        self._ordinals: Counter[str] = Counter()

    def write(self, outline: Outline) -> Text:
        # A parent's names come from its children in turn, so none of them has the same title.
        members = _interleave([self._central[leaf] for leaf in outline.leaves])
        facts = _interleave([self._facts[leaf] for leaf in outline.leaves])
        names = self._distinct_names(members)[:CENTRAL_MEMBERS]
        if not names:
            return UNDESCRIBED
        title = next(t for t in self._titles(names, members[0]) if t not in self._taken)
        self._taken.add(title)
        return Text(title, self._summary(outline, names, facts[:FACTS]))

    def _distinct_names(self, members: Sequence[int]) -> list[str]:
        names = self._names
        return list({names[member]: None for member in members if member in names})

    def _titles(self, names: Sequence[str], first_member: int) -> Iterator[str]:
        """Ever more particular titles. Only communities whose members share names need a second."""
        title = join(names[:_NAMES_IN_TITLE])
        if len(title) > _SHORT_TITLE_CHARS:
            title = join(names[:2])
        yield title
        for count in range(_NAMES_IN_TITLE, len(names) + 1):
            if len(longer := join(names[:count])) <= MAX_TITLE_CHARS:
                yield longer
        if first_member in self._keys:
            yield f"{title} ({clip(self._keys[first_member], MAX_TITLE_CHARS - len(title) - 3)})"
        while True:
            self._ordinals[title] += 1
            yield f"{title} ({self._ordinals[title] + 1})"

    def _summary(self, outline: Outline, names: list[str], facts: Sequence[Sequence[int]]) -> str:
        if len(names) == outline.size:
            summary = sentence(f"Connects {join(names)}")
        else:
            summary = sentence(f"Connects {outline.size:,} entities, chiefly {join(names)}")
        clauses = [clause for fact in facts if (clause := self._clause(fact, outline.is_leaf))]
        # At most three sentences, so the last one takes two clauses if they fit.
        if len(clauses) > 2:
            last = f"{clauses[1]}; {clauses[2]}"
            if len(summary) + len(clauses[0]) + len(last) + 4 <= MAX_SUMMARY_CHARS:
                clauses[1] = last
        for clause in clauses[:2]:
            if len(summary) + len(clause) + 2 <= MAX_SUMMARY_CHARS:
                summary = f"{summary} {sentence(clause)}"
        return summary

    def _clause(self, fact: Sequence[int], counted: bool) -> str | None:
        triples, predicate, inbound, member, *others = fact
        names = self._distinct_names(others)
        if not names or member not in self._names:
            return None
        if len(names) > 1 and self._names[member] in names:
            names.remove(self._names[member])  # A namesake would read as a link to itself.
        rest = None
        if triples > NAMES_IN_FACT:
            names = names[: NAMES_IN_FACT - 1]
            # A parent's fact comes from one leaf, so its count would be too low.
            rest = f"{triples - len(names):,} others" if counted else "others"
        phrase = self._phrases[predicate]
        tell = phrase.inward if inbound else phrase.outward
        return tell(self._names[member], names, rest)


def _interleave(rows: Sequence[Sequence[_Item]]) -> Sequence[_Item]:
    return rows[0] if len(rows) == 1 else list(chain.from_iterable(zip(*rows, strict=True)))
