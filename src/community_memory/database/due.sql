-- name: note_change
-- A team that is due already has its look booked, for its next window. The row is written even
-- then: its lock keeps workers from looking before this transaction commits.
UPDATE due
SET check_at = CASE WHEN due_at <= now() AND check_at IS NOT NULL THEN check_at
                    ELSE least(check_at, greatest(now(), quiet_until)) END
WHERE team_id = %(team)s;

-- name: make_due
-- A reader never waits: whoever holds the row is about to bring on a look.
UPDATE due SET check_at = greatest(now(), quiet_until)
WHERE team_id = (
    SELECT team_id FROM due
    WHERE team_id = %(team)s AND check_at > greatest(now(), quiet_until)
      AND (due_at IS NULL OR due_at > now())
    FOR NO KEY UPDATE SKIP LOCKED
);

-- name: reconsider
UPDATE due SET check_at = least(check_at, now()) WHERE team_id = %(team)s;
