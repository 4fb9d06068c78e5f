-- name: fill_stated
-- Several rows may state one relationship. The one that `leads` is stored: an active one, with the
-- highest tier. Rows are sorted, and each is compared with the one before it, which costs far less
-- than a window partition for each relationship.
INSERT INTO stated
WITH numbers AS MATERIALIZED (
    SELECT array_agg(resolved ORDER BY number) AS of FROM mention
), respelt AS MATERIALIZED (
    SELECT %(respelt)s::jsonb AS names
), resolved AS NOT MATERIALIZED (
    SELECT (SELECT of FROM numbers)[subject] AS given_subject_id,
           ((SELECT of FROM numbers)[predicate])::integer AS predicate_id,
           coalesce(value_id, (SELECT of FROM numbers)[object]) AS given_object_id,
           ((SELECT of FROM numbers)[profile])::integer AS profile_id,
           nullif((SELECT of FROM numbers)[source], 0) AS source_id,
           CASE stated_tier WHEN 'fact' THEN 0 WHEN 'validated_claim' THEN 1
                            WHEN 'candidate' THEN 3 WHEN 'hypothesis' THEN 4 ELSE 2 END AS doubt,
           *
    FROM incoming WHERE position <> ALL (%(barred)s::integer[])
), ordered AS (
    SELECT CASE WHEN undirected THEN least(given_subject_id, given_object_id)
                ELSE given_subject_id END AS subject_id,
           CASE WHEN undirected THEN greatest(given_subject_id, given_object_id)
                ELSE given_object_id END AS object_id,
           *
    FROM resolved
), compared AS (
    SELECT *,
           (lag(object_id) OVER w = object_id AND lag(predicate_id) OVER w = predicate_id
            AND lag(subject_id) OVER w = subject_id) IS TRUE AS same_triple,
           lag(variant) OVER w = variant AND lag(profile_id) OVER w = profile_id AS same_rest
    FROM ordered
    WINDOW w AS (
        ORDER BY subject_id, predicate_id, object_id, variant, profile_id,
                 coalesce(status, 'active'), doubt, revive, hold DESC, host_id, status, position
        ROWS CURRENT ROW)
)
SELECT subject_id, object_id, variant, source_id, position, predicate_id, profile_id, same_triple,
       NOT (same_triple AND same_rest) AS leads, positive,
       CASE WHEN NOT (same_triple AND same_rest) AND subject_id <= %(known_entities)s THEN (
           SELECT relationship_id FROM identified(
               %(team)s, s.subject_id, s.predicate_id, s.object_id, s.variant, s.profile_id)
       ) END AS existing_id,
       CASE WHEN source_id IS NULL THEN '{}' ELSE ARRAY[source_id] END AS source_ids,
       value, evidence_digest, evidence, scope, valid_from, valid_to, stated_tier, status,
       host_id, host_version, host_conflict_key, host_conflict_resolved, host_preferred,
       undirected, replaces_in, has_past, stated_at, revised_at, hold, retracted_by, given_subject_id,
       revive,
       CASE WHEN (SELECT names IS NOT NULL FROM respelt)
            THEN spelling_of((SELECT names FROM respelt), subject, predicate, object) END AS spelling
FROM compared AS s;

-- name: survey_stated
SELECT bool_or(NOT leads) AS repeats, bool_or(existing_id IS NOT NULL) AS existing,
       bool_or(leads AND existing_id IS NULL) AS new,
       bool_or(value IS NOT NULL OR evidence IS NOT NULL) AS text,
       bool_or(NOT leads AND host_conflict_key IS NOT NULL) AS judged_repeats,
       bool_or(undirected) AS undirected, bool_or(replaces_in IS NOT NULL) AS replacements
FROM stated;

-- name: analyse_stated
ANALYZE stated (leads, existing_id, evidence_digest);

