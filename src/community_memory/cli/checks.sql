-- name: server
SELECT current_setting('server_version') AS version,
       current_setting('server_encoding') AS encoding,
       current_setting('fsync')::boolean AND current_setting('synchronous_commit') <> 'off' AS durable,
       current_setting('autovacuum')::boolean AS autovacuum,
       pg_is_in_recovery() AS standby,
       current_database() AS database,
       quote_ident(current_database()) AS quoted_database,
       quote_ident(rolname) AS role,
       rolsuper OR rolbypassrls AS above_security,
       has_database_privilege(current_database(), 'TEMP')
           AND (to_regnamespace('community_memory') IS NOT NULL
                OR has_database_privilege(current_database(), 'CREATE')) AS privileged_enough
FROM pg_roles WHERE rolname = current_user;

-- name: unprotected_tables
SELECT relname FROM pg_class
WHERE relnamespace = to_regnamespace('community_memory') AND relkind = 'r'
  AND relname <> 'migration' AND NOT (relrowsecurity AND relforcerowsecurity)
ORDER BY relname;

-- name: overdue
SELECT count(*) FROM due WHERE check_at < now() - interval '5 minutes';
