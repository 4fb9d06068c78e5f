-- Each LATERAL with LIMIT or OFFSET 0 is one index probe, whatever the planner's estimates.

-- name: touching
SELECT r.*
FROM unnest(%(entities)s::bigint[], %(reaches)s::integer[]) AS asked (entity, reach), LATERAL (
    (SELECT * FROM candidates(%(team)s, %(at)s, %(only)s) WHERE subject_id = entity LIMIT reach)
    UNION ALL
    (SELECT * FROM candidates(%(team)s, %(at)s, %(only)s)
     WHERE object_id = entity AND object_id > 0 LIMIT reach)
) AS r;

-- name: touching_by_predicate
SELECT r.*
FROM unnest(%(entities)s::bigint[], %(reaches)s::integer[]) AS asked (entity, reach),
unnest(%(predicates)s::integer[]) AS wanted, LATERAL (
    (SELECT * FROM candidates(%(team)s, %(at)s, %(only)s)
     WHERE subject_id = entity AND predicate_id = wanted LIMIT reach)
    UNION ALL
    (SELECT * FROM candidates(%(team)s, %(at)s, %(only)s)
     WHERE object_id = entity AND object_id > 0 AND predicate_id = wanted LIMIT reach)
) AS r;

-- name: joining
-- By way of each predicate that the subject uses, so that a hub's links aren't read one by one.
WITH RECURSIVE used (entity, predicate, step) AS (
    SELECT unnest(%(subjects)s::bigint[]), 0, 0
    UNION ALL
    SELECT entity, next.predicate_id, step + 1
    FROM used, LATERAL (
        SELECT predicate_id FROM relationship
        WHERE team_id = %(team)s AND subject_id = entity AND predicate_id > predicate
        ORDER BY predicate_id
        LIMIT 1
    ) AS next
    WHERE step < %(reach)s
)
SELECT r.*
FROM used, unnest(%(objects)s::bigint[]) AS other, LATERAL (
    SELECT * FROM candidates(%(team)s, %(at)s, %(only)s)
    WHERE subject_id = entity AND predicate_id = predicate AND object_id = other
    LIMIT %(reach)s
) AS r
WHERE step > 0 AND other <> entity;

-- name: numbered
SELECT r.*
FROM unnest(%(numbers)s::bigint[]) AS number, LATERAL (
    SELECT * FROM candidates(%(team)s, %(at)s, %(only)s) WHERE relationship_id = number OFFSET 0
) AS r;

-- name: with_predicate
SELECT r.*
FROM unnest(%(predicates)s::integer[]) AS wanted, LATERAL (
    SELECT * FROM candidates(%(team)s, %(at)s, %(only)s)
    WHERE predicate_id = wanted AND predicate_id > 0
    LIMIT %(reach)s
) AS r;

-- name: hypotheses
SELECT r.*
FROM unnest(%(entities)s::bigint[]) AS entity, LATERAL (
    (SELECT * FROM hypotheses(%(team)s, %(at)s, %(only)s) WHERE subject_id = entity LIMIT %(reach)s)
    UNION ALL
    (SELECT * FROM hypotheses(%(team)s, %(at)s, %(only)s) WHERE object_id = entity LIMIT %(reach)s)
) AS r
UNION ALL
SELECT r.*
FROM unnest(%(numbers)s::bigint[]) AS number, LATERAL (
    SELECT * FROM hypotheses(%(team)s, %(at)s, %(only)s) WHERE relationship_id = number OFFSET 0
) AS r
UNION ALL
SELECT r.*
FROM (SELECT * FROM hypotheses(%(team)s, %(at)s, %(only)s) ORDER BY subject_id LIMIT %(scanned)s) AS r
WHERE predicate_id = ANY (%(predicates)s::integer[]);
