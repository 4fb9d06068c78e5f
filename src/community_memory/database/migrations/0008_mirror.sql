-- Teams that mirror a view in a host's own database.

CREATE TABLE mirror (
    -- A team mirrors one view. Its address is not kept, as it may hold a password.
    team_id integer PRIMARY KEY REFERENCES team ON DELETE CASCADE,
    -- When the last good read began.
    synced_at timestamptz NOT NULL,
    -- A hash of that read, and the team's last write after it. While both stand, there is
    -- nothing to compare.
    digest bytea NOT NULL,
    last_write bigint NOT NULL
);
CALL isolate_by_team('mirror');
