-- name: any
SELECT EXISTS (SELECT FROM tombstone WHERE team_id = %(team)s);

-- name: analyse
-- Unless it knows that numbers are unique, the planner expects each join to multiply the rows.
ANALYZE mention (number), incoming (position);

-- name: barred
-- A statement that revives a purged relationship removes the tombstone instead.
WITH named AS NOT MATERIALIZED (
    SELECT number, folded,
           CASE WHEN kind = 'entity' THEN mention_tokens(%(team)s, key, entity_id, folded) END AS tokens
    FROM mention OFFSET 0
), found AS MATERIALIZED (
    SELECT s.position, t.*, t.hold OR NOT (%(revive)s OR s.revive IS TRUE) AS stands,
           coalesce(s.status, 'active') = 'active'
           AND t.detail = detail_hash(s.variant, s.value_id, author.folded, NULL) AS restates
    FROM incoming AS s
    JOIN named AS head ON head.number = s.subject
    JOIN mention AS verb ON verb.number = s.predicate
    JOIN mention AS author ON author.number = s.profile
    JOIN mention AS cited ON cited.number = s.source
    LEFT JOIN named AS tail ON tail.number = s.object,
    LATERAL (
        SELECT * FROM tombstone
        WHERE team_id = %(team)s AND (hold OR NOT %(only_holds)s) AND triple = ANY (ARRAY(
            SELECT unnest(ARRAY[
                triple_hash(one, verb.folded, other, s.positive),
                CASE WHEN s.undirected THEN triple_hash(other, verb.folded, one, s.positive) END])
            FROM unnest(head.tokens) AS one, unnest(coalesce(tail.tokens, ARRAY[s.value_token])) AS other))
        OFFSET 0
    ) AS t
    WHERE %(whole_triple)s OR t.detail IN (
        0, detail_hash(s.variant, s.value_id, author.folded, NULL),
        detail_hash(s.variant, s.value_id, author.folded, cited.folded))
), lifted AS (
    DELETE FROM tombstone
    WHERE team_id = %(team)s AND NOT hold
      AND relationship_id IN (SELECT relationship_id FROM found WHERE NOT stands)
)
SELECT DISTINCT ON (position) position, hold, relationship_id, restates
FROM found WHERE stands ORDER BY position, hold DESC, detail = 0 DESC, restates DESC;

-- name: set_aside
UPDATE mention SET creates = false, resolved = 0, type = NULL, name = NULL
WHERE number IN (
    SELECT unnest(ARRAY[profile, subject, predicate, object, source]) FROM incoming
    WHERE position = ANY (%(positions)s::integer[])
    EXCEPT
    SELECT unnest(ARRAY[profile, subject, predicate, object, source]) FROM incoming
    WHERE position <> ALL (%(positions)s::integer[]));

-- name: values
SELECT relationship_id, value FROM relationship
WHERE team_id = %(team)s AND relationship_id = ANY (%(numbers)s::bigint[]);

-- name: keep
WITH filed AS MATERIALIZED (
    SELECT range_agg(members) AS members FROM input WHERE team_id = %(team)s
)
INSERT INTO tombstone AS old (team_id, triple, detail, hold, relationship_id)
SELECT DISTINCT ON (2, 3) %(team)s, triple, detail_hash(
           r.variant, least(r.object_id, 0),
           (SELECT name FROM profile WHERE team_id = %(team)s AND profile_id = r.profile_id),
           (SELECT folded FROM source
            WHERE team_id = %(team)s AND source_id = %(source)s::bigint AND NOT r.hold)),
       r.hold, r.relationship_id
FROM unnest(%(numbers)s::bigint[], %(tokens)s::bytea[]) AS given (number, token), LATERAL (
    SELECT * FROM relationship WHERE team_id = %(team)s AND relationship_id = number OFFSET 0
) AS r, LATERAL triple_hashes(r, given.token) AS triple
WHERE r.hold OR r.origin <> 'remembered' OR r.relationship_id <@ (SELECT members FROM filed)
ORDER BY 2, 3, r.hold DESC, r.status
ON CONFLICT (team_id, triple, detail) DO UPDATE SET hold = old.hold OR excluded.hold;

-- name: hold
INSERT INTO tombstone (team_id, triple, detail, hold, relationship_id)
SELECT %(team)s, triple, 0, true, r.relationship_id
FROM unnest(%(numbers)s::bigint[], %(tokens)s::bytea[]) AS given (number, token), LATERAL (
    SELECT * FROM relationship WHERE team_id = %(team)s AND relationship_id = number OFFSET 0
) AS r, LATERAL triple_hashes(r, given.token) AS triple
ON CONFLICT DO NOTHING;

-- name: holding
SELECT DISTINCT relationship_id FROM tombstone WHERE team_id = %(team)s AND detail = 0;

-- name: holders
SELECT DISTINCT relationship_id FROM tombstone
WHERE team_id = %(team)s AND detail = 0 AND triple = ANY (ARRAY(
    SELECT triple_hashes(r, (%(tokens)s::bytea[])[1]) FROM relationship AS r
    WHERE team_id = %(team)s AND relationship_id = ANY (%(numbers)s::bigint[])));

-- name: lift
-- With the holds that the triple's purged relationships had of their own.
DELETE FROM tombstone
WHERE team_id = %(team)s AND hold AND triple IN (
    SELECT triple FROM tombstone
    WHERE team_id = %(team)s AND relationship_id = ANY (%(numbers)s::bigint[]));
