-- These read a whole graph, and run with nested loops discouraged, so that every join is a hash
-- or a merge whatever the planner's estimates.

-- name: edges
-- In the order of their ends' names, as today's edges are.
WITH named AS (
    SELECT entity_id, key, name, type, row_number() OVER (ORDER BY folded, key NULLS FIRST) AS place
    FROM entity WHERE team_id = %(team)s
), edge AS (
    SELECT least(subject.place, object.place) AS a, greatest(subject.place, object.place) AS b,
           max(s.weight) AS weight,
           array_agg(DISTINCT relationship_id) AS relationships,
           -- One number holds a predicate and its direction: negative from b to a.
           array_agg(CASE WHEN subject.place < object.place THEN predicate_id ELSE -predicate_id END
                     ORDER BY relationship_id) AS triples,
           array_agg(r.undirected ORDER BY relationship_id) AS undirected,
           array_agg(evidence.text ORDER BY evidence.text)
               FILTER (WHERE evidence.text IS NOT NULL) AS evidence
    FROM community_source AS s
    JOIN relationship AS r USING (team_id, relationship_id)
    LEFT JOIN evidence USING (team_id, relationship_id)
    JOIN named AS subject ON subject.entity_id = r.subject_id
    JOIN named AS object ON object.entity_id = r.object_id
    WHERE team_id = %(team)s AND alive(s.born, s.ended, %(generation)s)
    GROUP BY 1, 2
)
SELECT a.entity_id AS a, a.key AS a_key, a.name AS a_name, a.type AS a_type,
       b.entity_id AS b, b.key AS b_key, b.name AS b_name, b.type AS b_type,
       edge.weight, edge.relationships, edge.triples, edge.undirected, edge.evidence
FROM edge JOIN named AS a ON a.place = edge.a JOIN named AS b ON b.place = edge.b
ORDER BY edge.a, edge.b;

-- name: nodes
-- Every end of a run's edges, whether or not it is in a community. If `described`, also every
-- entity that has values and no edge.
WITH pair AS (
    SELECT DISTINCT least(subject_id, object_id) AS a, greatest(subject_id, object_id) AS b
    FROM community_source AS s JOIN relationship AS r USING (team_id, relationship_id)
    WHERE team_id = %(team)s AND alive(s.born, s.ended, %(generation)s)
), node AS (
    SELECT entity_id, count(*) AS degree
    FROM (SELECT unnest(ARRAY[a, b]) AS entity_id FROM pair) AS ends GROUP BY entity_id
), said AS (
    SELECT r.subject_id AS entity_id,
           string_agg(DISTINCT CASE WHEN p.folded = 'description' THEN r.value
                                    ELSE p.name || ': ' || r.value END, E'\n') AS description
    FROM eligible(%(team)s, now()) AS r JOIN predicate AS p USING (team_id, predicate_id)
    WHERE r.value IS NOT NULL AND r.positive
    GROUP BY r.subject_id
)
SELECT e.entity_id, e.key, e.name, e.type, coalesce(listed.degree, 0) AS degree, m.lineage_id,
       listed.description
FROM (node FULL JOIN said USING (entity_id)) AS listed
JOIN entity AS e ON e.team_id = %(team)s AND e.entity_id = listed.entity_id
LEFT JOIN community_member AS m
    ON m.team_id = %(team)s AND m.entity_id = listed.entity_id
   AND alive(m.born, m.ended, %(generation)s)
WHERE listed.degree IS NOT NULL OR %(described)s
ORDER BY e.entity_id;

-- name: predicates
SELECT predicate_id, name FROM predicate WHERE team_id = %(team)s;

-- name: namesakes
-- Keyed entities that share their name with another entity.
SELECT entity_id FROM (
    SELECT entity_id, key, count(*) OVER (PARTITION BY folded) AS bearers
    FROM entity WHERE team_id = %(team)s AND alias_of IS NULL
) AS named
WHERE bearers > 1 AND key IS NOT NULL;

-- name: evidence
SELECT number, ARRAY(
    SELECT text FROM evidence WHERE team_id = %(team)s AND relationship_id = number
    ORDER BY text COLLATE "C")
FROM unnest(%(numbers)s::bigint[]) AS number;

-- name: active_relationships
SELECT relationship_id, ARRAY(
    SELECT jsonb_build_array(
        (SELECT name FROM source WHERE team_id = %(team)s AND source_id = e.source_id), e.text)
    FROM evidence AS e WHERE e.team_id = %(team)s AND e.relationship_id = r.relationship_id
    ORDER BY e.text COLLATE "C") AS evidence
FROM relationship AS r
WHERE team_id = %(team)s AND status = 'active' ORDER BY relationship_id;
