-- name: links
-- A sample of each entity's links. A role is the predicate's number, negated for an incoming link.
SELECT entity, array_agg(link.other) AS others, array_agg(link.role) AS roles
FROM unnest(%(entities)s::bigint[]) AS entity, LATERAL (
    (SELECT object_id, predicate_id FROM graph_input(%(team)s, %(at)s)
     WHERE subject_id = entity LIMIT %(fan)s)
    UNION ALL
    (SELECT subject_id, -predicate_id FROM graph_input(%(team)s, %(at)s)
     WHERE object_id = entity LIMIT %(fan)s)
) AS link (other, role)
GROUP BY entity;

-- name: peers
-- As above, but the entities that are linked as we are come first. Ours is the role that led here.
SELECT entity, array_agg(link.other) AS others, array_agg(link.role) AS roles
FROM unnest(%(entities)s::bigint[], %(roles)s::integer[]) AS asked (entity, ours), LATERAL (
    (SELECT object_id, predicate_id FROM graph_input(%(team)s, %(at)s)
     WHERE subject_id = entity LIMIT %(fan)s)
    UNION ALL
    (
        SELECT subject_id, -predicate_id FROM graph_input(%(team)s, %(at)s)
        WHERE object_id = entity AND predicate_id >= ours
        UNION ALL
        SELECT subject_id, -predicate_id FROM graph_input(%(team)s, %(at)s)
        WHERE object_id = entity AND predicate_id < ours
        LIMIT %(fan)s
    )
) AS link (other, role)
GROUP BY entity;

-- name: namesakes
-- For each term, the entities whose names have it, unless there are too many for it to mean much.
SELECT asked.term, found.records, found.lengths
FROM unnest(%(terms)s::text[]) AS asked (term), LATERAL (
    SELECT array_agg(record_id) AS records, array_agg(length) AS lengths
    FROM (
        SELECT record_id, length FROM term
        WHERE team_id = %(team)s AND kind = 'e' AND term = asked.term COLLATE "C"
        LIMIT %(most)s + 1
    ) AS first
) AS found
WHERE cardinality(found.records) <= %(most)s;
