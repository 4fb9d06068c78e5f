-- name: page
-- Those that wait for a decision come first, after the one that has just been given one.
SELECT conflict_id FROM conflict
WHERE team_id = %(team)s
ORDER BY conflict_id IS DISTINCT FROM %(decided)s::bigint, preferred_id IS NOT NULL, conflict_id DESC
LIMIT %(limit)s OFFSET %(offset)s;

-- name: count
SELECT count(*) AS total, count(*) FILTER (WHERE preferred_id IS NULL) AS unresolved
FROM conflict WHERE team_id = %(team)s;
