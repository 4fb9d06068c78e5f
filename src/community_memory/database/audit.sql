-- name: record
INSERT INTO audit (team_id, actor, action, target)
VALUES (%(team)s, %(actor)s, %(action)s, %(target)s);

-- name: teams_named
SELECT team_id FROM team WHERE name = %(name)s
UNION
SELECT team_id FROM audit WHERE action = 'team.delete' AND target = %(name)s;

-- name: of_teams
SELECT at, coalesce(team.name, '(deleted)') AS team, actor, action, target, uses
FROM unnest(%(teams)s::integer[]) AS chosen (team_id)
LEFT JOIN team USING (team_id),
LATERAL (
    SELECT at, actor, action, target, uses FROM audit
    WHERE team_id = chosen.team_id AND at >= coalesce(%(since)s::timestamptz, '-infinity')
    ORDER BY at DESC
    LIMIT %(limit)s
) AS entry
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
