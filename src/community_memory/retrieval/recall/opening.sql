-- name: survey
-- One index probe each, to save the statements that could find nothing.
SELECT now() AS now,
       (SELECT true FROM relationship WHERE team_id = %(team)s AND tier = 'hypothesis'
        ORDER BY subject_id LIMIT 1) IS TRUE AS has_hypotheses,
       EXISTS (SELECT FROM term WHERE team_id = %(team)s AND kind = 'r' AND term > '') AS has_texts,
       EXISTS (SELECT FROM profile WHERE team_id = %(team)s OFFSET 1) AS has_coauthors;
