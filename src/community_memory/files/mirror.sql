-- These run in the host's database, in a read-only transaction.

-- name: prepare
SELECT set_config('TimeZone', 'UTC', true), set_config('DateStyle', 'ISO', true),
       set_config('statement_timeout', %(timeout)s, true);

-- name: describe
SELECT n.nspname, c.relname,
       ARRAY(SELECT attname::text FROM pg_attribute
             WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped ORDER BY attnum)
FROM pg_class AS c JOIN pg_namespace AS n ON n.oid = c.relnamespace
WHERE c.oid = to_regclass(%(view)s);

-- name: cell
nullif({column}::text, {absent})

-- name: rows
SELECT {cells} FROM {view}
