-- name: server
SELECT current_setting('server_version') AS version,
       current_setting('fsync')::boolean AS fsync,
       current_setting('synchronous_commit') <> 'off' AS synchronous_commit,
       -- A managed service decides on fsync itself, and some keep commits safe by other means.
       -- Each is known by the role that it gives in place of a superuser.
       EXISTS (
           SELECT FROM pg_roles
           WHERE rolname IN ('neon_superuser', 'rds_superuser', 'alloydbsuperuser',
                             'cloudsqlsuperuser', 'azure_pg_admin')
       ) AS managed,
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

-- name: primary
SELECT pg_current_wal_lsn()::text AS position, current_database() AS database, now();

-- name: replica
SELECT pg_is_in_recovery() AS standby,
       CASE WHEN pg_is_in_recovery() THEN pg_is_wal_replay_paused() END AS paused,
       EXISTS (SELECT FROM pg_stat_wal_receiver) AS streaming,
       (%(position)s::pg_lsn - pg_last_wal_replay_lsn()) / 1e6 AS mb_behind,
       current_database() AS database,
       now();
