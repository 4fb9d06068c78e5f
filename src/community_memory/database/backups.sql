-- name: includes_us
SELECT pg_has_role(oid, 'USAGE') FROM pg_roles WHERE rolname = %(role)s;

-- name: choose_role
DROP POLICY IF EXISTS backup ON team;
CREATE POLICY backup ON team FOR SELECT TO {role} USING (true);

-- name: cover_every_table
-- If there is a backup role, let it read every table, so that no dump lacks a new table's rows.
DO $$
DECLARE
    reader regrole := (SELECT polroles[1] FROM pg_policy
                       WHERE polrelid = to_regclass('team') AND polname = 'backup');
    target regclass;
BEGIN
    IF reader IS NULL THEN RETURN; END IF;
    EXECUTE format('GRANT USAGE ON SCHEMA community_memory TO %s', reader);
    EXECUTE format('GRANT SELECT ON ALL TABLES IN SCHEMA community_memory TO %s', reader);
    EXECUTE format('GRANT SELECT ON ALL SEQUENCES IN SCHEMA community_memory TO %s', reader);
    FOR target IN
        SELECT oid FROM pg_class
        WHERE relnamespace = 'community_memory'::regnamespace AND relrowsecurity AND NOT EXISTS (
            SELECT FROM pg_policy
            WHERE polrelid = pg_class.oid AND polname = 'backup' AND polroles[1] = reader)
    LOOP
        EXECUTE format('DROP POLICY IF EXISTS backup ON %s', target);
        EXECUTE format('CREATE POLICY backup ON %s FOR SELECT TO %s USING (true)', target, reader);
    END LOOP;
END $$;
