-- name: save
UPDATE team SET settings = %(settings)s WHERE team_id = %(team)s;
