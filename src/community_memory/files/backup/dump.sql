-- name: single_valued
SELECT name FROM predicate WHERE team_id = %(team)s AND single_valued ORDER BY folded;

-- name: authoritative
SELECT name FROM source WHERE team_id = %(team)s AND authoritative ORDER BY folded;

-- name: entities
SELECT name, key, type,
       CASE WHEN alias_of IS NOT NULL THEN (
           SELECT jsonb_build_object('name', name, 'key', key) FROM entity
           WHERE team_id = %(team)s AND entity_id = e.alias_of
       ) END AS alias_of
FROM entity AS e WHERE team_id = %(team)s ORDER BY entity_id;

-- name: decisions
SELECT preferred_id FROM conflict
WHERE team_id = %(team)s AND decided_by = 'operator' ORDER BY conflict_id;

-- name: successions
SELECT relationship_id, superseded_by FROM relationship
WHERE team_id = %(team)s AND superseded_by IS NOT NULL ORDER BY relationship_id;

-- name: relationships
SELECT relationship_id FROM relationship WHERE team_id = %(team)s ORDER BY origin, relationship_id;
