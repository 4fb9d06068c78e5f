-- name: by_name
SELECT team_id, name, token, last_write FROM team WHERE name = %(name)s;

-- name: all
SELECT team_id, name, token FROM team ORDER BY name;

-- name: create
WITH created AS (
    INSERT INTO team (name, token) VALUES (%(name)s, %(token)s)
    ON CONFLICT DO NOTHING
    RETURNING team_id
)
INSERT INTO due (team_id) SELECT team_id FROM created;

-- name: delete
DELETE FROM team WHERE team_id = %(team)s;

-- name: keep
-- Counts as a write, which puts the team beyond delete_if_empty.
UPDATE team SET last_write = 1 WHERE team_id = %(team)s AND last_write = 0;

-- name: delete_if_empty
DELETE FROM team
WHERE team_id = %(team)s AND last_write = 0
  AND NOT EXISTS (SELECT FROM api_key WHERE team_id = %(team)s);

-- name: tables
-- From the catalogue, so that a table added later can't be forgotten.
SELECT c.relname
FROM pg_class AS c
JOIN pg_attribute AS a ON a.attrelid = c.oid AND a.attname = 'team_id'
WHERE c.relnamespace = 'community_memory'::regnamespace AND c.relkind = 'r'
  AND c.relname NOT IN ('audit', 'metric');

-- name: empty_table
DELETE FROM {table} WHERE team_id = %(team)s;

-- name: pool_counts
-- Sorted, so that two deletions lock the pooled rows in one order.
WITH freed AS (DELETE FROM metric WHERE team_id = %(team)s RETURNING name, label, value)
INSERT INTO metric (team_id, name, label, value)
SELECT 0, name, label, value FROM freed WHERE name <> 'last' ORDER BY name, label
ON CONFLICT (team_id, name, label) DO UPDATE SET value = metric.value + excluded.value;
