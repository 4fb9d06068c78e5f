-- name: holds_other_knowledge
SELECT EXISTS (SELECT FROM entity WHERE team_id = %(team)s)
   AND NOT EXISTS (SELECT FROM entity WHERE team_id = %(team)s AND name = %(company)s);
