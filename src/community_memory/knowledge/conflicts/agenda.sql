-- name: page
-- The conflict that was asked for, then the unresolved ones, then the rest. Newest first in each.
SELECT conflict_id FROM conflict
WHERE team_id = %(team)s
ORDER BY conflict_id IS DISTINCT FROM %(first)s::bigint, preferred_id IS NOT NULL, conflict_id DESC
LIMIT %(limit)s OFFSET %(offset)s;

-- name: count
SELECT count(*) AS total, count(*) FILTER (WHERE preferred_id IS NULL) AS unresolved
FROM conflict WHERE team_id = %(team)s;
