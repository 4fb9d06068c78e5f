-- name: uses
-- Sources are indexed by the community that stores them. That is one that held the subject (under
-- any of its names) in some run, or lineage 0, which every chain of parents ends in.
WITH RECURSIVE place (lineage_id) AS (
    SELECT 0::bigint
    UNION
    SELECT leaf.lineage_id
    FROM relationship AS r, namesakes(%(team)s, r.subject_id) AS subject,
    LATERAL (
        SELECT lineage_id FROM community_member
        WHERE team_id = %(team)s AND entity_id = subject.entity_id
        OFFSET 0
    ) AS leaf
    WHERE r.team_id = %(team)s AND r.relationship_id = %(relationship)s
    UNION
    SELECT c.parent_lineage_id
    FROM place,
    LATERAL (
        SELECT parent_lineage_id FROM community
        WHERE team_id = %(team)s AND lineage_id = place.lineage_id
        OFFSET 0
    ) AS c
)
SELECT source.version, min(kept.run_id) AS first_run_id, max(kept.run_id) AS last_run_id,
       min(kept.completed_at) AS first_used_at
FROM place,
LATERAL (
    SELECT version, born, ended FROM community_source
    WHERE team_id = %(team)s AND lineage_id = place.lineage_id
      AND relationship_id = %(relationship)s
    OFFSET 0
) AS source,
LATERAL (
    SELECT run_id, completed_at FROM run
    WHERE team_id = %(team)s AND status = 'completed' AND NOT pruned AND purpose = 'publish'
      AND alive(source.born, source.ended, generation)
    OFFSET 0
) AS kept
GROUP BY source.version
ORDER BY source.version DESC;
