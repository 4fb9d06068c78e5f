-- name: held
-- A probe for each kind. With `kind = ANY (…)`, PostgreSQL 15 would read all of the team's terms.
SELECT DISTINCT sought
FROM unnest(%(terms)s::text[]) AS sought, unnest('{e,p,r}'::"char"[]) AS asked, LATERAL (
    SELECT FROM term WHERE team_id = %(team)s AND kind = asked AND term = sought COLLATE "C" LIMIT 1
) AS found;

-- name: starting
-- The distinct terms with each prefix, at one index probe each.
WITH RECURSIVE found (kind, prefix, term, step) AS (
    SELECT kind, prefix, prefix COLLATE "C", 0
    FROM unnest('{e,p,r}'::"char"[]) AS kind, unnest(%(prefixes)s::text[]) AS prefix
    UNION ALL
    SELECT found.kind, prefix, next.term, step + 1
    FROM found, LATERAL (
        SELECT t.term FROM term AS t
        WHERE t.team_id = %(team)s AND t.kind = found.kind AND t.term > found.term
        ORDER BY t.term
        LIMIT 1
    ) AS next
    WHERE step < %(most)s AND starts_with(next.term, prefix)
)
SELECT DISTINCT term FROM found WHERE step > 0;

-- name: texts_with
-- A few texts that have all of the terms, from records that the recall can see.
SELECT left(t.text, 10000)
FROM unnest('{e,p,r}'::"char"[]) AS asked, unnest(%(terms)s::text[]) AS first, LATERAL (
    SELECT record_id, length FROM term
    WHERE team_id = %(team)s AND kind = asked AND term = first COLLATE "C"
    ORDER BY length, record_id
    LIMIT %(sampled)s
) AS found, LATERAL (
    SELECT name FROM entity
    WHERE asked = 'e' AND team_id = %(team)s AND entity_id = found.record_id AND EXISTS (
        SELECT FROM candidates(%(team)s, %(at)s, %(only)s)
        WHERE subject_id = CASE WHEN alias_of IS NULL THEN entity_id ELSE alias_of END
        UNION ALL
        SELECT FROM candidates(%(team)s, %(at)s, %(only)s)
        WHERE object_id = CASE WHEN alias_of IS NULL THEN entity_id ELSE alias_of END AND object_id > 0
        OFFSET 0)
    UNION ALL
    SELECT name FROM predicate
    WHERE asked = 'p' AND team_id = %(team)s AND predicate_id = found.record_id
    UNION ALL
    SELECT own.text
    FROM candidates(%(team)s, %(at)s, %(only)s) AS r, LATERAL (
        SELECT value FROM relationship
        WHERE team_id = %(team)s AND relationship_id = r.relationship_id AND value IS NOT NULL
        UNION ALL
        SELECT text FROM evidence WHERE team_id = %(team)s AND relationship_id = r.relationship_id
        LIMIT 3
    ) AS own (text)
    WHERE asked = 'r' AND r.relationship_id = found.record_id
    OFFSET 0
) AS t (text)
WHERE NOT EXISTS (
    SELECT FROM unnest(%(terms)s::text[]) AS other
    WHERE NOT EXISTS (
        SELECT FROM term
        WHERE team_id = %(team)s AND kind = asked AND term = other COLLATE "C"
          AND length = found.length AND record_id = found.record_id
        OFFSET 0))
LIMIT 5;
