-- name: upper_bound
SELECT last_entity_id AS node_count, last_relationship_id AS edge_count,
       last_relationship_id AS input_count
FROM team WHERE team_id = %(team)s;

-- name: count
WITH edge AS MATERIALIZED (
    SELECT least(subject_id, object_id) AS a, greatest(subject_id, object_id) AS b,
           count(*) AS inputs
    FROM graph_input(%(team)s, %(at)s)
    GROUP BY 1, 2
)
SELECT (SELECT count(*) FROM (SELECT a FROM edge UNION SELECT b FROM edge) AS node) AS node_count,
       count(*) AS edge_count,
       coalesce(sum(inputs), 0)::bigint AS input_count
FROM edge;
