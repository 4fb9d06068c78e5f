-- name: links
SELECT * FROM sample_links(
    %(team)s, %(at)s, %(entities)s::bigint[], %(preferred)s::integer[], %(fan)s
);

-- name: namesakes
-- For each term, the entities whose names have it, unless there are too many for it to mean much.
SELECT asked.term, found.records, found.lengths
FROM unnest(%(terms)s::text[]) AS asked (term), LATERAL (
    SELECT array_agg(record_id) AS records, array_agg(length) AS lengths
    FROM (
        SELECT record_id, length FROM term
        WHERE team_id = %(team)s AND kind = 'e' AND term = asked.term COLLATE "C"
        LIMIT %(most)s + 1
    ) AS first
) AS found
WHERE cardinality(found.records) <= %(most)s;
