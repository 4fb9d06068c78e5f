-- name: predicate
SELECT predicate_id FROM predicate WHERE team_id = %(team)s AND folded = 'description';

-- name: descriptions
-- Of a member's descriptions, the best supported, and then the newest.
SELECT best.relationship_id
FROM unnest(%(members)s::bigint[]) WITH ORDINALITY AS member (entity_id, rank),
LATERAL (
    SELECT relationship_id FROM eligible(%(team)s, now())
    WHERE subject_id = member.entity_id AND predicate_id = %(predicate)s AND object_id < 0
      AND positive
    ORDER BY tier DESC, relationship_id DESC
    LIMIT 1
) AS best
ORDER BY member.rank
LIMIT %(limit)s;
