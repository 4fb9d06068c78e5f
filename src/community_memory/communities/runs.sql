-- name: one
SELECT * FROM run WHERE team_id = %(team)s AND run_id = %(run)s;

-- name: newest
SELECT * FROM run
WHERE team_id = %(team)s AND (%(below)s::bigint IS NULL OR run_id < %(below)s)
ORDER BY run_id DESC
LIMIT %(limit)s;
