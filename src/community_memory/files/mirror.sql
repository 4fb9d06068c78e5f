-- The first three run in our database. The rest run in the host's, in a read-only transaction.

-- name: last_fields
SELECT fields FROM mirror WHERE team_id = %(team)s;

-- name: record_fields
UPDATE mirror SET fields = %(fields)s WHERE team_id = %(team)s;

-- name: fields_in_use
-- For a mirror that an earlier release made: the columns that its relationships show it to have had.
-- A row that the host had marked as ended looks like one that had left the view, so `status` is
-- known only from one that had ended before it was first stored.
SELECT DISTINCT field
FROM relationship AS r, LATERAL (VALUES
    ('polarity', NOT positive), ('scope', scope IS NOT NULL), ('tier', stated_tier IS NOT NULL),
    ('valid_from', valid_from IS NOT NULL), ('valid_to', valid_to IS NOT NULL),
    ('source', source_ids <> '{}'), ('host_id', host_id IS NOT NULL),
    ('host_version', host_version IS NOT NULL), ('conflict_key', host_conflict_key IS NOT NULL),
    ('conflict_status', host_conflict_resolved IS NOT NULL), ('preferred', host_preferred)
) AS shown (field, used)
WHERE team_id = %(team)s AND origin = 'mirrored' AND status = 'active' AND used
UNION
SELECT 'status' FROM relationship
WHERE team_id = %(team)s AND origin = 'mirrored' AND status <> 'active' AND superseded_by IS NULL
  AND version = 1
UNION
SELECT 'evidence' FROM evidence JOIN relationship USING (team_id, relationship_id)
WHERE team_id = %(team)s AND origin = 'mirrored' AND status = 'active'
ORDER BY 1;

-- name: prepare
-- Whatever the host's role has set, cells must print in full and alike every time, and the
-- transaction must outlast our pauses between fetches.
SELECT set_config('TimeZone', 'UTC', true), set_config('DateStyle', 'ISO', true),
       set_config('IntervalStyle', 'postgres', true), set_config('extra_float_digits', '1', true),
       set_config('statement_timeout', %(timeout)s, true), set_config('lock_timeout', '0', true),
       set_config('idle_in_transaction_session_timeout', %(timeout)s, true);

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

-- name: glimpse
-- Enough of a column that is not read to tell whether it holds booleans or dates.
left({column}::text, 80)

-- name: rows
SELECT {cells} FROM {view}
