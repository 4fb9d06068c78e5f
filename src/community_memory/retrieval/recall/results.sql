-- name: equivalents
-- For each claim, the eligible relationships that make it. Claims are numbered from 1.
SELECT claim.number, r.relationship_id
FROM unnest(
    %(subjects)s::bigint[], %(predicates)s::integer[], %(objects)s::bigint[], %(variants)s::bigint[]
) WITH ORDINALITY AS claim (subject, predicate, object, variant, number), LATERAL (
    SELECT relationship_id FROM eligible(%(team)s, %(at)s) AS e
    WHERE subject_id = claim.subject AND predicate_id = claim.predicate
      AND object_id = claim.object AND variant = claim.variant
      AND (%(only)s::filters IS NULL OR EXISTS (
          SELECT FROM candidates(%(team)s, %(at)s, %(only)s) AS passing
          WHERE passing.relationship_id = e.relationship_id OFFSET 0))
    OFFSET 0
) AS r
ORDER BY r.relationship_id;

-- name: evidence
SELECT number, e.text
FROM unnest(%(numbers)s::bigint[]) AS number, LATERAL (
    SELECT text FROM evidence WHERE team_id = %(team)s AND relationship_id = number
    ORDER BY digest
    LIMIT %(each)s
) AS e;

-- name: disputes
-- The unresolved conflicts that these relationships are in, in the order given, each with its first.
SELECT r.conflict_id, (array_agg(number ORDER BY place))[1] AS matched
FROM unnest(%(numbers)s::bigint[]) WITH ORDINALITY AS asked (number, place), LATERAL (
    SELECT conflict_id FROM relationship
    WHERE team_id = %(team)s AND relationship_id = number
    OFFSET 0
) AS r, LATERAL (
    SELECT FROM conflict
    WHERE team_id = %(team)s AND conflict_id = r.conflict_id AND preferred_id IS NULL
    OFFSET 0
) AS unresolved
GROUP BY r.conflict_id
ORDER BY min(place);
