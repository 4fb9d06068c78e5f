"""A small team whose communities are plain to see: cliques, named by their first letter."""

from itertools import combinations

import community_memory as cm

CLIQUE_SIZE = 5


def clique(letter, **fields):
    names = [f"{letter}{number}" for number in range(CLIQUE_SIZE)]
    return [cm.Statement(a, "works with", b, **fields) for a, b in combinations(names, 2)]


def plant(team, *extra):
    """Cliques A and B share a parent, and C and D stand alone. Gives the relationships by ends."""
    cm.update_settings(team, max_community_size=CLIQUE_SIZE + 1, resolution=0.5)
    bridges = [cm.Statement(f"A{n}", "advises", f"B{n}") for n in range(3)]
    # A large team elsewhere makes A and B one community at the coarsest level.
    far = [statement for letter in "EFGHIJKLMNOPQRST" for statement in clique(letter)]
    statements = [*clique("A"), *clique("B"), *clique("C"), *clique("D"), *bridges, *far, *extra]
    return {
        (each.subject.name, each.object.name): each
        for each in cm.remember(team, statements)
        if each.object is not None
    }


def by_letters(team, **filters):
    """The communities, each under its members' letters: ``A``, ``B``, ``AB``, …"""
    return {
        "".join(sorted({m.name[0] for m in cm.list_members(team, each.community_id)})): each
        for each in cm.list_communities(team, **filters)
    }
