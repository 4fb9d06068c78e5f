import pytest

import community_memory as cm
from tests.support.portal import Visitor, populate


@pytest.fixture
def visitor(database):
    with Visitor(database) as client:
        yield client


@pytest.fixture
def operator(visitor, team):
    visitor.sign_in(team)
    return visitor


@pytest.fixture
def run(team):
    populate(team)
    return cm.detect(team)
