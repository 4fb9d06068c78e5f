-- name: tables
-- Each table of a team's rows, and whether its rows are parts of statements.
SELECT table_name::text,
       bool_or(column_name = 'relationship_id') AND table_name <> 'change'
           AND NOT bool_or(column_name = 'born') AS of_statements
FROM information_schema.columns JOIN information_schema.tables USING (table_schema, table_name)
WHERE table_schema = 'community_memory' AND table_type = 'BASE TABLE'
GROUP BY table_name
HAVING bool_or(column_name = 'team_id');

-- name: count
SELECT count(*), 0 FROM {table} WHERE team_id = %(team)s;

-- name: count_by_status
SELECT count(*) FILTER (WHERE withdrawn IS NULL), count(withdrawn)
FROM {table} AS part
LEFT JOIN LATERAL (
    SELECT true FROM relationship
    WHERE team_id = %(team)s AND relationship_id = part.relationship_id AND status <> 'active'
    OFFSET 0
) AS statement (withdrawn) ON true
WHERE team_id = %(team)s;
