-- compatible
-- The clock starts and ends validities with no write. Those up to this time are in the change log.
ALTER TABLE team ADD clock_logged_to timestamptz NOT NULL DEFAULT '-infinity';
