"""What a text says, as numbers. It is stored beside the text, so that later runs can build on it.

Any run keeps a title whose terms still describe the community. A refresh also words a parent's
summary again from its plan, after checking only what that quotes, so it seldom reads a large one.
"""

import json
from typing import NamedTuple

#: A parent is read again once its members or its sources differ in number by this share, or once
#: as many of their values have changed.
MAX_DRIFT = 0.1


class Claim(NamedTuple):
    """That several members have a trait."""

    hub: int
    predicate: int
    inbound: bool


#: The fewest holders of which a text says "some", and "many".
SOME = 2
MANY = 10


class Title(NamedTuple):
    #: All are inbound. A title with none is made of names.
    claims: tuple[Claim, ...] = ()
    names: tuple[int, ...] = ()
    #: In a title of names, the predicate that links most members, or 0.
    predicate: int = 0
    #: Tells it from a title with the same words: 1 adds an entity's key, and a higher one itself.
    mark: int = 0
    #: Literal values that members share. They go first.
    values: tuple[Claim, ...] = ()


class Outline(NamedTuple):
    """All that a parent's summary says. It has no counts, which any change would make false."""

    #: Of the community when it was read.
    size: int
    sources: int
    #: The members to name, and the traits to tell.
    members: tuple[int, ...]
    claims: tuple[Claim, ...]
    #: The first claim has many holders.
    many: bool
    #: How many of its members' values have changed since it was read.
    revalued: int = 0


class Plan(NamedTuple):
    title: Title
    #: A leaf has none, as it is read whenever it changes.
    outline: Outline | None

    def dump(self, version: int) -> str:
        return json.dumps([version, *self])

    @classmethod
    def load(cls, text: str, version: int) -> "Plan | None":
        """Nothing, if another version of the generator made it."""
        made_by, *parts = json.loads(text)
        if made_by != version:
            return None
        (claims, names, predicate, mark, values), outline = parts
        title = Title(_claims(claims), tuple(names), predicate, mark, _claims(values))
        if outline is None:
            return cls(title, None)
        size, sources, members, claims, *rest = outline
        return cls(title, Outline(size, sources, tuple(members), _claims(claims), *rest))

    def quoted(self) -> dict[Claim, int]:
        """All that a parent's text says, with the holders that each claim needs to be true.

        A mere name is given as a claim with no predicate.
        """
        assert self.outline
        names = (Claim(member, 0, False) for member in (*self.title.names, *self.outline.members))
        holders = dict.fromkeys((*self.title.claims, *self.outline.claims, *names), SOME)
        return holders | {self.outline.claims[0]: MANY} if self.outline.many else holders

    def revalued(self, changes: int) -> "Plan":
        """The same, after more changes to its members' values."""
        if self.outline is None:
            return self
        return Plan(self.title, self.outline._replace(revalued=self.outline.revalued + changes))

    def may_stand(self, size: int, sources: int) -> bool:
        """Whether checking what it quotes is enough, for a parent that now has these counts."""
        return (
            self.outline is not None
            and abs(size - self.outline.size) <= MAX_DRIFT * self.outline.size
            and abs(sources - self.outline.sources) <= MAX_DRIFT * self.outline.sources
            and self.outline.revalued <= MAX_DRIFT * self.outline.size
            # Only a claim can show that the title's predicate is still in use.
            and self.title.predicate in {0, *(claim.predicate for claim in self.outline.claims)}
        )


def _claims(rows: list[list[int]]) -> tuple[Claim, ...]:
    return tuple(Claim(hub, predicate, bool(inbound)) for hub, predicate, inbound in rows)
