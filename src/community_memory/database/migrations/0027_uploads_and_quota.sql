-- compatible
-- NULL unless a purge came while the job was waiting or running. Then it holds a hash of each
-- purged profile's name, so that the job's rows can't bring one back.
ALTER TABLE import_job ADD purged_profiles bigint[];

-- For a team with a quota: an estimate of its text, which tells when to measure that again, and
-- the last relationship that the estimate includes.
ALTER TABLE team ADD text_bytes bigint, ADD text_counted_to bigint NOT NULL DEFAULT 0;
