-- Which teams need a run, who is running them, and who did what. These tables hold no knowledge,
-- so system mode may read them across teams.

CREATE TABLE due (
    -- One row for each team, so that a burst of writes is one piece of work.
    team_id integer PRIMARY KEY REFERENCES team ON DELETE CASCADE,
    -- When a worker should next look at the team. NULL while one is looking.
    check_at timestamptz DEFAULT now(),
    -- Writes can't bring the next look before this, or a busy team would keep a worker spinning.
    quiet_until timestamptz NOT NULL DEFAULT '-infinity',
    -- When the team became, or will become, due for a run.
    due_at timestamptz
);
-- A poll reads the front of this queue, however many teams are idle.
CREATE INDEX due_by_check ON due (check_at);
CALL isolate_by_team('due', open_to_system => true);

CREATE TABLE lease (
    -- A team has one run at a time.
    team_id integer PRIMARY KEY REFERENCES team ON DELETE CASCADE,
    -- The fence: each of the holder's writes first checks that this is still its own.
    holder uuid NOT NULL,
    expires_at timestamptz NOT NULL,
    -- Where the holder runs, so that a command there needn't wait for a dead one's lease.
    machine text NOT NULL,
    pid integer NOT NULL
);
CALL isolate_by_team('lease', open_to_system => true);

-- Kept here and not in processes, so that any server can report for all the workers.
CREATE TABLE metric (
    -- No foreign key: the deployment's counters must not fall when a team goes. Deleted teams'
    -- counts are summed under 0, which no team has.
    team_id integer NOT NULL,
    name text COLLATE "C" NOT NULL,
    label text COLLATE "C" NOT NULL,
    value double precision NOT NULL,
    -- One figure for each series, however many runs there have been.
    PRIMARY KEY (team_id, name, label)
);
CALL isolate_by_team('metric', open_to_system => true);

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
