-- Uploaded files, kept here until a worker has imported them, so that no server's death loses one.

CREATE TABLE import_job (
    team_id integer NOT NULL,
    import_id text COLLATE "C" NOT NULL,
    status text NOT NULL DEFAULT 'queued',
    -- The key that uploaded it, for the audit record.
    actor text,
    -- The names of its files, and how to read them. Both are cleared when it ends.
    file_names text[],
    options jsonb,
    total_bytes bigint NOT NULL,
    read_bytes bigint NOT NULL DEFAULT 0,
    attempts integer NOT NULL DEFAULT 0,
    report jsonb,
    error_code text,
    error_message text,
    created_at timestamptz NOT NULL DEFAULT now(),
    completed_at timestamptz,
    PRIMARY KEY (team_id, import_id),
    CONSTRAINT known_status CHECK (status IN ('queued', 'running', 'completed', 'failed'))
);
CALL isolate_by_team('import_job');

-- The files' bytes, in pieces small enough to hold in memory. They go when the import ends.
CREATE TABLE import_piece (
    team_id integer NOT NULL,
    import_id text COLLATE "C" NOT NULL,
    -- The file's place among the job's file_names, from 0.
    file integer NOT NULL,
    piece integer NOT NULL,
    bytes bytea NOT NULL,
    PRIMARY KEY (team_id, import_id, file, piece)
);
-- A piece lives for minutes, so compressing it would only slow the upload.
ALTER TABLE import_piece ALTER bytes SET STORAGE EXTERNAL;
CALL isolate_by_team('import_piece');

-- What workers need in order to share out the jobs. It holds no user's text, so system mode may
-- read it across teams.
CREATE TABLE import_queue (
    team_id integer NOT NULL,
    import_id text COLLATE "C" NOT NULL,
    queued_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    -- When a worker should next take it: at once if it is new, when its holder has been silent
    -- for too long if it is running, and when its record is to be removed if it has ended.
    due_at timestamptz NOT NULL DEFAULT now(),
    -- Each of the holder's writes first checks that this is still its own.
    holder uuid,
    ended boolean NOT NULL DEFAULT false,
    PRIMARY KEY (team_id, import_id)
);
-- A poll reads the front of this queue, however many ended jobs are kept.
CREATE INDEX import_queue_by_due ON import_queue (due_at);
-- A team's imports are done in the order in which they came.
CREATE INDEX import_queue_waiting ON import_queue (team_id, queued_at) WHERE NOT ended;
CALL isolate_by_team('import_queue', open_to_system => true);
