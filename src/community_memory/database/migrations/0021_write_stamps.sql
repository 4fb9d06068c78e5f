-- How to tell that a replica has replayed a team's latest write.

-- Most writes update the team's own row, whose xmin then marks them. Every other write replaces
-- this stamp as it commits, so that it needn't wait for the team's lock. Random, as a count could
-- reach the same number on a server whose history has parted from the primary's.
CREATE TABLE write_stamp (
    team_id integer PRIMARY KEY,
    stamp uuid NOT NULL DEFAULT gen_random_uuid()
);
CALL isolate_by_team('write_stamp');

-- In PL/pgSQL, which keeps the plan. A transaction that has written nothing has no ID, and the
-- comparison is then null.
CREATE PROCEDURE stamp_write() LANGUAGE plpgsql SET enable_seqscan = off AS $$
BEGIN
    IF (SELECT xmin <> pg_current_xact_id_if_assigned()::xid FROM community_memory.team
        WHERE team_id = community_memory.current_team()) THEN
        INSERT INTO community_memory.write_stamp (team_id) VALUES (community_memory.current_team())
        ON CONFLICT (team_id) DO UPDATE SET stamp = excluded.stamp;
    END IF;
END $$;
