-- name: record
INSERT INTO audit (team_id, actor, action, target)
VALUES (%(team)s, %(actor)s, %(action)s, %(target)s);

-- name: record_system_use
INSERT INTO audit (team_id, at, actor, action)
VALUES (NULL, date_trunc('hour', now()), %(actor)s, %(action)s)
ON CONFLICT (at, actor, action) WHERE team_id IS NULL DO UPDATE SET uses = audit.uses + 1
RETURNING uses;

-- name: prune_system_uses
-- Each new row removes more than itself, and no caller waits for another or for a backlog.
DELETE FROM audit WHERE ctid = ANY (ARRAY(
    SELECT ctid FROM audit
    WHERE team_id IS NULL AND at < now() - make_interval(days => %(days)s)
    ORDER BY at LIMIT 100
    FOR UPDATE SKIP LOCKED
));

-- name: of_team
SELECT at, %(name)s::text AS team, actor, action, target, uses FROM audit
WHERE team_id = %(team)s AND at >= coalesce(%(since)s::timestamptz, '-infinity')
ORDER BY at DESC
LIMIT %(limit)s;

-- name: of_deployment
SELECT audit.at,
       coalesce(team.name, CASE WHEN audit.team_id IS NOT NULL THEN '(deleted)' END) AS team,
       actor, action, target, uses
FROM audit LEFT JOIN team USING (team_id)
WHERE audit.at >= coalesce(%(since)s::timestamptz, '-infinity')
  AND (audit.team_id IS NULL OR NOT %(only_system)s)
ORDER BY audit.at DESC, action, actor
LIMIT %(limit)s;
