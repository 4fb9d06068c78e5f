-- name: save
INSERT INTO ceiling (team_id, setting, most) VALUES (%(team)s, %(setting)s, %(most)s)
ON CONFLICT (team_id, setting) DO UPDATE SET most = excluded.most;

-- name: lift
DELETE FROM ceiling WHERE team_id = %(team)s AND setting = %(setting)s;
