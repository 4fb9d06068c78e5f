-- name: targets
SELECT e.entity_id, e.alias_of
FROM unnest(%(numbers)s::bigint[]) AS number,
LATERAL (SELECT * FROM entity WHERE team_id = %(team)s AND entity_id = number OFFSET 0) AS e
WHERE e.alias_of IS NOT NULL;

-- name: names
SELECT DISTINCT name FROM entity WHERE team_id = %(team)s AND alias_of = %(entity)s ORDER BY name;
