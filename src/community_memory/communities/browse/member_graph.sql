-- Each LATERAL with OFFSET 0 or LIMIT is one index probe, whatever the planner's estimates.

-- name: neighbours
-- For each of these entities, a few of the community's members that it is related to.
SELECT asked.entity_id, other.entity_id AS other_id, member.score
FROM unnest(%(entities)s::bigint[]) AS asked (entity_id),
LATERAL (
    (SELECT object_id AS entity_id FROM graph_input(%(team)s, coalesce(%(at)s, now()))
     WHERE subject_id = asked.entity_id LIMIT %(limit)s)
    UNION
    (SELECT subject_id FROM graph_input(%(team)s, coalesce(%(at)s, now()))
     WHERE object_id = asked.entity_id LIMIT %(limit)s)
) AS other,
LATERAL (
    SELECT lineage_id, score FROM community_member
    WHERE team_id = %(team)s AND entity_id = other.entity_id AND alive(born, ended, %(generation)s)
    OFFSET 0
) AS member
WHERE member.lineage_id IN (SELECT lineage_id FROM subtree(%(team)s, %(generation)s, %(lineage)s));

-- name: edges
-- Adding 0 to object_id makes the planner use the index by subject. By object, it would read all of
-- a hub's incoming relationships.
SELECT e.subject_id, e.object_id, p.name AS predicate
FROM unnest(%(entities)s::bigint[]) AS asked (entity_id),
LATERAL (
    SELECT DISTINCT subject_id, object_id, predicate_id
    FROM graph_input(%(team)s, coalesce(%(at)s, now()))
    WHERE subject_id = asked.entity_id AND object_id + 0 = ANY (%(entities)s::bigint[])
) AS e,
LATERAL (
    SELECT name FROM predicate WHERE team_id = %(team)s AND predicate_id = e.predicate_id OFFSET 0
) AS p;
