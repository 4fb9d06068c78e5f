"""One browser, database and server for all of these tests, and a team and a tab for each.

Any console error or outside request fails a test.
"""

import itertools
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

import community_memory as cm
from community_memory.access.sessions import begin_session
from community_memory.portal.visits import COOKIE
from tests.support.portal import LAPTOP
from tests.support.serving import serving

expect.set_options(timeout=30_000)

_team_numbers = itertools.count()


@pytest.fixture(scope="package")
def browser():
    program = next(
        filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
    )
    if program is None:
        pytest.skip("Chromium is not on the PATH.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture(scope="package")
def database(postgres):
    with postgres.temporary_database(template="migrated") as url, cm.connect(url) as database:
        yield database


@pytest.fixture(scope="package")
def address(database):
    with serving(database) as address:
        yield address


@pytest.fixture
def team(database):
    return database.team(f"team{next(_team_numbers)}", create=True)


@pytest.fixture
def tab(browser, address):
    """One that isn't signed in."""
    problems = []
    with browser.new_context(viewport=LAPTOP, base_url=address) as context:
        tab = context.new_page()
        # Chromium logs every reply of 400, even for a form that is rightly refused.
        tab.on("console", lambda note: "status of 400" in note.text or problems.append(note.text))
        tab.on("pageerror", lambda error: problems.append(error.message))
        tab.on("request", lambda r: r.url.startswith((address, "file:")) or problems.append(r.url))
        yield tab
    assert problems == []


@pytest.fixture
def page(tab, address, team):
    """A tab that is signed in to the team, and has no page open yet."""
    secret = begin_session(team, None)
    tab.context.add_cookies([{"name": COOKIE, "value": secret, "url": address}])
    return tab
