-- name: note_change
-- check_at is when a worker will next examine the team. If the team is already due, that is its
-- next window, and stays so. The row is updated even then: its lock keeps workers from examining
-- the team before this transaction commits, and so from missing the change.
UPDATE due
SET check_at = CASE WHEN due_at <= now() AND check_at IS NOT NULL THEN check_at
                    ELSE least(check_at, greatest(now(), quiet_until)) END
WHERE team_id = %(team)s;

-- name: make_due
-- Skip a locked row, so that a recall never waits. Its holder will mark the team due anyway.
UPDATE due SET check_at = greatest(now(), quiet_until)
WHERE team_id = (
    SELECT team_id FROM due
    WHERE team_id = %(team)s AND check_at > greatest(now(), quiet_until)
      AND (due_at IS NULL OR due_at > now())
    FOR NO KEY UPDATE SKIP LOCKED
);

-- name: reconsider
UPDATE due SET check_at = least(check_at, now()) WHERE team_id = %(team)s;