-- name: gather_sources
-- A leading row takes the sources of the rows that follow it and share its status. An accepted row
-- takes none from a candidate or a hypothesis.
UPDATE stated AS s
SET source_ids = ARRAY(SELECT DISTINCT unnest(s.source_ids || rest.source_ids) ORDER BY 1)
FROM (
    SELECT subject_id, predicate_id, object_id, variant, profile_id,
           coalesce(status, 'active') AS status, is_tentative(stated_tier) AS tentative,
           array_agg(source_id) AS source_ids
    FROM stated WHERE NOT leads AND source_id IS NOT NULL
    GROUP BY 1, 2, 3, 4, 5, 6, 7
) AS rest
WHERE s.leads AND coalesce(s.status, 'active') = rest.status
  AND is_tentative(s.stated_tier) = rest.tentative
  AND (s.subject_id, s.predicate_id, s.object_id, s.variant, s.profile_id)
    = (rest.subject_id, rest.predicate_id, rest.object_id, rest.variant, rest.profile_id);

-- name: gather_judgements
-- A leading row with no host's conflict takes one from the rows that follow it, an open one first.
UPDATE stated AS s
SET host_conflict_key = rest.host_conflict_key, host_conflict_resolved = rest.host_conflict_resolved,
    host_preferred = rest.host_preferred
FROM (
    SELECT DISTINCT ON (1, 2, 3, 4, 5, 6, 7)
           subject_id, predicate_id, object_id, variant, profile_id,
           coalesce(status, 'active') AS status, is_tentative(stated_tier) AS tentative,
           host_conflict_resolved, host_conflict_key, host_preferred
    FROM stated WHERE NOT leads AND host_conflict_key IS NOT NULL
    ORDER BY 1, 2, 3, 4, 5, 6, 7, 8, 9, 10
) AS rest
WHERE s.leads AND s.host_conflict_key IS NULL AND coalesce(s.status, 'active') = rest.status
  AND is_tentative(s.stated_tier) = rest.tentative
  AND (s.subject_id, s.predicate_id, s.object_id, s.variant, s.profile_id)
    = (rest.subject_id, rest.predicate_id, rest.object_id, rest.variant, rest.profile_id);

