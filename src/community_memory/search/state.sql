-- name: read
-- A team that has stored no text has no row.
SELECT coalesce(s.words_version, %(version)s) AS words_version, s.behind IS TRUE AS behind, s.model,
       coalesce(s.epoch, 0) AS epoch, coalesce(s.last_vector, 0) AS last_vector,
       -- A replica sees a sequence move only now and then.
       CASE WHEN NOT pg_is_in_recovery() THEN erasure.last_value END AS erasures
FROM erasure LEFT JOIN search_state AS s ON s.team_id = %(team)s;

-- name: note_new_text
CALL note_new_text(%(team)s, %(version)s);

-- name: note_words_rebuilt
UPDATE search_state SET words_version = %(version)s WHERE team_id = %(team)s;
