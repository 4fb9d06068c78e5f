-- name: quoting
-- Only one arm runs: of all lineages, or of those given. An OR would keep a kept plan from probing.
SELECT lineage_id FROM community_summary
WHERE %(lineages)s::bigint[] IS NULL AND team_id = %(team)s AND quoted_ids IS NOT NULL
UNION
SELECT lineage FROM unnest(%(lineages)s::bigint[]) AS lineage, LATERAL (
    SELECT FROM community_summary
    WHERE team_id = %(team)s AND lineage_id = lineage AND quoted_ids IS NOT NULL
    LIMIT 1
) AS s;

-- name: stale
WITH changed AS MATERIALIZED (
    SELECT relationship_id FROM change
    WHERE team_id = %(team)s AND NOT added AND sequence > %(sequence)s
    ORDER BY sequence
    LIMIT %(long_log)s
)
SELECT asked.lineage_id, coalesce(s.quoted_until <= %(now)s, false) AS lapsed
FROM unnest(%(lineages)s::bigint[]) AS asked (lineage_id),
LATERAL (
    SELECT quoted_ids, quoted_versions, quoted_until FROM community_summary
    WHERE team_id = %(team)s AND lineage_id = asked.lineage_id AND quoted_ids IS NOT NULL
      AND alive(born, ended, %(generation)s)
    OFFSET 0
) AS s
WHERE CASE WHEN s.quoted_until <= %(now)s THEN true
           WHEN NOT EXISTS (SELECT FROM changed) THEN false
           ELSE EXISTS (
               SELECT FROM unnest(s.quoted_ids, s.quoted_versions) AS quoted (relationship_id, version)
               WHERE CASE WHEN (SELECT count(*) FROM changed) = %(long_log)s
                               OR quoted.relationship_id IN (SELECT relationship_id FROM changed)
                          THEN quoted.version IS DISTINCT FROM (
                              SELECT version FROM eligible(%(team)s, %(now)s)
                              WHERE relationship_id = quoted.relationship_id
                          ) END
           ) END;
