"""A host that follows the feed holds what the team holds."""

import pytest

import community_memory as cm
from community_memory import Statement
from community_memory.knowledge.browse.feed import CursorExpired, read_feed


class Host:
    """Keeps the name of each eligible relationship's object, and every entity's new name."""

    def __init__(self, team):
        self.team, self.cursor, self.index, self.sequences = team, None, {}, []

    def catch_up(self):
        while (feed := read_feed(self.team, cursor=self.cursor, limit=2)).changes:
            self.cursor = feed.next_cursor
            self.sequences += [change.sequence for change in feed.changes]
            for change in feed.changes:
                if change.eligible:
                    self.index[change.relationship_id] = change.relationship.object.name
                else:
                    self.index.pop(change.relationship_id, None)
        return sorted(self.index.values())


def test_following_the_feed_keeps_an_index_right(team):
    host = Host(team)
    tea, coffee, _ = cm.remember(
        team, [Statement("Leaf", "likes", x) for x in ("tea", "coffee", "jam")]
    )
    assert host.catch_up() == ["coffee", "jam", "tea"]

    cm.remember(team, [Statement("Leaf", "likes", "mate", supersedes=tea.relationship_id)])
    cm.retract(team, coffee.relationship_id)
    assert host.catch_up() == ["jam", "mate"]

    [denial] = cm.remember(
        team, [Statement("Leaf", "likes", "jam", polarity="negative")], profile="bo"
    )
    assert host.catch_up() == ["mate"]
    cm.purge(team, denial.relationship_id)
    assert host.catch_up() == ["jam", "mate"]
    assert host.sequences == list(range(1, len(host.sequences) + 1))


def test_a_purge_is_told_without_its_content_even_from_the_start(team):
    [secret] = cm.remember(team, [Statement("Leaf", "takes", "aspirin")])
    cursor = read_feed(team, cursor="now").next_cursor
    cm.purge(team, "aspirin")

    told = {
        (c.action, c.relationship_id or c.entity_id) for c in read_feed(team, cursor=cursor).changes
    }

    assert told >= {("purged", secret.relationship_id), ("purged", secret.object.entity_id)}
    assert "aspirin" not in repr(read_feed(team))


def test_renames_and_merges_are_told(team):
    a, b = cm.remember(team, [Statement("Leaf", "likes", "tea"), Statement("Leif", "likes", "jam")])
    cursor = read_feed(team, cursor="now").next_cursor
    cm.rename_entity(team, "tea", "Tea")
    cm.merge_entities(team, ["Leif"], into="Leaf")

    told = {c.entity_id: c for c in read_feed(team, cursor=cursor).changes if c.kind == "entity"}

    assert told[a.object.entity_id].entity.name == "Tea"
    assert told[b.subject.entity_id].merged_into == a.subject.entity_id


def test_a_cursor_that_is_too_old_or_not_the_teams_is_refused(team, other_team):
    start = read_feed(team).next_cursor
    cm.remember(team, [Statement("Leaf", "likes", x) for x in "abc"])
    after_one, end = read_feed(team, limit=1).next_cursor, read_feed(team).next_cursor
    with team.transaction() as tx:
        tx.run("DELETE FROM change WHERE sequence = 1")

    with pytest.raises(CursorExpired):
        read_feed(team, cursor=start)
    assert read_feed(team, cursor=after_one) == read_feed(team)
    for cursor in read_feed(other_team).next_cursor, "3", f"{end}0":
        with pytest.raises(cm.BadInput, match="this team's feed"):
            read_feed(team, cursor=cursor)

    with team.transaction() as tx:
        tx.run("DELETE FROM change")
    assert read_feed(team, cursor=end).next_cursor == end
    with pytest.raises(CursorExpired):
        read_feed(team, cursor=after_one)