-- name: restate
-- Gives the relationships that had ended and were stated as active, and whether each stays ended.
WITH revision AS MATERIALIZED (
    SELECT old.relationship_id, old.status AS old_status, old.hold AS old_hold, fate.stays,
           s.hold IS TRUE AS hold, new.*, derived.*, revises.version AS revised,
           revises.version AND (
               is_accepted(old.status, old.tier)
               OR is_accepted(new.status, derived.tier)) AS material,
           revises.version OR revises.detail AS updated
    FROM stated AS s,
    LATERAL (
        SELECT *, relationship_id <@ (SELECT %(held_elsewhere)s::int8multirange) AS elsewhere
        FROM relationship WHERE team_id = %(team)s AND relationship_id = s.existing_id
        OFFSET 0
    ) AS old,
    LATERAL (
        SELECT old.hold OR (old.status <> 'active' AND (
            s.has_past OR %(revive)s OR s.revive
            -- What a file ended returns with a file, unless another still holds it as ended.
            OR (old.ended_by IN ('import', 'sync') AND %(origin)s::origin <> 'remembered'
                AND (s.status IS NOT NULL OR NOT old.elsewhere))
        ) IS NOT TRUE) AS stays,
        %(exact)s OR (%(whole)s AND old.origin = 'imported' AND NOT old.elsewhere) AS has_last_word,
        is_tentative(old.stated_tier) AND NOT is_tentative(s.stated_tier) AS accepts
        OFFSET 0
    ) AS fate,
    LATERAL (
        SELECT coalesce(s.status, 'active') AS status,
               CASE WHEN %(exact)s THEN s.source_ids
                    -- What was cited for a candidate is no support once it is accepted.
                    WHEN fate.accepts THEN ARRAY(
                        SELECT unnest(old.accepted_source_ids) INTERSECT SELECT unnest(old.source_ids)
                        UNION SELECT unnest(s.source_ids) ORDER BY 1)
                    WHEN s.source_ids <@ old.source_ids THEN old.source_ids
                    ELSE ARRAY(SELECT DISTINCT unnest(old.source_ids || s.source_ids) ORDER BY 1)
               END AS source_ids,
               CASE WHEN %(exact)s OR NOT is_tentative(s.stated_tier) THEN NULL
                    WHEN is_tentative(old.stated_tier) THEN old.accepted_source_ids
                    ELSE old.source_ids END AS accepted_source_ids,
               -- Stating it with no tier accepts a candidate or a hypothesis, but doesn't take
               -- away a validated_claim or fact that an import stated.
               CASE WHEN s.stated_tier IS NULL AND is_accepted_tier(old.stated_tier)
                         AND NOT %(exact)s THEN old.stated_tier
                    ELSE s.stated_tier END AS stated_tier,
               CASE WHEN fate.has_last_word OR s.replaces_in IS NOT NULL OR old.status <> 'active'
                    THEN s.spelling ELSE old.spelling END AS spelling,
               CASE WHEN %(exact)s THEN s.host_id
                    ELSE coalesce(s.host_id, old.host_id) END AS host_id,
               CASE WHEN %(exact)s THEN s.host_version
                    ELSE coalesce(s.host_version, old.host_version) END AS host_version,
               %(exact)s OR s.host_conflict_key IS NOT NULL AS rejudged,
               CASE WHEN s.has_past THEN s.retracted_by ELSE %(retractor)s END AS ended_by
        OFFSET 0
    ) AS new,
    LATERAL (
        -- Other profiles' sources are counted later, by `retier`. A fact stays one until then, so
        -- that its version isn't raised for nothing.
        SELECT CASE WHEN new.status <> 'active' AND new.stated_tier IS NOT DISTINCT FROM old.stated_tier
                    THEN old.tier
                    ELSE tier_of(new.stated_tier, new.source_ids, %(require_source)s,
                                 old.tier = 'fact' OR cardinality(new.source_ids) > 1) END AS tier,
               -- What a person stated first doesn't go when it leaves a view.
               CASE WHEN old.status <> 'active' THEN %(origin)s::origin
                    WHEN old.origin = 'remembered' THEN old.origin
                    ELSE greatest(old.origin, %(origin)s::origin) END AS origin,
               CASE WHEN new.rejudged THEN s.host_conflict_key
                    ELSE old.host_conflict_key END AS host_conflict_key,
               CASE WHEN new.rejudged THEN s.host_conflict_resolved
                    ELSE old.host_conflict_resolved END AS host_conflict_resolved,
               CASE WHEN new.rejudged THEN s.host_preferred
                    ELSE old.host_preferred END AS host_preferred
    ) AS derived,
    LATERAL (
        SELECT (new.status, derived.tier, new.source_ids, new.spelling, new.host_id, new.host_version)
               IS DISTINCT FROM
               (old.status, old.tier, old.source_ids, old.spelling, old.host_id, old.host_version)
                   AS version,
               (new.stated_tier, derived.host_conflict_key, derived.host_conflict_resolved,
                derived.host_preferred, s.hold IS TRUE)
               IS DISTINCT FROM
               (old.stated_tier, old.host_conflict_key, old.host_conflict_resolved,
                old.host_preferred, old.hold) AS detail
    ) AS revises
    WHERE s.existing_id IS NOT NULL AND (revises.version OR revises.detail OR derived.origin <> old.origin)
      -- A candidate leaves an accepted relationship as it is, unless it revives it, or comes from
      -- a host or a file whose rows are all that still holds.
      AND (NOT is_tentative(s.stated_tier) OR is_tentative(old.stated_tier) OR fate.has_last_word
           OR (old.status <> 'active' AND new.status = 'active'))
), restated AS (
    UPDATE relationship AS r
    SET status = n.status, tier = n.tier, stated_tier = n.stated_tier, source_ids = n.source_ids,
        accepted_source_ids = n.accepted_source_ids, spelling = n.spelling,
        origin = n.origin, host_id = n.host_id, host_version = n.host_version,
        host_conflict_key = n.host_conflict_key, host_conflict_resolved = n.host_conflict_resolved,
        host_preferred = n.host_preferred, hold = n.hold,
        ended_by = CASE n.status WHEN 'active' THEN NULL WHEN r.status THEN r.ended_by
                                 ELSE n.ended_by END,
        superseded_by = CASE WHEN n.status = 'superseded' THEN r.superseded_by END,
        version = r.version + (n.revised AND r.revised_in <> %(write)s)::integer,
        revised_in = CASE WHEN n.revised THEN %(write)s ELSE r.revised_in END,
        revised_at = CASE WHEN n.revised THEN %(written_at)s ELSE r.revised_at END
    FROM revision AS n
    WHERE r.team_id = %(team)s AND r.relationship_id = n.relationship_id AND NOT n.stays
    RETURNING r.relationship_id, r.subject_id, r.predicate_id, r.object_id, n.material, n.updated
), noted AS (
    INSERT INTO touched
    SELECT relationship_id, subject_id, predicate_id, object_id, material FROM restated WHERE updated
)
SELECT relationship_id, old_status, old_hold, stays FROM revision
WHERE old_status <> 'active' AND status = 'active';

