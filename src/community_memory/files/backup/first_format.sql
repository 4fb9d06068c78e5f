-- name: entities
-- Entities go in first, or a relationship's keyless name could resolve to a keyed namesake.
INSERT INTO entity (team_id, entity_id, key, name, folded, type)
SELECT %(team)s, %(last)s + position, key, name, folded, type
FROM ROWS FROM (jsonb_to_recordset(%(rows)s) AS (key text, name text, folded text, type text))
     WITH ORDINALITY AS line (key, name, folded, type, position);

-- name: find_entity
SELECT coalesce(alias_of, entity_id) FROM entity WHERE team_id = %(team)s AND key = %(key)s
UNION ALL
SELECT coalesce(alias_of, entity_id) FROM entity
WHERE team_id = %(team)s AND folded = %(folded)s AND key IS NULL AND %(key)s::text IS NULL;

-- name: link
UPDATE relationship SET superseded_by = %(new)s
WHERE team_id = %(team)s AND relationship_id = %(old)s AND status = 'superseded';

-- name: versions
UPDATE relationship AS r SET version = kept.version
FROM unnest(%(numbers)s::bigint[], %(versions)s::integer[]) AS kept (relationship_id, version)
WHERE team_id = %(team)s AND r.relationship_id = kept.relationship_id;

-- name: catch_up
-- What migrations have since done to data of this age. Gives the relationships that operators hold.
WITH unfiled AS (
    INSERT INTO input (team_id, digest, members)
    SELECT team_id, 0, range_agg(int8range(relationship_id, relationship_id + 1)) FROM relationship
    WHERE team_id = %(team)s AND origin = 'imported' AND status = 'active' GROUP BY team_id
), ended_by_host AS (
    UPDATE relationship SET ended_by = 'sync'
    WHERE team_id = %(team)s AND origin = 'mirrored' AND status <> 'active'
      AND ended_by IS NULL AND superseded_by IS NULL
)
SELECT relationship_id FROM relationship WHERE team_id = %(team)s AND hold AND ended_by = 'operator';
