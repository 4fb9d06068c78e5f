-- name: predicate
SELECT predicate_id FROM predicate WHERE team_id = %(team)s AND folded = %(folded)s;

-- name: with_terms
-- From the texts that have the first term, which is the longest and so likely to be the rarest.
SELECT r.*, (
    SELECT left(value, %(chars)s) FROM relationship
    WHERE team_id = %(team)s AND relationship_id = r.relationship_id
) AS text
FROM (
    SELECT record_id FROM term
    WHERE team_id = %(team)s AND kind = 'r' AND term = (%(terms)s::text[])[1] COLLATE "C"
    LIMIT %(scanned)s
) AS found, LATERAL (
    SELECT * FROM candidates(%(team)s, %(at)s, %(only)s) WHERE relationship_id = record_id OFFSET 0
) AS r
WHERE r.predicate_id = %(predicate)s AND r.object_id < 0
ORDER BY r.relationship_id DESC
LIMIT %(notes)s;
