-- name: span
-- Sequences have no gaps, and only the oldest are pruned, so the first one kept shows how many went.
SELECT change_sequence AS latest,
       coalesce((
           SELECT sequence - 1 FROM change WHERE team_id = %(team)s ORDER BY sequence LIMIT 1
       ), change_sequence) AS pruned
FROM team WHERE team_id = %(team)s;

-- name: after
SELECT c.sequence, c.changed_at, c.added, c.relationship_id, c.entity_id,
       EXISTS (
           SELECT FROM eligible(%(team)s, now()) WHERE relationship_id = c.relationship_id OFFSET 0
       ) AS eligible,
       (SELECT alias_of FROM entity WHERE team_id = %(team)s AND entity_id = c.entity_id) AS alias_of
FROM change AS c
WHERE c.team_id = %(team)s AND c.sequence > %(after)s AND c.sequence <= %(after)s::bigint + %(limit)s
ORDER BY c.sequence;
