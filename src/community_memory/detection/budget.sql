-- name: upper_bound
SELECT last_entity_id AS node_count, last_relationship_id AS edge_count,
       last_relationship_id AS input_count
FROM team WHERE team_id = %(team)s;

-- name: count
-- Each pair is packed into one number, which is cheaper to sort than two columns are to group.
WITH input AS MATERIALIZED (
    SELECT least(subject_id, object_id) << 32 | greatest(subject_id, object_id) AS pair
    FROM graph_input(%(team)s, %(at)s)
)
SELECT (SELECT count(*)
        FROM (SELECT pair >> 32 FROM input UNION SELECT pair & 4294967295 FROM input) AS node
       ) AS node_count,
       count(DISTINCT pair) AS edge_count,
       count(*) AS input_count
FROM input;
