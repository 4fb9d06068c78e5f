-- name: process
SELECT pg_backend_pid();

-- name: probes_only
-- A bitmap reads all of a hub before a LIMIT can stop it, and a small table may yet grow.
SET LOCAL enable_bitmapscan = off; SET LOCAL enable_seqscan = off;

-- name: generic_plans
SET LOCAL plan_cache_mode = force_generic_plan;

-- name: discard
DISCARD PLANS;

-- name: plan_afresh
SET LOCAL plan_cache_mode = auto;

-- name: any_scan
SET LOCAL enable_bitmapscan = on; SET LOCAL enable_seqscan = on;
