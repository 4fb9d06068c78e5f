-- Pairs are hidden in the order of a seeded hash, so one threshold says which are.

-- name: pairs
SELECT a, b, hashtextextended(a || ' ' || b, %(seed)s) AS draw, count(*) OVER () AS pairs
FROM (
    SELECT DISTINCT least(subject_id, object_id), greatest(subject_id, object_id)
    FROM graph_input(%(team)s, now())
) AS pair (a, b)
ORDER BY draw;

-- name: shown
-- The eligible knowledge without the hidden pairs, with a row for each source.
SELECT s.name AS subject, p.name AS predicate, o.name AS object, r.value, r.subject_id, r.object_id,
       source.name AS source, r.positive, r.scope, r.valid_from, r.valid_to
FROM eligible(%(team)s, now()) AS r
JOIN entity AS s ON s.team_id = %(team)s AND s.entity_id = r.subject_id
JOIN predicate AS p ON p.team_id = %(team)s AND p.predicate_id = r.predicate_id
LEFT JOIN entity AS o ON o.team_id = %(team)s AND o.entity_id = r.object_id
LEFT JOIN LATERAL unnest(r.source_ids) AS cited ON true
LEFT JOIN source ON source.team_id = %(team)s AND source.source_id = cited
WHERE r.object_id < 0 OR r.subject_id = r.object_id OR hashtextextended(
    least(r.subject_id, r.object_id) || ' ' || greatest(r.subject_id, r.object_id), %(seed)s
) > %(threshold)s
ORDER BY r.relationship_id;

-- name: end
-- In the scratch team, where an entity's key is its number in the real one. A hub's counts are cut.
SELECT e.entity_id, count(DISTINCT other) FILTER (WHERE is_link) AS links, count(*) AS relationships
FROM entity AS e, LATERAL (
    (SELECT object_id, positive AND object_id > 0 AND object_id <> subject_id FROM relationship
     WHERE team_id = %(team)s AND subject_id = e.entity_id LIMIT %(most)s)
    UNION ALL
    (SELECT subject_id, positive FROM relationship
     WHERE team_id = %(team)s AND object_id = e.entity_id AND object_id > 0
       AND object_id <> subject_id LIMIT %(most)s)
) AS r (other, is_link)
WHERE e.team_id = %(team)s AND e.key = %(key)s
GROUP BY e.entity_id;

-- name: room
-- The share of entities that have too few relationships to fill a recall.
SELECT avg((relationships < %(limit)s)::integer)::double precision
FROM (
    SELECT count(*) AS relationships
    FROM relationship, LATERAL (VALUES (subject_id), (nullif(object_id, subject_id))) AS r (entity)
    WHERE team_id = %(team)s AND entity > 0
    GROUP BY entity
) AS counted;

-- name: now
SELECT now();
