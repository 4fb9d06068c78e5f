-- name: moment
WITH asked AS MATERIALIZED (SELECT coalesce(%(valid_at)s, clock_timestamp()) AS at)
SELECT change_sequence, at, least(
    (SELECT valid_from FROM relationship
     WHERE team_id = %(team)s AND valid_from > at AND is_accepted(status, tier)
     ORDER BY valid_from LIMIT 1),
    (SELECT valid_to FROM relationship
     WHERE team_id = %(team)s AND valid_to > at AND is_accepted(status, tier)
     ORDER BY valid_to LIMIT 1)
) AS next_boundary_at
FROM team, asked
WHERE team_id = %(team)s;

-- name: last_relationship
SELECT last_relationship_id FROM team WHERE team_id = %(team)s;

-- name: page
-- Only each input's first source, as unnesting them all would double the cost.
SELECT relationship_id, subject_id, object_id, predicate_id, version, profile_id,
       lapses_at(valid_to, held_during, %(at)s) AS lapses_at,
       coalesce(source_ids[1], 0) AS source_id, cardinality(source_ids) > 1 AS more
FROM graph_input(%(team)s, %(at)s)
WHERE relationship_id > %(after)s AND relationship_id <= %(until)s;

-- name: further_sources
-- An edge's weight is capped, so an input's sources beyond the cap can't change it.
SELECT relationship_id, unnest(source_ids[2:%(cap)s]) AS source_id
FROM graph_input(%(team)s, %(at)s)
WHERE relationship_id > %(after)s AND relationship_id <= %(until)s AND cardinality(source_ids) > 1;

-- name: near
SELECT relationship_id, subject_id, object_id, predicate_id, version, profile_id,
       lapses_at(valid_to, held_during, %(at)s) AS lapses_at,
       unnest(CASE WHEN source_ids = '{}' THEN '{0}' ELSE source_ids[:%(cap)s] END) AS source_id
FROM (
    SELECT input.*
    FROM unnest(%(entities)s) AS wanted (entity_id),
    LATERAL (
        SELECT * FROM graph_input(%(team)s, %(at)s) WHERE subject_id = wanted.entity_id
        UNION ALL
        SELECT * FROM graph_input(%(team)s, %(at)s) WHERE object_id = wanted.entity_id
        OFFSET 0
    ) AS input
    UNION ALL
    SELECT input.*
    FROM (
        SELECT relationship_id
        FROM unnest(%(leaves)s) AS wanted (lineage_id),
        LATERAL (
            SELECT relationship_id FROM community_source
            WHERE team_id = %(team)s AND lineage_id = wanted.lineage_id
              AND alive(born, ended, %(generation)s)
            OFFSET 0
        ) AS stored
        -- Probes in the index's own order take a third less time.
        ORDER BY relationship_id
    ) AS source,
    LATERAL (
        SELECT * FROM graph_input(%(team)s, %(at)s) WHERE relationship_id = source.relationship_id
        OFFSET 0
    ) AS input
) AS input;

-- name: stored
-- A relationship's ends and predicate never change, so only a purge can take one from a snapshot.
SELECT relationship_id, r.subject_id, r.object_id, r.predicate_id, version, profile_id, lapses_at,
       generate_series(1, weight)::bigint AS source_id
FROM community_source AS source,
LATERAL (
    SELECT subject_id, object_id, predicate_id FROM relationship
    WHERE team_id = %(team)s AND relationship_id = source.relationship_id
    OFFSET 0
) AS r
WHERE team_id = %(team)s AND alive(born, ended, %(generation)s);

-- name: name_order
SELECT entity_id FROM entity WHERE team_id = %(team)s ORDER BY folded, key NULLS FIRST;

-- name: omissions
SELECT relationship_id, conflict_id,
       (SELECT preferred_id IS NOT NULL FROM conflict
        WHERE team_id = %(team)s AND conflict_id = held.conflict_id) AS resolved
FROM held_back(%(team)s, %(at)s) AS held;
