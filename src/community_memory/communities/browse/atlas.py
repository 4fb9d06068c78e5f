"""One run's communities, read in pieces small enough to draw. The pages and the report share it."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from community_memory.communities.freshness import Current, stale_among
from community_memory.communities.read import Place, read_lineages
from community_memory.communities.records import Community
from community_memory.communities.runs import KeptRun
from community_memory.database.scope import Transaction
from community_memory.database.statements import load_sql
from community_memory.portal.drawing import insides
from community_memory.portal.drawing.layout import Link
from community_memory.portal.drawing.pictures import Picture, draw_map

SQL = load_sql(__file__)

_BAND_STARTS = (1, 3, 6, 11, 21, 51, 201, 1_001, 10_001)
_FEWEST_BANDS = 6
_CHECKED_FOR_FRESHNESS = 1_000
_MOST_WITH_GRAPHS = 12
_MOST_SOURCES_INSIDE = 300
_TOP = 0


@dataclass(frozen=True, slots=True)
class Sizes:
    #: Each range of sizes, and the number of communities in it.
    bands: dict[str, int]
    #: The number of communities at each level.
    levels: list[int]


@dataclass(frozen=True, slots=True)
class Staleness:
    """Of the largest top-level communities."""

    checked: int
    stale: int


@dataclass(frozen=True, slots=True)
class CommunityMap:
    communities: Sequence[Community]
    insides: list[insides.Inside]
    pictures: list[Picture]


@dataclass(frozen=True, slots=True)
class Neighbours:
    #: The closest, with the total weight of the edges that join them.
    closest: list[tuple[Community, int]]
    total: int


@dataclass(frozen=True, slots=True)
class Atlas:
    tx: Transaction
    run: KeptRun
    current: Current | None

    def place(self, community: Community) -> Place:
        return Place(self.run, self.tx.ids.parse("lin", community.lineage_id))

    def describe(self, lineages: Collection[int]) -> dict[int, Community]:
        return read_lineages(self.tx, self.run, lineages, self.current) if lineages else {}

    def sizes(self) -> Sizes:
        bands: Counter[int] = Counter()
        levels: Counter[int] = Counter()
        for level, band, communities in self._rows("sizes", bounds=list(_BAND_STARTS)):
            bands[band] += communities
            levels[level] += communities
        used = range(1, max(*bands, _FEWEST_BANDS) + 1) if bands else ()
        return Sizes(
            bands={_band_name(band): bands[band] for band in used},
            levels=[levels[level] for level in sorted(levels)],
        )

    def staleness(self) -> Staleness | None:
        """None unless this is the current run."""
        if self.current is None or self.current.run != self.run:
            return None
        rows = self._rows("largest_children", lineages=[_TOP], limit=_CHECKED_FOR_FRESHNESS)
        stale = stale_among(self.tx, self.current, [row.lineage_id for row in rows])
        return Staleness(len(rows), len(stale))

    def child_count(self, community: Community) -> int:
        return int(self._rows("child_count", lineage=self.place(community).lineage)[0][0])

    def ancestors(self, community: Community) -> list[Community]:
        """From the top level down."""
        rows = self._rows("ancestors", lineage=self.place(community).lineage)
        return list(self.describe([row.lineage_id for row in rows]).values())

    def neighbours(self, community: Community, parent: Community | None, limit: int) -> Neighbours:
        rows = self._rows(
            "neighbours",
            lineage=self.place(community).lineage,
            parent=_TOP if parent is None else self.place(parent).lineage,
            limit=limit,
        )
        found = self.describe([row.lineage_id for row in rows])
        closest = [(found[row.lineage_id], row.weight) for row in rows]
        return Neighbours(closest, rows[0].total if rows else 0)

    def map(self, siblings: Sequence[Community]) -> CommunityMap | None:
        if not siblings:
            return None
        position = {self.place(sibling).lineage: index for index, sibling in enumerate(siblings)}
        rows = self._rows("links", lineages=list(position))
        links = [Link(position[a], position[b], weight) for a, b, weight in rows]
        pictures = draw_map(
            [each.title for each in siblings], [each.size for each in siblings], links
        )
        return CommunityMap(siblings, self._insides(siblings), pictures)

    def _insides(self, siblings: Sequence[Community]) -> list[insides.Inside]:
        """Parts as discs. A leaf shows its members: as a graph if there is room, else as dots."""
        lineages = [self.place(sibling).lineage for sibling in siblings]
        parts = defaultdict(list)
        for row in self._rows("largest_children", lineages=lineages, limit=insides.MAX_DISCS):
            parts[row.parent_lineage_id].append(row.size)
        drawn = dict(zip(parts, insides.pack(list(parts.values())), strict=True))
        roomy = [
            lineage
            for lineage, sibling in zip(lineages, siblings, strict=True)
            if sibling.leaf
            and len(siblings) <= _MOST_WITH_GRAPHS
            and sibling.size <= insides.MAX_DOTS
            and sibling.source_count <= _MOST_SOURCES_INSIDE
        ]
        edges = defaultdict(list)
        for lineage, subject, other in self._rows("leaf_edges", lineages=roomy):
            edges[lineage].append((subject, other))
        drawn |= {lineage: insides.graph(pairs) for lineage, pairs in edges.items()}
        return [
            drawn.get(lineage) or insides.dots(sibling.size)
            for lineage, sibling in zip(lineages, siblings, strict=True)
        ]

    def _rows(self, name: str, **parameters: object) -> list[Any]:
        return self.tx.rows(SQL[name], generation=self.run.generation, **parameters)


def _band_name(band: int) -> str:
    start = _BAND_STARTS[band - 1]
    if band == len(_BAND_STARTS):
        return f"over {start - 1:,}"
    return f"{start:,}–{_BAND_STARTS[band] - 1:,}"
