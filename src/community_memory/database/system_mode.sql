-- name: record_use
INSERT INTO audit (team_id, at, actor, action)
SELECT NULL, date_trunc('hour', now()), %(actor)s, %(action)s
FROM set_config('synchronous_commit', 'off', true)
ON CONFLICT (at, actor, action) WHERE team_id IS NULL DO UPDATE SET uses = audit.uses + 1
RETURNING uses;

-- name: prune_uses
-- Runs once for each new row, so 100 at a time clears any backlog without delaying one caller.
DELETE FROM audit WHERE ctid = ANY (ARRAY(
    SELECT ctid FROM audit
    WHERE team_id IS NULL AND at < now() - make_interval(days => %(days)s)
    ORDER BY at LIMIT 100
    FOR UPDATE SKIP LOCKED
));
