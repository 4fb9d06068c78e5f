-- name: top_level
-- Communities of one size are ordered by their anchors' names, as they are when listed.
SELECT lineage_id
FROM (
    SELECT lineage_id, size, anchor_entity_id FROM community
    WHERE team_id = %(team)s AND parent_lineage_id = 0 AND alive(born, ended, %(generation)s)
    ORDER BY size DESC
    FETCH FIRST (%(most)s) ROWS WITH TIES
) AS c
LEFT JOIN LATERAL (
    SELECT folded, key FROM entity
    WHERE team_id = %(team)s AND entity_id = c.anchor_entity_id
    OFFSET 0
) AS anchor ON true
ORDER BY size DESC, anchor.folded, anchor.key NULLS FIRST, lineage_id
LIMIT %(most)s;

-- name: members
-- The best connected members. Each is in a leaf whose anchor is at least as well connected, so only
-- the leaves with the best anchors are read.
SELECT lineage, ARRAY(
    SELECT m.entity_id
    FROM (
        SELECT c.lineage_id
        FROM subtree(%(team)s, %(generation)s, lineage) AS below, LATERAL (
            SELECT lineage_id, anchor_score FROM community
            WHERE team_id = %(team)s AND lineage_id = below.lineage_id AND leaf
              AND alive(born, ended, %(generation)s)
            OFFSET 0
        ) AS c
        ORDER BY c.anchor_score DESC, c.lineage_id
        LIMIT %(members)s
    ) AS leaf, LATERAL (
        SELECT entity_id, score FROM community_member
        WHERE team_id = %(team)s AND lineage_id = leaf.lineage_id
          AND alive(born, ended, %(generation)s)
        OFFSET 0
    ) AS m
    ORDER BY m.score DESC, m.entity_id
    LIMIT %(members)s
) AS members
FROM unnest(%(lineages)s::bigint[]) WITH ORDINALITY AS asked (lineage, place)
ORDER BY place;
