-- name: predicates
SELECT predicate_id, name FROM predicate
WHERE team_id = %(team)s AND predicate_id = ANY(%(numbers)s::integer[])
ORDER BY folded;

-- name: entities
-- Three JSON arrays are parsed far faster than as many rows.
SELECT json_agg(entity_id) AS numbers, json_agg(name) AS names, json_agg(key) AS keys
FROM entity
WHERE team_id = %(team)s AND entity_id = ANY(%(numbers)s::bigint[]);
