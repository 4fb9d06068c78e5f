import community_memory as cm
from tests.support.knowledge import one
from tests.support.summaries import nested_groups, state


def texts_by_id(team):
    return {c.community_id: (c.title, c.summary) for c in cm.list_communities(team)}


def test_a_full_run_keeps_the_text_of_a_community_that_keeps_its_id(team):
    state(team, nested_groups(3))
    cm.update_settings(team, max_community_size=12)
    cm.detect(team)
    before = texts_by_id(team)
    # Edges that leave a parent rank its members anew, and are none of its sources.
    parent = next(c for c in cm.list_communities(team) if not c.leaf)
    last_child = cm.list_communities(team, parent_id=parent.community_id)[-1]
    member = cm.list_members(team, last_child.community_id)[1].name
    cliques = [
        (f"x{n}.{a}", "uses", f"x{n}.{b}") for n in range(12) for a in range(5) for b in range(a)
    ]
    state(team, [*cliques, *[(member, "uses", f"x{n}.0") for n in range(12)]])
    cm.detect(team, full=True)
    after = texts_by_id(team)
    assert parent.community_id in after
    kept = before.keys() & after.keys()
    assert {id_: after[id_] for id_ in kept} == {id_: before[id_] for id_ in kept}


def test_a_new_namesake_takes_no_title_from_an_untouched_community(team):
    for key in ("river", "money"):
        one(team, "bank", "near", "shore", subject_id=f"bank.{key}", object_id=f"shore.{key}")
        cm.detect(team, full=True)
    assert [c.title for c in cm.list_communities(team)] == [
        "bank and shore (bank.money)",
        "bank and shore",
    ]


def test_a_full_run_rewords_a_community_whose_member_was_renamed(team):
    one(team, "Ann", "knows", "Bo")
    cm.detect(team)
    cm.rename_entity(team, "Ann", "Anna")
    cm.detect(team, full=True)
    assert [c.title for c in cm.list_communities(team)] == ["Anna and Bo"]
