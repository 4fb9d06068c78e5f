-- name: same_snapshot
-- Nothing was written between them, and no validity boundary lies between their times.
SELECT min(source_change_sequence) = max(source_change_sequence)
       AND coalesce(max(valid_at) < min(next_boundary_at), true)
FROM run WHERE team_id = %(team)s AND run_id = ANY(%(runs)s);
