-- name: note_change
-- Written even when it changes nothing: the row's lock keeps workers from looking before commit.
UPDATE due SET check_at = least(check_at, now()) WHERE team_id = %(team)s;

-- name: make_due
-- A reader never waits: whoever holds the row is about to bring on a look.
UPDATE due SET check_at = now()
WHERE team_id = (
    SELECT team_id FROM due
    WHERE team_id = %(team)s AND check_at > now() AND (due_at IS NULL OR due_at > now())
    FOR NO KEY UPDATE SKIP LOCKED
);

-- name: request_run
UPDATE due SET check_at = least(check_at, now()), requested_at = now() WHERE team_id = %(team)s;
