-- Which teams need a run, who is running them, and who did what.

CREATE TABLE due (
    -- One row for each team, so that a burst of writes is one piece of work.
    team_id integer PRIMARY KEY REFERENCES team ON DELETE CASCADE,
    -- When a worker should next look at the team. NULL is never.
    check_at timestamptz DEFAULT now(),
    stale boolean NOT NULL DEFAULT false
);
CALL isolate_by_team('due', open_to_system => true);

CREATE TABLE lease (
    -- A team has one run at a time.
    team_id integer PRIMARY KEY REFERENCES team ON DELETE CASCADE,
    run_id bigint NOT NULL,
    -- The fence: each of the holder's writes first checks that this is still its own.
    holder uuid NOT NULL,
    expires_at timestamptz NOT NULL
);
CALL isolate_by_team('lease', open_to_system => true);

CREATE TABLE audit (
    -- NULL for system mode. No foreign key: the record of a deletion outlives the team.
    team_id integer,
    at timestamptz NOT NULL DEFAULT now(),
    actor text NOT NULL,
    action text NOT NULL,
    target text NOT NULL DEFAULT '',
    uses bigint NOT NULL DEFAULT 1
);
-- Workers poll all day, so system mode is counted by the hour instead of logged by the use.
CREATE UNIQUE INDEX audit_system_use ON audit (at, actor, action) WHERE team_id IS NULL;
-- A team's record reads newest first.
CREATE INDEX audit_by_team ON audit (team_id, at);
CALL isolate_by_team('audit', open_to_system => true);
