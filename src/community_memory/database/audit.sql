-- name: record
INSERT INTO audit (team_id, actor, action, target)
VALUES (%(team)s, %(actor)s, %(action)s, %(target)s);

-- name: record_system_use
INSERT INTO audit (team_id, at, actor, action)
VALUES (NULL, date_trunc('hour', now()), %(actor)s, %(action)s)
ON CONFLICT (at, actor, action) WHERE team_id IS NULL DO UPDATE SET uses = audit.uses + 1;
