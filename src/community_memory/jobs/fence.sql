-- name: is_revoked
-- The lock makes a revocation wait, so no rows arrive once it has returned.
SELECT revoked_at IS NOT NULL FROM api_key WHERE team_id = %(team)s AND key_id = %(key)s FOR SHARE;

-- name: purged_profiles
SELECT purged_profiles FROM import_job WHERE team_id = %(team)s AND import_id = %(id)s;

-- name: profiles
SELECT name FROM profile WHERE team_id = %(team)s;
