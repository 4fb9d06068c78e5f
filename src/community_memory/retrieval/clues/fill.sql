-- name: start
-- The settings, and the limit on the statements that follow, in one round trip.
SELECT settings, set_config('statement_timeout', %(timeout)s, true) FROM team WHERE team_id = %(team)s;

-- name: last_outcome
-- The last run that was over a budget or failed. One that ended `stale` is left out: it means only
-- that writes overtook it, which needs nobody's attention.
SELECT run_id, status FROM run
WHERE team_id = %(team)s AND run_id > %(after)s AND purpose = 'publish'
  AND status IN ('too_large', 'failed')
ORDER BY run_id DESC
LIMIT 1;
