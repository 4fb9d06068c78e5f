-- name: owner
SELECT superseded_by, hold,
       (SELECT name FROM profile WHERE team_id = %(team)s AND profile_id = r.profile_id) AS owner
FROM relationship AS r WHERE team_id = %(team)s AND relationship_id = %(number)s;

-- name: end
WITH ended AS (
    UPDATE relationship
    SET status = %(status)s, superseded_by = %(successor)s, retracted_by = %(retractor)s,
        revised_at = %(written_at)s,
        version = version + (revised_in <> %(write)s)::integer, revised_in = %(write)s
    WHERE team_id = %(team)s AND relationship_id = ANY (%(numbers)s::bigint[]) AND status = 'active'
    RETURNING relationship_id, subject_id, predicate_id, object_id, is_accepted_tier(tier)
)
INSERT INTO touched SELECT * FROM ended;

-- name: set_hold
UPDATE relationship SET hold = %(hold)s
WHERE team_id = %(team)s AND relationship_id = %(number)s AND hold <> %(hold)s;
