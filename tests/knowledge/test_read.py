import pytest

import community_memory as cm
from community_memory.knowledge import read as reading


def test_a_shared_name_finds_a_bounded_number_but_a_write_counts_them_all(team, monkeypatch):
    monkeypatch.setattr(reading, "MOST_NAMESAKES", 3)
    cm.remember(team, [cm.Statement("Sam", "likes", "tea", subject_id=f"k{n}") for n in range(9)])

    with team.transaction() as tx:
        assert len(reading.find_entities(tx, "sam")) == 3
        assert len(reading.find_entities(tx, "k8")) == 1
        with pytest.raises(cm.BadInput, match="9 entities are named"):
            reading.find_entity(tx, "sam")
