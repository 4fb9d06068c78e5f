-- name: settings
SELECT settings FROM team WHERE team_id = %(team)s;

-- name: predicate
SELECT name, 'one' AS cardinality FROM predicate
WHERE team_id = %(team)s AND single_valued ORDER BY folded;

-- name: source
SELECT name, authoritative FROM source WHERE team_id = %(team)s AND authoritative ORDER BY folded;

-- name: entity
SELECT name, key, type,
       CASE WHEN alias_of IS NOT NULL THEN (
           SELECT json_strip_nulls(json_build_object('name', name, 'key', key)) FROM entity
           WHERE team_id = %(team)s AND entity_id = e.alias_of
       ) END AS alias_of
FROM entity AS e WHERE team_id = %(team)s ORDER BY entity_id;

-- name: decision
SELECT public_id('rel', %(token)s, preferred_id) AS prefer FROM conflict
WHERE team_id = %(team)s AND decided_by = 'operator' ORDER BY conflict_id;

-- name: succession
SELECT public_id('rel', %(token)s, relationship_id) AS superseded,
       public_id('rel', %(token)s, superseded_by) AS by
FROM relationship WHERE team_id = %(team)s AND superseded_by IS NOT NULL ORDER BY relationship_id;

-- name: relationship
SELECT relationship_id FROM relationship WHERE team_id = %(team)s ORDER BY origin, relationship_id;

-- name: rows
SELECT json_build_array({columns})::text AS text FROM {table} WHERE team_id = %(team)s;
