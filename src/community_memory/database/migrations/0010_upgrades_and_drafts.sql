-- Upgrades that can roll, and teams that exist only for a first write.

-- True if every release that worked on the schema before this migration still works after it.
ALTER TABLE migration ADD compatible boolean NOT NULL DEFAULT false;

-- A team that a command made in order to write to it. Until something is written it isn't listed or
-- found, so a command that is killed leaves nothing to be seen.
CREATE TABLE draft_team (
    team_id integer PRIMARY KEY,
    -- Commands that have it open. The last to finish removes it, if it is still empty.
    writers integer NOT NULL DEFAULT 1
);
CALL isolate_by_team('draft_team', open_to_system => true);

-- A deleted team's name is known only from the record of its deletion.
CREATE INDEX audit_deleted_teams ON audit (target) WHERE action = 'team.delete';