-- name: return_parts
-- A row that was closed at a date stays so. The times that it had left go and return with its file.
WITH returned AS (
    UPDATE relationship
    SET status = 'active', ended_by = NULL, revised_at = %(written_at)s,
        version = version + (revised_in <> %(write)s)::integer, revised_in = %(write)s
    WHERE team_id = %(team)s AND part_of = ANY (%(numbers)s::bigint[])
      AND ended_by IN ('import', 'sync') AND revised_in <> %(write)s AND NOT hold
      AND NOT relationship_id <@ (
          SELECT coalesce(range_agg(members), '{}') FROM input WHERE team_id = %(team)s)
    RETURNING relationship_id, subject_id, predicate_id, object_id, is_accepted_tier(tier)
)
INSERT INTO touched SELECT * FROM returned;

-- name: add
-- In the order of the identity index. `stated` was written in that order, but gathering repeats
-- moves rows. Where there were none, the sort keys are constants, and the planner drops the sort.
INSERT INTO relationship (
    team_id, relationship_id, profile_id, subject_id, predicate_id, object_id, variant, value,
    positive, scope, valid_from, valid_to, status, stated_tier, tier, source_ids, origin,
    revised_in, host_id, host_version, host_conflict_key, host_conflict_resolved, host_preferred,
    undirected, hold, stated_at, revised_at, ended_by, spelling
)
SELECT %(team)s, %(last)s + row_number() OVER identity, profile_id, subject_id, predicate_id,
       object_id, variant, value, positive, scope, valid_from, valid_to, coalesce(status, 'active'),
       stated_tier,
       tier_of(stated_tier, source_ids, %(require_source)s,
               cardinality(source_ids) > 1 OR source_ids && ARRAY(
                   SELECT source_id FROM source WHERE team_id = %(team)s AND authoritative)),
       source_ids, %(origin)s::origin, %(write)s, host_id, host_version, host_conflict_key,
       host_conflict_resolved, host_preferred, undirected IS TRUE, hold IS TRUE,
       CASE WHEN has_past THEN stated_at ELSE %(written_at)s END, revised_at,
       CASE WHEN has_past THEN retracted_by WHEN status <> 'active' THEN %(retractor)s END,
       spelling
FROM stated
WHERE leads AND existing_id IS NULL
WINDOW identity AS (
    ORDER BY CASE WHEN %(repeats)s THEN subject_id END, CASE WHEN %(repeats)s THEN predicate_id END,
             CASE WHEN %(repeats)s THEN object_id END, CASE WHEN %(repeats)s THEN variant END,
             CASE WHEN %(repeats)s THEN profile_id END
    ROWS CURRENT ROW);

