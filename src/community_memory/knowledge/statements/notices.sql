-- name: differing_types
SELECT DISTINCT ON (e.entity_id, m.type) e.entity_id, e.name, e.type, m.type AS given
FROM mention AS m,
     LATERAL (SELECT * FROM entity WHERE team_id = %(team)s AND entity_id = m.resolved OFFSET 0) AS e
WHERE m.type IS NOT NULL AND m.type <> e.type
ORDER BY e.entity_id, m.type;

-- name: other_values
-- What the team accepted before, for the same subject and predicate and at an overlapping time.
-- The subject of an undirected statement is the end that its writer gave first.
SELECT s.position, old.*
FROM (
    SELECT position, predicate_id, scope, valid_from, valid_to, given_subject_id AS subject_id,
           CASE WHEN given_subject_id = subject_id THEN object_id ELSE subject_id END AS object_id
    FROM stated WHERE position = ANY (%(positions)s::integer[]) AND replaces_in IS NULL
) AS s, LATERAL (
    SELECT r.relationship_id, r.scope, other_id
    FROM about(%(team)s, s.subject_id, s.predicate_id, NULL) AS r, LATERAL (
        SELECT CASE WHEN r.subject_id = s.subject_id THEN r.object_id ELSE r.subject_id END
    ) AS answer (other_id)
    WHERE r.relationship_id <= %(newest)s AND is_accepted(r.status, r.tier) AND r.positive
      AND other_id <> s.object_id AND (r.scope IS NULL) = (s.scope IS NULL)
      AND tstzrange(r.valid_from, r.valid_to) && tstzrange(s.valid_from, s.valid_to)
    LIMIT %(most)s
) AS old;

-- name: endings
SELECT relationship_id, ended_by, superseded_by FROM relationship
WHERE team_id = %(team)s AND relationship_id = ANY (%(numbers)s::bigint[]);
