-- name: begin
BEGIN ISOLATION LEVEL READ COMMITTED READ WRITE;

-- name: begin_snapshot
BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY;

-- name: begin_snapshot_on_primary
-- A standby refuses to begin this, as it does any other transaction that is meant for the primary.
BEGIN ISOLATION LEVEL REPEATABLE READ READ WRITE; SET TRANSACTION READ ONLY;

-- name: enter_scope
-- Local to the transaction, so that none of it outlives that on a shared connection. A role's or a
-- server's timeouts suit other programs, and would end imports and runs.
SELECT set_config('community_memory.team', %(team)s, true),
       set_config('community_memory.system', %(system)s, true),
       set_config('statement_timeout', %(timeout)s, true),
       set_config('lock_timeout', %(lock_timeout)s, true);

-- name: set_constants
SELECT set_config('search_path', 'community_memory', %(local)s),
       set_config('idle_in_transaction_session_timeout', '0', %(local)s),
       CASE WHEN current_setting('server_version_num')::integer >= 170000
            THEN set_config('transaction_timeout', '0', %(local)s) END,
       -- The forms that the driver and our statements read and write.
       set_config('TimeZone', 'UTC', %(local)s),
       set_config('DateStyle', 'ISO, MDY', %(local)s),
       set_config('IntervalStyle', 'postgres', %(local)s),
       set_config('extra_float_digits', '1', %(local)s),
       set_config('standard_conforming_strings', 'on', %(local)s),
       set_config('array_nulls', 'on', %(local)s),
       set_config('row_security', 'on', %(local)s),
       -- A high estimate alone turns JIT on, and it costs these statements more than it saves.
       set_config('jit', 'off', %(local)s);
