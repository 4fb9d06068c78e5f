-- name: signs
-- Both aggregates are fed the same rows in the same order.
SELECT string_agg(int8send(vector_id), ''), string_agg(signs, '')
FROM (
    SELECT vector_id, signs FROM text_vector
    WHERE team_id = %(team)s AND vector_id > %(after)s AND vector_id <= %(upto)s
    ORDER BY vector_id
) AS page;
