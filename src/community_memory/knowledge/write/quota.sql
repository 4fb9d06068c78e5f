-- name: active
SELECT count(*) FROM relationship WHERE team_id = %(team)s AND status = 'active';
