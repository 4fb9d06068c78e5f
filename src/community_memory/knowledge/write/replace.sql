-- name: first_ended
-- Of the statements that replace the same things, the last says what holds. An earlier one that has
-- ended is only a history being sent again. One that is on hold replaces nothing.
SELECT relationship_id
FROM (
    SELECT DISTINCT ON (1, 2, 3, 4, 5)
           s.profile_id, s.given_subject_id, s.predicate_id, s.replaces_in,
           CASE WHEN NOT s.positive THEN s.object_id END,
           s.position, r.relationship_id, r.status, r.hold
    FROM stated AS s, LATERAL identified(
        %(team)s, s.subject_id, s.predicate_id, s.object_id, s.variant, s.profile_id) AS r
    WHERE s.replaces_in IS NOT NULL AND coalesce(s.status, 'active') = 'active'
    ORDER BY 1, 2, 3, 4, 5, s.position DESC
) AS last
WHERE status <> 'active' AND NOT hold
ORDER BY position LIMIT 1;

-- name: last_positions
-- Stating an accepted relationship as a candidate doesn't count.
SELECT r.relationship_id, max(s.position)
FROM stated AS s, LATERAL identified(
    %(team)s, s.subject_id, s.predicate_id, s.object_id, s.variant, s.profile_id) AS r
WHERE s.predicate_id = ANY (ARRAY(
        SELECT DISTINCT predicate_id FROM stated WHERE replaces_in IS NOT NULL))
  AND r.status = 'active'
  AND (s.replaces_in IS NOT NULL OR NOT (is_accepted_tier(r.tier) AND is_tentative(s.stated_tier)))
GROUP BY 1;

-- name: replacements
SELECT s.position, s.given_subject_id AS subject_id, s.predicate_id, s.replaces_in,
       r.relationship_id, is_accepted_tier(r.tier) AND NOT is_tentative(s.stated_tier) AS accepted,
       s.predicate_id = ANY (ARRAY(
           SELECT predicate_id FROM predicate WHERE team_id = %(team)s AND single_valued
       )) AS single_valued
FROM stated AS s, LATERAL identified(
    %(team)s, s.subject_id, s.predicate_id, s.object_id, s.variant, s.profile_id) AS r
WHERE s.replaces_in IS NOT NULL AND r.status = 'active'
ORDER BY s.position;

-- name: claims
SELECT r.relationship_id, r.profile_id, r.subject_id, r.predicate_id, r.object_id, r.undirected,
       r.scope, r.positive, is_accepted_tier(r.tier) AS accepted, r.valid_from, r.valid_to,
       r.conflict_id
FROM unnest(%(subjects)s::bigint[], %(predicates)s::integer[]) AS q (subject_id, predicate_id),
     LATERAL about(%(team)s, q.subject_id, q.predicate_id, NULL) AS r
WHERE r.status = 'active';

-- name: dispute
WITH pair AS (
    SELECT * FROM unnest(%(numbers)s::bigint[], %(rivals)s::bigint[]) AS pair (number, rival)
), noted AS (
    INSERT INTO dispute (team_id, relationship_id, rival_id)
    SELECT %(team)s, number, rival FROM pair UNION ALL SELECT %(team)s, rival, number FROM pair
    ON CONFLICT DO NOTHING
)
INSERT INTO touched
SELECT NULL, subject_id, predicate_id, object_id, false FROM relationship
WHERE team_id = %(team)s AND relationship_id = ANY (%(numbers)s::bigint[]);

-- name: add_parts
-- Gives each relationship with its copy. The profile may have that copy already: an earlier change
-- may have left the same times, and been undone. One that was retracted stays so.
-- A full join can't be a nested loop, which would be quadratic.
WITH part AS MATERIALIZED (
    SELECT DISTINCT ON (r.subject_id, r.predicate_id, r.object_id, new_variant, r.profile_id)
           r.*, given.since, given.until, %(last)s + given.place AS number,
           CASE WHEN r.undirected THEN ~given.variant ELSE given.variant END AS new_variant
    FROM unnest(%(numbers)s::bigint[], %(variants)s::bigint[], %(starts)s::timestamptz[],
                %(ends)s::timestamptz[]) WITH ORDINALITY AS given (id, variant, since, until, place),
    LATERAL (
        SELECT * FROM relationship WHERE team_id = %(team)s AND relationship_id = given.id OFFSET 0
    ) AS r
), added AS (
    INSERT INTO relationship AS old (
        team_id, relationship_id, profile_id, subject_id, predicate_id, object_id, variant, value,
        positive, scope, valid_from, valid_to, status, stated_tier, tier, source_ids, origin,
        host_id, host_version, undirected, spelling, stated_at, revised_at, revised_in, part_of
    )
    SELECT team_id, number, profile_id, subject_id, predicate_id, object_id, new_variant, value,
           positive, scope, since, until, 'active', stated_tier, tier, source_ids, origin,
           host_id, host_version, undirected, spelling, stated_at, %(written_at)s, %(write)s,
           coalesce(part_of, relationship_id)
    FROM part
    ON CONFLICT (team_id, subject_id, predicate_id, object_id, variant, profile_id) DO UPDATE
    SET status = 'active', superseded_by = NULL, ended_by = NULL, revised_at = %(written_at)s,
        version = old.version + (old.revised_in <> %(write)s)::integer, revised_in = %(write)s,
        source_ids = ARRAY(SELECT DISTINCT unnest(old.source_ids || excluded.source_ids) ORDER BY 1)
    WHERE old.status <> 'retracted' AND NOT old.hold
    RETURNING *
), noted AS (
    INSERT INTO touched
    SELECT relationship_id, subject_id, predicate_id, object_id, is_accepted_tier(tier) FROM added
)
SELECT part.relationship_id, added.relationship_id AS copy_id
FROM part FULL JOIN added
    ON (part.subject_id, part.predicate_id, part.object_id, part.new_variant, part.profile_id)
     = (added.subject_id, added.predicate_id, added.object_id, added.variant, added.profile_id)
WHERE coalesce(added.relationship_id, 0) > 0
ORDER BY 2;

-- name: copy_evidence
INSERT INTO evidence (team_id, relationship_id, digest, source_id, text)
SELECT %(team)s, copy, e.digest, e.source_id, e.text
FROM unnest(%(numbers)s::bigint[], %(copies)s::bigint[]) AS pair (number, copy), LATERAL (
    SELECT * FROM evidence WHERE team_id = %(team)s AND relationship_id = number OFFSET 0
) AS e
ON CONFLICT DO NOTHING;
