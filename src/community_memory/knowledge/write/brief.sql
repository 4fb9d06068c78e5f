-- name: lock_if_free
-- The lock, the settings and the limit on idling, in one round trip.
SELECT settings, set_config('idle_in_transaction_session_timeout', %(idle)s, true)
FROM team WHERE team_id = %(team)s FOR NO KEY UPDATE SKIP LOCKED;
