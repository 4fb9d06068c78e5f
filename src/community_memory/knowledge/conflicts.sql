-- name: newest
SELECT conflict_id FROM conflict
WHERE team_id = %(team)s AND conflict_id < coalesce(%(before)s::bigint, 9223372036854775807)
ORDER BY conflict_id DESC LIMIT least(%(limit)s::numeric, 9223372036854775807);

-- name: conflicts
SELECT c.conflict_id, c.preferred_id, c.decided_by, c.opened_at,
       CASE WHEN c.preferred_id IS NOT NULL THEN 'resolved'
            WHEN c.opened_at <= now() - interval '7 days' THEN 'overdue'
            ELSE 'open' END AS status
FROM unnest(%(numbers)s::bigint[]) WITH ORDINALITY AS wanted (number, position),
     LATERAL (SELECT * FROM conflict WHERE team_id = %(team)s AND conflict_id = number OFFSET 0) AS c
ORDER BY position;

-- name: sides
SELECT r.conflict_id, r.relationship_id,
       ARRAY[r.subject_id, r.predicate_id, r.object_id, r.variant] AS stance,
       r.source_ids && ARRAY(
           SELECT source_id FROM source WHERE team_id = %(team)s AND authoritative
       ) AS authoritative
FROM (SELECT DISTINCT unnest(%(numbers)s::bigint[])) AS wanted (number), LATERAL (
    SELECT * FROM relationship WHERE team_id = %(team)s AND conflict_id = number OFFSET 0
) AS r
ORDER BY r.relationship_id;

-- name: decide
WITH side AS (
    SELECT * FROM relationship WHERE team_id = %(team)s AND relationship_id = %(relationship)s
), noted AS (
    INSERT INTO touched (subject_id, predicate_id, object_id, material)
    SELECT subject_id, predicate_id, object_id, false FROM side
)
UPDATE conflict SET preferred_id = %(relationship)s, decided_by = 'operator'
WHERE team_id = %(team)s AND conflict_id = (SELECT conflict_id FROM side)
RETURNING conflict_id;

-- name: conflict_of
SELECT conflict_id FROM relationship WHERE team_id = %(team)s AND relationship_id = %(number)s;
