-- name: last_outcome
-- How the last attempt to publish ended. A stale one says only that the team is busy.
SELECT run_id, status FROM run
WHERE team_id = %(team)s AND run_id > %(after)s AND purpose = 'publish'
  AND status IN ('too_large', 'failed')
ORDER BY run_id DESC
LIMIT 1;
