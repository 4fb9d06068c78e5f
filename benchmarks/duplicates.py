"""Finding duplicate entities

Codex-s is imported with names only. Half the rows of 90 entities are first respelt: a third of the
names are joined, a third mistyped, and a third cut to their last word. The entities are drawn at
random from those with two or more words and at least ten rows, and the figure is the worst of three
draws. The time is that of the command, on the generated graph, whose made-up names are often only
one letter apart.
"""

import csv
import random
from collections import Counter
from collections.abc import Iterator

import community_memory as cm
from benchmarks.harness import MILLION, Bench, Figure

RESPELT = 90
FIRST = 100
DRAWS = 3
FEWEST_ROWS = 10

Triple = tuple[str, str, str]


def run(bench: Bench) -> Iterator[Figure]:
    with bench.public("codex-s.tsv").open(encoding="utf-8", newline="") as file:
        rows = csv.DictReader(file, delimiter="\t")
        triples = [(row["subject"], row["predicate"], row["object"]) for row in rows]
    found = [_found(bench, triples, seed) for seed in range(DRAWS)]
    yield Figure(
        f"Respelt entities of codex-s among the first {FIRST} pairs",
        min(found) / RESPELT,
        "%",
        at_least=0.8,
        note=f"{', '.join(map(str, found))} of {RESPELT}",
    )
    team = bench.generated(MILLION).team
    listing = bench.command("entity", "duplicates", "--team", team.name, "--json")
    yield Figure("Listing them in a million relationships", listing.seconds, "s", at_most=60)


def _found(bench: Bench, triples: list[Triple], seed: int) -> int:
    chance = random.Random(seed)
    spellings = _respellings(triples, chance)
    turns: Counter[str] = Counter()

    def spelt(name: str) -> str:
        turns[name] += 1
        return spellings.get(name, name) if turns[name] % 2 else name

    team = bench.database.team(f"respelt-{seed}", create=True)
    cm.import_statements(team, (cm.Statement(spelt(s), p, spelt(o)) for s, p, o in triples))
    listed = [{e.name for e in pair.entities} for pair in cm.find_duplicates(team, limit=FIRST)]
    cm.delete_team(team)
    return sum({name, other} in listed for name, other in spellings.items())


def _respellings(triples: list[Triple], chance: random.Random) -> dict[str, str]:
    rows = Counter(name for subject, _, other in triples for name in (subject, other))
    names = sorted(name for name, count in rows.items() if " " in name and count >= FEWEST_ROWS)
    chance.shuffle(names)
    taken = {name.casefold() for name in rows}
    spellings: dict[str, str] = {}
    while len(spellings) < RESPELT:
        name = names.pop()
        ways = name.replace(" ", ""), _mistyped(name, chance), name.split()[-1]
        other = ways[len(spellings) % len(ways)]
        # A name that is taken would join the rows to another entity, and make no duplicate.
        if other.casefold() not in taken:
            taken.add(other.casefold())
            spellings[name] = other
    return spellings


def _mistyped(name: str, chance: random.Random) -> str:
    at = chance.randrange(1, len(name) - 1)
    before, letter, after = name[:at], name[at], name[at + 1 :]
    dropped, doubled, swapped = after, letter * 2 + after, after[0] + letter + after[1:]
    return before + chance.choice([dropped, doubled, swapped, chance.choice("aeinrst") + after])
