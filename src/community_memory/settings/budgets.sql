-- name: ceilings
SELECT setting, most FROM ceiling WHERE team_id = %(team)s ORDER BY setting;
