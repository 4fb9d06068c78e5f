-- name: alive
SELECT lineage_id, title, summary, generator = %(generator)s::jsonb AS same_generator
FROM community_summary
WHERE team_id = %(team)s AND lineage_id = ANY(%(lineages)b::bigint[])
  AND alive(born, ended, %(generation)s);

-- name: end_previous
-- A row of this same generation has been seen by nobody, so it simply goes.
WITH unseen AS (
    DELETE FROM community_summary
    WHERE team_id = %(team)s AND lineage_id = ANY(%(lineages)b::bigint[]) AND born = %(generation)s
)
UPDATE community_summary SET ended = %(generation)s
WHERE team_id = %(team)s AND lineage_id = ANY(%(lineages)b::bigint[])
  AND alive(born, ended, %(generation)s) AND born < %(generation)s;

-- name: insert
INSERT INTO community_summary (team_id, lineage_id, born, ended, title, summary, generator)
SELECT %(team)s, lineage_id, %(generation)s, %(ended)s, title, summary, %(generator)s::jsonb
FROM unnest(%(lineages)b::bigint[], %(titles)b::text[], %(summaries)b::text[])
    AS written (lineage_id, title, summary);
