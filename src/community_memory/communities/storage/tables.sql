-- name: read
SELECT * FROM {table} WHERE team_id = %(team)s AND alive(born, ended, %(generation)s);

-- name: values
unnest({}) AS {}

-- name: one_value
({})[1] AS {}

-- name: add
INSERT INTO {table} (team_id, born, ended, {columns})
SELECT %(team)s::integer, %(generation)s::bigint, %(ended)s::bigint, {values};

-- name: end
-- This is an UPDATE written as an INSERT that always conflicts, which makes it one index probe for
-- each row whatever the planner's estimates. Without the lock, a row that a purge is deleting
-- would not conflict, and so be inserted again.
INSERT INTO {table}
SELECT stored.*
FROM (SELECT {values}) AS wanted,
LATERAL (
    SELECT * FROM {table}
    WHERE team_id = %(team)s AND ({columns}) = ({wanted}) AND ended IS NULL
    FOR NO KEY UPDATE
) AS stored
ON CONFLICT (team_id, {columns}, born) DO UPDATE SET ended = %(generation)s;

-- name: delete_unseen
-- A row that an earlier attempt of the same run staged is no part of any result.
DELETE FROM {table} WHERE team_id = %(team)s AND ended = %(generation)s AND born = %(generation)s;
