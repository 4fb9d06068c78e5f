import pytest

import community_memory as cm
from tests.support.provider import running_provider


@pytest.fixture
def provider(team):
    """A provider that the deployment names and ``team`` has chosen, called one at a time."""
    cm.update_settings(team, summary_generator="provider", provider_concurrency=1)
    with running_provider() as server:
        yield server
