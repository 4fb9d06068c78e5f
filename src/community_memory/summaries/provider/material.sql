-- name: outlines
-- In canonical order. A parent's leaves are those of its children's anchors, by the anchors' rank.
SELECT c.lineage_id, c.size, c.leaf,
    CASE WHEN c.leaf THEN ARRAY[c.lineage_id] ELSE ARRAY(
        SELECT anchor.lineage_id
        FROM community AS child, LATERAL (
            SELECT m.lineage_id, m.score, e.folded, e.key
            FROM community_member AS m, entity AS e
            WHERE m.team_id = %(team)s AND m.entity_id = child.anchor_entity_id
              AND alive(m.born, m.ended, %(generation)s)
              AND e.team_id = %(team)s AND e.entity_id = child.anchor_entity_id
            OFFSET 0
        ) AS anchor
        WHERE child.team_id = %(team)s AND child.parent_lineage_id = c.lineage_id
          AND alive(child.born, child.ended, %(generation)s)
        ORDER BY anchor.score DESC, anchor.folded, anchor.key NULLS FIRST
        LIMIT %(most)s
    ) END AS leaves
FROM unnest(%(lineages)b::bigint[]) AS wanted (lineage_id)
CROSS JOIN LATERAL (
    SELECT * FROM community
    WHERE team_id = %(team)s AND lineage_id = wanted.lineage_id
      AND alive(born, ended, %(generation)s)
    OFFSET 0
) AS c
LEFT JOIN LATERAL (
    SELECT folded, key FROM entity
    WHERE team_id = %(team)s AND entity_id = c.anchor_entity_id
    OFFSET 0
) AS own_anchor ON true
ORDER BY c.level, c.size DESC, own_anchor.folded, own_anchor.key NULLS FIRST;

-- name: members
-- Each with the index of its leaf, in canonical order.
SELECT m.entity_id, leaf.place - 1 AS leaf
FROM unnest(%(leaves)b::bigint[]) WITH ORDINALITY AS leaf (lineage_id, place),
LATERAL (
    SELECT entity_id FROM community_member
    WHERE team_id = %(team)s AND lineage_id = leaf.lineage_id AND alive(born, ended, %(generation)s)
    OFFSET 0
) AS m,
LATERAL (
    SELECT folded, key FROM entity WHERE team_id = %(team)s AND entity_id = m.entity_id OFFSET 0
) AS e
ORDER BY e.folded, e.key NULLS FIRST;

-- name: triples
SELECT r.subject_id, r.object_id, r.predicate_id::bigint, s.relationship_id
FROM unnest(%(leaves)b::bigint[]) AS leaf (lineage_id),
LATERAL (
    SELECT relationship_id FROM community_source
    WHERE team_id = %(team)s AND lineage_id = leaf.lineage_id AND alive(born, ended, %(generation)s)
    OFFSET 0
) AS s,
LATERAL (
    SELECT subject_id, predicate_id, object_id FROM relationship
    WHERE team_id = %(team)s AND relationship_id = s.relationship_id
    OFFSET 0
) AS r;

-- name: other_titles
SELECT json_agg(title) FROM community_summary
WHERE team_id = %(team)s AND alive(born, ended, %(generation)s)
  AND lineage_id <> ALL(%(lineages)b::bigint[]);
