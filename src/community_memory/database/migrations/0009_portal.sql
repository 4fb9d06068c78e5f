-- The portal's sign-ins. They live here, so that every server knows them and none needs a secret.

CREATE TABLE sign_in (
    team_id integer NOT NULL REFERENCES team ON DELETE CASCADE,
    -- SHA-256 of the secret in the link or the cookie.
    digest bytea NOT NULL,
    -- A link is exchanged once for a session, and is no use as a cookie.
    kind text NOT NULL CHECK (kind IN ('link', 'session')),
    -- The key that it lasts no longer than. NULL if it came from a server's terminal.
    key_id bigint,
    expires_at timestamptz NOT NULL,
    PRIMARY KEY (team_id, digest),
    FOREIGN KEY (team_id, key_id) REFERENCES api_key ON DELETE CASCADE
);
CALL isolate_by_team('sign_in');
