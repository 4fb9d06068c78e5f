-- OFFSET 0 keeps a subquery an index probe for each row, whatever the planner guesses of the team.

-- name: add_profiles
INSERT INTO profile (team_id, profile_id, name)
SELECT %(team)s,
       (SELECT coalesce(max(profile_id), 0) FROM profile WHERE team_id = %(team)s)
           + row_number() OVER (ORDER BY folded),
       folded
FROM (SELECT DISTINCT folded FROM mention WHERE kind = 'profile' AND creates) AS m
WHERE NOT EXISTS (SELECT FROM profile WHERE team_id = %(team)s AND name = m.folded OFFSET 0);

-- name: add_predicates
INSERT INTO predicate (team_id, predicate_id, name, folded)
SELECT %(team)s, %(last)s + row_number() OVER (ORDER BY number), name, folded
FROM (
    SELECT DISTINCT ON (folded) number, name, folded
    FROM mention AS m
    WHERE kind = 'predicate' AND creates
      AND NOT EXISTS (SELECT FROM predicate WHERE team_id = %(team)s AND folded = m.folded OFFSET 0)
    ORDER BY folded, number
) AS first;

-- name: add_sources
INSERT INTO source (team_id, source_id, name, folded)
SELECT %(team)s, %(last)s + row_number() OVER (ORDER BY number), name, folded
FROM (
    SELECT DISTINCT ON (folded) number, name, folded
    FROM mention AS m
    WHERE kind = 'source' AND creates
      AND NOT EXISTS (SELECT FROM source WHERE team_id = %(team)s AND folded = m.folded OFFSET 0)
    ORDER BY folded, number
) AS first;

-- name: add_keyed_entities
-- One that is never given a name goes by its key.
INSERT INTO entity (team_id, entity_id, key, name, folded, type)
SELECT %(team)s, %(last)s + row_number() OVER (ORDER BY number), key, coalesce(name, key), folded,
       type
FROM (
    SELECT DISTINCT ON (key) number, key, name, folded, type
    FROM mention AS m
    WHERE key IS NOT NULL AND creates
      AND NOT EXISTS (SELECT FROM entity WHERE team_id = %(team)s AND key = m.key OFFSET 0)
      AND (entity_id IS NULL OR NOT EXISTS (
          SELECT FROM entity WHERE team_id = %(team)s AND entity_id = m.entity_id OFFSET 0))
    ORDER BY key, name IS NULL, number
) AS first;

-- name: add_keyless_entities
-- The mention that makes an entity is resolved here, which spares it a look in the index. Its rank
-- among the makers gives the entity's number, and width_bucket finds that by binary search.
WITH first AS MATERIALIZED (
    SELECT DISTINCT ON (folded) number, name, folded, type
    FROM mention AS m
    WHERE kind = 'entity' AND key IS NULL AND creates
      AND (%(last)s = 0 OR NOT EXISTS (
          SELECT FROM entity WHERE team_id = %(team)s AND folded = m.folded OFFSET 0))
    ORDER BY folded, number
), added AS (
    INSERT INTO entity (team_id, entity_id, name, folded, type)
    SELECT %(team)s, %(last)s + row_number() OVER (ORDER BY number), name, folded, type FROM first
), makers AS MATERIALIZED (
    SELECT ARRAY(SELECT number FROM first ORDER BY number) AS numbers
)
UPDATE mention
SET resolved = %(last)s::bigint + width_bucket(number, (SELECT numbers FROM makers))
WHERE number = (SELECT numbers FROM makers)[width_bucket(number, (SELECT numbers FROM makers))];

-- name: resolve
UPDATE mention AS m
SET resolved = CASE
    WHEN kind = 'profile' THEN
        (SELECT profile_id FROM profile WHERE team_id = %(team)s AND name = m.folded)
    WHEN kind = 'predicate' THEN
        (SELECT predicate_id FROM predicate WHERE team_id = %(team)s AND folded = m.folded)
    WHEN kind = 'source' THEN
        coalesce((SELECT source_id FROM source WHERE team_id = %(team)s AND folded = m.folded), 0)
    ELSE (SELECT * FROM entity_meant(%(team)s, m.key, m.entity_id, m.folded))
END
WHERE resolved IS NULL;

-- name: first_unresolved
SELECT place, name, folded, key FROM mention WHERE resolved IS NULL ORDER BY number LIMIT 1;

-- name: keys
SELECT key FROM entity WHERE team_id = %(team)s AND folded = %(folded)s ORDER BY key;

-- name: fill_types
-- The first type that an entity is given stays.
INSERT INTO entity (team_id, entity_id, name, folded, type)
SELECT DISTINCT ON (e.entity_id) %(team)s, e.entity_id, e.name, e.folded, m.type
FROM mention AS m,
     LATERAL (SELECT * FROM entity WHERE team_id = %(team)s AND entity_id = m.resolved OFFSET 0) AS e
WHERE m.type IS NOT NULL AND m.creates AND e.type IS NULL
ORDER BY e.entity_id, m.number
ON CONFLICT (team_id, entity_id) DO UPDATE SET type = excluded.type;

-- name: respelt
-- The mentions that spell a name otherwise than its record does, as JSON. NULL if there are none.
SELECT jsonb_object_agg(number, name)::text FROM mention AS m
WHERE name IS NOT NULL AND CASE kind
    WHEN 'entity' THEN (SELECT folded = m.folded AND name <> m.name FROM entity
                        WHERE team_id = %(team)s AND entity_id = m.resolved)
    WHEN 'predicate' THEN (SELECT name <> m.name FROM predicate
                           WHERE team_id = %(team)s AND predicate_id = m.resolved) END;
