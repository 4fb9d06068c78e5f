-- name: count
SELECT count(*)
FROM unnest(%(entities)s::bigint[]) AS entity, unnest(%(predicates)s::integer[]) AS wanted, LATERAL (
    (SELECT FROM relationship
     WHERE team_id = %(team)s AND subject_id = entity AND predicate_id = wanted LIMIT %(reach)s)
    UNION ALL
    (SELECT FROM relationship
     WHERE team_id = %(team)s AND object_id = entity AND object_id > 0 AND predicate_id = wanted
     LIMIT %(reach)s)
) AS r;

-- name: links
SELECT r.*
FROM unnest(%(entities)s::bigint[]) AS entity, unnest(%(predicates)s::integer[]) AS wanted, LATERAL (
    SELECT * FROM candidates(%(team)s, %(at)s, %(only)s)
    WHERE subject_id = entity AND predicate_id = wanted
    UNION ALL
    SELECT * FROM candidates(%(team)s, %(at)s, %(only)s)
    WHERE object_id = entity AND object_id > 0 AND predicate_id = wanted
    OFFSET 0
) AS r
LIMIT %(reach)s;

-- name: between
SELECT r.*
FROM unnest(%(ends)s::bigint[]) AS far, unnest(%(entities)s::bigint[]) AS entity,
unnest(%(predicates)s::integer[]) AS wanted, LATERAL (VALUES (far, entity), (entity, far)) AS pair (a, b),
LATERAL (
    SELECT * FROM candidates(%(team)s, %(at)s, %(only)s)
    WHERE subject_id = pair.a AND predicate_id = wanted AND object_id = pair.b
    OFFSET 0
) AS r;
