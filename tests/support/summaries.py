"""Small graphs whose communities are plain to see, and ways to read their summaries."""

import random

import community_memory as cm


def state(team, triples):
    cm.import_statements(team, [cm.Statement(*triple) for triple in triples])


def stars(*sizes):
    """Separate communities: ``Hub0`` has ``sizes[0]`` spokes, named ``Spoke0.0`` and so on."""
    return [
        (f"Spoke{star}.{spoke}", "depends on", f"Hub{star}")
        for star, size in enumerate(sizes)
        for spoke in range(size)
    ]


def nested_groups(seed):
    """With a ``max_community_size`` of 12, this has communities at several levels."""
    rng = random.Random(seed)
    triples = []
    for span, count in ((8, 700), (48, 200), (240, 25)):
        for _ in range(count):
            a = rng.randrange(240)
            b = a // span * span + rng.randrange(span)
            triples.append((f"n{a}", rng.choice(["uses", "part of", "genre"]), f"n{b}"))
    return triples


def professions():
    """Musicians and scientists, who all speak English. Each group has two occupations."""
    people = {"Musician": ("singer", "drummer", 24), "Scientist": ("chemist", "physicist", 20)}
    triples = []
    for group, (first, second, count) in people.items():
        for n in range(count):
            name = f"{group} {n:02}"
            triples.append((name, "language", "English"))
            triples += [(name, "occupation", first)] if n < 2 * count // 3 else []
            triples += [(name, "occupation", second)] if n >= count // 3 else []
            triples += [(name, "works with", f"{group} {n - 1:02}")] if n % 4 else []
    return triples


def services(owners, size=8):
    """A ring of services for each owner, and for each service the values that its owner has."""
    statements = []
    for group, values in enumerate(owners):
        for n in range(size):
            name = f"S{group}.{n:02}"
            statements += [cm.Statement(name, field, value=v) for field, v in values.items()]
            statements += [
                cm.Statement(name, "calls", f"S{group}.{(n + step) % size:02}") for step in (1, 2)
            ]
    return statements


def texts(team, **options):
    return [(c.title, c.summary) for c in cm.list_communities(team, **options)]


def kinds(team, **options):
    return [c.summary_generator["kind"] for c in cm.list_communities(team, **options)]


def everything_stored(team, *tables):
    """The team's rows in some tables, or in all of them, as text."""
    with team.transaction() as tx:
        tables = tables or tx.column(
            "SELECT tablename FROM pg_tables WHERE schemaname = 'community_memory'"
        )
        rows = [tx.column(f"SELECT t::text FROM {table} AS t") for table in tables]  # noqa: S608
    return str(rows)
