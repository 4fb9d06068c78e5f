-- name: forget_staging
UPDATE run SET staged = false WHERE team_id = %(team)s AND run_id = %(run)s AND staged
RETURNING generation;

-- name: delete_born
DELETE FROM {table} WHERE team_id = %(team)s AND born = %(generation)s;

-- name: revive_ended
UPDATE {table} SET ended = NULL WHERE team_id = %(team)s AND ended = %(generation)s;

-- name: delete_events
DELETE FROM lineage_event WHERE team_id = %(team)s AND run_id = %(run)s;

-- name: readable
SELECT run_id, generation,
       row_number() OVER (ORDER BY run_id DESC) <= %(runs_kept)s
       OR run_id = max(run_id) OVER (
           PARTITION BY algorithm -> 'name', algorithm -> 'version', algorithm -> 'library')
       OR run_id IS NOT DISTINCT FROM (SELECT current_run_id FROM team WHERE team_id = %(team)s)
       AS keep
FROM run
WHERE team_id = %(team)s AND status = 'completed' AND NOT pruned;

-- name: mark_pruned
UPDATE run SET pruned = true WHERE team_id = %(team)s AND run_id = %(run)s;

-- name: delete_between
-- The rows whose whole life lies between two kept generations.
DELETE FROM {table}
WHERE team_id = %(team)s AND ended > %(below)s AND ended <= %(above)s AND born > %(below)s;
