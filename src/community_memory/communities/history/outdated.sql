-- Each LATERAL with OFFSET 0 or LIMIT is one index probe, whatever the planner's estimates.

-- name: sources
SELECT source.relationship_id, source.version
FROM subtree(%(team)s, %(generation)s, %(lineage)s) AS below,
LATERAL (
    SELECT relationship_id, version FROM community_source
    WHERE team_id = %(team)s AND lineage_id = below.lineage_id
      AND alive(born, ended, %(generation)s)
    OFFSET 0
) AS source
WHERE source.version IS DISTINCT FROM (
    SELECT version FROM graph_input(%(team)s, now())
    WHERE relationship_id = source.relationship_id
)
UNION ALL
-- The statements behind the values that its summary quotes.
SELECT quoted.relationship_id, quoted.version
FROM community_summary, unnest(quoted_ids, quoted_versions) AS quoted (relationship_id, version)
WHERE team_id = %(team)s AND lineage_id = %(lineage)s AND alive(born, ended, %(generation)s)
  AND quoted.version IS DISTINCT FROM (
      SELECT version FROM eligible(%(team)s, now()) WHERE relationship_id = quoted.relationship_id
  )
LIMIT %(limit)s;

-- name: members
SELECT DISTINCT coalesce(e.alias_of, e.entity_id)
FROM change,
LATERAL (
    SELECT lineage_id FROM community_member
    WHERE team_id = %(team)s AND entity_id = change.entity_id
      AND alive(born, ended, %(generation)s)
    OFFSET 0
) AS leaf,
LATERAL (
    SELECT entity_id, alias_of FROM entity WHERE team_id = %(team)s AND entity_id = change.entity_id
    OFFSET 0
) AS e
WHERE change.team_id = %(team)s AND change.entity_id IS NOT NULL AND change.sequence > %(sequence)s
  AND leaf.lineage_id IN (SELECT lineage_id FROM subtree(%(team)s, %(generation)s, %(lineage)s))
ORDER BY 1
LIMIT %(limit)s;