-- name: looks_empty
-- Whether the planner takes the table for nearly empty, as it does if ANALYZE last ran over the dead
-- rows of a dry run or a failed import. All indexes then seem equally good to it, and looking up
-- one row may read the whole team.
-- It does the same with a small table that has never been analysed.
SELECT reltuples < relpages AND (relpages > 0 OR pg_relation_size(oid) < 1000000)
FROM pg_class WHERE oid = 'relationship'::regclass;

-- name: analyse
ANALYZE (SKIP_LOCKED) entity, relationship;

-- name: touch_added
-- Only new relationships that could have an equivalent or a rival need settling. In a first import,
-- that is almost none of them.
INSERT INTO touched
SELECT NULL, subject_id, predicate_id, object_id, false
FROM stated
WHERE leads AND existing_id IS NULL AND (
    same_triple OR NOT positive OR host_conflict_key IS NOT NULL
    OR (subject_id <= %(known_entities)s AND object_id <= %(known_entities)s)
    OR predicate_id = ANY (ARRAY(
        SELECT predicate_id FROM predicate WHERE team_id = %(team)s AND single_valued)));

-- name: unstated_evidence
SELECT e.relationship_id, e.digest
FROM stated AS s JOIN evidence AS e ON e.team_id = %(team)s AND e.relationship_id = s.existing_id
WHERE NOT EXISTS (
    SELECT FROM stated AS o
    WHERE (o.subject_id, o.predicate_id, o.object_id, o.variant, o.profile_id)
        = (s.subject_id, s.predicate_id, s.object_id, s.variant, s.profile_id)
      AND o.evidence_digest # coalesce(o.source_id, 0) = e.digest);

-- name: drop_evidence
WITH dropped AS (
    DELETE FROM evidence
    WHERE team_id = %(team)s AND relationship_id = %(number)s AND digest = %(digest)s
)
INSERT INTO touched (relationship_id, material) VALUES (%(number)s, false);

-- name: add_evidence
WITH added AS (
    INSERT INTO evidence (team_id, relationship_id, digest, source_id, text)
    SELECT %(team)s, r.relationship_id, s.evidence_digest # coalesce(s.source_id, 0), s.source_id,
           s.evidence
    FROM stated AS s, LATERAL identified(
        %(team)s, s.subject_id, s.predicate_id, s.object_id, s.variant, s.profile_id) AS r
    WHERE s.evidence_digest IS NOT NULL
      -- A relationship that stays ended gains nothing from being stated.
      AND (r.status = 'active' OR (s.status <> 'active' AND (s.has_past OR NOT r.hold)))
      -- A candidate lends no evidence to a relationship that was stated as accepted.
      AND (is_tentative(r.stated_tier) OR NOT is_tentative(s.stated_tier))
    ON CONFLICT DO NOTHING
    RETURNING relationship_id
)
-- With no subject, so that settling skips them: evidence has no say in tiers or conflicts.
INSERT INTO touched (relationship_id, material) SELECT DISTINCT relationship_id, false FROM added;

-- name: with_new_evidence
SELECT DISTINCT relationship_id FROM touched WHERE subject_id IS NULL ORDER BY relationship_id;

-- name: with_only_a_new_value
SELECT r.relationship_id
FROM stated AS s, LATERAL identified(
    %(team)s, s.subject_id, s.predicate_id, s.object_id, s.variant, s.profile_id) AS r
WHERE s.value IS NOT NULL AND s.leads AND s.existing_id IS NULL
EXCEPT
SELECT relationship_id FROM touched WHERE subject_id IS NULL
ORDER BY relationship_id;

-- name: count_touched
SELECT count(DISTINCT relationship_id) FROM touched WHERE relationship_id <= %(last)s;

-- name: numbers
SELECT r.relationship_id
FROM stated AS s, LATERAL identified(
    %(team)s, s.subject_id, s.predicate_id, s.object_id, s.variant, s.profile_id) AS r
WHERE %(positions)s::integer[] IS NULL OR s.position = ANY (%(positions)s::integer[])
ORDER BY s.position;
