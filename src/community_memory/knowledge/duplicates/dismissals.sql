-- name: save
INSERT INTO dismissal (team_id, a_entity_id, b_entity_id) VALUES (%(team)s, %(a)s, %(b)s)
ON CONFLICT DO NOTHING;

-- name: undo
DELETE FROM dismissal
WHERE team_id = %(team)s AND (a_entity_id, b_entity_id) IN (
    SELECT least(a.entity_id, b.entity_id), greatest(a.entity_id, b.entity_id)
    FROM namesakes(%(team)s, %(a)s) AS a, namesakes(%(team)s, %(b)s) AS b);

-- name: pairs
SELECT DISTINCT least(a.entity_id, b.entity_id), greatest(a.entity_id, b.entity_id)
FROM dismissal AS d,
LATERAL (
    SELECT coalesce(alias_of, entity_id) AS entity_id FROM entity
    WHERE team_id = %(team)s AND entity_id = d.a_entity_id
    OFFSET 0
) AS a,
LATERAL (
    SELECT coalesce(alias_of, entity_id) AS entity_id FROM entity
    WHERE team_id = %(team)s AND entity_id = d.b_entity_id
    OFFSET 0
) AS b
WHERE d.team_id = %(team)s AND a.entity_id <> b.entity_id
ORDER BY 1, 2;

-- name: forget
DELETE FROM dismissal
WHERE team_id = %(team)s
  AND (a_entity_id = ANY (%(numbers)s::bigint[]) OR b_entity_id = ANY (%(numbers)s::bigint[]));
