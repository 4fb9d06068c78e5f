"""A quota bounds all that a team stores, and leaves room to correct it."""

import pytest

import community_memory as cm
from community_memory import Statement as S
from community_memory.knowledge.write import quota


@pytest.fixture
def small(team, monkeypatch):
    """A team with room for 2 active relationships, 4 in all, and 20 kB of text."""
    monkeypatch.setattr(quota, "SMALL_QUOTA", 0)
    cm.update_settings(team, max_relationships=2)
    return team


def test_ended_relationships_count_until_they_are_purged(small):
    ended = [S("A", "uses", f"B{n}", status="retracted") for n in range(5)]
    with pytest.raises(cm.QuotaExceeded, match=r"ended ones included, to 5,.* allows 4"):
        cm.import_statements(small, ended)

    for n in range(4):
        [last] = cm.remember(small, S("A", "uses", f"B{n}"))
        cm.retract(small, last.relationship_id)
    with pytest.raises(cm.QuotaExceeded, match="ended ones included"):
        cm.remember(small, S("A", "uses", "C"))
    cm.purge(small, last.relationship_id)
    cm.remember(small, S("A", "uses", "C"))


def test_corrections_pass_at_every_limit_but_not_for_ever(small):
    cm.remember(small, [S("A", "uses", "B"), S("C", "says", value="x" * 19_000)])

    for n in range(18):
        [last] = cm.remember(small, S("A", "uses", f"B{n}", replace=True, evidence="x" * 2_000))
    with pytest.raises(cm.QuotaExceeded, match="to 21,"):
        cm.remember(small, S("A", "uses", "D", replace=True))
    cm.retract(small, last.relationship_id)


def test_a_dated_correction_passes_at_the_quota_and_carries_no_addition(small):
    cm.remember(small, [S("A", "uses", "B", valid_from="2020-01-01"), S("C", "uses", "D")])
    change = S("A", "uses", "E", valid_from="2090-01-01", replace=True)

    with pytest.raises(cm.QuotaExceeded, match="active relationships"):
        cm.remember(small, [change, S("F", "uses", "G")])
    cm.remember(small, change)
    cm.remember(
        small, S("A", "uses", "H", valid_from="2021-01-01", valid_to="2022-01-01", replace=True)
    )


def test_the_times_that_a_dated_correction_keeps_take_no_active_place(small):
    cm.remember(small, S("A", "uses", "B", valid_from="2020-01-01"))
    cm.remember(small, S("A", "uses", "C", valid_from="2021-01-01", replace=True))

    cm.remember(small, S("D", "uses", "E"))
    with pytest.raises(cm.QuotaExceeded, match="active relationships to 3"):
        cm.remember(small, S("F", "uses", "G"))


@pytest.mark.parametrize("field", ["evidence", "source"])
def test_one_relationship_cannot_gather_text_without_end(small, field):
    def restate(n):
        cm.remember(small, S("A", "uses", "B", **{field: f"{n:01800}"}))

    for n in range(10):
        restate(n)
    with pytest.raises(cm.QuotaExceeded, match=r"evidence and sources to 22,000,.* allows 20,000"):
        restate(10)
    restate(0)


def test_long_notes_count_by_their_size(small):
    cm.remember(small, S(note="猫" * 4_000))

    with pytest.raises(cm.QuotaExceeded, match="bytes of values"):
        cm.remember(small, S(note="犬" * 4_000))
