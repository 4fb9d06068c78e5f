import pytest

import community_memory as cm
from community_memory import Statement as S
from community_memory.knowledge.duplicates.dismissals import dismiss_duplicate
from tests.support.knowledge import one


@pytest.fixture
def varied(team):
    """A team that has one of every kind of knowledge."""
    cm.update_settings(team, max_community_size=7, require_source=True)
    cm.set_predicate(team, "in", cardinality="one")
    cm.set_source(team, "registry", authoritative=True)
    one(team, "Sam", "knows", "X", source="registry", evidence="One.\nTwo.")
    one(team, "Sam", "knows", "X", subject_id="u1", subject_type="person", evidence="Unsourced.")
    one(team, "X", "may know", "Sam", tier="hypothesis", profile="ann")
    old = one(team, "X", "size", value="1", source="a", scope="test", valid_to="2020-01-01")
    one(team, "X", "size", value="2", source="a", supersedes=old.relationship_id)
    cm.import_statements(
        team,
        [
            S("Dup", "uses", "X", source="a", evidence="Said."),
            S("Dup", "uses", "X", source="b"),
            S("Y", "uses", "X", tier="fact", host_id="7", host_version="2", polarity="negative"),
            S("Y", "is", "Z", status="retracted"),
            S("Y", "was", "Z", source="a", conflict_key="k", conflict_status="open"),
        ],
    )
    one(team, "Z", "borders", "Dup", source="a", undirected=True)
    cm.retract(team, one(team, "X", "hid", "Y", source="a").relationship_id, hold=True)
    dismiss_duplicate(team, "Dup", "u1")
    cm.merge_entities(team, ["Dup"], into="Z")
    cm.rename_entity(team, "Y", "Why")
    sides = [one(team, "X", "in", place, source="a") for place in ("North", "South")]
    cm.decide_conflict(
        team, cm.list_conflicts(team)[0].conflict_id, prefer=sides[1].relationship_id
    )
    return team
