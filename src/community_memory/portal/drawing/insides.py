"""What is drawn inside a community's outline: its parts as discs, or its members as dots."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from community_memory.portal.drawing.layout import Link, sunflower, unfold

MAX_DISCS = 14
MAX_DOTS = 60

_STEPS = 30
_FILL = 0.72
_SMALLEST_PX = 0.7


class Disc(NamedTuple):
    """A circle within the unit circle."""

    x: float
    y: float
    radius: float


@dataclass(frozen=True, slots=True)
class Inside:
    discs: list[Disc]
    ties: Sequence[Link] = ()

    def discs_path(self, scale: float) -> str:
        """One SVG path, for an outline whose radius is ``scale``."""
        scaled = ((x * scale, y * scale, radius * scale) for x, y, radius in self.discs)
        return "".join(
            # Two half circles. SVG enlarges a radius that is too small to span its chord.
            f"M{x:.1f} {y - r:.1f}a.1.1 0 0 0 0 {2 * r:.1f}a.1.1 0 0 0 0-{2 * r:.1f}"
            for x, y, r in scaled
            if r >= _SMALLEST_PX
        )

    def ties_path(self, scale: float) -> str:
        points = [f"{x * scale:.0f} {y * scale:.0f}" for x, y, _ in self.discs]
        return "".join(f"M{points[a]} {points[b]}" for a, b, _ in self.ties)


def dots(members: int) -> Inside:
    if not members:  # All were purged.
        return Inside([])
    count = min(members, MAX_DOTS)
    radius = min(0.17, 0.42 / count**0.5)
    return Inside([Disc(x, y, radius) for x, y in (sunflower(count) * (0.84 - radius)).tolist()])


def graph(edges: Iterable[tuple[int, int]]) -> Inside:
    """A small graph in miniature, with larger dots for its better connected members."""
    pairs = sorted({(min(edge), max(edge)) for edge in edges})
    degrees = dict(Counter(end for pair in pairs for end in pair).most_common())
    position = {member: index for index, member in enumerate(degrees)}
    ties = [Link(position[a], position[b], 1) for a, b in pairs]
    largest = min(0.13, 0.42 / len(degrees) ** 0.5)
    points = (unfold(len(degrees), ties) * (0.92 - largest)).tolist()
    radii = [largest * (degree / max(degrees.values())) ** 0.5 for degree in degrees.values()]
    return Inside([Disc(x, y, max(r, 0.03)) for (x, y), r in zip(points, radii, strict=True)], ties)


def pack(groups: Sequence[Sequence[int]]) -> list[Inside]:
    """For each list of falling sizes, discs of those areas that don't overlap."""
    sizes = np.zeros((len(groups), MAX_DISCS))
    for row, group in zip(sizes, groups, strict=True):
        row[: len(group)] = group[:MAX_DISCS]
    radii = np.sqrt(_FILL * sizes / np.maximum(sizes.sum(axis=1, keepdims=True), 1))
    pairs = (radii[:, :, None] * radii[:, None] > 0) & ~np.eye(MAX_DISCS, dtype=bool)
    clear = (radii[:, :, None] + radii[:, None]) * pairs
    # Each centre is a complex number, so that one array operation moves every group's discs.
    centres = np.tile(sunflower(MAX_DISCS) @ [1, 1j], (len(groups), 1))
    for _ in range(_STEPS):
        between = centres[:, :, None] - centres[:, None]
        apart = np.abs(between) + 1e-9
        centres = centres + 0.6 * (between / apart * (clear - apart).clip(0)).sum(axis=2)
        centres *= np.minimum(1, (1 - radii) / (np.abs(centres) + 1e-9))
    apart = np.abs(centres[:, :, None] - centres[:, None]) + 1e-9
    radii *= 0.94 / np.maximum((clear / apart).max(axis=(1, 2), initial=0), 1)[:, None]
    return [
        Inside([Disc(at.real, at.imag, r) for at, r in zip(row, rs, strict=True) if r])
        for row, rs in zip((centres * 0.92).tolist(), (radii * 0.92).tolist(), strict=True)
    ]
