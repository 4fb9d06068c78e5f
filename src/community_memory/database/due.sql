-- name: note_change
UPDATE due SET check_at = least(check_at, now()) WHERE team_id = %(team)s;

-- name: make_due
UPDATE due SET check_at = least(check_at, now()), stale = true
WHERE team_id = %(team)s AND NOT stale;
