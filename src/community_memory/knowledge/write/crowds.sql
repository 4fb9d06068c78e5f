-- name: touched_objects
-- NULL for a purged relationship, and for one that may answer this question from its other end.
SELECT DISTINCT CASE WHEN subject_id = %(subject)s AND (relationship_id IS NULL OR EXISTS (
    SELECT FROM relationship
    WHERE team_id = %(team)s AND relationship_id = t.relationship_id OFFSET 0
)) THEN object_id END
FROM touched AS t
WHERE predicate_id = %(predicate)s AND %(subject)s IN (subject_id, object_id);

-- name: rivals_throughout
-- The conflict of two untouched sides with different objects. The coalesce keeps the planner from
-- the index of all the team's conflicts.
WITH rival AS NOT MATERIALIZED (
    SELECT object_id, conflict_id FROM relationship
    WHERE team_id = %(team)s AND subject_id = %(subject)s AND predicate_id = %(predicate)s
      AND object_id <> ALL (%(objects)s::bigint[]) AND coalesce(conflict_id, 0) > 0
      AND is_accepted(status, tier) AND positive AND NOT undirected
      AND scope IS NOT DISTINCT FROM %(scope)s
      AND (valid_from IS NULL OR valid_from <= %(start)s)
      AND (valid_to IS NULL OR valid_to >= %(end)s)
    OFFSET 0
)
SELECT one.conflict_id
FROM (SELECT * FROM rival LIMIT 1) AS one,
     LATERAL (SELECT FROM rival WHERE object_id <> one.object_id LIMIT 1) AS another;

-- name: standing
-- `supported` has the oldest side of up to two positions that qualify, as in verdicts.py. Only
-- facts can.
WITH side AS MATERIALIZED (
    SELECT * FROM relationship
    WHERE team_id = %(team)s AND conflict_id = %(conflict)s
      AND (tier = 'fact' OR host_conflict_key IS NOT NULL)
    UNION
    SELECT r.* FROM unnest(%(sides)s::bigint[]) AS number, LATERAL (
        SELECT * FROM relationship WHERE team_id = %(team)s AND relationship_id = number OFFSET 0
    ) AS r
)
SELECT preferred_id, decided_by,
       EXISTS (SELECT FROM side WHERE host_conflict_key IS NOT NULL) AS hosted,
       ARRAY(
           SELECT min(relationship_id) FROM side
           WHERE is_accepted(status, tier)
           GROUP BY subject_id, predicate_id, object_id, variant
           HAVING min(source_ids[1]) < max(source_ids[cardinality(source_ids)])
               OR bool_or(source_ids && ARRAY(
                   SELECT source_id FROM source WHERE team_id = %(team)s AND authoritative))
           LIMIT 2
       ) AS supported
FROM conflict WHERE team_id = %(team)s AND conflict_id = %(conflict)s;

-- name: change_digest
-- The true hash would need every position. With no operator's decision to keep, any new one will do.
UPDATE conflict SET positions_digest = abs(hashint8extended(positions_digest, %(write)s) / 2) + 1
WHERE team_id = %(team)s AND conflict_id = %(conflict)s;
