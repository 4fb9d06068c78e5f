-- name: read
SELECT (SELECT json_agg(v)::text FROM text_vector AS v) AS vectors, model, last_vector
FROM search_state WHERE team_id = %(team)s;

-- name: write
-- Only what a process would cache: the vectors, and the state that says they are there.
WITH state AS (
    INSERT INTO search_state (team_id, words_version, behind, model, last_vector)
    VALUES (%(team)s, 2147483647, false, %(model)s, %(last_vector)s)
)
INSERT INTO text_vector (team_id, vector_id, digest, signs, vector)
SELECT %(team)s, vector_id, digest, signs, vector
FROM json_populate_recordset(NULL::text_vector, %(vectors)s::json);
