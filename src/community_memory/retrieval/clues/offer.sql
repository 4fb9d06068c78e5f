-- name: placed
-- Each entity's leaf community, and how well connected it is.
SELECT entity, m.lineage_id, m.score
FROM unnest(%(entities)s::bigint[]) AS entity, LATERAL (
    SELECT lineage_id, score FROM community_member
    WHERE team_id = %(team)s AND entity_id = entity AND alive(born, ended, %(generation)s)
    LIMIT 1
) AS m;

-- name: prominent
-- The best connected members of leaves. Only the start of an oversize leaf is read.
SELECT m.entity_id AS entity, lineage AS lineage_id, m.score
FROM unnest(%(lineages)s::bigint[]) AS lineage, LATERAL (
    SELECT entity_id, score FROM (
        SELECT entity_id, score FROM community_member
        WHERE team_id = %(team)s AND lineage_id = lineage AND alive(born, ended, %(generation)s)
        LIMIT %(scanned)s
    ) AS first
    ORDER BY score DESC, entity_id
    LIMIT %(each)s
) AS m;

-- name: described
SELECT lineage AS lineage_id, c.community_id, s.title, s.summary,
       (SELECT label FROM community_label WHERE team_id = %(team)s AND lineage_id = lineage) AS label
FROM unnest(%(lineages)s::bigint[]) AS lineage, LATERAL (
    SELECT community_id FROM community
    WHERE team_id = %(team)s AND lineage_id = lineage AND alive(born, ended, %(generation)s)
    LIMIT 1
) AS c, LATERAL (
    SELECT title, summary FROM community_summary
    WHERE team_id = %(team)s AND lineage_id = lineage AND alive(born, ended, %(generation)s)
    LIMIT 1
) AS s;
