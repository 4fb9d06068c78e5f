-- name: token
SELECT token, last_entity_id = 0 AS is_empty FROM team WHERE team_id = current_team();

-- name: lock_team
-- NO KEY, so that rows which refer to the team can still be inserted.
SELECT team_id FROM team WHERE team_id = %(team)s FOR NO KEY UPDATE;

-- name: lock_team_if_free
SELECT team_id FROM team WHERE team_id = %(team)s FOR NO KEY UPDATE SKIP LOCKED;

-- name: is_locked
-- One message takes the lock and lets it go, so a process that freezes here can't keep it.
SELECT NOT EXISTS (SELECT FROM team AS free WHERE free.team_id = team.team_id
                   FOR NO KEY UPDATE SKIP LOCKED)
FROM team WHERE team_id = current_team();
ROLLBACK;

-- name: statement_timeout
SELECT current_setting('statement_timeout');
