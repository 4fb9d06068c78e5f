-- name: running
SELECT run_id, window_key, attempts FROM run WHERE team_id = %(team)s AND status = 'running';

-- name: give_up
UPDATE run SET status = 'failed', reason = %(reason)s, completed_at = clock_timestamp()
WHERE team_id = %(team)s AND run_id = %(run)s;

-- name: start
-- Gives no row if the window has its outcome. The lease is what makes the next number ours.
INSERT INTO run (
    team_id, run_id, last_community_id, window_key, purpose, source_change_sequence, valid_at,
    algorithm, configuration_hash
)
SELECT team.team_id, coalesce(latest.run_id, 0) + 1, coalesce(latest.last_community_id, 0),
       %(window_key)s, %(purpose)s, team.change_sequence, coalesce(%(valid_at)s, now()),
       %(algorithm)s, %(configuration_hash)s
FROM team
LEFT JOIN (
    SELECT run_id, last_community_id FROM run WHERE team_id = %(team)s ORDER BY run_id DESC LIMIT 1
) AS latest ON true
WHERE team.team_id = %(team)s
ON CONFLICT (team_id, window_key) DO UPDATE
SET attempts = run.attempts + 1, purpose = excluded.purpose, valid_at = excluded.valid_at,
    source_change_sequence = excluded.source_change_sequence, algorithm = excluded.algorithm,
    configuration_hash = excluded.configuration_hash
WHERE run.status = 'running'
RETURNING run_id, last_community_id;

-- name: by_window
SELECT run_id FROM run WHERE team_id = %(team)s AND window_key = %(window_key)s;

-- name: current
SELECT * FROM run
WHERE team_id = %(team)s AND run_id = (SELECT current_run_id FROM team WHERE team_id = %(team)s);
