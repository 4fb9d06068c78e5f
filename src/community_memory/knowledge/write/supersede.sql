-- name: scopes_at_stake
SELECT DISTINCT old.scope
FROM (SELECT DISTINCT given_subject_id, predicate_id FROM stated WHERE replaces_in <> '') AS s,
     LATERAL about(%(team)s, s.given_subject_id, s.predicate_id, NULL) AS old
WHERE old.scope IS NOT NULL AND old.status = 'active';

-- name: replaced
-- Of the statements that replace the same things, the last counts. It spares what is stated after
-- it. One that is on hold replaces nothing, and a candidate nothing that is accepted.
WITH replacement AS MATERIALIZED (
    SELECT DISTINCT ON (1, 2, 3, 4, 5)
           s.profile_id, s.given_subject_id, s.predicate_id, s.replaces_in,
           is_accepted_tier(new.tier) AND NOT is_tentative(s.stated_tier) AS accepted,
           s.position, new.relationship_id
    FROM stated AS s, LATERAL identified(
        %(team)s, s.subject_id, s.predicate_id, s.object_id, s.variant, s.profile_id) AS new
    WHERE s.replaces_in IS NOT NULL AND new.status = 'active'
    ORDER BY 1, 2, 3, 4, 5, s.position DESC
), rival AS MATERIALIZED (
    SELECT n.position, n.replaces_in, n.relationship_id AS successor_id, old.relationship_id,
           old.subject_id, old.predicate_id, old.object_id, old.variant, old.profile_id, old.scope,
           is_accepted_tier(old.tier) AS accepted
    FROM replacement AS n, LATERAL about(%(team)s, n.given_subject_id, n.predicate_id, NULL) AS old
    WHERE old.profile_id = n.profile_id AND old.status = 'active'
      AND old.relationship_id <> n.relationship_id
      AND (n.accepted OR NOT is_accepted_tier(old.tier))
)
SELECT r.relationship_id, r.successor_id
FROM rival AS r
LEFT JOIN unnest(%(scopes)s::text[], %(folded)s::text[]) AS spelling (scope, folded) USING (scope)
WHERE CASE WHEN r.scope IS NULL THEN '' ELSE spelling.folded END = r.replaces_in
  AND NOT EXISTS (
      SELECT FROM stated AS later
      WHERE (later.subject_id, later.predicate_id, later.object_id, later.variant, later.profile_id)
          = (r.subject_id, r.predicate_id, r.object_id, r.variant, r.profile_id)
        AND later.position > r.position AND NOT (r.accepted AND is_tentative(later.stated_tier)));

-- name: directed_forms
-- Not those that this import states too, as a mixed graph may.
WITH pair AS MATERIALIZED (
    SELECT old.relationship_id, new.relationship_id AS successor_id
    FROM stated AS s,
         LATERAL directed_forms(
             %(team)s, s.subject_id, s.predicate_id, s.object_id, s.variant, s.profile_id,
             s.source_ids) AS old,
         LATERAL identified(
             %(team)s, s.subject_id, s.predicate_id, s.object_id, s.variant, s.profile_id) AS new
    WHERE s.undirected AND s.leads AND old.status = 'active' AND old.revised_in <> %(write)s
      AND new.status = 'active' AND (is_accepted_tier(new.tier) OR NOT is_accepted_tier(old.tier))
)
SELECT * FROM pair WHERE NOT EXISTS (SELECT FROM stated WHERE existing_id = pair.relationship_id);

-- name: keep_directed_endings
WITH ending AS MATERIALIZED (
    SELECT s.position, old.*
    FROM stated AS s, LATERAL (
        SELECT min(status) AS status, bool_or(hold) AS hold, min(retracted_by) AS retracted_by
        FROM directed_forms(
            %(team)s, s.subject_id, s.predicate_id, s.object_id, s.variant, s.profile_id,
            s.source_ids)
    ) AS old
    WHERE s.undirected AND s.leads AND s.existing_id IS NULL AND old.status <> 'active'
      AND (old.hold OR (s.status IS NULL AND NOT %(revive)s))
), kept AS (
    UPDATE stated AS s
    SET status = e.status, hold = e.hold, retracted_by = e.retracted_by, has_past = true,
        stated_at = %(written_at)s
    FROM ending AS e WHERE s.position = e.position
)
SELECT count(*) FROM ending WHERE hold;

-- name: supersede
WITH ended AS (
    UPDATE relationship AS r
    SET status = 'superseded', superseded_by = pair.successor_id, revised_at = %(written_at)s,
        version = version + (revised_in <> %(write)s)::integer, revised_in = %(write)s
    FROM unnest(%(numbers)s::bigint[], %(successors)s::bigint[]) AS pair (number, successor_id)
    WHERE team_id = %(team)s AND relationship_id = pair.number AND status = 'active'
    RETURNING relationship_id, subject_id, predicate_id, object_id, is_accepted_tier(tier)
)
INSERT INTO touched SELECT * FROM ended;
