-- name: members
-- Entities whose names have every term: each term's shortest names, checked for the other terms.
SELECT leaf.lineage_id, found.record_id AS entity_id
FROM (
    SELECT DISTINCT candidate.record_id, candidate.length
    FROM unnest(%(terms)s::text[]) AS asked (term),
    LATERAL (
        SELECT record_id, length FROM term
        WHERE team_id = %(team)s AND kind = 'entity' AND term = asked.term COLLATE "C"
        ORDER BY length, record_id
        LIMIT %(candidates)s
    ) AS candidate
) AS found,
LATERAL (
    SELECT lineage_id, score FROM community_member
    WHERE team_id = %(team)s AND entity_id = found.record_id AND alive(born, ended, %(generation)s)
    OFFSET 0
) AS leaf
WHERE cardinality(%(terms)s::text[]) = (
    SELECT count(*) FROM term
    WHERE team_id = %(team)s AND kind = 'entity' AND term = ANY (%(terms)s::text[])
      AND length = found.length AND record_id = found.record_id
)
ORDER BY found.length, leaf.score DESC, found.record_id;

-- name: titles
SELECT c.lineage_id
FROM community_summary AS s,
LATERAL (
    SELECT lineage_id, size FROM community
    WHERE team_id = %(team)s AND lineage_id = s.lineage_id AND alive(born, ended, %(generation)s)
    OFFSET 0
) AS c
WHERE s.team_id = %(team)s AND alive(s.born, s.ended, %(generation)s)
  AND strpos(lower(s.title), lower(%(text)s)) > 0
ORDER BY c.size DESC, c.lineage_id
LIMIT %(limit)s;
