-- name: read
SELECT * FROM {table} WHERE team_id = %(team)s AND alive(born, ended, %(generation)s);

-- name: values
unnest({}) AS {}

-- name: add
INSERT INTO {table} (team_id, born, ended, {columns})
SELECT %(team)s::integer, %(generation)s::bigint, %(ended)s::bigint, {values};

-- name: end
-- An update by way of a conflict, which is one index probe whatever the planner's estimates. The
-- lock keeps a row that is being purged from being put back.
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
