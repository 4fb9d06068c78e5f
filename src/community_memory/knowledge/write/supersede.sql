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
        SELECT min(status) AS status, bool_or(hold) AS hold, min(ended_by) AS retracted_by
        FROM directed_forms(
            %(team)s, s.subject_id, s.predicate_id, s.object_id, s.variant, s.profile_id,
            s.source_ids)
    ) AS old
    WHERE s.undirected AND s.leads AND s.existing_id IS NULL AND old.status <> 'active'
      AND (old.hold OR NOT (%(revive)s OR s.revive IS TRUE OR old.retracted_by IS NOT DISTINCT FROM 'import'))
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

-- name: parts
-- A candidate takes the place of nothing that is accepted.
SELECT relationship_id, part_of FROM relationship AS part
WHERE team_id = %(team)s AND part_of = ANY (%(numbers)s::bigint[]) AND status = 'active'
  AND (is_tentative(stated_tier) OR NOT is_tentative((
      SELECT stated_tier FROM relationship
      WHERE team_id = %(team)s AND relationship_id = part.part_of)));

-- name: inherit
WITH pair AS MATERIALIZED (
    SELECT * FROM unnest(%(numbers)s::bigint[], %(copies)s::bigint[]) AS pair (number, copy)
), copies AS MATERIALIZED (
    -- By their original's number. Looking each up in `pair` would be quadratic.
    SELECT jsonb_object_agg(number, copies) AS of
    FROM (SELECT number, array_agg(copy ORDER BY copy) AS copies FROM pair GROUP BY 1) AS grouped
), link AS MATERIALIZED (
    -- The rival may have been copied too.
    SELECT pair.copy, unnest(d.rival_id || ARRAY(
        SELECT jsonb_array_elements((SELECT of FROM copies) -> d.rival_id::text)::bigint)) AS rival
    FROM pair, LATERAL (
        SELECT rival_id FROM dispute WHERE team_id = %(team)s AND relationship_id = number OFFSET 0
    ) AS d
), disputed AS (
    INSERT INTO dispute (team_id, relationship_id, rival_id)
    SELECT %(team)s, copy, rival FROM link UNION ALL SELECT %(team)s, rival, copy FROM link
    ON CONFLICT DO NOTHING
), filed AS (
    UPDATE input SET members = members + (
        SELECT range_agg(int8range(copy, copy + 1)) FROM pair WHERE number <@ members)
    WHERE team_id = %(team)s
      AND members && (SELECT range_agg(int8range(number, number + 1)) FROM pair)
)
UPDATE relationship AS r
SET accepted_source_ids = old.accepted_source_ids,
    part_of = coalesce(((SELECT of FROM copies) -> old.part_of::text -> 0)::bigint, r.part_of)
FROM pair, LATERAL (
    SELECT accepted_source_ids, part_of FROM relationship
    WHERE team_id = %(team)s AND relationship_id = pair.number OFFSET 0
) AS old
WHERE r.team_id = %(team)s AND r.relationship_id = pair.copy AND pair.copy > %(newest)s
  AND (old.accepted_source_ids IS NOT NULL OR (old.part_of IS NOT NULL AND r.part_of IS NULL));
