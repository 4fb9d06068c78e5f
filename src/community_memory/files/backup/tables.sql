-- name: columns
SELECT c.relname::text, array_agg(a.attname::text ORDER BY a.attnum)
FROM pg_class AS c
JOIN pg_attribute AS owner ON owner.attrelid = c.oid AND owner.attname = 'team_id'
JOIN pg_attribute AS a ON a.attrelid = c.oid AND a.attnum > 0 AND a.attnum <> owner.attnum
WHERE c.relnamespace = 'community_memory'::regnamespace AND c.relkind = 'r'
  AND NOT a.attisdropped AND a.attgenerated = ''
  AND NOT ARRAY[c.relname::text, c.relname || '.' || a.attname] && %(left_out)s::text[]
GROUP BY 1 ORDER BY 1;
