-- name: enter_scope
-- Everything is local to the transaction, so nothing outlives it on a shared connection.
-- Compiling costs more than it saves on these statements, and is triggered by mere estimates.
SELECT set_config('search_path', 'community_memory', true),
       set_config('community_memory.team', %(team)s, true),
       set_config('community_memory.system', %(system)s, true),
       set_config('TimeZone', 'UTC', true),
       set_config('jit', 'off', true);
