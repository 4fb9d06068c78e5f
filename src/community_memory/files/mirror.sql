-- These run in the host's database, in a read-only transaction.

-- name: prepare
SELECT set_config('TimeZone', 'UTC', true), set_config('DateStyle', 'ISO', true),
       set_config('statement_timeout', %(timeout)s, true);

-- name: describe
-- The name as it is spelled or, failing that, as SQL would read it.
SELECT n.nspname, c.relname, array_agg(a.attname::text ORDER BY a.attnum),
       array_agg(a.attname::text) FILTER (WHERE t.typcategory = 'A' OR t.typname IN ('json', 'jsonb'))
FROM pg_class AS c
JOIN pg_namespace AS n ON n.oid = c.relnamespace
JOIN pg_attribute AS a ON a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped
JOIN pg_type AS t ON t.oid = a.atttypid
WHERE c.oid = (SELECT coalesce(to_regclass(%(spelled)s), to_regclass(%(view)s)))
GROUP BY 1, 2;

-- name: cell
nullif({column}::text, {absent})

-- name: rows
SELECT {cells} FROM {view}
