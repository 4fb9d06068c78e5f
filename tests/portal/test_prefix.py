"""The portal inside a host's application, under a prefix."""

import html
import re

import pytest
from starlette.applications import Starlette
from starlette.routing import Mount

import community_memory as cm
from tests.support.portal import Visitor, tour

pytestmark = pytest.mark.slow


@pytest.fixture
def mounted(visitor):
    host = Starlette(routes=[Mount("/apps/memory", visitor.app)])
    with Visitor(app=host, base_url="http://testserver/apps/memory") as client:
        yield client


def test_signing_in_stays_under_the_prefix(mounted, team):
    assert mounted.get("/runs").headers["location"] == "/apps/memory/sign-in?next=%2Fruns"
    reply = mounted.submit("/sign-in", key=cm.create_key(team, operator=True).key, next="/runs")
    assert reply.headers["location"] == "/apps/memory/runs"
    assert "Path=/apps/memory;" in reply.headers["set-cookie"]
    assert 'href="/apps/memory/runs" aria-current="page"' in mounted.get("/runs").text
    assert mounted.submit("/sign-out").headers["location"] == "/apps/memory/sign-in"
    assert not mounted.cookies


def test_every_address_on_every_page_has_the_prefix(mounted, team, run):
    mounted.sign_in(team)
    for path in tour(team):
        page = mounted.get(path)
        assert page.status_code == 200, path
        for address in re.findall(r'(?:href|src|action|data-running)="(.*?)"', page.text):
            assert html.unescape(address).startswith(("/apps/memory/", "#", "?")), (path, address)
    assert mounted.get("/static/page.css").status_code == 200
