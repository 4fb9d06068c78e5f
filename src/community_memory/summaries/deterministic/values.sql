-- name: any
-- ORDER BY makes the planner use the index relationship_quotable, and not scan the team.
SELECT true FROM relationship
WHERE team_id = %(team)s AND is_quotable(positive, value)
ORDER BY predicate_id
LIMIT 1;

-- name: of_members
-- Where several profiles state the same value, the first statement stands for them all.
SELECT r.*
FROM unnest(%(members)s) AS member (entity_id),
coalesce(%(at)s::timestamptz, statement_timestamp()) AS at,
LATERAL (
    SELECT DISTINCT ON (predicate_id, object_id)
           subject_id, predicate_id, object_id, relationship_id, version,
           lapses_at(valid_to, held_during, at) AS lapses_at
    FROM (
        -- OFFSET 0 keeps the planner from scanning the team's values for each member.
        SELECT * FROM eligible(%(team)s, at) WHERE subject_id = member.entity_id AND object_id < 0
        OFFSET 0
    ) AS stated
    WHERE is_quotable(positive, value)
    ORDER BY predicate_id, object_id, relationship_id
) AS r;

-- name: counts
-- How many of the team's entities have each of the values and, with a NULL object, any value.
SELECT predicate_id, object_id, count(DISTINCT subject_id) AS holders, min(value) AS value
FROM eligible(%(team)s, coalesce(%(at)s::timestamptz, statement_timestamp()))
WHERE predicate_id = ANY(%(predicates)s::integer[]) AND is_quotable(positive, value)
GROUP BY predicate_id, ROLLUP (object_id)
HAVING object_id IS NULL OR object_id = ANY(%(hubs)b::bigint[]);

-- name: by_number
SELECT subject_id, predicate_id, object_id, relationship_id, version,
       lapses_at(valid_to, held_during, at) AS lapses_at
FROM unnest(%(numbers)s) AS wanted (number),
coalesce(%(at)s::timestamptz, statement_timestamp()) AS at,
LATERAL (SELECT * FROM eligible(%(team)s, at) WHERE relationship_id = wanted.number OFFSET 0) AS r;

-- name: texts
SELECT object_id, value FROM relationship
WHERE team_id = %(team)s AND relationship_id = ANY(%(numbers)s::bigint[]);
