"""A small team with two levels of communities, and a client that uses the portal's own forms."""

import itertools
import re
from html.parser import HTMLParser

from starlette.applications import Starlette
from starlette.testclient import TestClient

import community_memory as cm
from community_memory.portal.app import mount_portal

GROUPS = ("Billing", "Ledger", "Search", "Index", "Mobile", "Design")


def populate(team):
    """Six cliques in three pairs, and an open conflict over an edge that would join two pairs."""
    cm.update_settings(team, max_community_size=6, resolution=0.3)
    cm.set_predicate(team, "reports to", cardinality="one")
    statements = [
        cm.Statement(f"{group} {a}", "works with", f"{group} {b}", source="wiki")
        for group in GROUPS
        for a, b in itertools.combinations(range(1, 6), 2)
    ]
    for left, right in zip(GROUPS[::2], GROUPS[1::2], strict=True):
        statements += [cm.Statement(f"{left} {n}", "calls", f"{right} {n}") for n in range(1, 5)]
    statements += [
        cm.Statement("Billing 1", "calls", "Search 1"),
        cm.Statement("Billing 1", "works with", "Billing 2", evidence="They pair on Fridays."),
        cm.Statement("Newcomer", "reports to", "Billing 1", source="chat"),
        cm.Statement("Newcomer", "reports to", "Mobile 1", source="mail"),
    ]
    cm.remember(team, statements, profile="ada")


def community_of(team, name, *, level):
    return next(
        community
        for community in cm.list_communities(team, level=level)
        if name in {member.name for member in cm.list_members(team, community.community_id)}
    )


class Visitor(TestClient):
    """Each has a server of its own, which shares only the database with any other."""

    def __init__(self, database, **options):
        app = Starlette()
        mount_portal(app, database)
        super().__init__(app, follow_redirects=False, **options)

    def csrf_token(self):
        page = self.get("/settings", follow_redirects=True)
        return re.search('name="csrf_token" value="(.*?)"', page.text)[1]

    def submit(self, path, **fields):
        return self.post(path, data={"csrf_token": self.csrf_token(), **fields})

    def sign_in(self, team, **kind):
        key = cm.create_key(team, operator=True, **kind)
        assert self.submit("/sign-in", key=key.key).status_code == 303
        return key

    def read(self, path, **parameters):
        """The page's visible text."""
        reply = self.get(path, params=parameters or None)
        assert reply.status_code == 200, text_of(reply.text)
        return text_of(reply.text)


def text_of(document):
    pieces = []
    parser = HTMLParser()
    parser.handle_data = pieces.append
    parser.feed(document)
    return " ".join("".join(pieces).split())
