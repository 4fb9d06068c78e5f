-- name: predicates
SELECT predicate_id, name, (
    SELECT true FROM relationship
    WHERE team_id = %(team)s AND predicate_id = predicate.predicate_id AND undirected
    LIMIT 1
) IS NOT NULL AS undirected
FROM predicate
WHERE team_id = %(team)s AND predicate_id = ANY(%(numbers)s::integer[])
ORDER BY folded;

-- name: entities
-- A JSON array for each column is parsed far faster than a row for each entity.
SELECT json_agg(entity_id), json_agg(name), json_agg(key), json_agg(type)
FROM entity
WHERE team_id = %(team)s AND entity_id = ANY(%(numbers)s::bigint[]);
