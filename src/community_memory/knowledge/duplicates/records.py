"""A pair of entities that may be one thing. This loads none of the numerical libraries."""

from dataclasses import dataclass

from community_memory.knowledge.records import Entity


@dataclass(frozen=True, slots=True)
class Duplicate:
    #: The one with more neighbours is first, so the second would usually be merged into it.
    entities: tuple[Entity, Entity]
    #: From 0 to 1. It orders the pairs, and is not a probability.
    score: float
    #: Sentences: what speaks for it, and then anything that speaks against.
    reasons: tuple[str, ...]
