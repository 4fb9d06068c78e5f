-- name: names
SELECT number, p.name
FROM unnest(%(numbers)s::integer[]) AS number, LATERAL (
    SELECT name FROM predicate WHERE team_id = %(team)s AND predicate_id = number OFFSET 0
) AS p;
