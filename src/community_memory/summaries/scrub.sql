-- name: quoting
SELECT DISTINCT lineage_id FROM community_summary, unnest(quoted_ids) AS quoted (relationship_id)
WHERE team_id = %(team)s AND quoted_ids IS NOT NULL
  AND quoted.relationship_id = ANY(%(relationships)s::bigint[]);

-- name: rows
-- Each summary, with the generation to rewrite it from: that of the last kept run which shows it.
-- The generation that wrote it won't do, as pruning may have deleted its members and sources.
SELECT s.lineage_id, s.born, coalesce((
    SELECT max(run.generation) FROM run
    WHERE run.team_id = %(team)s AND run.run_id >= abs(s.born) AND run.status = 'completed'
      AND NOT run.pruned AND alive(s.born, s.ended, run.generation)
), s.born) AS generation
FROM community_summary AS s
WHERE s.team_id = %(team)s AND s.lineage_id = ANY(%(lineages)s::bigint[]);

-- name: valid_at
SELECT max(valid_at) FROM run WHERE team_id = %(team)s AND generation = %(generation)s;

-- name: rewrite
UPDATE community_summary AS s
SET title = written.title, summary = written.summary, plan = written.plan,
    quoted_ids = ids::bigint[], quoted_versions = versions::integer[],
    quoted_until = until::timestamptz, generator = %(generator)s::jsonb
FROM unnest(
    %(lineages)s::bigint[], %(born)s::bigint[], %(titles)s::text[], %(summaries)s::text[],
    %(plans)s::text[], %(quoted_ids)s::text[], %(quoted_versions)s::text[],
    %(quoted_until)s::text[]
) AS written (lineage_id, born, title, summary, plan, ids, versions, until)
WHERE s.team_id = %(team)s AND s.lineage_id = ANY(%(lineages)s::bigint[])
  AND s.lineage_id = written.lineage_id AND s.born = written.born;
