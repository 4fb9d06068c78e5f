-- API keys. A key names its team, so checking one needs no system mode.

CREATE TABLE api_key (
    team_id integer NOT NULL REFERENCES team ON DELETE CASCADE,
    key_id bigint NOT NULL,
    -- SHA-256 of the key. The key holds 256 random bits, so a slow hash would add nothing.
    digest bytea NOT NULL,
    profile text NOT NULL,
    read_only boolean NOT NULL,
    operator boolean NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    -- A revoked key keeps its row, so that the audit record's IDs keep their meaning.
    revoked_at timestamptz,
    PRIMARY KEY (team_id, key_id),
    -- Each request finds its key by the hash.
    UNIQUE (team_id, digest)
);
CALL isolate_by_team('api_key');
