-- name: details
SELECT r.relationship_id, r.stated_tier, r.origin, r.host_conflict_key, r.host_preferred,
       r.ended_by AS retracted_by,
       CASE r.host_conflict_resolved WHEN true THEN 'resolved' WHEN false THEN 'open' END
           AS conflict_status,
       ARRAY(
           SELECT jsonb_build_object('text', e.text, 'source', coalesce(
               (SELECT name FROM source WHERE team_id = %(team)s AND source_id = e.source_id),
               'unattributed'))
           FROM evidence AS e WHERE e.team_id = %(team)s AND e.relationship_id = r.relationship_id
           ORDER BY e.text COLLATE "C", 1
       ) AS evidence
FROM unnest(%(numbers)s::bigint[]) AS number, LATERAL (
    SELECT * FROM relationship WHERE team_id = %(team)s AND relationship_id = number OFFSET 0
) AS r;
