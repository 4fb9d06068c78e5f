-- These look at every generation: published, staged and never to be published.

-- name: leaves
SELECT DISTINCT lineage_id FROM community_member
WHERE team_id = %(team)s AND entity_id = ANY (%(entities)s::bigint[]);

-- name: with_ancestors
WITH RECURSIVE above (lineage_id) AS (
    SELECT unnest(%(lineages)s::bigint[])
    UNION
    SELECT parent.* FROM above, LATERAL (
        SELECT parent_lineage_id FROM community
        WHERE team_id = %(team)s AND lineage_id = above.lineage_id AND level > 0
        OFFSET 0
    ) AS parent
)
SELECT lineage_id FROM above;

-- name: citing
SELECT DISTINCT lineage_id FROM community_source
WHERE team_id = %(team)s AND lineage_id = ANY (%(lineages)s::bigint[])
  AND relationship_id + 0 = ANY (%(relationships)s::bigint[]);  -- A filter, not a probe for each pair.

-- name: delete_members
DELETE FROM community_member WHERE team_id = %(team)s AND entity_id = ANY (%(entities)s::bigint[]);

-- name: recount
-- Count each row's members in the last generation that sees it: earlier ones may be pruned.
UPDATE community AS c
SET size = (
    SELECT count(*)
    FROM (SELECT coalesce(c.ended - 1, 9223372036854775807) AS generation) AS last,
    LATERAL subtree(%(team)s, last.generation, c.lineage_id) AS below,
    LATERAL (
        SELECT FROM community_member AS m
        WHERE m.team_id = %(team)s AND m.lineage_id = below.lineage_id
          AND alive(m.born, m.ended, last.generation)
        OFFSET 0
    ) AS member
)
WHERE team_id = %(team)s AND lineage_id = ANY (%(lineages)s::bigint[]);
