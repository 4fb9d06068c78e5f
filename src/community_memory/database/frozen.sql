-- name: waiter
SELECT pg_backend_pid(),
       (SELECT (settings ->> 'lease_seconds')::float8 FROM team WHERE team_id = %(team)s) AS chosen;

-- name: silent_blockers
-- Those that wait for their clients. Recursive, as only the first in a row's queue is blocked by
-- its holder.
WITH RECURSIVE blocker (pid) AS (
    SELECT unnest(pg_blocking_pids(%(waiter)s))
    UNION
    SELECT unnest(pg_blocking_pids(pid)) FROM blocker
)
SELECT pid, state_change, bytes_processed,
       CASE WHEN state = 'active' THEN 0 ELSE extract(epoch FROM now() - state_change)::float8 END
           AS idle_seconds
FROM blocker
JOIN pg_stat_activity USING (pid)
LEFT JOIN pg_stat_progress_copy USING (pid)
WHERE wait_event_type = 'Client' AND state_change IS NOT NULL AND usename = session_user;

-- name: end
SELECT pg_terminate_backend(%(pid)s);
