-- name: chosen
SELECT settings FROM team WHERE team_id = %(team)s;
