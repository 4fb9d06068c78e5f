-- name: members
-- Entities whose names have every term: each term's shortest names, checked for the other terms.
-- An alias leads to its entity, and is a member itself only until the run after its merge.
SELECT leaf.lineage_id, leaf.entity_id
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
    SELECT unnest(ARRAY[entity_id, alias_of]) AS entity_id FROM entity
    WHERE team_id = %(team)s AND entity_id = found.record_id
    OFFSET 0
) AS meant,
LATERAL (
    SELECT lineage_id, entity_id, score FROM community_member
    WHERE team_id = %(team)s AND entity_id = meant.entity_id AND alive(born, ended, %(generation)s)
    OFFSET 0
) AS leaf
WHERE cardinality(%(terms)s::text[]) = (
    SELECT count(*) FROM term
    WHERE team_id = %(team)s AND kind = 'entity' AND term = ANY (%(terms)s::text[])
      AND length = found.length AND record_id = found.record_id
)
GROUP BY leaf.lineage_id, leaf.entity_id, leaf.score
ORDER BY min(found.length), leaf.score DESC, leaf.entity_id;

-- name: titles
-- lower() can be trusted only with ASCII, so any other title is given back for Python to judge.
SELECT lineage_id, title FROM community_summary
WHERE team_id = %(team)s AND alive(born, ended, %(generation)s)
  AND (octet_length(title) > length(title) OR strpos(lower(title COLLATE "C"), %(plain)s) > 0);

-- name: largest
SELECT c.lineage_id
FROM unnest(%(lineages)s::bigint[]) AS asked (lineage_id),
LATERAL (
    SELECT lineage_id, size FROM community
    WHERE team_id = %(team)s AND lineage_id = asked.lineage_id
      AND alive(born, ended, %(generation)s)
    OFFSET 0
) AS c
ORDER BY c.size DESC, c.lineage_id
LIMIT %(limit)s;
