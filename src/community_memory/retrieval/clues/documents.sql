-- name: written
-- Not sieved here: SQL can't fold and stem as the search does, so it would drop true matches.
SELECT lineage_id, title || ' ' || summary AS text FROM community_summary
WHERE team_id = %(team)s AND generator ->> 'kind' = 'provider' AND alive(born, ended, %(generation)s)
LIMIT %(scanned)s;
