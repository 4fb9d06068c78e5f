import pytest

import community_memory as cm
from community_memory.summaries.deterministic.generator import UNDESCRIBED
from tests.support.knowledge import one
from tests.support.summaries import everything_stored, nested_groups, stars, state, texts

pytestmark = pytest.mark.slow

TABLES = ("community_summary", "provider_reply")


def test_a_purged_name_leaves_every_run_and_level(team):
    fans = [(f"{kind}{n}", "knows", "Zelda") for kind in ("n", "fan") for n in range(1, 9)]
    state(team, fans + nested_groups(6))
    cm.update_settings(team, max_community_size=12)
    runs = [cm.detect(team)]
    zelda = one(team, "Zelda", "uses", "n1").subject
    runs += [cm.detect(team), cm.detect(team, trial={"seed": 1})]
    assert sum("Zelda" in summary for _, summary in texts(team)) >= 2
    cm.purge(team, zelda.entity_id)
    assert "Zelda" not in everything_stored(team, *TABLES)
    for run in runs:
        for community in cm.list_communities(team, run_id=run.run_id):
            assert (community.title == UNDESCRIBED.title) == (community.size == 0)


def test_a_purged_triple_leaves_summaries_and_cached_replies(team, provider):
    provider.behave = lambda r: r.answer(summary=str([t["predicate"] for t in r.data["triples"]]))
    state(team, stars(3, 2))
    secret = one(team, "Hub0", "blackmails", "Spoke0.1")
    cm.detect(team)
    assert "blackmails" in everything_stored(team, "provider_reply")
    untouched = texts(team)[1]
    cm.purge(team, secret.relationship_id)
    assert "blackmails" not in everything_stored(team, *TABLES)
    assert texts(team)[1] == untouched
