import itertools
import math
import random

import pytest

from community_memory.portal.drawing import insides, labels
from community_memory.portal.drawing.layout import Link, arrange
from community_memory.portal.drawing.pictures import draw_graph, draw_map

NAMES = [
    "Ada",
    "The Payments Reconciliation Platform, and more",
    "W" * 500,
    "支付对账平台" * 9,
    "e\u0301",
]


def sample(seed):
    rng = random.Random(seed)
    count = rng.choice([1, 2, 3, 8, 25, 40])
    sizes = sorted((round(rng.paretovariate(0.6)) for _ in range(count)), reverse=True)
    pairs = list(itertools.combinations(range(count), 2))
    links = [Link(a, b, rng.randint(1, 900)) for a, b in pairs if rng.random() < seed % 4 / 3]
    return [rng.choice(NAMES) for _ in sizes], sizes, links


def bounds(spot):
    half = max([spot.radius, *(labels.width_px(line) / 2 for line in spot.lines)])
    bottom = spot.y + spot.radius + len(spot.lines) * labels.LINE_PX
    return spot.x - half, spot.y - spot.radius, spot.x + half, bottom


@pytest.mark.parametrize("draw", [draw_map, draw_graph])
def test_nothing_overlaps_or_leaves_the_canvas_and_every_drawing_repeats(draw):
    for seed in range(24):
        pictures = draw(*sample(seed))
        assert pictures == draw(*sample(seed))
        for picture in pictures:
            assert picture.spots[0].index == 0
            boxes = [bounds(spot) for spot in picture.spots]
            for left, top, right, bottom in boxes:
                assert 0 <= left < right <= picture.canvas.width
                assert picture.top <= top < bottom <= picture.top + picture.height
            for a, b in itertools.combinations(boxes, 2):
                assert a[2] <= b[0] or b[2] <= a[0] or a[3] <= b[1] or b[3] <= a[1]


def test_a_crowd_loses_its_last_boxes_rather_than_overlap():
    centres = arrange([(100, 40)] * 40, [], (340, 400))
    assert 12 <= len(centres) < 40
    assert list(centres) == list(range(len(centres)))
    for (ax, ay), (bx, by) in itertools.combinations(centres.values(), 2):
        assert abs(ax - bx) >= 100 or abs(ay - by) >= 40


def test_area_follows_members():
    large, small = draw_map(["a", "b"], [400, 100], [])[0].spots
    assert large.radius == pytest.approx(2 * small.radius)


def test_linked_boxes_end_up_together():
    groups = range(0, 12, 2), range(1, 12, 2)
    links = [Link(a, b, 1) for group in groups for a, b in itertools.combinations(group, 2)]
    centres = arrange([(40, 40)] * 12, [*links, Link(0, 1, 1)], (800, 600))
    left, right = sorted(sorted(centres[box][0] for box in group) for group in groups)
    assert left[-1] < right[0]


def test_parts_stay_inside_their_community_and_apart():
    groups = [sample(seed)[1] for seed in range(24)]
    for group, inside in zip(groups, insides.pack(groups), strict=True):
        discs = inside.discs
        assert len(discs) == min(len(group), insides.MAX_DISCS)
        assert all(math.hypot(disc.x, disc.y) + disc.radius <= 1 for disc in discs)
        for a, b in itertools.combinations(discs, 2):
            assert math.dist(a[:2], b[:2]) >= a.radius + b.radius


def test_a_label_breaks_at_spaces_and_shows_that_it_was_cut():
    assert labels.wrap("Payments and Ledger", 100, 2) == ("Payments and", "Ledger")
    for name in NAMES[1:4]:
        lines = labels.wrap(name, 100, 2)
        assert lines[1].endswith("…")
        assert max(map(labels.width_px, lines)) <= 100


@pytest.mark.parametrize("draw", [draw_map, draw_graph])
def test_names_that_start_alike_show_where_they_differ(draw):
    stem = "https://example.org/" + "ontology/" * 12
    names = [f"{stem}Cat", f"{stem}Cow", f"{stem}{stem}Elk", f"{stem}{stem}Emu", "Ada", "Ada"]
    for picture in draw(names, [1] * len(names), []):
        shown = [" ".join(spot.lines) for spot in picture.spots]
        assert shown == ["…Cat", "…Cow", "…Elk", "…Emu", "Ada", "Ada"]


@pytest.mark.parametrize("letter", ["कि", "👩\u200d🔬"])
def test_a_line_never_breaks_inside_a_letter(letter):
    for max_px in range(60, 90):
        for line in labels.wrap(letter * 40, max_px, 2):
            assert line.replace(letter, "") in ("", "…")
