"""What the algorithm promises, and the hash that tells whether two runs made the same promise.

Every read checks the hash, so this module imports nothing slow.
"""

import hashlib
import json
from dataclasses import asdict, dataclass, fields
from functools import cache
from importlib import metadata
from typing import Any, Self

NAME = "hierarchical-leiden"
#: Raise this whenever the same graph and configuration may give other communities.
VERSION = "1"
LIBRARY = "graspologic-native"


@dataclass(frozen=True, slots=True)
class Effort:
    """Leiden runs ``trials`` times over, with ``iterations`` passes each, and keeps the best."""

    iterations: int
    trials: int


LARGE_GRAPH_EDGES = 200_000
SMALL_GRAPH_EFFORT = Effort(iterations=3, trials=3)
LARGE_GRAPH_EFFORT = Effort(iterations=2, trials=1)
SPLIT_EFFORT = Effort(iterations=1, trials=1)
RANDOMNESS = 0.001


@dataclass(frozen=True, slots=True)
class Configuration:
    """The team settings that decide which communities a snapshot has."""

    resolution: float
    seed: int
    min_community_size: int
    max_community_size: int
    max_edge_weight: int

    @classmethod
    def of(cls, settings: object) -> Self:
        """Take the values from the attributes of the same names."""
        return cls(**{field.name: getattr(settings, field.name) for field in fields(cls)})

    @property
    def hash(self) -> str:
        """Covers all that can alter a result. The caps can only withhold one, so they are out."""
        return hashlib.sha256(json.dumps(self._meaning(), sort_keys=True).encode()).hexdigest()

    def contract(self, *, max_memory_mb: float, timeout_seconds: float) -> dict[str, Any]:
        """The whole declaration, as a run records it."""
        return self._meaning() | {
            "max_memory_mb": max_memory_mb,
            "timeout_seconds": timeout_seconds,
        }

    def _meaning(self) -> dict[str, Any]:
        return asdict(self) | {
            "name": NAME,
            "version": VERSION,
            "library": _installed_library(),
            "objective": "modularity",
            "resolution": float(self.resolution),
            "directed": False,
            "weight": "distinct sources, up to max_edge_weight",
            "seeding": "every Leiden call starts from the seed",
            "node_order": "folded name, then key",
            "community_order": "level, falling size, then first member",
            "member_order": "falling weighted degree, then node order",
            "randomness": RANDOMNESS,
            "effort": {
                "large_graph_edges": LARGE_GRAPH_EDGES,
                "small_graph": asdict(SMALL_GRAPH_EFFORT),
                "large_graph": asdict(LARGE_GRAPH_EFFORT),
                "split": asdict(SPLIT_EFFORT),
            },
        }


@cache
def _installed_library() -> str:
    # Asked, not assumed: an install that overrides our pin must not pass for the same algorithm.
    return f"{LIBRARY} {metadata.version(LIBRARY)}"
