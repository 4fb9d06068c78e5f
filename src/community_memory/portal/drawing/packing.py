"""What is drawn inside a community's outline: its parts as discs, or its members as dots."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from community_memory.portal.drawing.layout import sunflower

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


def dots(members: int) -> list[Disc]:
    count = min(members, MAX_DOTS)
    radius = min(0.17, 0.42 / count**0.5)
    return [Disc(x, y, radius) for x, y in (sunflower(count) * (0.84 - radius)).tolist()]


def pack(groups: Sequence[Sequence[int]]) -> list[list[Disc]]:
    """For each list of falling sizes, discs of those areas that don't overlap."""
    sizes = np.zeros((len(groups), MAX_DISCS))
    for row, group in zip(sizes, groups, strict=True):
        row[: len(group)] = group[:MAX_DISCS]
    radii = np.sqrt(_FILL * sizes / np.maximum(sizes.sum(axis=1, keepdims=True), 1))
    pairs = (radii[:, :, None] * radii[:, None] > 0) & ~np.eye(MAX_DISCS, dtype=bool)
    clear = (radii[:, :, None] + radii[:, None]) * pairs
    # Complex numbers, as points: all groups move at once.
    centres = np.tile(sunflower(MAX_DISCS) @ [1, 1j], (len(groups), 1))
    for _ in range(_STEPS):
        between = centres[:, :, None] - centres[:, None]
        apart = np.abs(between) + 1e-9
        centres = centres + 0.6 * (between / apart * (clear - apart).clip(0)).sum(axis=2)
        centres *= np.minimum(1, (1 - radii) / (np.abs(centres) + 1e-9))
    apart = np.abs(centres[:, :, None] - centres[:, None]) + 1e-9
    radii *= 0.94 / np.maximum((clear / apart).max(axis=(1, 2), initial=0), 1)[:, None]
    return [
        [Disc(at.real, at.imag, radius) for at, radius in zip(row, rs, strict=True) if radius]
        for row, rs in zip((centres * 0.92).tolist(), (radii * 0.92).tolist(), strict=True)
    ]


def path(discs: Sequence[Disc], scale: float) -> str:
    """The discs as one SVG path, within a circle of radius ``scale``."""
    return "".join(
        f"M{x * scale:.1f} {(y - radius) * scale:.1f}a{radius * scale:.1f} {radius * scale:.1f} "
        "0 1 0 .01 0z"
        for x, y, radius in discs
        if radius * scale >= _SMALLEST_PX
    )
