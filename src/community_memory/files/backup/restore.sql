-- name: aliases
SELECT key, CASE WHEN key IS NULL THEN folded END AS folded
FROM entity WHERE team_id = %(team)s AND alias_of IS NOT NULL;

-- name: add_entities
-- Entities go in first. Otherwise a relationship's keyless name could resolve to a keyed entity
-- of the same name.
WITH added AS (
    INSERT INTO entity (team_id, entity_id, key, name, folded, type)
    SELECT %(team)s, %(last)s + row_number() OVER (ORDER BY position), key, name, folded, type
    FROM ROWS FROM (jsonb_to_recordset(%(rows)s) AS (key text, name text, folded text, type text))
         WITH ORDINALITY AS line (key, name, folded, type, position)
    WHERE CASE WHEN key IS NULL THEN NOT EXISTS (
                   SELECT FROM entity WHERE team_id = %(team)s AND folded = line.folded AND key IS NULL
                   OFFSET 0)
               ELSE NOT EXISTS (SELECT FROM entity WHERE team_id = %(team)s AND key = line.key OFFSET 0)
          END
    ON CONFLICT DO NOTHING
    RETURNING entity_id
)
SELECT coalesce(max(entity_id), %(last)s) FROM added;

-- name: find_entity
SELECT coalesce(alias_of, entity_id) FROM entity WHERE team_id = %(team)s AND key = %(key)s
UNION ALL
SELECT coalesce(alias_of, entity_id) FROM entity
WHERE team_id = %(team)s AND folded = %(folded)s AND key IS NULL;

-- name: link
UPDATE relationship SET superseded_by = %(new)s
WHERE team_id = %(team)s AND relationship_id = %(old)s AND status = 'superseded';

-- name: set_versions
UPDATE relationship AS r SET version = kept.version
FROM unnest(%(numbers)s::bigint[], %(versions)s::integer[]) AS kept (relationship_id, version)
WHERE team_id = %(team)s AND r.relationship_id = kept.relationship_id;

-- name: create_restored
CREATE TEMPORARY TABLE restored (relationship_id bigint) ON COMMIT DROP;

-- name: note_restored
INSERT INTO restored SELECT existing_id FROM stated WHERE existing_id IS NOT NULL;

-- name: unrestored
SELECT relationship_id FROM relationship
WHERE team_id = %(team)s AND status = 'active' AND origin = 'imported'
  AND relationship_id <= %(last)s
EXCEPT
SELECT relationship_id FROM restored;
