-- name: owner
SELECT (SELECT name FROM profile WHERE team_id = %(team)s AND profile_id = r.profile_id)
FROM relationship AS r WHERE team_id = %(team)s AND relationship_id = %(number)s;

-- name: same_triple
-- Values are given whatever they say, as only Python can fold them.
SELECT r.relationship_id, r.status = 'active' AS active, other.id = ends.other AS same_end,
       -- Turning down a candidate says nothing against what others have had accepted.
       other.id = ends.other AND r.variant = given.variant
           AND (is_accepted_tier(given.tier) OR NOT is_accepted_tier(r.tier)) AS equivalent,
       coalesce(r.value, (SELECT name FROM entity WHERE team_id = %(team)s AND entity_id = other.id))
           AS text,
       coalesce(given.value,
                (SELECT name FROM entity WHERE team_id = %(team)s AND entity_id = ends.other))
           AS given_text
FROM relationship AS given,
     LATERAL (
         SELECT given.subject_id, given.object_id
         UNION SELECT given.object_id, given.subject_id WHERE given.undirected
     ) AS ends (one, other),
     LATERAL about(%(team)s, ends.one, given.predicate_id, NULL) AS r,
     LATERAL (SELECT CASE r.subject_id WHEN ends.one THEN r.object_id ELSE r.subject_id END)
         AS other (id)
WHERE given.team_id = %(team)s AND given.relationship_id = %(number)s
  AND r.positive = given.positive AND (other.id = ends.other OR other.id < 0 OR ends.other < 0);

-- name: retract
-- One that a file has ended would return with the file, so it becomes this retractor's doing.
WITH claimed AS (
    UPDATE relationship SET ended_by = %(by)s
    WHERE team_id = %(team)s AND relationship_id = ANY (%(numbers)s::bigint[])
      AND status <> 'active' AND ended_by IN ('import', 'sync')
), ended AS (
    UPDATE relationship
    SET status = 'retracted', ended_by = %(by)s, revised_at = %(written_at)s,
        version = version + (revised_in <> %(write)s)::integer, revised_in = %(write)s
    WHERE team_id = %(team)s AND relationship_id = ANY (%(numbers)s::bigint[]) AND status = 'active'
    RETURNING relationship_id, subject_id, predicate_id, object_id, is_accepted_tier(tier)
)
INSERT INTO touched SELECT * FROM ended;

-- name: set_hold
UPDATE relationship SET hold = %(hold)s
WHERE team_id = %(team)s AND relationship_id = ANY (%(numbers)s::bigint[]) AND hold <> %(hold)s;
