-- name: lock
SELECT pg_advisory_xact_lock(hashtext('community_memory.migrate'));

-- name: find_ledger
SELECT 1 FROM pg_tables WHERE schemaname = 'community_memory' AND tablename = 'migration';

-- name: applied
SELECT version FROM community_memory.migration;

-- name: prepare
-- Checked by hand: IF NOT EXISTS needs the right to create schemas even where this one exists.
DO $$ BEGIN
    IF NOT EXISTS (SELECT FROM pg_namespace WHERE nspname = 'community_memory') THEN
        CREATE SCHEMA community_memory;
    END IF;
END $$;
SET LOCAL search_path = community_memory;
CREATE TABLE IF NOT EXISTS migration (
    version integer PRIMARY KEY,
    applied_at timestamptz NOT NULL DEFAULT now()
);

-- name: record
INSERT INTO migration (version) VALUES (%(number)d);
