-- name: owner
SELECT superseded_by,
       (SELECT name FROM profile WHERE team_id = %(team)s AND profile_id = r.profile_id) AS owner
FROM relationship AS r WHERE team_id = %(team)s AND relationship_id = %(number)s;

-- name: end
WITH ended AS (
    UPDATE relationship
    SET status = %(status)s, superseded_by = %(successor)s,
        version = version + (revised_in <> %(write)s)::integer, revised_in = %(write)s
    WHERE team_id = %(team)s AND relationship_id = ANY (%(numbers)s::bigint[]) AND status = 'active'
    RETURNING relationship_id, subject_id, predicate_id, object_id, tier >= 'validated_claim'
)
INSERT INTO touched SELECT * FROM ended;
