-- name: standing
SELECT status, hold, superseded_by FROM relationship
WHERE team_id = %(team)s AND relationship_id = %(number)s;
