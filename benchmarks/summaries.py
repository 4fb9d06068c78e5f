"""Summaries

Whether titles and summaries tell communities apart, whether titles last, and how long a run waits
for them.

To place hidden members, a tenth of a graph's entities are left out with their rows. The last
release clusters and describes the rest, and this checkout then describes the same communities. Each
hidden entity's rows are matched to the nearest level-0 title and summary by sentence vectors. That
is right if no community holds more of the entity's neighbours. Titles are followed over a refresh,
and over a full run, that adds the last 2% of a graph's shuffled rows. A full run moves many
members, and a title that names one which has left must change. A large run writes its summaries
while it stages its other rows, so its share is only the wait that is left after that.
"""

import csv
import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import community_memory as cm
from benchmarks.harness import MILLION, REAL_GRAPHS, Bench, Figure, Skipped
from benchmarks.harness.baseline import home_environment, released_command
from community_memory.database.embedded import server as embedded
from community_memory.search.meaning.models import Model, load_model

HIDDEN_SHARE = 0.1
#: Of the hidden entities, at most this many are embedded.
PLACED = 1_000
ADDED_SHARE = 0.02

Row = dict[str, str]


def run(bench: Bench) -> Iterator[Figure]:
    for name in REAL_GRAPHS:
        communities = cm.list_communities(bench.real(name).team)
        titles = {community.title for community in communities}
        yield Figure(f"Distinct titles on {name}", len(titles) / len(communities), "%", at_least=1)
    for name in REAL_GRAPHS:
        yield from (_kept_titles(bench, name, full=full) for full in (False, True))
    large = cm.detect(bench.generated(MILLION).team, full=True)
    yield Figure(
        "Summarising, as a share of a full run on one million edges",
        large.phase_seconds["summarise"] / (large.duration_seconds or 1),
        "%",
        note=f"{large.community_count:,} communities",
    )
    yield from _placed_members(bench)


def _kept_titles(bench: Bench, name: str, *, full: bool) -> Figure:
    rows = _read(bench.public(f"{name}.tsv"))
    random.Random(0).shuffle(rows)
    cut = round(len(rows) / (1 + ADDED_SHARE))
    mode, way = ("full", "full run") if full else ("refresh", "refresh")
    team = bench.load(_write(bench.folder / f"{name}-{mode}.csv", rows[:cut])).team
    before = {community.lineage_id: community.title for community in cm.list_communities(team)}
    cm.import_files(team, _write(bench.folder / f"{name}-added.csv", rows[cut:]))
    if cm.detect(team, full=full).mode != mode:
        raise Skipped(f"The run after 2% more rows of {name} was no {way}.")
    kept = [
        c.title == before[c.lineage_id] for c in cm.list_communities(team) if c.lineage_id in before
    ]
    return Figure(
        f"Lineages that keep their title over a {way}, after 2% more rows of {name}",
        sum(kept) / len(kept),
        "%",
        at_least=0.95,
        note=f"{len(kept):,} of {len(before):,} lineages survived",
    )


def _placed_members(bench: Bench) -> Iterator[Figure]:
    if (model := load_model()) is None:
        raise Skipped("Placing hidden members needs a model. Install the 'meaning' extra.")
    home = bench.folder / "released"
    try:
        hidden = {name: _describe_as_released(bench, name, home) for name in REAL_GRAPHS}
        with cm.connect(home=home) as database:
            for name, members in hidden.items():
                yield from _compare_generators(database.team(name), members, model)
    finally:
        embedded.stop(home)


def _describe_as_released(bench: Bench, name: str, home: Path) -> dict[str, list[Row]]:
    """Have the release detect a graph without some entities, and give the rows of each of those."""
    rows = _read(bench.public(f"{name}.tsv"))
    keys = sorted({key for row in rows for key in _ends(row)})
    chosen = random.Random(0).sample(keys, round(HIDDEN_SHARE * len(keys)))
    hidden: dict[str, list[Row]] = {key: [] for key in chosen}
    shown: list[Row] = []
    for row in rows:
        holders = [hidden[key] for key in _ends(row) if key in hidden]
        for holder in holders or [shown]:
            holder.append(row)
    path = _write(bench.folder / f"{name}-shown.csv", shown)
    for command in (("import", path), ("detect",)):
        released_command(*command, "--team", name, environment=home_environment(home))
    return dict(list(hidden.items())[:PLACED])


def _compare_generators(
    team: cm.Team, hidden: dict[str, list[Row]], model: Model
) -> Iterator[Figure]:
    before = cm.list_communities(team, level=0)
    place = {
        member.key: index
        for index, community in enumerate(before)
        for member in cm.list_members(team, community.community_id)
    }
    neighbours: dict[str, Counter[int]] = defaultdict(Counter)
    for key, rows in hidden.items():
        for end in {end for row in rows for end in _ends(row)} & place.keys():
            neighbours[key][place[end]] += 1
    vectors = model.embed_queries([" ".join(map(_sentence, hidden[key])) for key in neighbours])

    def share_placed(communities: Sequence[cm.Community]) -> float:
        texts = model.embed_queries([f"{c.title}. {c.summary}" for c in communities])
        guesses = (vectors @ texts.T).argmax(axis=1).tolist()
        counts = zip(guesses, neighbours.values(), strict=True)
        return sum(count[guess] == max(count.values()) for guess, count in counts) / len(guesses)

    measure = f"Hidden members of {team.name} placed rightly"
    note = f"{len(neighbours):,} members, {len(before):,} communities"
    yield Figure(f"{measure}, by the last release", share_placed(before), "%", note=note)
    if cm.detect(team).mode != "summaries":
        raise Skipped("The algorithm has changed, so the two generators describe different groups.")
    yield Figure(measure, share_placed(cm.list_communities(team, level=0)), "%")


def _ends(row: Row) -> tuple[str, str]:
    return row["subject_id"], row["object_id"]


def _sentence(row: Row) -> str:
    return f"{row['subject']} {row['predicate']} {row['object']}."


def _read(path: Path) -> list[Row]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def _write(path: Path, rows: Sequence[Row]) -> Path:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return path
