-- name: entities_above
SELECT entity_id, name FROM entity WHERE team_id = %(team)s AND entity_id > %(above)s;

-- name: predicates_above
SELECT predicate_id, name FROM predicate WHERE team_id = %(team)s AND predicate_id > %(above)s;

-- name: entity_texts
SELECT number, e.name
FROM unnest(%(numbers)s::bigint[]) AS number, LATERAL (
    SELECT name FROM entity WHERE team_id = %(team)s AND entity_id = number OFFSET 0
) AS e;

-- name: predicate_texts
SELECT predicate_id, name FROM predicate
WHERE team_id = %(team)s AND predicate_id = ANY (%(numbers)s::integer[]);

-- name: relationship_texts
SELECT number, t.text
FROM unnest(%(numbers)s::bigint[]) AS number, LATERAL (
    SELECT value FROM relationship
    WHERE team_id = %(team)s AND relationship_id = number AND value IS NOT NULL
    UNION ALL
    SELECT text FROM evidence WHERE team_id = %(team)s AND relationship_id = number
    OFFSET 0
) AS t (text);

-- name: add_new
-- In the index's order, and with no check for conflicts, which would double the cost.
INSERT INTO term (team_id, kind, term, length, record_id)
SELECT %(team)s, %(kind)s::"char", term, length, record_id
FROM unpack_terms(%(numbers)s, %(lines)s)
ORDER BY term COLLATE "C", length, record_id;

-- name: add
INSERT INTO term (team_id, kind, term, length, record_id)
SELECT %(team)s, %(kind)s::"char", term, length, record_id
FROM unpack_terms(%(numbers)s, %(lines)s)
ORDER BY term COLLATE "C", length, record_id
ON CONFLICT DO NOTHING;

-- name: remove
DELETE FROM term WHERE ctid = ANY (ARRAY(
    SELECT found.ctid
    FROM unpack_terms(%(numbers)s, %(lines)s) AS gone, LATERAL (
        SELECT ctid FROM term AS t
        WHERE t.team_id = %(team)s AND t.kind = %(kind)s::"char"
          AND t.term = gone.term COLLATE "C" AND t.length = gone.length
          AND t.record_id = gone.record_id
        OFFSET 0
    ) AS found
));

-- name: clear
DELETE FROM term WHERE team_id = %(team)s;

-- name: all_relationship_texts
SELECT relationship_id, value FROM relationship WHERE team_id = %(team)s AND value IS NOT NULL
UNION ALL
SELECT relationship_id, text FROM evidence WHERE team_id = %(team)s;
