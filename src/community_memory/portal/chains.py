"""A chain of statements as it is drawn: entities in order, and a statement between each two."""

from collections.abc import Sequence
from dataclasses import dataclass

from community_memory.knowledge.records import Entity, Relationship


@dataclass(frozen=True, slots=True)
class Step:
    relationship: Relationship
    #: The chain walks it from its object to its subject.
    backwards: bool
    #: Where it leads. None if it ends in a value.
    entity: Entity | None


@dataclass(frozen=True, slots=True)
class Chain:
    start: Entity
    steps: list[Step]


def as_chain(relationships: Sequence[Relationship], start: Entity | None = None) -> Chain:
    """Without a ``start``, it starts at the end of the first statement that the second lacks."""
    if start is None:
        first = relationships[0]
        onward = [end for each in relationships[1:2] for end in (each.subject, each.object)]
        turned = first.subject in onward and first.object not in onward
        start = first.object if first.object and turned else first.subject
    steps = []
    here: Entity | None = start
    for relationship in relationships:
        backwards = relationship.object is not None and relationship.subject != here
        here = relationship.subject if backwards else relationship.object
        steps.append(Step(relationship, backwards, here))
    return Chain(start, steps)
