-- Each LATERAL with OFFSET 0 or LIMIT is one index probe, whatever the planner's estimates.

-- name: sizes
SELECT level, width_bucket(size, %(bounds)s::integer[]) AS band, count(*) AS communities
FROM community
WHERE team_id = %(team)s AND alive(born, ended, %(generation)s)
GROUP BY 1, 2;

-- name: child_count
SELECT count(*) FROM community
WHERE team_id = %(team)s AND parent_lineage_id = %(lineage)s AND alive(born, ended, %(generation)s);

-- name: largest_children
SELECT child.*
FROM unnest(%(lineages)s::bigint[]) AS asked (lineage_id),
LATERAL (
    SELECT parent_lineage_id, lineage_id, size FROM community
    WHERE team_id = %(team)s AND parent_lineage_id = asked.lineage_id
      AND alive(born, ended, %(generation)s)
    ORDER BY size DESC, lineage_id
    LIMIT %(limit)s
) AS child;

-- name: links
SELECT link.*
FROM unnest(%(lineages)s::bigint[]) AS asked (lineage_id),
LATERAL (
    SELECT a_lineage_id, b_lineage_id, weight FROM community_link
    WHERE team_id = %(team)s AND a_lineage_id = asked.lineage_id
      AND alive(born, ended, %(generation)s)
    OFFSET 0
) AS link
WHERE link.b_lineage_id = ANY (%(lineages)s::bigint[]);

-- name: ancestors
WITH RECURSIVE above (lineage_id, height) AS (
    SELECT %(lineage)s::bigint, 0
    UNION ALL
    SELECT c.parent_lineage_id, above.height + 1
    FROM above,
    LATERAL (
        SELECT parent_lineage_id FROM community
        WHERE team_id = %(team)s AND lineage_id = above.lineage_id
          AND alive(born, ended, %(generation)s)
        OFFSET 0
    ) AS c
    WHERE c.parent_lineage_id <> 0
)
SELECT lineage_id FROM above WHERE height > 0 ORDER BY height DESC;

-- name: neighbours
-- A link is stored under its lower end, so the lower siblings are asked one by one.
SELECT lineage_id, weight, count(*) OVER () AS total
FROM (
    SELECT b_lineage_id AS lineage_id, weight FROM community_link
    WHERE team_id = %(team)s AND a_lineage_id = %(lineage)s AND alive(born, ended, %(generation)s)
    UNION ALL
    SELECT sibling.lineage_id, link.weight
    FROM community AS sibling,
    LATERAL (
        SELECT weight FROM community_link
        WHERE team_id = %(team)s AND a_lineage_id = sibling.lineage_id
          AND b_lineage_id = %(lineage)s AND alive(born, ended, %(generation)s)
        OFFSET 0
    ) AS link
    WHERE sibling.team_id = %(team)s AND sibling.parent_lineage_id = %(parent)s
      AND sibling.lineage_id < %(lineage)s AND alive(sibling.born, sibling.ended, %(generation)s)
      -- One with no edges out has no links. Tiny components can number many thousands.
      AND sibling.volume > 2 * sibling.inner_weight
) AS linked
ORDER BY weight DESC, lineage_id
LIMIT %(limit)s;

-- name: leaf_edges
SELECT asked.lineage_id, r.subject_id, r.object_id
FROM unnest(%(lineages)s::bigint[]) AS asked (lineage_id),
LATERAL (
    SELECT relationship_id FROM community_source
    WHERE team_id = %(team)s AND lineage_id = asked.lineage_id
      AND alive(born, ended, %(generation)s)
    OFFSET 0
) AS s,
LATERAL (
    SELECT subject_id, object_id FROM relationship
    WHERE team_id = %(team)s AND relationship_id = s.relationship_id
    OFFSET 0
) AS r;
