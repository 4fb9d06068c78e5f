"""The two pictures: a map of communities, and a graph of entities.

Each is laid out twice, for a laptop and for a phone, as shrinking one would shrink its labels.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from community_memory.portal.drawing import labels
from community_memory.portal.drawing.layout import Link, arrange

_MARGIN_PX = 5
_LINKS_PER_COMMUNITY = 3


@dataclass(frozen=True, slots=True)
class Canvas:
    name: str
    width: int
    height: int
    communities: int
    labelled_communities: int
    entities: int
    label_px: int


WIDE = Canvas("wide", 820, 560, communities=40, labelled_communities=20, entities=40, label_px=136)
NARROW = Canvas(
    "narrow", 340, 560, communities=9, labelled_communities=9, entities=16, label_px=126
)


@dataclass(frozen=True, slots=True)
class Spot:
    """A circle with its label beneath. ``index`` is its place in the list that was drawn."""

    index: int
    x: float
    y: float
    radius: float
    lines: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Stroke:
    link: Link
    path: str
    width: float


@dataclass(frozen=True, slots=True)
class Picture:
    canvas: Canvas
    #: The band of the canvas that is used.
    top: int
    height: int
    spots: list[Spot]
    strokes: list[Stroke]


def draw_map(titles: Sequence[str], sizes: Sequence[int], links: Sequence[Link]) -> list[Picture]:
    """Communities, largest first, with areas in proportion to their members."""
    return [_map(canvas, titles, sizes[: canvas.communities], links) for canvas in (WIDE, NARROW)]


def draw_graph(names: Sequence[str], scores: Sequence[int], links: Sequence[Link]) -> list[Picture]:
    """Entities, most central first."""
    return [_graph(canvas, names, scores[: canvas.entities], links) for canvas in (WIDE, NARROW)]


def _map(
    canvas: Canvas, titles: Sequence[str], sizes: Sequence[int], links: Sequence[Link]
) -> Picture:
    sizes = [max(size, 1) for size in sizes]  # One that a purge has emptied still needs a place.
    # The fewer there are, the more room each title gets.
    few = len(sizes) <= canvas.labelled_communities // 2
    label_px = canvas.label_px * (1.4 if few else 1)
    labelled = min(len(sizes), canvas.labelled_communities)
    lines = labels.wrap_apart(titles[:labelled], label_px, 3 if labelled == len(sizes) else 2)
    lines += [()] * (len(sizes) - labelled)
    label_area = sum(map(len, lines)) * labels.LINE_PX * label_px
    disc_area = 0.28 * canvas.width * canvas.height - 0.55 * label_area
    scale = min(
        math.sqrt(disc_area / (math.pi * sum(sizes))),
        min(canvas.width, canvas.height) / 5 / math.sqrt(max(sizes)),
    )
    radii = [max(6.0, scale * math.sqrt(size)) for size in sizes]
    shown = _strongest([link for link in links if max(link.a, link.b) < len(sizes)])
    return _compose(canvas, radii, lines, shown, bend=0.1, heaviest_px=5)


def _graph(
    canvas: Canvas, names: Sequence[str], scores: Sequence[int], links: Sequence[Link]
) -> Picture:
    lines = labels.wrap_apart(names[: len(scores)], canvas.label_px * 0.85, 2)
    radii = [3 + 8 * math.sqrt(score / max(*scores, 1)) for score in scores]
    shown = [link for link in links if max(link.a, link.b) < len(scores)]
    heaviest_px = min(3, max((link.weight for link in shown), default=1))
    return _compose(canvas, radii, lines, shown, bend=0, heaviest_px=heaviest_px)


def _strongest(links: Sequence[Link]) -> list[Link]:
    """Each community's few heaviest links. All of them would join everything to everything."""
    seen: dict[int, int] = {}
    kept = []
    ordered = (Link(min(a, b), max(a, b), weight) for a, b, weight in links)
    for link in sorted(ordered, key=lambda link: (-link.weight, link.a, link.b)):
        if min(seen.get(link.a, 0), seen.get(link.b, 0)) < _LINKS_PER_COMMUNITY:
            kept.append(link)
        for end in (link.a, link.b):
            seen[end] = seen.get(end, 0) + 1
    return kept


def _compose(
    canvas: Canvas,
    radii: Sequence[float],
    lines: Sequence[tuple[str, ...]],
    links: Sequence[Link],
    *,
    bend: float,
    heaviest_px: float,
) -> Picture:
    boxes = [
        (
            max([2 * radius, *map(labels.width_px, label)]) + 2 * _MARGIN_PX,
            2 * radius + len(label) * labels.LINE_PX + 2 * _MARGIN_PX,
        )
        for radius, label in zip(radii, lines, strict=True)
    ]
    centres = arrange(boxes, links, (canvas.width, canvas.height))
    spots = {
        index: Spot(
            index, x, y - len(lines[index]) * labels.LINE_PX / 2, radii[index], lines[index]
        )
        for index, (x, y) in centres.items()
    }
    heaviest = max((link.weight for link in links), default=1)
    strokes = [
        Stroke(
            link,
            _path(spots[link.a], spots[link.b], bend),
            max(1.0, heaviest_px * link.weight / heaviest),
        )
        for link in links
        if link.a in spots and link.b in spots
    ]
    top = math.floor(min(y - boxes[index][1] / 2 for index, (_, y) in centres.items()))
    bottom = math.ceil(max(y + boxes[index][1] / 2 for index, (_, y) in centres.items()))
    return Picture(canvas, top, bottom - top, list(spots.values()), strokes)


def _path(a: Spot, b: Spot, bend: float) -> str:
    ends = f"M{a.x:.0f} {a.y:.0f}", f"{b.x:.0f} {b.y:.0f}"
    if not bend:
        return "L".join(ends)
    x = (a.x + b.x) / 2 + (a.y - b.y) * bend
    y = (a.y + b.y) / 2 + (b.x - a.x) * bend
    return f"Q{x:.0f} {y:.0f} ".join(ends)
