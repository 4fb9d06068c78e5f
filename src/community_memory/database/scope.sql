-- name: set_local
SELECT set_config(name, value, true)
FROM unnest(%(names)s::text[], %(values)s::text[]) AS setting (name, value);

-- name: lock_team
-- NO KEY, so that rows which refer to the team can still be inserted.
SELECT team_id FROM team WHERE team_id = %(team)s FOR NO KEY UPDATE;
