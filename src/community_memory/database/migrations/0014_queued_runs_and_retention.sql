-- What was asked of a run, so that another process can start or resume it as it was meant.

ALTER TABLE run
    -- It was asked to cluster from nothing.
    ADD full_requested boolean NOT NULL DEFAULT false,
    -- Its caller isn't waiting to do it, so it falls to whoever next holds the team's lease. Until
    -- then its status is 'running', with no attempts.
    ADD queued boolean NOT NULL DEFAULT false;

-- Workers prune the oldest entries of every team at once.
CREATE INDEX audit_by_age ON audit (at);
