-- name: epochs
SELECT epoch FROM search_state WHERE team_id = ANY (%(teams)s::integer[]);

-- name: erasures
SELECT last_value FROM erasure;
