-- name: statements
SELECT subject_id, predicate_id, object_id FROM eligible(%(team)s, now());
